"""How many prompts or draws it takes to see a change between two windows of one panel."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from capture.errors import InputError
from citepanel.statistics.units import critical_t, floats

POWER = 0.8
# This is assumed where the study cannot say how alike the draws of one prompt are.
ASSUMED_CORRELATION = 0.5
# This is the correlation between a prompt's own rates in two windows.
STABILITY = 0.8
# The paired test needs six prompts that move. Expecting nine gives six 88% of the time or more.
_EXPECTED_MOVERS = 9
_MOST_PROMPTS = 10_000_000
_MOST_DRAWS = 1_000
_STEPS = 1_000


@dataclass(frozen=True)
class SampleSize:
    """The prompts, or else the draws, that it takes to see a change.

    Either is None if no number would be enough.
    """

    prompts: int | None
    draws: int | None
    smallest_change: float | None
    """The smallest change that the present prompts and draws would see, if any."""
    correlation: float
    assumed: bool
    """Whether `correlation` was assumed, because the study could not measure it."""


@dataclass(frozen=True)
class _PlannedStudy:
    rate: float
    change: float
    prompts: int
    draws: float
    correlation: float

    def is_enough(self) -> bool:
        """Return whether the change would be seen, in each direction in which it has room."""
        ends = [self.rate - self.change, self.rate + self.change]
        possible = [min(max(end, 0), 1) for end in ends if -1e-9 <= end <= 1 + 1e-9]
        return self.prompts >= 2 and bool(possible) and all(map(self._detects, possible))

    def _detects(self, end: float) -> bool:
        spread = self.rate * (1 - self.rate) + end * (1 - end)
        drawing = spread * (1 - self.correlation) / self.draws
        drift = spread * self.correlation * (1 - STABILITY)
        # Prompts whose draws agree can only move all the way. Of the others, half move twice as
        # far and the rest stay put.
        flips = self.change * (1 - self.change)
        uneven = self.correlation * flips + (1 - self.correlation) * min(self.change**2, flips)
        variance = drawing + drift + uneven

        independent = self.draws / (1 + (self.draws - 1) * self.correlation)
        moving = max(1 - (1 - self.change) ** independent, min(variance + self.change**2, 1))
        df = self.prompts - 1
        errors = critical_t(df) + float(special.stdtrit(df, POWER))
        clear = self.change >= errors * math.sqrt(variance / self.prompts)
        return clear and self.prompts * moving >= _EXPECTED_MOVERS


def correlation(hits: ArrayLike, trials: ArrayLike) -> float | None:
    """Return the correlation of two draws of one prompt, by analysis of variance, in [0, 1]."""
    y, n = floats(hits), floats(trials)
    y, n = y[n > 0], n[n > 0]
    total = n.sum()
    if n.size < 2 or total == n.size or y.sum() in (0, total):
        return None
    between = (n * (y / n - y.sum() / total) ** 2).sum() / (n.size - 1)
    within = (y * (1 - y / n)).sum() / (total - n.size)
    draws = (total - n @ n / total) / (n.size - 1)
    return float(np.clip((between - within) / (between + (draws - 1) * within), 0, 1))


def sample_size_needed(
    *, rate: float, change: float, prompts: int, draws: float, correlation: float | None
) -> SampleSize:
    """Return the sample size that gives `paired_change` an 80% chance of p < 0.05.

    The sign of `change` is ignored. The answer holds for a rise and for a fall, or for the one that
    stays within [0, 1]. Where neither does, `prompts` and `draws` are None.
    """
    if not 0 < abs(change) <= 1:
        raise InputError(
            f"A change of {change:g} cannot be planned for. "
            "Give a share above 0 and up to 1, such as 0.1 for ten points."
        )
    if not 0 <= rate <= 1:
        raise InputError(f"{rate:g} is not a rate. Give a share from 0 to 1, such as 0.25.")
    draw_correlation = (
        ASSUMED_CORRELATION if correlation is None else min(max(correlation, 0.0), 1.0)
    )
    current = _PlannedStudy(rate, abs(change), prompts, max(draws, 1), draw_correlation)
    steps = _least(
        lambda n: replace(current, change=n / _STEPS).is_enough(), int(max(rate, 1 - rate) * _STEPS)
    )
    return SampleSize(
        prompts=_least(lambda n: replace(current, prompts=n).is_enough(), _MOST_PROMPTS),
        draws=_least(lambda n: replace(current, draws=n).is_enough(), _MOST_DRAWS),
        smallest_change=None if steps is None else steps / _STEPS,
        correlation=float(draw_correlation),
        assumed=correlation is None,
    )


def _least(is_enough: Callable[[int], bool], most: int) -> int | None:
    """Return the least number up to `most` that is enough, or None if even `most` is not."""
    if not is_enough(most):
        return None
    too_few, enough = 0, most
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if is_enough(middle) else (middle, enough)
    return enough
