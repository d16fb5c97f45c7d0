"""Changes between windows, paired on prompts and clustered by unit.

Every input has one entry for each prompt, and any `weights` are above zero. An interval leaves out
zero exactly when p < 0.05.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from citepanel.statistics.units import (
    ALPHA,
    Floats,
    critical_t,
    effective_units,
    floats,
    two_sided_p,
    unseen_share,
    unseen_weight,
)

# Differences of rates are fractions, so anything smaller is rounding.
_ROUNDING = 1e-12
# Below this gap in rate * (1 - rate), even doubled odds part two groups by under three points.
_SLIGHT_GAP = 0.04
# A gap between the groups' earlier rates starts to count at the first of these standard errors, and
# in full from the second. Higher ones let false positives past 7%, and lower ones cost power.
_GAP_ERRORS = (0.5, 1.5)
# This share of one unit is added to each rate, so that a rate of zero has a ratio.
_PADDING = 0.25

_Limits = tuple[float, float, float]
"""The lower limit, the upper limit and p of a test."""
_NO_LIMITS = (None, None, None)


@dataclass(frozen=True)
class PairedChange:
    """A mean rate in two periods, and the change between them, with its limits and p."""

    before: float
    after: float
    change: float
    low: float | None
    high: float | None
    p: float | None
    prompts: int
    units: int

    @property
    def estimate(self) -> float:
        return self.change


@dataclass(frozen=True)
class Contrast:
    """The test prompts' change less the control prompts' change, with its limits and p."""

    test: PairedChange
    control: PairedChange
    difference: float
    low: float | None
    high: float | None
    p: float | None
    unlike_baselines: bool
    """Whether the groups' earlier rates differ enough for the scale of a shock to matter."""

    @property
    def estimate(self) -> float:
        return self.difference


@dataclass(frozen=True)
class Slope:
    """The mean change in a rate from one window to the next, with its limits and p."""

    slope: float
    low: float | None
    high: float | None
    p: float | None
    prompts: int

    @property
    def estimate(self) -> float:
        return self.slope


@dataclass(frozen=True)
class _Mean:
    """A mean over prompts, with each unit's part in its error."""

    estimate: float
    errors: Floats
    units: int
    count: float
    """The effective number of units, by Kish's formula."""
    moved: float
    """The number of units whose total is not zero. Units of unequal weight count as fewer."""
    weighted_units: float
    """The number of all units, counted as in `moved`."""
    unseen: float
    """The share of the weight that units of a kind that the sample missed could hold."""
    unseen_error: float = 0.0

    @property
    def variance(self) -> float:
        return float(self.errors @ self.errors) + self.unseen_error**2

    @property
    def df(self) -> float:
        return max(self.count - 1, 1)


def paired_change(
    before: ArrayLike, after: ArrayLike, units: ArrayLike, weights: ArrayLike | None = None
) -> PairedChange:
    """Return the mean change in a prompt's rate. A single unit gives no limits and no p."""
    first, second, unit = _rates(before), _rates(after), _unit_numbers(units)
    if not first.shape == second.shape == unit.shape:
        raise ValueError("each prompt needs a rate before, a rate after and a unit")
    weight = _weights(weights, unit.size)
    mean = _mean(second - first, weight, unit, int(unit.max()) + 1)
    low, high, p = _test_mean(mean, bound=1.0)
    return PairedChange(
        _average(first, weight),
        _average(second, weight),
        mean.estimate,
        low,
        high,
        p,
        unit.size,
        mean.units,
    )


def allowing_for_shifts(
    change: PairedChange, before: Sequence[float], after: Sequence[float]
) -> PairedChange:
    """Widen a change's limits so that it must also pass a t test whose units are the windows.

    Each period is given as its windows' rates, less any constant. Limits need three windows.
    """
    df = len(before) + len(after) - 2
    if df < 1 or change.low is None or change.high is None or change.p is None:
        return replace(change, low=None, high=None, p=None)
    spread = sum(len(period) * float(np.var(period)) for period in (before, after)) / df
    error = max(math.sqrt(spread * (1 / len(before) + 1 / len(after))), _ROUNDING)
    margin = critical_t(df) * error
    return replace(
        change,
        low=max(min(change.low, change.change - margin), -1.0),
        high=min(max(change.high, change.change + margin), 1.0),
        p=max(change.p, two_sided_p(change.change / error, df)),
    )


