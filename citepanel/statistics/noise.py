"""How likely a prompt is to be won or lost by chance, going by the panel's own repeats."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from citepanel.statistics.units import Floats, floats

_RATES = np.linspace(0.0005, 0.9995, 1000)


def turn_chance(hits: ArrayLike, draws: ArrayLike, disagreement: float) -> Floats:
    """Return the most that the chance can be of `hits` or more in one window and none in the other.

    Each window has `draws`, and `disagreement` is the chance that two draws of a prompt differ. The
    bound holds however the prompts' own rates are spread: it takes the rate that makes the most
    such turns for each disagreement.
    """
    k, n = (floats(counts)[..., np.newaxis] for counts in (hits, draws))
    at_least = special.betainc(k, n - k + 1, _RATES)
    turns_per_disagreement = at_least * (1 - _RATES) ** (n - 1) / _RATES
    return floats(np.minimum(turns_per_disagreement.max(axis=-1) * disagreement, 1.0))
