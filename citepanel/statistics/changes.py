"""Changes between windows, paired on prompts and clustered by unit.

Every input has one entry for each prompt. An interval leaves out zero exactly when p < 0.05.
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
)

# Differences of rates are fractions, so anything smaller is rounding.
_ROUNDING = 1e-12
# Below this gap in rate * (1 - rate), even doubled odds part two groups by under three points.
_SLIGHT = 0.04
# A gap between the groups' earlier rates starts to count at the first of these standard errors, and
# in full from the second. Higher ones let false positives past 7%, and lower ones cost power.
_GAP_COUNTS = (0.5, 1.5)
# This share of one unit is added to each rate, so that a rate of zero has a ratio.
_PADDING = 0.25


@dataclass(frozen=True)
class Change:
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
    test: Change
    control: Change
    difference: float
    low: float | None
    high: float | None
    p: float | None
    unlike_baselines: bool

    @property
    def estimate(self) -> float:
        return self.difference


@dataclass(frozen=True)
class Slope:
    slope: float
    low: float | None
    high: float | None
    p: float | None
    prompts: int

    @property
    def estimate(self) -> float:
        return self.slope


_Verdict = tuple[float, float, float]
"""The lower limit, the upper limit and p."""
_NO_VERDICT = (None, None, None)


@dataclass(frozen=True)
class _Mean:
    """A mean over prompts, with each unit's part in its error."""

    estimate: float
    errors: Floats
    units: int
    count: float
    moved: int
    unseen_error: float = 0.0

    @property
    def variance(self) -> float:
        return float(self.errors @ self.errors) + self.unseen_error**2

    @property
    def freedom(self) -> float:
        return max(self.count - 1, 1)


def paired_change(before: ArrayLike, after: ArrayLike, units: ArrayLike) -> Change:
    """The mean change in a prompt's rate. A single unit gives no limits and no p."""
    first, second, unit = _rates(before), _rates(after), _numbered(units)
    if not first.shape == second.shape == unit.shape:
        raise ValueError("each prompt needs a rate before, a rate after and a unit")
    mean = _mean(second - first, unit, int(unit.max()) + 1)
    low, high, p = _test_mean(mean, bound=1.0)
    return Change(
        float(first.mean()),
        float(second.mean()),
        mean.estimate,
        low,
        high,
        p,
        unit.size,
        mean.units,
    )


def allowing_for_shifts(change: Change, before: Sequence[float], after: Sequence[float]) -> Change:
    """The change, if it must also pass a t test whose units are the windows.

    Each period is given as its windows' rates, less any constant. Limits need three windows.
    """
    freedom = len(before) + len(after) - 2
    if freedom < 1 or change.low is None or change.high is None or change.p is None:
        return replace(change, low=None, high=None, p=None)
    spread = sum(len(period) * float(np.var(period)) for period in (before, after)) / freedom
    error = max(math.sqrt(spread * (1 / len(before) + 1 / len(after))), _ROUNDING)
    margin = critical_t(freedom) * error
    return replace(
        change,
        low=max(min(change.low, change.change - margin), -1.0),
        high=min(max(change.high, change.change + margin), 1.0),
        p=max(change.p, two_sided_p(change.change / error, freedom)),
    )


def difference_in_differences(
    before: ArrayLike, after: ArrayLike, units: ArrayLike, is_test: ArrayLike
) -> Contrast:
    """The test prompts' change less the controls'. Limits need two units in each group.

    The limits and p hold whether a shared shock moves both groups by the same points, multiplies
    their hits or multiplies their misses. A shock to the odds lies between the last two.
    """
    first, second, unit = _rates(before), _rates(after), _numbered(units)
    chosen = np.asarray(is_test, dtype=bool)
    groups = (chosen, ~chosen)
    test, control = (paired_change(first[g], second[g], unit[g]) for g in groups)
    labels = int(unit.max()) + 1
    one, other = (_mean((second - first)[g], unit[g], labels) for g in groups)
    difference = _without_rounding(test.change - control.change)
    unlike = _unlike(test.before, control.before)
    if min(one.units, other.units) < 2:
        return Contrast(test, control, difference, *_NO_VERDICT, unlike)

    low, high, plain_p = _test_difference(one, other, labels)
    p = plain_p
    weight = _gap_weight(*(_mean(first[g], unit[g], labels) for g in groups))
    for ratio in _shock_ratios(test, control, min(one.count, other.count)):
        least, most, scaled_p = _test_difference(*_scaled(one, other, ratio**weight), labels)
        # Without the effect, the test prompts' later rate would still lie between 0 and 1.
        low, high = min(low, max(least, test.after - 1)), max(high, min(most, test.after))
        p = max(p, scaled_p)
    if p < ALPHA and low <= 0 <= high:
        p = 1.0  # Between a fall on one scale and a rise on another lies a scale with no effect.
    return Contrast(test, control, difference, low, high, p, unlike or plain_p < ALPHA <= p)


def trend(rates: ArrayLike, units: ArrayLike, places: ArrayLike | None = None) -> Slope:
    """The mean least-squares slope for each step, from rates laid out as prompts by windows.

    `places` numbers the windows, where they do not follow one another.
    """
    table, unit = _rates(rates), _numbered(units)
    if table.ndim != 2 or table.shape[1] < 3 or len(table) != unit.size:
        raise ValueError("a trend needs each prompt's unit and its rate in three or more windows")
    steps = floats(np.arange(table.shape[1]) if places is None else places)
    steps = steps - steps.mean()
    weights = steps / (steps @ steps)
    mean = _mean(table @ weights, unit, int(unit.max()) + 1)
    low, high, p = _test_mean(mean, bound=float(weights[weights > 0].sum()))
    return Slope(mean.estimate, low, high, p, unit.size)