def difference_in_differences(
    before: ArrayLike,
    after: ArrayLike,
    units: ArrayLike,
    is_test: ArrayLike,
    weights: ArrayLike | None = None,
) -> Contrast:
    """Return the test prompts' change less the controls'. Limits need two units in each group.

    The limits and p hold whether a shared shock moves both groups by the same points, multiplies
    their hits or multiplies their misses. A shock to the odds lies between the last two.
    """
    first, second, unit = _rates(before), _rates(after), _unit_numbers(units)
    chosen = np.asarray(is_test, dtype=bool)
    groups, weight = (chosen, ~chosen), _weights(weights, unit.size)
    test, control = (
        paired_change(first[group], second[group], unit[group], weight[group]) for group in groups
    )
    unit_count = int(unit.max()) + 1
    test_mean, control_mean = (
        _mean((second - first)[group], weight[group], unit[group], unit_count) for group in groups
    )
    difference = _without_rounding(test.change - control.change)
    unlike = _are_unlike(test.before, control.before)
    if min(test_mean.units, control_mean.units) < 2:
        return Contrast(test, control, difference, *_NO_LIMITS, unlike)

    low, high, plain_p = _test_difference(test_mean, control_mean, unit_count)
    p = plain_p
    gap = _gap_weight(
        *(_mean(first[group], weight[group], unit[group], unit_count) for group in groups)
    )
    for ratio in _shock_ratios(test, control, min(test_mean.count, control_mean.count)):
        least, most, scaled_p = _test_difference(
            *_scaled(test_mean, control_mean, ratio**gap), unit_count
        )
        # Without the effect, the test prompts' later rate would still lie between 0 and 1.
        low, high = min(low, max(least, test.after - 1)), max(high, min(most, test.after))
        p = max(p, scaled_p)
    if p < ALPHA and low <= 0 <= high:
        p = 1.0  # Between a fall on one scale and a rise on another lies a scale with no effect.
    return Contrast(test, control, difference, low, high, p, unlike or plain_p < ALPHA <= p)


