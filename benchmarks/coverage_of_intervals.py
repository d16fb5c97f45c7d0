"""Seeded simulations of every interval and test. Exits with 1 if any cell misses its target.

python -m benchmarks.coverage_of_intervals [--rounds N] [--cells] [PART]...
"""

import argparse
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import polars as pl
from scipy import optimize, special

from capture.errors import InputError
from citepanel.analysis.rates import unit_rate
from citepanel.statistics.changes import difference_in_differences, paired_change, trend
from citepanel.statistics.odds import odds_ratio
from citepanel.statistics.power import STABILITY, sample_size_needed
from citepanel.statistics.rates import mean_interval, rate_intervals
from citepanel.statistics.regression import regress

PROMPTS = (12, 48)
DRAWS = (1, 3, 10)
CORRELATIONS = (0.05, 0.2, 0.5, 0.8)
RATES = (0.1, 0.5)
GROUPS = ((6, 6), (24, 24), (4, 44))
COVERAGE = 0.93
REGRESSION_COVERAGE = 0.90
WIDTH = 0.20
FALSE_POSITIVES = 0.07
# Advice aims at 80%, and a simulated share has an error of its own.
POWER = 0.77

# Evenly spaced quantiles of a standard normal, which stand in for integration.
NORMAL = special.ndtri((np.arange(20_000) + 0.5) / 20_000)


@dataclass(frozen=True)
class Measurement:
    """One simulated figure, and the limits that it must keep within."""

    measure: str
    cell: str
    value: float
    least: float | None = None
    most: float | None = None

    @property
    def missed(self) -> bool:
        too_low = self.least is not None and not self.value >= self.least
        return too_low or (self.most is not None and not self.value <= self.most)


def seeded(*cell) -> np.random.Generator:
    """Returns a cell's own random stream, so that it gives the same figure when run alone."""
    return np.random.default_rng(zlib.crc32(repr(cell).encode()))


def cell_name(prompts, draws, correlation, rate) -> str:
    return f"{prompts} prompts, {draws} draws, correlation {correlation}, rate {rate}"


def beta(random, rate, correlation, shape):
    strength = 1 / correlation - 1
    return random.beta(rate * strength, (1 - rate) * strength, shape)


@cache
def logit_parameters(rate, correlation):
    """Finds the centre and scale of logits that give this rate and this correlation of draws."""

    def centre(scale):
        return optimize.brentq(lambda c: special.expit(c + scale * NORMAL).mean() - rate, -80, 80)

    def excess(scale):
        return special.expit(centre(scale) + scale * NORMAL).var() / rate / (1 - rate) - correlation

    scale = optimize.brentq(excess, 0.01, 20)
    return centre(scale), scale


def logit_normal(random, rate, correlation, shape):
    return special.expit(random.normal(*logit_parameters(rate, correlation), shape))


def shifted(chances, logits):
    return special.expit(special.logit(chances) + logits)


def observed(random, draws, chances):
    return random.binomial(draws, chances) / draws


def covered(results, truth) -> float:
    """Returns the share of intervals that hold the truth, among those that have limits."""
    return float(np.mean([r.low <= truth <= r.high for r in results if r.low is not None]))


def significant(results) -> float:
    return float(np.mean([r.p < 0.05 for r in results]))


def rate_figures(rounds) -> Iterator[Measurement]:
    generators = {"beta": beta, "logit-normal": logit_normal, "unequal draws": beta}
    for kind, *cell in product(generators, PROMPTS, DRAWS, CORRELATIONS, RATES):
        prompts, draws, correlation, rate = cell
        random, shape = seeded(kind, cell), (5 * rounds, prompts)
        n = np.full(shape, draws)
        if kind == "unequal draws":
            n = random.integers(1, draws + 1, shape)
        y = random.binomial(n, generators[kind](random, rate, correlation, shape))
        low, high = rate_intervals(
            hits=y.sum(1),
            trials=n.sum(1),
            units=prompts,
            hits_squared=(y * y).sum(1),
            hits_by_trials=(y * n).sum(1),
            trials_squared=(n * n).sum(1),
        )
        coverage = ((low <= rate) & (rate <= high)).mean()
        yield Measurement(f"rate coverage, {kind}", cell_name(*cell), coverage, least=COVERAGE)
        if (prompts, rate) == (48, 0.1):
            yield Measurement(
                f"rate width, {kind}", cell_name(*cell), (high - low).mean(), most=WIDTH
            )