def _unlike(one: float, other: float) -> bool:
    """A shock to the odds moves a rate in proportion to rate * (1 - rate)."""
    less, more = sorted(rate * (1 - rate) for rate in (one, other))
    return abs(one - other) > 0.1 + _ROUNDING or more > max(1.5 * less, less + _SLIGHT) + _ROUNDING


def _gap_weight(one: _Mean, other: _Mean) -> float:
    """How far the gap between two groups' earlier rates is taken as real, from 0 to 1."""
    error = max(float(np.linalg.norm(one.errors - other.errors)), _ROUNDING)
    gap = abs(_without_rounding(one.estimate - other.estimate))
    return float(np.interp(gap / error, _GAP_COUNTS, (0, 1)))


def _shock_ratios(test: Change, control: Change, units: float) -> tuple[float, float]:
    """The tests' move for each point of the controls', if a shock multiplies hits, or misses.

    It uses the mean of both periods, because chance in the earlier rate is also in the change.
    """
    one, other = ((group.before + group.after) / 2 for group in (test, control))
    padding = _PADDING / units
    return (one + padding) / (other + padding), (1 - one + padding) / (1 - other + padding)


def _scaled(one: _Mean, other: _Mean, ratio: float) -> tuple[_Mean, _Mean]:
    """Both groups' changes, where a shock moves the first `ratio` times as far as the second.

    The group that moves less may show none of a shock, so it gets room for one unit that moved.
    """
    return replace(one, unseen_error=max(1 - ratio, 0) / one.count), replace(
        other,
        estimate=other.estimate * ratio,
        errors=other.errors * ratio,
        unseen_error=max(ratio - 1, 0) / other.count,
    )


def _rates(values: ArrayLike) -> Floats:
    rates = floats(values)
    if not rates.size or not ((rates >= 0) & (rates <= 1 + _ROUNDING)).all():
        raise ValueError("there must be at least one prompt, and every rate must lie in [0, 1]")
    return rates


def _numbered(units: ArrayLike) -> NDArray[np.intp]:
    return np.unique(np.asarray(units), return_inverse=True)[1]


def _without_rounding(value: float) -> float:
    return value if abs(value) > _ROUNDING else 0.0


def _mean(values: Floats, unit: NDArray[np.intp], labels: int) -> _Mean:
    estimate = _without_rounding(float(values.mean()))
    totals = np.bincount(unit, weights=values, minlength=labels)
    sizes = floats(np.bincount(unit, minlength=labels))
    # A large unit pulls the mean towards itself, and so understates its own residual.
    rest = np.maximum(1 - sizes / values.size, _ROUNDING)
    errors = floats((totals - sizes * estimate) / values.size / np.sqrt(rest))
    moved = int((np.abs(totals) > _ROUNDING).sum())
    return _Mean(estimate, errors, int((sizes > 0).sum()), effective_units(sizes), moved)


def _test_mean(mean: _Mean, bound: float) -> _Verdict | tuple[None, None, None]:
    if mean.units < 2:
        return _NO_VERDICT
    # With no change, the units that moved would all go the same way this often.
    least_p = min(2.0 ** (1 - mean.moved), 1.0)
    unseen = float(unseen_share(mean.count, ALPHA))
    room = (unseen * (bound + mean.estimate), unseen * (bound - mean.estimate))
    return _verdict(mean.estimate, [(mean.variance, mean.freedom)], least_p, room, bound)


def _test_difference(one: _Mean, other: _Mean, units: int) -> _Verdict:
    difference = _without_rounding(one.estimate - other.estimate)
    shared = 2 * float(one.errors @ other.errors)
    apart = one.variance + other.variance
    freedom = min(one.freedom + other.freedom, units - 1)
    # Welch's test trusts a small group that happens to agree, and the pooled test trusts a quiet
    # large group to speak for a noisy small one. A difference must pass both.
    spread = sum(g.variance * g.count * g.freedom for g in (one, other))
    pooled = spread / (one.freedom + other.freedom) * (1 / one.count + 1 / other.count)
    tests = [(pooled - shared, freedom)]
    if apart > _ROUNDING**2:
        welch = apart**2 / sum(g.variance**2 / g.freedom for g in (one, other))
        tests.append((apart - shared, min(welch, freedom)))

    # No split of the units into two groups is rarer than one in all the possible splits.
    splits = math.comb(one.units + other.units, min(one.units, other.units, 500))
    unseen = float(unseen_share(min(one.count, other.count), ALPHA))
    return _verdict(difference, tests, 2 / splits, (unseen, unseen), bound=2.0)


def _verdict(
    estimate: float,
    tests: list[tuple[float, float]],
    least_p: float,
    room: tuple[float, float],
    bound: float,
) -> _Verdict:
    """Limits and p from the most cautious of some t tests, each a variance and its freedom.

    `room` is how far below and above the estimate units of an unseen kind could put the truth.
    """
    errors = [(max(math.sqrt(max(variance, 0)), _ROUNDING), df) for variance, df in tests]
    p = max(least_p, *(two_sided_p(estimate / error, df) for error, df in errors))
    margin = max(critical_t(df) * error for error, df in errors)
    low = max(estimate - math.hypot(margin, room[0]), -bound)
    high = min(estimate + math.hypot(margin, room[1]), bound)
    if p >= ALPHA:
        return min(low, 0.0), max(high, 0.0), p

    # The direction is settled, so the limit that faces zero is the test's own.
    df = min(df for _, df in errors)
    t = -float(special.stdtrit(df, max(least_p, 1e-100) / 2))
    inner = abs(estimate) - max(margin, abs(estimate) * critical_t(df) / t)
    return (inner, high, p) if estimate > 0 else (low, -inner, p)
