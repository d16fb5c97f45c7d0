import numpy as np
import pytest
from scipy import stats

from capture.errors import InputError
from citepanel.statistics.changes import difference_in_differences, paired_change, trend
from citepanel.statistics.power import correlation, sample_size_needed

RANDOM = np.random.default_rng(3)
BEFORE = RANDOM.uniform(0.1, 0.5, 40)
AFTER = BEFORE + RANDOM.uniform(-0.1, 0.25, 40)
UNITS = np.arange(40)


def test_a_change_is_tested_as_by_scipy():
    change, expected = paired_change(BEFORE, AFTER, UNITS), stats.ttest_rel(AFTER, BEFORE)
    assert (change.before, change.after) == pytest.approx((BEFORE.mean(), AFTER.mean()))
    assert change.p == pytest.approx(expected.pvalue)
    assert change.low == pytest.approx(expected.confidence_interval().low)
    assert change.high > expected.confidence_interval().high


def test_copies_of_a_prompt_in_one_unit_add_nothing():
    once = paired_change(BEFORE, AFTER, UNITS)
    thrice = paired_change(*(np.tile(column, 3) for column in (BEFORE, AFTER, UNITS * 7 - 5)))
    assert (thrice.low, thrice.high, thrice.p) == pytest.approx((once.low, once.high, once.p))
    assert (thrice.prompts, thrice.units) == (120, 40)


def test_no_movement_is_not_certainty():
    change = paired_change([0] * 12, [0] * 12, range(12))
    missed = 1 - 0.05 ** (1 / 12)
    assert (change.low, change.high, change.p) == pytest.approx((-missed, missed, 1))


@pytest.mark.parametrize(("movers", "p"), [(4, 1 / 8), (5, 1 / 16), (6, 1 / 32), (12, 1 / 2048)])
def test_p_is_never_below_the_sign_tests_least(movers, p):
    change = paired_change([0] * 12, [0.5] * movers + [0] * (12 - movers), range(12))
    assert change.p == p
    assert change.low < change.change < change.high


def test_a_single_unit_gives_no_verdict():
    change = paired_change([0, 0], [1, 0], [4, 4])
    assert (change.change, change.low, change.high, change.p) == (0.5, None, None, None)
    contrast = difference_in_differences([0] * 3, [1, 0, 0], range(3), [True, False, False])
    assert (contrast.difference, contrast.low, contrast.high, contrast.p) == (1, None, None, None)


def test_a_missing_rate_is_refused():
    with pytest.raises(ValueError, match="every rate"):
        paired_change([0, np.nan], [1, 0], [0, 1])


def test_limits_and_p_always_agree():
    random = np.random.default_rng(4)
    verdicts = set()
    for _ in range(500):
        size, draws = random.choice([4, 7, 12, 60]), random.choice([1, 3])
        rates = random.binomial(draws, random.choice([0, 0.1, 0.5, 1], 3), (size, 3)) / draws
        units = random.integers(0, size, size) if random.random() < 0.5 else np.arange(size)
        chosen = np.arange(size) < size // 2
        after = np.where(chosen, rates[:, 1], rates[:, 2])
        change, slope = paired_change(rates[:, 0], after, units), trend(rates, units)
        contrast = difference_in_differences(rates[:, 0], after, units, chosen)
        for result, estimate, bound in (
            (change, change.change, 1),
            (slope, slope.slope, 0.5),
            (contrast, contrast.difference, 2),
        ):
            if result.p is not None:
                assert -bound <= result.low <= estimate <= result.high <= bound
                assert result.low < result.high
                assert (result.p < 0.05) == (not result.low <= 0 <= result.high)
                verdicts.add((bound, result.p < 0.05))
    assert len(verdicts) == 6


@pytest.mark.parametrize("tested", [5, 20, 33])
def test_a_contrast_of_like_groups_takes_the_more_cautious_of_scipys_two_tests(tested):
    moves, chosen = AFTER - BEFORE, tested > UNITS
    contrast = difference_in_differences(np.full(40, 0.3), 0.3 + moves, UNITS, chosen)
    tests = [stats.ttest_ind(moves[chosen], moves[~chosen], equal_var=e) for e in (True, False)]
    assert contrast.difference == pytest.approx(moves[chosen].mean() - moves[~chosen].mean())
    assert contrast.p == pytest.approx(max(test.pvalue for test in tests))


