"""The whole grid for rates, and samples of the slower grids, which the benchmark runs in full."""

from itertools import product

import numpy as np
import pytest

from benchmarks import coverage_of_intervals as grid
from citepanel.statistics.changes import paired_change
from citepanel.statistics.odds import odds_ratio
from citepanel.statistics.power import correlation, sample_size_needed
from citepanel.statistics.rates import mean_interval


def test_rates_hold_coverage_and_width_in_every_cell():
    figures = list(grid.rate_figures(rounds=600))
    assert len(figures) == 3 * (48 + 12)
    assert [figure for figure in figures if figure.missed] == []


@pytest.mark.parametrize("generator", [grid.beta, grid.logit_normal])
def test_generators_give_the_rate_and_correlation_asked_for(generator):
    random = grid.seeded("generators")
    hits = random.binomial(5, generator(random, 0.1, 0.5, 50_000))
    assert hits.mean() / 5 == pytest.approx(0.1, abs=0.005)
    assert correlation(hits, np.full(50_000, 5)) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(("prompts", "draws"), list(product(grid.PROMPTS, (1, 10))))
def test_a_change_carried_by_few_prompts_is_covered(prompts, draws):
    random = grid.seeded("few", prompts, draws)
    *chances, truth = grid.moved(random, "a few jump", 0.1, 0.8, (1000, prompts))
    pairs = zip(*(grid.observed(random, draws, chance) for chance in chances), strict=True)
    assert grid.covered([paired_change(*pair, range(prompts)) for pair in pairs], truth) >= 0.93


@pytest.mark.parametrize("groups", grid.GROUPS)
def test_a_shared_shock_is_not_taken_for_an_effect(groups):
    random = grid.seeded("shock", groups)
    chances = grid.beta(random, 0.5, 0.2, (1000, sum(groups)))
    windows = grid.shifted(chances, random.normal(0, 0.7, (2, 1000, 1)))
    results = grid.contrasts(random, 10, *windows, groups[0])
    assert grid.significant(results) <= 0.07
    assert grid.significant([result.control for result in results]) > 0.1


@pytest.mark.parametrize(
    ("shock", "rates", "groups", "draws"),
    [
        ("odds at random", (0.5, 0.1), (24, 24), 10),
        ("odds down", (0.9, 0.5), (300, 300), 3),
        ("odds up", (0.5, 0.02), (6, 6), 3),
        ("points up", (0.5, 0.1), (300, 300), 3),
        ("rates halved", (0.3, 0.5), (24, 24), 10),
    ],
)
def test_nor_is_it_where_the_groups_start_at_unlike_rates(shock, rates, groups, draws):
    assert grid.false_positives(400, shock, rates, groups, draws) <= 0.07


def test_a_real_effect_is_found_between_unlike_groups():
    random = grid.seeded("unlike effect")
    before = np.hstack([grid.beta(random, rate, 0.2, (200, 24)) for rate in (0.2, 0.5)])
    after = before + (1 - before) * 0.4 * (np.arange(48) < 24)
    assert grid.significant(grid.contrasts(random, 10, before, after, 24)) > 0.85


def test_a_real_effect_is_found():
    random = grid.seeded("effect")
    before = grid.beta(random, 0.3, 0.2, (200, 48))
    after = before + (1 - before) * 0.3 * (np.arange(48) < 24)
    assert grid.significant(grid.contrasts(random, 10, before, after, 24)) > 0.85


@pytest.mark.parametrize(("draws", "alike"), [(1, 0.8), (3, 0.5), (10, 0.05)])
def test_advice_gives_its_power(draws, alike):
    prompts = sample_size_needed(
        rate=0.1, change=0.1, prompts=48, draws=draws, correlation=alike
    ).prompts
    power = grid.power_at(grid.seeded("advice", draws), 500, prompts, draws, alike, 0.1, 0.1)
    assert power >= grid.POWER


def test_skewed_scores_are_covered():
    scores = grid.beta(grid.seeded("scores"), 0.1, 0.8, (1000, 12))
    assert grid.covered([mean_interval(sample, np.ones(12)) for sample in scores], 0.1) >= 0.93


def test_odds_ratio_is_covered_with_twelve_units():
    random = grid.seeded("odds")
    counts = random.multinomial(20, random.dirichlet([1, 1, 1, 6], (1000, 12)))
    assert grid.covered([odds_ratio(*table.T) for table in counts], 6) >= 0.93


@pytest.mark.parametrize(
    "cell",
    [
        ("one holds half", 6, 1, 0.8, 0.1, 0.7),
        ("one holds half", 48, 5, 0.8, 0.5, 0),
        ("heavy tail", 48, 3, 0.2, 0.98, -0.7),
        ("mild", 200, 1, 0.8, 0.02, 0.7),
    ],
)
def test_weighted_rates_and_changes_are_covered(cell):
    figures = [
        *grid.weighted_rate_cell(500, *cell),
        *grid.weighted_change_cell(500, "a few jump", *cell),
    ]
    assert len(figures) == 4
    assert [figure for figure in figures if figure.missed] == []