def trend(
    rates: ArrayLike,
    units: ArrayLike,
    places: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> Slope:
    """Return the mean least-squares slope per window, from rates laid out as prompts by windows.

    `places` numbers the windows, if they do not follow one another.
    """
    table, unit = _rates(rates), _unit_numbers(units)
    if table.ndim != 2 or table.shape[1] < 3 or len(table) != unit.size:
        raise ValueError("a trend needs each prompt's unit and its rate in three or more windows")
    pulls = slope_pulls(np.arange(table.shape[1]) if places is None else places)
    mean = _mean(table @ pulls, _weights(weights, unit.size), unit, int(unit.max()) + 1)
    low, high, p = _test_mean(mean, bound=float(pulls[pulls > 0].sum()))
    return Slope(mean.estimate, low, high, p, unit.size)


def slope_pulls(places: ArrayLike) -> Floats:
    """Return what each window's rate is multiplied by, for the products to add up to the slope."""
    steps = floats(places) - floats(places).mean()
    return floats(steps / (steps @ steps))


def _are_unlike(test_rate: float, control_rate: float) -> bool:
    """Return whether two rates are so far apart that a shared shock would move them unequally.

    A shock to the odds moves a rate in proportion to rate * (1 - rate).
    """
    less, more = sorted(rate * (1 - rate) for rate in (test_rate, control_rate))
    return (
        abs(test_rate - control_rate) > 0.1 + _ROUNDING
        or more > max(1.5 * less, less + _SLIGHT_GAP) + _ROUNDING
    )


def _gap_weight(test: _Mean, control: _Mean) -> float:
    """Return how far the gap between the groups' earlier rates is taken as real, from 0 to 1."""
    error = max(float(np.linalg.norm(test.errors - control.errors)), _ROUNDING)
    gap = abs(_without_rounding(test.estimate - control.estimate))
    return float(np.interp(gap / error, _GAP_ERRORS, (0, 1)))


def _shock_ratios(test: PairedChange, control: PairedChange, units: float) -> tuple[float, float]:
    """Return how far the test group moves for each point that the controls move.

    The first ratio is for a shock that multiplies hits, and the second for one that multiplies
    misses. Both use the mean of the two periods, because chance in the earlier rate is also in the
    change.
    """
    test_rate, control_rate = ((group.before + group.after) / 2 for group in (test, control))
    padding = _PADDING / units
    return (test_rate + padding) / (control_rate + padding), (1 - test_rate + padding) / (
        1 - control_rate + padding
    )


def _scaled(test: _Mean, control: _Mean, ratio: float) -> tuple[_Mean, _Mean]:
    """Return both groups' changes, if a shock moves the test group `ratio` times as far.

    The group that moves less may show none of a shock, so it gets room for one unit that moved.
    """
    return replace(test, unseen_error=max(1 - ratio, 0) / test.count), replace(
        control,
        estimate=control.estimate * ratio,
        errors=control.errors * ratio,
        unseen_error=max(ratio - 1, 0) / control.count,
    )


def _rates(values: ArrayLike) -> Floats:
    rates = floats(values)
    if not rates.size or not ((rates >= 0) & (rates <= 1 + _ROUNDING)).all():
        raise ValueError("there must be at least one prompt, and every rate must lie in [0, 1]")
    return rates


def _weights(weights: ArrayLike | None, prompts: int) -> Floats:
    weight = np.ones(prompts) if weights is None else floats(weights)
    if weight.shape != (prompts,) or not (weight > 0).all():
        raise ValueError("each prompt needs a weight above zero")
    return weight


def _average(values: Floats, weight: Floats) -> float:
    return float((values * weight).sum() / weight.sum())


def _unit_numbers(units: ArrayLike) -> NDArray[np.intp]:
    return np.unique(np.asarray(units), return_inverse=True)[1]


def _without_rounding(value: float) -> float:
    return value if abs(value) > _ROUNDING else 0.0


def _mean(values: Floats, weight: Floats, unit: NDArray[np.intp], unit_count: int) -> _Mean:
    estimate = _without_rounding(_average(values, weight))
    totals = np.bincount(unit, weights=values * weight, minlength=unit_count)
    sizes = floats(np.bincount(unit, weights=weight, minlength=unit_count))
    # A large unit pulls the mean towards itself, and so understates its own residual.
    rest = np.maximum(1 - sizes / weight.sum(), _ROUNDING)
    errors = floats((totals - sizes * estimate) / weight.sum() / np.sqrt(rest))
    # Many light units that move must not vouch for a few heavy ones.
    usual = sizes / np.maximum(np.bincount(unit, minlength=unit_count), 1)
    movers = usual[np.abs(totals) > _ROUNDING * usual]
    moved = effective_units(movers) if movers.size else 0.0
    units, count = int((sizes > 0).sum()), effective_units(sizes)
    heavy = unseen_weight(sizes, ALPHA) if weight.min() < weight.max() else 0.0
    unseen = max(float(unseen_share(count, ALPHA)), heavy)
    return _Mean(estimate, errors, units, count, moved, effective_units(usual), unseen)


def _test_mean(mean: _Mean, bound: float) -> _Limits | tuple[None, None, None]:
    if mean.units < 2:
        return _NO_LIMITS
    # With no change, the units that moved would all go the same way this often.
    least_p = min(2.0 ** (1 - mean.moved), 1.0)
    unseen_margins = (mean.unseen * (bound + mean.estimate), mean.unseen * (bound - mean.estimate))
    return _cautious_limits(
        mean.estimate, [(mean.variance, mean.df)], least_p, unseen_margins, bound
    )


def _test_difference(test: _Mean, control: _Mean, units: int) -> _Limits:
    difference = _without_rounding(test.estimate - control.estimate)
    shared = 2 * float(test.errors @ control.errors)
    apart = test.variance + control.variance
    df = min(test.df + control.df, units - 1)
    # Welch's test trusts a small group that happens to agree, and the pooled test trusts a quiet
    # large group to speak for a noisy small one. A difference must pass both.
    spread = sum(group.variance * group.count * group.df for group in (test, control))
    pooled = spread / (test.df + control.df) * (1 / test.count + 1 / control.count)
    tests = [(pooled - shared, df)]
    if apart > _ROUNDING**2:
        welch = apart**2 / sum(group.variance**2 / group.df for group in (test, control))
        tests.append((apart - shared, min(welch, df)))

    # No split of the units into two groups is rarer than one in all the possible splits.
    counts = round(test.weighted_units), round(control.weighted_units)
    splits = math.comb(sum(counts), min(*counts, 500))
    unseen = max(test.unseen, control.unseen)
    return _cautious_limits(difference, tests, 2 / splits, (unseen, unseen), bound=2.0)


def _cautious_limits(
    estimate: float,
    tests: list[tuple[float, float]],
    least_p: float,
    unseen_margins: tuple[float, float],
    bound: float,
) -> _Limits:
    """Return the limits and p of the most cautious of some t tests.

    Each test is a variance and its degrees of freedom. `unseen_margins` say how far below and above
    the estimate the truth could be put by units of a kind that the sample missed.
    """
    errors = [(max(math.sqrt(max(variance, 0)), _ROUNDING), df) for variance, df in tests]
    p = max(least_p, *(two_sided_p(estimate / error, df) for error, df in errors))
    margin = max(critical_t(df) * error for error, df in errors)
    low = max(estimate - math.hypot(margin, unseen_margins[0]), -bound)
    high = min(estimate + math.hypot(margin, unseen_margins[1]), bound)
    if p >= ALPHA:
        return min(low, 0.0), max(high, 0.0), p

    # The direction is settled, so the limit that faces zero is the test's own.
    least_df = min(df for _, df in errors)
    t = -float(special.stdtrit(least_df, max(least_p, 1e-100) / 2))
    inner = abs(estimate) - max(margin, abs(estimate) * critical_t(least_df) / t)
    return (inner, high, p) if estimate > 0 else (low, -inner, p)
