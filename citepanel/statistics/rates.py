"""95% intervals for rates, mean scores and medians."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from citepanel.statistics.units import (
    TAIL,
    Floats,
    critical_t,
    effective_units,
    floats,
    unseen_share,
)


@dataclass(frozen=True)
class Interval:
    """An estimate and its 95% limits. Whatever the data cannot give is None."""

    estimate: float | None
    low: float | None
    high: float | None


UNDEFINED = Interval(None, None, None)


def rate_interval(hits: ArrayLike, trials: ArrayLike) -> Interval:
    """Return a rate with its Korn-Graubard limits, from each unit's hits and trials.

    A single unit gives no limits.
    """
    y, n = _observed(hits, trials)
    if not n.size:
        return UNDEFINED
    low, high = rate_intervals(
        hits=[y.sum()],
        trials=[n.sum()],
        units=[n.size],
        hits_squared=[y @ y],
        hits_by_trials=[y @ n],
        trials_squared=[n @ n],
    )
    estimate = float(y.sum() / n.sum())
    if math.isnan(low[0]):
        return Interval(estimate, None, None)
    return Interval(estimate, float(low[0]), float(high[0]))


def rate_intervals(
    *,
    hits: ArrayLike,
    trials: ArrayLike,
    units: ArrayLike,
    hits_squared: ArrayLike,
    hits_by_trials: ArrayLike,
    trials_squared: ArrayLike,
) -> tuple[Floats, Floats]:
    """Return the limits of many rates, each given by its sums over units.

    A rate with fewer than two units has NaN for its limits.
    """
    sums = (hits, trials, units, hits_squared, hits_by_trials, trials_squared)
    y, n, k, yy, yn, nn = np.broadcast_arrays(*(floats(total) for total in sums))
    low, high = np.full(y.shape, np.nan), np.full(y.shape, np.nan)
    known = (k >= 2) & (n > 0)
    y, n, yy, yn, nn = y[known], n[known], yy[known], yn[known], nn[known]

    rate = y / n
    count = n**2 / nn
    size = _effective_trials(rate, n, count, yy - 2 * rate * yn + rate**2 * nn)
    lower, upper = _clopper_pearson(rate * size, size)
    # Units that happen to agree say nothing of a kind of unit that the sample missed.
    unseen = unseen_share(count, TAIL)
    low[known] = np.minimum(lower, rate * (1 - unseen))
    high[known] = np.maximum(upper, rate + (1 - rate) * unseen)
    return low, high


def run_intervals(hits: ArrayLike, runs: ArrayLike) -> tuple[Floats, Floats]:
    """Return Clopper-Pearson limits for the runs of each prompt, or NaN where there was no run."""
    y, n = np.broadcast_arrays(floats(hits), floats(runs))
    low, high = _clopper_pearson(y, n)
    return np.where(n > 0, low, np.nan), np.where(n > 0, high, np.nan)


def mean_interval(totals: ArrayLike, weights: ArrayLike) -> Interval:
    """Return the mean of scores in [0, 1] with its limits, from each unit's total and weight."""
    total, weight = _observed(totals, weights)
    if not weight.size:
        return UNDEFINED
    mean = min(float(total.sum() / weight.sum()), 1.0)
    if weight.size < 2:
        return Interval(mean, None, None)

    count = effective_units(weight)
    share = weight / weight.sum()
    variance = float(((share * (total / weight - mean)) ** 2 / (1 - share)).sum())
    inflated = variance * (critical_t(max(count - 1, 1)) / special.ndtri(1 - TAIL)) ** 2
    widest = mean * (1 - mean)
    # Half a unit as variable as a score can be keeps the size finite when the scores are alike.
    size = max(widest / (inflated + widest / (2 * count**2)), count) if widest else count
    lower, upper = _clopper_pearson(floats([mean * size]), floats([size]))
    deviation = math.sqrt(variance * count)
    low = min(float(lower[0]), max(mean - _unseen_margin(1 - mean, deviation, count), 0.0))
    high = max(float(upper[0]), mean + _unseen_margin(mean, deviation, count))
    return Interval(mean, low, high)


