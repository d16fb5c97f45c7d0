import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from citepanel.statistics.odds import odds_ratio
from citepanel.statistics.rates import (
    Interval,
    mean_interval,
    median_interval,
    rate_interval,
    rate_intervals,
    run_intervals,
)


def limits(interval):
    return interval.low, interval.high


def exact(hits, trials):
    return pytest.approx(tuple(stats.binomtest(hits, trials).proportion_ci()))


def test_korn_graubard_worked_by_hand():
    # 24 of 48. The residuals are -2, -1, 0, 0, 1, 2, twice over, so their squares sum to 20.
    variance = 12 / 11 * 20 / 48**2
    size = 0.25 / variance * (stats.t.ppf(0.975, 47) / stats.t.ppf(0.975, 11)) ** 2
    low = stats.beta.ppf(0.025, size / 2, size / 2 + 1)
    interval = rate_interval([0, 1, 2, 2, 3, 4] * 2, [4] * 12)
    assert interval.estimate == 0.5
    assert limits(interval) == pytest.approx((low, 1 - low))


@pytest.mark.parametrize("hits", [0, 1, 5, 12])
@pytest.mark.parametrize("draws", [1, 10])
def test_draws_that_only_repeat_count_as_one(hits, draws):
    interval = rate_interval([draws] * hits + [0] * (12 - hits), [draws] * 12)
    assert limits(interval) == exact(hits, 12)


def test_a_first_hit_does_not_lower_the_upper_limit():
    assert rate_interval([1] + [0] * 11, [10] * 12).high > rate_interval([0] * 12, [10] * 12).high


def test_units_all_alike_leave_room_for_unlike_ones():
    assert limits(rate_interval([500] * 12, [1000] * 12)) == pytest.approx((0.368, 0.632), abs=1e-3)


@pytest.mark.parametrize("method", [rate_interval, mean_interval])
def test_too_little_data(method):
    assert method([], []) == method([0], [0]) == Interval(None, None, None)
    assert method([1, 0], [4, 0]) == Interval(0.25, None, None)
    assert method([1, 2, 0], [4, 4, 0]) == method([1, 2], [4, 4])
    with pytest.raises(ValueError, match="between 0 and"):
        method([5, 1], [4, 4])


@pytest.mark.parametrize("method", [rate_interval, mean_interval])
def test_limits_are_ordered_and_mirror_those_of_the_misses(method):
    random = np.random.default_rng(1)
    for _ in range(200):
        trials = random.integers(1, random.choice([2, 5, 500]), random.integers(2, 9))
        hits = random.binomial(trials, random.choice([0, 0.05, 0.5, 1]))
        found, misses = method(hits, trials), method(trials - hits, trials)
        assert 0 <= found.low <= found.estimate <= found.high <= 1
        assert limits(found) == pytest.approx((1 - misses.high, 1 - misses.low))


def test_many_rates_at_once():
    low, high = rate_intervals(
        hits=[4, 1, 0],
        trials=[9, 3, 0],
        units=[3, 1, 0],
        hits_squared=[10, 1, 0],
        hits_by_trials=[15, 3, 0],
        trials_squared=[29, 9, 0],
    )
    assert (low[0], high[0]) == limits(rate_interval([0, 1, 3], [2, 3, 4]))
    assert np.isnan([low[1:], high[1:]]).all()


def test_runs_of_one_prompt_match_scipy():
    hits, runs = [3, 0, 10, 3, 0], [10, 4, 10, 10, 0]
    low, high = run_intervals(np.array(hits), np.array(runs))
    for place in range(4):
        assert (low[place], high[place]) == exact(hits[place], runs[place])
    assert np.isnan([low[4], high[4]]).all()


def test_scores_that_vary_little_get_a_narrow_interval():
    interval = mean_interval([0.14, 0.15, 0.16] * 4, [0.5] * 12)
    assert interval.estimate == pytest.approx(0.3)
    assert 0.05 < interval.high - interval.low < 0.13


def test_many_scores_come_close_to_the_t_interval():
    scores = np.random.default_rng(2).beta(3, 5, 400)
    expected = tuple(stats.ttest_1samp(scores, 0).confidence_interval())
    assert limits(mean_interval(scores, np.ones(400))) == pytest.approx(expected, abs=0.003)


def test_median():
    assert median_interval([]) == Interval(None, None, None)
    assert median_interval([5, 1, 2, 4, 3]) == Interval(3, None, None)
    assert median_interval([6, 5, 1, 2, 4, 3]) == Interval(3.5, 1, 6)
    for size in (7, 17, 100):
        values = np.random.default_rng(size).random(size)
        assert limits(median_interval(values)) == stats.quantile_test(values).confidence_interval()


def test_odds_ratio_of_like_units_has_woolfs_error():
    interval = odds_ratio([2] * 10, [1] * 10, [3] * 10, [6] * 10)
    factor = np.exp(stats.t.ppf(0.975, 9) * np.sqrt(1 / 20 + 1 / 10 + 1 / 30 + 1 / 60))
    assert interval.estimate == 4
    assert limits(interval) == pytest.approx((4 / factor, 4 * factor))


def test_odds_ratio_of_unlike_units_has_the_jackknifes_error():
    # Leaving one out gives (21 / 29)² or its inverse, so each is 2 log(29 / 21) from the mean.
    interval = odds_ratio([9, 1] * 3, [1, 9] * 3, [1, 9] * 3, [9, 1] * 3)
    factor = np.exp(stats.t.ppf(0.975, 5) * np.sqrt(5) * 2 * np.log(29 / 21))
    assert limits(interval) == pytest.approx((1 / factor, factor))


def test_odds_ratio_invents_nothing():
    ones = [1] * 6
    assert odds_ratio([0] * 6, ones, ones, ones) == Interval(None, None, None)
    assert odds_ratio([], [], [], []) == Interval(None, None, None)
    assert odds_ratio([12, 0, 0, 0, 0, 0], ones, ones, ones) == Interval(2, None, None)
    assert odds_ratio(*[[1, 1, 1, 1, 0]] * 4) == Interval(1, None, None)


def test_only_regression_loads_the_heavy_libraries():
    code = (
        "import sys; from citepanel.statistics import changes, odds, power, rates;"
        "print({'scipy.stats', 'pandas', 'statsmodels'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