def mean_figures(rounds) -> Iterator[Measurement]:
    for cell in product(PROMPTS, (0.05, 0.1, 0.3, 0.5), (0.01, *CORRELATIONS), (False, True)):
        prompts, mean, spread, unequal = cell
        random, shape = seeded("mean", cell), (rounds, prompts)
        scores = beta(random, mean, spread, shape)
        weights = random.uniform(0.2, 3, shape) if unequal else np.ones(shape)
        results = [mean_interval(s * w, w) for s, w in zip(scores, weights, strict=True)]
        name = f"{prompts} units, mean {mean}, spread {spread}, {'un' * unequal}equal weights"
        yield Measurement("mean score coverage", name, covered(results, mean), least=COVERAGE)
        if (prompts, mean, spread) == (12, 0.3, 0.01):
            width = np.mean([r.high - r.low for r in results])
            yield Measurement("mean score width, scores alike", name, width, most=WIDTH)


def moved(random, kind, rate, correlation, shape):
    """Returns each prompt's chance before and after, and the true mean change."""
    if kind == "odds of all rise":
        centre, scale = logit_parameters(rate, correlation)
        before = logit_normal(random, rate, correlation, shape)
        return before, shifted(before, 1), special.expit(centre + 1 + scale * NORMAL).mean() - rate
    before = beta(random, rate, correlation, shape)
    if kind == "a few jump":
        return before, np.where(random.random(shape) < 0.15, 1, before), 0.15 * (1 - rate)
    return before, before, 0.0


def change_figures(rounds) -> Iterator[Measurement]:
    kinds = ("no change", "odds of all rise", "a few jump")
    for kind, *cell in product(kinds, PROMPTS, DRAWS, CORRELATIONS, RATES):
        prompts, draws, correlation, rate = cell
        random, units = seeded(kind, cell), np.arange(prompts)
        *chances, truth = moved(random, kind, rate, correlation, (rounds, prompts))
        before, after = (observed(random, draws, each) for each in chances)
        results = [paired_change(b, a, units) for b, a in zip(before, after, strict=True)]
        yield Measurement(
            f"change coverage, {kind}", cell_name(*cell), covered(results, truth), COVERAGE
        )


def trend_figures(rounds) -> Iterator[Measurement]:
    for step, *cell in product((0, 0.1), PROMPTS, DRAWS, (0.05, 0.8), RATES):
        prompts, draws, correlation, rate = cell
        random, units = seeded("trend", step, cell), np.arange(prompts)
        start = beta(random, rate, correlation, (rounds, prompts, 1))
        tables = observed(random, draws, start + (1 - start) * step * np.arange(4))
        coverage = covered([trend(table, units) for table in tables], step * (1 - rate))
        yield Measurement("trend coverage", f"{cell_name(*cell)}, step {step}", coverage, COVERAGE)


def contrasts(random, draws, before, after, tested):
    units = np.arange(before.shape[1])
    pairs = zip(observed(random, draws, before), observed(random, draws, after), strict=True)
    return [difference_in_differences(b, a, units, units < tested) for b, a in pairs]


def shock_figures(rounds) -> Iterator[Measurement]:
    for scale, groups, *rest in product(
        ("logit", "probability"), GROUPS, DRAWS, CORRELATIONS, RATES
    ):
        draws, correlation, rate = rest
        random = seeded(scale, groups, rest)
        chances = beta(random, rate, correlation, (rounds, sum(groups)))
        if scale == "logit":
            windows = shifted(chances, random.normal(0, 0.7, (2, rounds, 1)))
        else:
            windows = np.clip(chances + random.normal(0, 0.1, (2, rounds, 1)), 0, 1)
        share = significant(contrasts(random, draws, *windows, groups[0]))
        name = cell_name("{}+{}".format(*groups), *rest)
        yield Measurement(
            f"contrast false positives, {scale} shock", name, share, most=FALSE_POSITIVES
        )


