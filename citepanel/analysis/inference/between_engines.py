"""Whether one engine cites the sites that another does."""

from dataclasses import dataclass, field

import polars as pl

from capture.errors import InputError
from citepanel.analysis.conditions import result_of, scope_of, table_with_conditions
from citepanel.analysis.inference.site_pairs import (
    ROUND,
    WHY_NEEDED,
    CitedPairs,
    ProfileUniverse,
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

_A, _B = pl.col("cited 0"), pl.col("cited 1")
_CELLS = {"both": _A & _B, "only_a": _A & ~_B, "only_b": ~_A & _B, "neither": ~_A & ~_B}
_CAUSE_NOTE = "These are associations in this panel, and say nothing of their cause."
_ENGINE_COLUMNS = {
    "a": "Engine A, whose citations are the starting point",
    "b": ("Engine B, which may cite the same sites"),
}
_GIVEN = rate("b_cites_too", "a_cites", "given")
SINGLE_DRAWS = estimate("single_draws", percent)
ODDS_RATIO = estimate("odds_ratio", decimal)

CHANCE = TableSpec(
    "chance",
    "The chance that B cites a site for a prompt, given that A does. It needs no universe.",
    _ENGINE_COLUMNS
    | {
        "prompts": "The prompts compared, counted once for each window",
        "a_cites": "The prompt x site pairs that A cites, in any draw of a window",
        "b_cites_too": "The prompt x site pairs that both A and B cite",
        **rate_columns("given", "The share of A's cited pairs that B cites too"),
        "single_draws": (
            "The share of the pairs cited by one draw of A that one draw of B cites too. More "
            "draws do not raise it"
        ),
        **interval_columns("single_draws"),
    },
    (
        View(
            "How often B cites a site that A cites",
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
    "The odds ratio within a universe, which is the set of prompt x site pairs that count as "
    "possible. It is empty if there is no universe.",
    _ENGINE_COLUMNS
    | {
        "universe": "Which prompt x site pairs count as possible",
        "pairs": ("The number of pairs in the universe"),
    }
    | {"prompts": "Prompts with a pair in the universe, counted once for each window"}
    | {
        "both": "Pairs that both engines cite",
        "only_a": "Pairs that only A cites",
        "only_b": ("Pairs that only B cites"),
        "neither": ("Pairs that neither engine cites"),
    }
    | {"outside": "Cited pairs that are not in the universe, and are left out"}
    | {
        "odds_ratio": (
            "The odds that B cites a pair if A does, divided by the odds if A does not. It is "
            "empty if `both`, `only_a`, `only_b` or `neither` is 0"
        )
    }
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
    _ENGINE_COLUMNS
    | {
        "prompt_id": "The prompt's id",
        "site": "The site's registrable domain",
        "source_type": ("The site's type"),
    }
    | {
        "a_cited": "Whether A cites the site for the prompt",
        "b_cited": ("Whether B cites the site for the prompt"),
    }
    | {
        "a_first_position": "The site's best position in A's source lists",
        "b_first_position": ("The site's best position in B's source lists"),
    },
)


@dataclass
class _ResultParts:
    chances: list[TableLine] = field(default_factory=list)
    odds: list[TableLine] = field(default_factory=list)
    pairs: list[pl.DataFrame] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def between(
    sample: Sample, names: tuple[str, str], universe: Universe | None, site_types: SampleSiteTypes
) -> AnalysisResult:
    engines = [one_of(sample.values("engine"), name, "engine") for name in names]
    if engines[0] == engines[1]:
        raise InputError(f"--between names {engines[0]} twice. Give two engines.")
    sample = sample.where(pl.col("engine").is_in(engines))
    engine_names = dict(zip("ab", engines, strict=True))
    parts = _ResultParts(warnings=[*(universe.warnings if universe else ()), *site_types.warnings])
    for profile in sample.values("profile"):
        part = sample.where(profile=profile)
        if len(part.values("engine")) < 2:
            parts.warnings.append(f"The profile {profile} has only one engine, and is left out.")
            continue
        pairs = cited_pairs(part, engines)
        parts.chances.append(
            {**scope_of(pairs.compared_in(part)), **engine_names, **_chance(pairs)}
        )
        parts.findings.append(_chance_finding(parts.chances[-1]))
        parts.notes.append(left_out_note(pairs, profile))
        if own_universe := universe and universe.by_profile.get(profile):
            _add_odds(own_universe.applied_to(part), engine_names, own_universe, site_types, parts)
        else:
            parts.findings.append(
                f"There is no odds ratio for the profile {profile}, since it has no universe of "
                "possible sites."
            )
            parts.notes.append(WHY_NEEDED)
    if not parts.chances:
        raise InputError(
            f"{' and '.join(engines)} have no profile in common, and so nothing to compare. "
            "See `citepanel status`."
        )
    universes = dict.fromkeys(line["universe"] for line in parts.odds)
    return result_of(
        sample,
        [
            table_with_conditions(sample, CHANCE, parts.chances),
            table_with_conditions(sample, ODDS, parts.odds),
            table_with_conditions(sample, PAIRS, pl.concat(parts.pairs) if parts.pairs else []),
        ],
        headline=engine_names | {"universe": "; ".join(universes) or None},
        findings=parts.findings,
        notes=[*parts.notes, interval_note(sample.unit), _CAUSE_NOTE],
        warnings=parts.warnings,
    )


def _add_odds(
    part: Sample,
    engine_names: dict[str, str],
    own_universe: ProfileUniverse,
    site_types: SampleSiteTypes,
    parts: _ResultParts,
) -> None:
    pairs = cited_pairs(part, list(engine_names.values()))
    within, scope = pairs.within(own_universe), scope_of(pairs.compared_in(part))
    if within.is_empty():
        parts.findings.append(
            f"There is no odds ratio, since no prompt that both engines answered has a pair in "
            f"the universe ({own_universe.name})."
        )
        return
    named = {"universe": own_universe.name, "outside": pairs.outside(own_universe)}
    parts.odds.append({**scope, **engine_names, **named, **_odds(within)})
    parts.findings.append(_odds_finding(parts.odds[-1]))
    shared = {**engine_names, "profile": part.values("profile")[0]}
    parts.pairs.append(_pair_lines(site_types.with_types(within), shared))


def _chance(pairs: CitedPairs) -> TableLine:
    share_a, share_b = pl.col("share 0"), pl.col("share 1")
    units = pairs.cited.group_by("unit", maintain_order=True).agg(
        given=_A.sum(),
        too=(_A & _B).sum(),
        share_a=share_a.sum(),
        both_shares=(share_a * share_b).sum(),
    )
    interval = rate_interval(units["too"], units["given"])
    single = rate_interval(units["both_shares"], units["share_a"])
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
        return (
            f"{where}, {a} cites no site, so there is nothing to look for in the citations of {b}."
        )
    return (
        f"{where}, {b} cites {estimate('given_rate', percent, 'given')(line)} of the sites that "
        f"{a} cites for the same prompt: {line['b_cites_too']:,} of {line['a_cites']:,}, in any "
        f"draw. Between one draw of each engine, the share is {SINGLE_DRAWS(line)}."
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
        return f"{opening} {ODDS_RATIO(line)}. Another universe would give another ratio."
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