def test_units_that_hold_both_groups_are_paired():
    moves = AFTER - BEFORE
    contrast = difference_in_differences(BEFORE, AFTER, UNITS % 20, UNITS < 20)
    assert contrast.p == pytest.approx(stats.ttest_rel(moves[:20], moves[20:]).pvalue)


@pytest.mark.parametrize(
    ("test", "control", "unlike"),
    [(0.3, 0.4, False), (0, 0, False), (0.3, 0.5, True), (0.02, 0.1, True), (0.98, 0.9, True)],
)
def test_unlike_baselines(test, control, unlike):
    before = [test, test, control, control]
    contrast = difference_in_differences(before, before, range(4), [True, True, False, False])
    assert contrast.unlike_baselines is unlike


@pytest.mark.parametrize(
    ("test_after", "control_after"),
    [(0.65, 0.25), (0.75, 0.25), (0.25, 0.05), (0.75, 0.55)],
    ids=["points", "odds", "hits", "misses"],
)
def test_no_shared_shock_is_an_effect_however_large_the_panel(test_after, control_after):
    chosen, noise = np.arange(4000) < 2000, np.tile([-0.01, 0.01], 2000)
    before, after = np.where(chosen, 0.5, 0.1), np.where(chosen, test_after, control_after)
    contrast = difference_in_differences(before, after + noise, range(4000), chosen)
    assert contrast.difference == pytest.approx(test_after - control_after - 0.4)
    assert (
        contrast.low <= min(contrast.difference, 0) <= max(contrast.difference, 0) <= contrast.high
    )
    assert contrast.p >= 0.05


def test_a_trend_is_the_mean_of_each_prompts_slope():
    rates = np.random.default_rng(5).random((30, 5))
    slopes = np.polyfit(range(5), rates.T, 1)[0]
    slope = trend(rates, range(30))
    assert (slope.slope, slope.p) == pytest.approx((slopes.mean(), stats.ttest_1samp(slopes, 0)[1]))


def test_correlation():
    # The mean squares are 7/9 between prompts and 1/9 within: (7 - 1) / (7 + 2 * 1).
    assert correlation([0, 1, 3], [3, 3, 3]) == pytest.approx(2 / 3)
    assert correlation([0, 3], [3, 3]) == 1
    assert correlation([1, 1], [2, 2]) == 0
    for hits, trials in ([0, 1], [1, 1]), ([0, 0], [3, 3]), ([3, 3], [3, 3]), ([1], [3]), ([], []):
        assert correlation(hits, trials) is None


def plan(**given):
    return sample_size_needed(
        **{"rate": 0.3, "change": 0.15, "prompts": 48, "draws": 3, "correlation": 0.2} | given
    )


def test_needs_worked_by_hand():
    # Variance 0.25 + 0.24 + 0.1², so (1.96 + 0.84)² * 0.5 / 0.1² = 392.4, and two more for t.
    assert plan(rate=0.5, change=0.1, draws=1, correlation=0).prompts == 395


def test_the_three_answers_agree():
    advice = plan()
    assert plan(prompts=advice.prompts).smallest_change <= 0.15 < advice.smallest_change
    assert plan(draws=advice.draws).prompts <= 48 < plan(draws=advice.draws - 1).prompts
    assert plan(change=-0.15) == advice


def test_needs_at_the_edges():
    assert plan(correlation=0.9, change=0.05).draws is None
    assert plan(rate=0).prompts == plan(rate=1).prompts > 9
    assert plan(rate=0.5, change=0.6).prompts is None
    assert plan(prompts=5).smallest_change is None
    assert (plan(correlation=None).correlation, plan(correlation=None).assumed) == (0.5, True)
    for wrong in (0, 10, float("nan")):
        with pytest.raises(InputError, match="ten points"):
            plan(change=wrong)