def median_interval(values: ArrayLike, units: ArrayLike | None = None) -> Interval:
    """Return the median, with limits that are two of the values and hold for any distribution.

    Limits need six units.
    """
    scores = floats(values)
    unit = np.arange(scores.size) if units is None else np.asarray(units)
    scores, unit = scores[np.isfinite(scores)], unit[np.isfinite(scores)]
    if not scores.size:
        return UNDEFINED
    median = float(np.median(scores))
    unit = np.unique(unit, return_inverse=True)[1]
    low, negated = _least_median(scores, unit), _least_median(-scores, unit)
    if low is None or negated is None:
        return Interval(median, None, None)
    return Interval(median, low, -negated)


def _least_median(scores: Floats, unit: NDArray[np.intp]) -> float | None:
    """Return the least score that could be the median, going by the interval for a rate."""
    sizes = np.bincount(unit)
    if sizes.size < 2 or unseen_share(effective_units(floats(sizes)), TAIL) >= 0.5:
        return None
    order = np.argsort(scores, kind="stable")
    scores, unit = scores[order], unit[order]
    # For each score, this counts the lower scores in its own unit.
    earlier = np.empty_like(unit)
    earlier[np.argsort(unit, kind="stable")] = np.concatenate(list(map(np.arange, sizes)))
    last_of_ties = np.append(np.diff(scores) > 0, True)
    _, high = rate_intervals(
        hits=np.flatnonzero(last_of_ties) + 1,
        trials=scores.size,
        units=sizes.size,
        hits_squared=np.cumsum(2 * earlier + 1)[last_of_ties],
        hits_by_trials=np.cumsum(sizes[unit])[last_of_ties],
        trials_squared=sizes @ sizes,
    )
    return float(scores[last_of_ties][np.argmax(high > 0.5)])


def _observed(parts: ArrayLike, wholes: ArrayLike) -> tuple[Floats, Floats]:
    """Return each unit's count and denominator, without the units in which nothing was observed."""
    part, whole = floats(parts), floats(wholes)
    if part.shape != whole.shape:
        raise ValueError("each unit needs both a count and a denominator")
    part, whole = part[whole > 0], whole[whole > 0]
    # The margin is for fractional scores, whose sums round.
    if not ((part >= 0) & (part <= whole * (1 + 1e-9))).all():
        raise ValueError("a unit's count must lie between 0 and its denominator")
    return part, whole


def _unseen_margin(mean: float, deviation: float, count: float) -> float:
    """Return how far a mean could be raised by units that score 1 and that the sample missed.

    There is always room for one such unit. Scores that vary as much as their mean are skewed, and
    get all the room that a rate does.
    """
    skew = deviation / mean if deviation < mean else 1.0
    return (1 - mean) * max(1 / (count + 1), skew * float(unseen_share(count, TAIL)))


def _effective_trials(rate: Floats, trials: Floats, count: Floats, squares: Floats) -> Floats:
    """Return the number of independent trials that would be as precise as the clustered ones.

    It lies between the number of units, where draws only repeat one another, and the number of
    trials, where they are independent.
    """
    variance = np.maximum(squares, 0) / trials**2 * count / np.maximum(count - 1, 1e-12)
    spread = rate * (1 - rate)
    size = np.divide(spread, variance, out=trials.copy(), where=variance > 0)
    size = np.minimum(size, trials) * (_critical_ts(trials - 1) / _critical_ts(count - 1)) ** 2
    return np.where(spread > 0, np.maximum(size, count), count)


def _critical_ts(df: Floats) -> Floats:
    distinct, index = np.unique(np.maximum(df, 1), return_inverse=True)
    return floats(special.stdtrit(distinct, 1 - TAIL))[index]


def _clopper_pearson(hits: Floats, trials: Floats) -> tuple[Floats, Floats]:
    # Beta quantiles are slow and most pairs recur. Complex numbers let NumPy sort pairs quickly.
    pairs, index = np.unique(hits + 1j * trials, return_inverse=True)
    y, misses = pairs.real, pairs.imag - pairs.real
    low = np.where(y > 0, special.betaincinv(y, misses + 1, TAIL), 0.0)
    high = np.where(misses > 0, special.betaincinv(y + 1, misses, 1 - TAIL), 1.0)
    return low[index], high[index]
