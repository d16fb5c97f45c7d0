"""Whether one engine cites the sites that another does."""

import polars as pl

from capture.errors import InputError
from citepanel.analysis.choosing import one_of
from citepanel.analysis.conditions import result_of, scope_of, stated
from citepanel.analysis.rates import interval_note
from citepanel.analysis.sample import Sample
from citepanel.analysis.site_typing import Typing
from citepanel.analysis.stats.pairs import Pairs, cited_pairs, left_out_note
from citepanel.analysis.stats.universe import WHY_NEEDED, Universe
from citepanel.results.figures import Line, decimal, estimate, percent, rate
from citepanel.results.layouts import Layout, Result, View, interval_columns, rate_columns
from citepanel.statistics.odds import odds_ratio
from citepanel.statistics.rates import rate_interval

_A, _B = pl.col("cited 0"), pl.col("cited 1")
_CELLS = {"both": _A & _B, "only_a": _A & ~_B, "only_b": ~_A & _B, "neither": ~_A & ~_B}
_WHICH = {"a": "The engine whose citations are given", "b": "The other engine"}
_GIVEN = rate("b_cites_too", "a_cites", "given")
_ODDS = estimate("odds_ratio", decimal)

CHANCE = Layout(
    "chance",
    "The chance that B cites a site for a prompt, given that A does. It needs no universe.",
    _WHICH
    | {
        "prompts": "The prompts compared, once for each window",
        "a_cites": "The prompt x site pairs that A cites, in any draw of a window",
        "b_cites_too": "Those that B cites too",
        **rate_columns("given", "`b_cites_too` of `a_cites`"),
        "single_draws": "The same for one draw of each, which more draws do not raise",
    },
    (
        View(
            "B cites a site, given that A does",
            {
                "A": "a",
                "B": "b",
                "prompts": "prompts",
                "in any draw": _GIVEN,
                "in single draws": lambda line: percent(line["single_draws"]),
            },
        ),
    ),
)
ODDS = Layout(
    "odds",
    "The odds ratio within a universe of pairs. Empty if there is no universe.",
    _WHICH
    | {"universe": "Which pairs count as possible", "pairs": "How many they are"}
    | {"both": "Those that both cite", "only_a": "Only A", "only_b": "Only B", "neither": "Neither"}
    | {"outside": "Cited pairs that are not in the universe, and are left out"}
    | {"odds_ratio": "Empty if one of the four counts is 0"}
    | interval_columns("odds_ratio"),
    (
        View(
            "Within the universe",
            {
                "both": "both",
                "only A": "only_a",
                "only B": "only_b",
                "neither": "neither",
                "outside it": "outside",
                "odds ratio": _ODDS,
            },
        ),
    ),
)
PAIRS = Layout(
    "pairs",
    "Each pair of the universe, for checking or for a model of your own.",
    _WHICH
    | {"prompt_id": "The prompt's id", "site": "The site", "source_type": "Its type"}
    | {"a_cited": "Whether A cites it", "b_cited": "Whether B does"}
    | {"a_first_position": "Its best place in A's source lists", "b_first_position": "And in B's"},
)


def between(
    sample: Sample, names: tuple[str, str], universe: Universe | None, typing: Typing
) -> Result:
    engines = [one_of(sample.values("engine"), name, "engine") for name in names]
    if engines[0] == engines[1]:
        raise InputError(f"--between names {engines[0]} twice. Give two engines.")
    sample = sample.where(pl.col("engine").is_in(engines))
    which = dict(zip("ab", engines, strict=True))
    chances: list[Line] = []
    odds: list[Line] = []
    lines, findings, notes = [], [], []
    for profile in sample.values("profile"):
        part = sample.where(profile=profile)
        pairs, scope = cited_pairs(part, engines), scope_of(part) | which
        chances.append({**scope, **_chance(pairs)})
        findings.append(
            f"Where {engines[0]} cites a site for a prompt ({profile}), {engines[1]} cites it too "
            f"in {_GIVEN(chances[-1])}."
        )
        notes.append(left_out_note(pairs))
        if universe:
            within = pairs.within(universe)
            named = {"universe": universe.name, "outside": pairs.outside(universe)}
            odds.append({**scope, **named, **_odds(within)})
            findings.append(_odds_finding(odds[-1]))
            lines.append(_pair_lines(typing.with_types(within), which | {"profile": profile}))
    if universe is None:
        findings.append(f"No odds ratio is given, since there is no universe. {WHY_NEEDED}")
    return result_of(
        sample,
        [
            stated(sample, CHANCE, chances),
            stated(sample, ODDS, odds),
            stated(sample, PAIRS, pl.concat(lines) if lines else []),
        ],
        headline=which | {"universe": universe and universe.name},
        findings=findings,
        notes=[*notes, interval_note(sample.unit)],
        warnings=[*(universe.warnings if universe else ()), *typing.warnings],
    )


def _chance(pairs: Pairs) -> Line:
    units = pairs.cited.group_by("unit").agg(given=_A.sum(), too=(_A & _B).sum())
    interval = rate_interval(units["too"], units["given"])
    one, other = pairs.cited["share 0"], pairs.cited["share 1"]
    return {
        "prompts": pairs.rounds.height,
        "a_cites": units["given"].sum(),
        "b_cites_too": units["too"].sum(),
        "given_rate": interval.estimate,
        "given_low": interval.low,
        "given_high": interval.high,
        "single_draws": float((one * other).sum()) / float(one.sum()) if one.sum() else None,
    }


def _odds(within: pl.DataFrame) -> Line:
    units = within.group_by("unit").agg(**{name: cell.sum() for name, cell in _CELLS.items()})
    interval = odds_ratio(*(units[name] for name in _CELLS))
    return {name: units[name].sum() for name in _CELLS} | {
        "pairs": within.height,
        "odds_ratio": interval.estimate,
        "odds_ratio_low": interval.low,
        "odds_ratio_high": interval.high,
    }


def _odds_finding(line: Line) -> str:
    ratio = _ODDS(line) if line["odds_ratio"] else "undefined, since one of the four counts is 0"
    return (
        f"In a universe of {line['pairs']:,} pairs ({line['universe']}), the odds ratio is "
        f"{ratio}. Another universe would give another."
    )


def _pair_lines(within: pl.DataFrame, shared: dict[str, str]) -> pl.DataFrame:
    return within.with_columns(
        **{name: pl.lit(cell) for name, cell in shared.items()},
        source_type="type",
        a_cited=_A,
        b_cited=_B,
        a_first_position="position 0",
        b_first_position="position 1",
    )