def effect_figures(rounds) -> Iterator[Measurement]:
    """Simulates test prompts that gain 0.3 from a rate of 0.3, while a shock moves both groups."""
    for groups, draws in product(GROUPS, DRAWS):
        random = seeded("effect", groups, draws)
        before = beta(random, 0.3, 0.2, (rounds, sum(groups)))
        shock = random.uniform(0, 0.1, (rounds, 1))
        gain = (np.arange(sum(groups)) < groups[0]) * 0.3 / 0.7
        results = contrasts(
            random, draws, before, before + (1 - before) * (shock + gain), groups[0]
        )
        name = cell_name("{}+{}".format(*groups), draws, 0.2, 0.3)
        least = {3: 0.7, 10: 0.8}.get(draws) if groups == (24, 24) else None
        yield Measurement("contrast power, gain of 0.3", name, significant(results), least)
        yield Measurement("contrast coverage, gain of 0.3", name, covered(results, 0.3), COVERAGE)


SHOCKS = {
    "odds at random": lambda chances, normal: shifted(chances, 0.7 * normal),
    "odds up": lambda chances, _: [chances, shifted(chances, 1)],
    "odds down": lambda chances, _: [chances, shifted(chances, -1)],
    "points up": lambda chances, _: [chances, np.minimum(chances + 0.15, 1)],
    "points down": lambda chances, _: [chances, np.maximum(chances - 0.15, 0)],
    "probits up": lambda chances, _: [chances, special.ndtr(special.ndtri(chances) + 0.5)],
    "rates times 1.6": lambda chances, _: [chances, np.minimum(chances * 1.6, 1)],
    "rates halved": lambda chances, _: [chances, chances / 2],
}
"""Each function gives the prompts' chances before and after a shock that both groups share."""
BASELINES = ((0.02, 0.1), (0.2, 0.1), (0.5, 0.1), (0.5, 0.02), (0.3, 0.5), (0.9, 0.5))
DESIGNS = (((6, 6), 3), ((4, 44), 3), ((24, 24), 1), ((24, 24), 10), ((300, 300), 3))


def false_positives(rounds, shock, rates, groups, draws) -> float:
    """Returns how often an effect is found where tests and controls share only a shock.

    The two groups start at `rates`.
    """
    random = seeded("baselines", shock, rates, groups, draws)
    chances = np.hstack(
        [beta(random, rate, 0.2, (rounds, size)) for rate, size in zip(rates, groups, strict=True)]
    )
    windows = SHOCKS[shock](chances, random.normal(size=(2, rounds, 1)))
    return significant(contrasts(random, draws, *windows, groups[0]))


def baseline_figures(rounds) -> Iterator[Measurement]:
    for shock, rates, (groups, draws) in product(SHOCKS, BASELINES, DESIGNS):
        share = false_positives(rounds, shock, rates, groups, draws)
        name = "{}+{} prompts, {} draws, rates {} and {}".format(*groups, draws, *rates)
        yield Measurement(f"unlike baselines, {shock}", name, share, most=FALSE_POSITIVES)


def power_at(random, rounds, prompts, draws, correlation, rate, change) -> float:
    """Returns how often a design detects a change.

    Some prompts take a new rate between windows, and half of them carry the whole change.
    """
    shape, units = (rounds, prompts), np.arange(prompts)
    before, fresh = beta(random, rate, correlation, (2, *shape))
    after = np.where(random.random(shape) < STABILITY, before, fresh)
    after = after + (1 - after) * (random.random(shape) < 0.5) * 2 * change / (1 - rate)
    pairs = zip(observed(random, draws, before), observed(random, draws, after), strict=True)
    return significant([paired_change(b, a, units) for b, a in pairs])


