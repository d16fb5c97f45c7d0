"""Whether one engine cites the sites that another does."""

from dataclasses import dataclass, field

import polars as pl

from capture.errors import InputError
from citepanel.analysis.conditions import result_of, scope_of, table_with_conditions
from citepanel.analysis.inference.site_pairs import (
    ROUND,
    WHY_NEEDED,
    Pairs,
    Possible,
    Universe,
    cited_pairs,
    left_out_note,
)
from citepanel.analysis.rates import interval_note
from citepanel.analysis.sample import Sample
from citepanel.analysis.selection import one_of
from citepanel.analysis.site_types.sample_types import SampleSiteTypes
from citepanel.statistics.odds import odds_ratio
from citepanel.statistics.rates import rate_interval
from citepanel.tables.figures import TableLine, decimal, estimate, percent, rate
from citepanel.tables.table import AnalysisResult, TableSpec, View, interval_columns, rate_columns

# JOINED: The columns of a comparison of two engines.

_WHICH = {"a": "The engine whose citations are given", "b": "The other engine"}
_GIVEN = rate("b_cites_too", "a_cites", "given")
SINGLE_DRAWS = estimate("single_draws", percent)
ODDS_RATIO = estimate("odds_ratio", decimal)

CHANCE = TableSpec(
    "chance",
    "The chance that B cites a site for a prompt, given that A does. It needs no universe.",
    _WHICH
    | {
        "prompts": "The prompts compared, once for each window",
        "a_cites": "The prompt x site pairs that A cites, in any draw of a window",
        "b_cites_too": "Those that B cites too",
        **rate_columns("given", "`b_cites_too` of `a_cites`"),
        "single_draws": "The same for one draw of each, which more draws do not raise",
        **interval_columns("single_draws"),
    },
    (
        View(
            "B cites a site, given that A does",
            {
                "A": "a",
                "B": "b",
                "prompts x windows": "prompts",
                "in any draw": _GIVEN,
                "in single draws": SINGLE_DRAWS,
            },
        ),
    ),
)
ODDS = TableSpec(
    "odds",
    "The odds ratio within a universe of pairs. Empty if there is no universe.",
    _WHICH
    | {"universe": "Which pairs count as possible", "pairs": "How many they are"}
    | {"prompts": "The prompts that have any of them, once for each window"}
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
                "odds ratio": ODDS_RATIO,
            },
        ),
    ),
)
PAIRS = TableSpec(
    "pairs",
    "Each pair of the universe, for checking or for a model of your own.",
    _WHICH
    | {"prompt_id": "The prompt's id", "site": "The site", "source_type": "Its type"}
    | {"a_cited": "Whether A cites it", "b_cited": "Whether B does"}
    | {"a_first_position": "Its best place in A's source lists", "b_first_position": "And in B's"},
)


_A, _B = pl.col("cited 0"), pl.col("cited 1")
_CELLS = {"both": _A & _B, "only_a": _A & ~_B, "only_b": ~_A & _B, "neither": ~_A & ~_B}
_NOTE = "These are associations in this panel, and say nothing of their cause."


@dataclass
class _Found:
    chances: list[TableLine] = field(default_factory=list)
    odds: list[TableLine] = field(default_factory=list)
    pairs: list[pl.DataFrame] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def between(
    sample: Sample, names: tuple[str, str], universe: Universe | None, typing: SampleSiteTypes
) -> AnalysisResult:
    engines = [one_of(sample.values("engine"), name, "engine") for name in names]
    if engines[0] == engines[1]:
        raise InputError(f"--between names {engines[0]} twice. Give two engines.")
    sample = sample.where(pl.col("engine").is_in(engines))
    which = dict(zip("ab", engines, strict=True))
    found = _Found(warnings=[*(universe.warnings if universe else ()), *typing.warnings])
    for profile in sample.values("profile"):
        part = sample.where(profile=profile)
        if len(part.values("engine")) < 2:
            found.warnings.append(f"The profile {profile} has only one engine, and is left out.")
            continue
        pairs = cited_pairs(part, engines)
        found.chances.append({**scope_of(pairs.compared_in(part)), **which, **_chance(pairs)})
        found.findings.append(_chance_finding(found.chances[-1]))
        found.notes.append(left_out_note(pairs, profile))
        if possible := universe and universe.by_profile.get(profile):
            _add_odds(possible.applied_to(part), which, possible, typing, found)
        else:
            found.findings.append(f"There is no odds ratio ({profile}), for lack of a universe.")
            found.notes.append(WHY_NEEDED)
    if not found.chances:
        raise InputError(
            f"{' and '.join(engines)} have no profile in common, and so nothing to compare. "
            "See `citepanel status`."
        )
    universes = dict.fromkeys(line["universe"] for line in found.odds)
    return result_of(
        sample,
        [
            table_with_conditions(sample, CHANCE, found.chances),
            table_with_conditions(sample, ODDS, found.odds),
            table_with_conditions(sample, PAIRS, pl.concat(found.pairs) if found.pairs else []),
        ],
        headline=which | {"universe": "; ".join(universes) or None},
        findings=found.findings,
        notes=[*found.notes, interval_note(sample.unit), _NOTE],
        warnings=found.warnings,
    )


