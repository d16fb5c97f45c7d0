"""What a sample of units can support. A unit is a prompt, or a group of prompts."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]

ALPHA = 0.05
TAIL = ALPHA / 2


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def effective_units(sizes: Floats) -> float:
    """Return the number of equal units that would tell as much as these, by Kish's formula."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def critical_t(df: float) -> float:
    """Return the multiple of a standard error that makes a 95% interval."""
    return float(special.stdtrit(df, 1 - TAIL))


def two_sided_p(t: float, df: float) -> float:
    return float(2 * special.stdtr(df, -abs(t)))


def unseen_share(units: ArrayLike, chance: float) -> Floats:
    """Return the share of a kind of unit that a sample of this size misses with this chance."""
    return floats(1 - chance ** (1 / floats(units)))


def unseen_weight(weights: Floats, chance: float) -> float:
    """Return the share of the weight in `unseen_share` of the units, if they are the heaviest.

    A rare kind of prompt may well be a heavy one, which Kish's count does not allow for.
    """
    heaviest = np.sort(weights[weights > 0])[::-1]
    if not heaviest.size:
        return 0.0
    missed = heaviest.size * unseen_share(heaviest.size, chance)
    return float(heaviest @ np.clip(missed - np.arange(heaviest.size), 0, 1) / heaviest.sum())