def advice_figures(rounds) -> Iterator[Measurement]:
    for cell in product(DRAWS, CORRELATIONS, RATES, (0.1, 0.2)):
        draws, correlation, rate, change = cell
        random = seeded("advice", cell)
        advice = sample_size_needed(
            rate=rate, change=change, prompts=48, draws=draws, correlation=correlation
        )
        designs = {"prompts": (advice.prompts, draws, correlation, rate, change)}
        if advice.draws and draws == 1:
            designs["draws"] = (48, advice.draws, correlation, rate, change)
        if change == 0.1 and advice.smallest_change <= (1 - rate) / 2:
            designs["smallest change"] = (48, draws, correlation, rate, advice.smallest_change)
        for kind, design in designs.items():
            name = f"{cell_name(*design[:4])}, change {design[4]}"
            yield Measurement(
                f"power at advised {kind}", name, power_at(random, rounds, *design), POWER
            )


def odds_figures(rounds) -> Iterator[Measurement]:
    tables = ((0.25, 0.25, 0.25, 0.25), (0.1, 0.1, 0.15, 0.65), (0.02, 0.04, 0.06, 0.88))
    for cell in product(PROMPTS, tables, (0.02, 0.1, 0.3), ((20, 20), (5, 60))):
        prompts, table, correlation, (fewest, most) = cell
        random, shape = seeded("odds", cell), (rounds, prompts)
        chances = random.dirichlet(np.array(table) * (1 / correlation - 1), shape)
        counts = random.multinomial(random.integers(fewest, most + 1, shape), chances)
        truth = table[0] * table[3] / (table[1] * table[2])
        coverage = covered([odds_ratio(*each.T) for each in counts], truth)
        name = f"{prompts} units, {fewest} to {most} sites, {table}, correlation {correlation}"
        yield Measurement("odds ratio coverage", name, coverage, least=COVERAGE)


def regression_coverage(rounds, clusters, holding) -> float:
    """Returns the coverage of a regression's interval for a factor that has no effect.

    `holding` whole clusters have the factor. If that is 0, some rows of every cluster have it.
    """
    random, terms = seeded("regression", clusters, holding), []
    for _ in range(rounds):
        prompt = np.repeat(np.arange(clusters), random.integers(5, 61, clusters))
        factor = prompt < holding if holding else random.random(prompt.size) < 0.3
        level, slope = random.normal(0, 0.8, (2, clusters))[:, prompt]
        logits = level - 0.7 + (0 if holding else slope * (2 * factor - 1))
        outcome = random.random(prompt.size) < special.expit(logits)
        cells = pl.DataFrame({"y": outcome, "x": factor, "prompt": prompt}).cast(pl.String)
        with suppress(InputError):  # Separation is refused, and so gives no interval.
            terms.append(regress(cells, "y", ["x"], "prompt")[0].terms[1])
    return covered(terms, 1)