def _add_odds(
    part: Sample, which: dict[str, str], possible: Possible, typing: SampleSiteTypes, found: _Found
) -> None:
    pairs = cited_pairs(part, list(which.values()))
    within, scope = pairs.within(possible), scope_of(pairs.compared_in(part))
    if within.is_empty():
        found.findings.append(
            f"There is no odds ratio, since no prompt that both engines answered has a pair in "
            f"the universe ({possible.name})."
        )
        return
    named = {"universe": possible.name, "outside": pairs.outside(possible)}
    found.odds.append({**scope, **which, **named, **_odds(within)})
    found.findings.append(_odds_finding(found.odds[-1]))
    shared = {**which, "profile": part.values("profile")[0]}
    found.pairs.append(_pair_lines(typing.with_types(within), shared))


def _chance(pairs: Pairs) -> TableLine:
    one, other = pl.col("share 0"), pl.col("share 1")
    units = pairs.cited.group_by("unit", maintain_order=True).agg(
        given=_A.sum(), too=(_A & _B).sum(), one=one.sum(), one_each=(one * other).sum()
    )
    interval = rate_interval(units["too"], units["given"])
    single = rate_interval(units["one_each"], units["one"])
    return {
        "prompts": pairs.rounds.height,
        "a_cites": units["given"].sum(),
        "b_cites_too": units["too"].sum(),
        "given_rate": interval.estimate,
        "given_low": interval.low,
        "given_high": interval.high,
        "single_draws": single.estimate,
        "single_draws_low": single.low,
        "single_draws_high": single.high,
    }


def _chance_finding(line: TableLine) -> str:
    a, b, where = line["a"], line["b"], f"In {line['window']} ({line['profile']})"
    if not line["prompts"]:
        return f"{where}, no prompt has an answer to compare on both engines."
    if not line["a_cites"]:
        return f"{where}, {a} cites no site, so there is no chance to give."
    return (
        f"{where}, {b} cites {estimate('given_rate', percent, 'given')(line)} of the sites that "
        f"{a} cites for the same prompt: {line['b_cites_too']:,} of {line['a_cites']:,}, in any "
        f"draw. Between single draws, it is {SINGLE_DRAWS(line)}."
    )


def _odds(within: pl.DataFrame) -> TableLine:
    units = within.group_by("unit", maintain_order=True).agg(
        **{name: cell.sum() for name, cell in _CELLS.items()}
    )
    interval = odds_ratio(*(units[name] for name in _CELLS))
    return {name: units[name].sum() for name in _CELLS} | {
        "pairs": within.height,
        "prompts": within.n_unique(ROUND),
        "odds_ratio": interval.estimate,
        "odds_ratio_low": interval.low,
        "odds_ratio_high": interval.high,
    }


def _odds_finding(line: TableLine) -> str:
    opening = (
        f"In {line['window']} ({line['profile']}), within a universe of {line['pairs']:,} pairs "
        f"({line['universe']}), the odds ratio is"
    )
    if line["odds_ratio"]:
        return f"{opening} {ODDS_RATIO(line)}. Another universe would give another."
    if not line["neither"]:
        return f"{opening} undefined: the universe holds no pair that neither engine cites."
    return f"{opening} undefined, since one of the four counts is 0."


def _pair_lines(within: pl.DataFrame, shared: dict[str, str]) -> pl.DataFrame:
    return within.with_columns(
        **{name: pl.lit(cell) for name, cell in shared.items()},
        source_type="type",
        a_cited=_A,
        b_cited=_B,
        a_first_position="position 0",
        b_first_position="position 1",
    )