def regression_figures(rounds) -> Iterator[Measurement]:
    for clusters, holding in product((10, 20, 48), (0, 2, 3, 5, 10)):
        if holding < clusters:
            name = f"{clusters} clusters, a factor of {holding or 'all'}"
            coverage = regression_coverage(rounds // 2, clusters, holding)
            yield Measurement("regression coverage", name, coverage, least=REGRESSION_COVERAGE)


WEIGHTED_PROMPTS = (6, 12, 48, 200)
WEIGHTED_RATES = (0.02, 0.1, 0.5, 0.9, 0.98)
VOLUMES = {
    "mild": lambda places: np.exp(0.7 * special.ndtri(places)),
    "heavy tail": lambda places: np.exp(2 * special.ndtri(places)),
    "Pareto": lambda places: (1 - places) ** (-1 / 1.1),
    "one holds half": lambda places: np.where(
        places == places.max(1, keepdims=True), places.shape[1] - 1, 1.0
    ),
}
"""Each function turns the prompts' places by volume, from 0 to 1, into their weights."""
LEANS = (-0.7, 0, 0.7)
"""Correlations between a prompt's logit and the normal score of its place by volume."""


@dataclass(frozen=True)
class WeightedPanels:
    """Simulated panels, each a row of the arrays."""

    weights: np.ndarray
    logits: np.ndarray
    usual_logits: np.ndarray
    """The mean logit of all prompts that have the same volume."""
    spread: float
    """The standard deviation of logits about `usual_logits`."""

    def mean(self, values):
        return np.average(values, 1, self.weights)

    def usual_chances(self, shift=0.0):
        """Returns the mean chance of all prompts that have each prompt's volume."""
        knots = np.linspace(self.usual_logits.min(), self.usual_logits.max() + 1e-9, 200)
        means = special.expit(knots[:, None] + shift + self.spread * NORMAL[50::100]).mean(1)
        return np.interp(self.usual_logits, knots, means)


def weighted_panels(random, rounds, volumes, prompts, correlation, rate, lean) -> WeightedPanels:
    centre, scale = logit_parameters(rate, correlation)
    by_volume, own = random.normal(size=(2, rounds, prompts))
    usual, spread = centre + scale * lean * by_volume, scale * np.sqrt(1 - lean**2)
    weights = VOLUMES[volumes](special.ndtr(by_volume))
    return WeightedPanels(weights, usual + spread * own, usual, spread)


def weighted_cell_name(prompts, draws, correlation, rate, lean) -> str:
    return f"{cell_name(prompts, draws, correlation, rate)}, lean {lean}"


def coverages(what, name, low, high, own, like) -> Iterator[Measurement]:
    """Sets intervals against two truths: that of the panel's own prompts, and that of all prompts
    with the same volumes.
    """
    for truth, values in (("own", own), ("like", like)):
        coverage = ((low <= values + 1e-9) & (values - 1e-9 <= high)).mean()
        yield Measurement(f"{what}, {truth} prompts", name, coverage, least=COVERAGE)


def weighted_rate_cell(rounds, volumes, *cell) -> Iterator[Measurement]:
    """Simulates trials, a tenth of whose repeats fail, and rates them as the commands do."""
    prompts, draws, correlation, rate, lean = cell
    random = seeded("weighted rate", volumes, cell)
    panels = weighted_panels(random, rounds, volumes, prompts, correlation, rate, lean)
    chances, trial = special.expit(panels.logits), np.arange(rounds * prompts * draws)
    lines = pl.DataFrame(
        {
            "trial": trial,
            "round": trial // (prompts * draws),
            "unit": trial // draws,
            "prompt_id": trial // draws,
            "weight": panels.weights.repeat(draws),
            "hit": random.random(trial.size) < chances.repeat(draws),
            "searched": (trial % draws == 0) | (random.random(trial.size) > 0.1),
        }
    )
    searched = pl.col("searched")
    hits = (pl.col("hit") & searched).sum()
    rates = unit_rate(lines, ["round"], "hit", hits, searched.sum(), searched)
    low, high, name = (
        rates["hit_low"].to_numpy(),
        rates["hit_high"].to_numpy(),
        weighted_cell_name(*cell),
    )
    truths = panels.mean(chances), panels.mean(panels.usual_chances())
    yield from coverages(f"weighted rate, {volumes}", name, low, high, *truths)
    if (draws, correlation, rate, lean) == (3, 0.2, 0.5, 0):
        yield Measurement(f"weighted rate width, {volumes}", name, (high - low).mean())


def weighted_rate_figures(rounds) -> Iterator[Measurement]:
    for cell in product(VOLUMES, WEIGHTED_PROMPTS, (1, 3, 5), (0.2, 0.8), WEIGHTED_RATES, LEANS):
        yield from weighted_rate_cell(rounds, *cell)


def weighted_change_cell(rounds, kind, volumes, *cell) -> Iterator[Measurement]:
    prompts, draws, correlation, rate, lean = cell
    random, units = seeded("weighted change", kind, volumes, cell), np.arange(prompts)
    panels = weighted_panels(random, rounds, volumes, prompts, correlation, rate, lean)
    before, usual = special.expit(panels.logits), panels.usual_chances()
    after, usual_after = before, usual
    if kind == "odds of all rise":
        after, usual_after = special.expit(panels.logits + 1), panels.usual_chances(1)
    elif kind == "a few jump":
        after, usual_after = (
            np.where(random.random(before.shape) < 0.15, 1, before),
            0.15 + 0.85 * usual,
        )
    seen = (observed(random, draws, chances) for chances in (before, after))
    results = [paired_change(b, a, units, w) for b, a, w in zip(*seen, panels.weights, strict=True)]
    low, high = np.array([(result.low, result.high) for result in results]).T
    name = f"{kind}, {weighted_cell_name(*cell)}"
    truths = panels.mean(after - before), panels.mean(usual_after - usual)
    yield from coverages(f"weighted change, {volumes}", name, low, high, *truths)
    if (kind, draws, correlation, rate, lean) == ("no change", 5, 0.2, 0.5, 0):
        yield Measurement(f"weighted change width, {volumes}", name, (high - low).mean())


def weighted_change_figures(rounds) -> Iterator[Measurement]:
    kinds = ("no change", "odds of all rise", "a few jump")
    for cell in product(kinds, VOLUMES, (6, 48, 200), (1, 5), (0.2, 0.8), (0.02, 0.5, 0.98), LEANS):
        yield from weighted_change_cell(rounds, *cell)


def weighted_test_figures(rounds) -> Iterator[Measurement]:
    """Simulates trends, and differences in differences under a shock that both groups share."""
    for volumes, *cell in product(VOLUMES, (12, 48, 200), (1, 5), (0.5,), RATES, (0, 0.7)):
        prompts, draws, correlation, rate, lean = cell
        random, units = seeded("weighted tests", volumes, cell), np.arange(prompts)
        panels = weighted_panels(random, rounds // 2, volumes, prompts, correlation, rate, lean)
        start, name = special.expit(panels.logits), f"{volumes}, {weighted_cell_name(*cell)}"
        rising = start[..., None] + (1 - start[..., None]) * 0.1 * np.arange(4)
        tables = zip(observed(random, draws, rising), panels.weights, strict=True)
        slopes = [trend(table, units, weights=weights) for table, weights in tables]
        low, high = np.array([(slope.low, slope.high) for slope in slopes]).T
        truths = (panels.mean(0.1 * (1 - chances)) for chances in (start, panels.usual_chances()))
        yield from coverages("weighted trend", name, low, high, *truths)

        windows = special.expit(panels.logits + random.normal(0, 0.7, (2, len(start), 1)))
        rounds_seen = zip(*observed(random, draws, windows), panels.weights, strict=True)
        share = significant(
            [difference_in_differences(b, a, units, units % 2, w) for b, a, w in rounds_seen]
        )
        yield Measurement("weighted contrast false positives", name, share, most=FALSE_POSITIVES)


PARTS = {
    "rates": rate_figures,
    "means": mean_figures,
    "changes": change_figures,
    "trends": trend_figures,
    "shocks": shock_figures,
    "effects": effect_figures,
    "baselines": baseline_figures,
    "advice": advice_figures,
    "odds": odds_figures,
    "regression": regression_figures,
    "weighted-rates": weighted_rate_figures,
    "weighted-changes": weighted_change_figures,
    "weighted-tests": weighted_test_figures,
}


def print_summary(figures: list[Measurement], every_cell: bool) -> None:
    for measure in dict.fromkeys(figure.measure for figure in figures):
        cells = [figure for figure in figures if figure.measure == measure]
        values = [figure.value for figure in cells]
        misses = sum(figure.missed for figure in cells)
        print(f"{measure:52}{len(cells):6}{min(values):8.3f}{max(values):8.3f}{misses:8}")
        for figure in cells:
            if every_cell or figure.missed:
                print(f"    {figure.value:.3f}  {figure.cell}{'  MISS' * figure.missed}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument(
        "--rounds",
        type=int,
        default=2000,
        help="Rounds for each cell. Rates get five times as many.",
    )
    parser.add_argument("--cells", action="store_true", help="Print every cell.")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")

    print(f"{'measure':52}{'cells':>6}{'least':>8}{'most':>8}{'misses':>8}")
    missed = False
    for part in options.parts or PARTS:
        figures = list(PARTS[part](options.rounds))
        print_summary(figures, options.cells)
        missed |= any(figure.missed for figure in figures)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
