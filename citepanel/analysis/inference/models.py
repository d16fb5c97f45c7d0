"""A logistic regression as a result."""

from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from capture.errors import InputError
from capture.study.subpanels import column_key
from capture.tables.reader import read_columns
from citepanel.analysis.conditions import result_of, table_with_conditions
from citepanel.analysis.inference.site_pairs import WHY_NEEDED, Universe, cited_pairs, left_out_note
from citepanel.analysis.panel_columns import BLANK, panel_column
from citepanel.analysis.sample import CITATIONS, PLACES, TRIALS, Sample
from citepanel.analysis.site_types.sample_types import SampleSiteTypes
from citepanel.tables.figures import TableLine, decimal, estimate, p_value_text
from citepanel.tables.table import AnalysisResult, TableSpec, View, interval_columns

# JOINED: The columns that a model names, from a study or from the user's own table.

_OF_PAIRS = {"sourcetype": "type", "site": "site", "window": "window"}
_POSITION = "firstposition"


@dataclass(frozen=True, slots=True)
class Formula:
    outcome: str
    factors: list[str]
    cluster: str

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self.outcome, *self.factors, self.cluster]))


@dataclass(frozen=True)
class Cells:
    sample: Sample
    frame: pl.DataFrame
    """A column of text for each name of the formula."""
    universe: str
    notes: list[str]
    warnings: list[str]


def file_cells(path: Path, formula: Formula) -> Cells:
    wanted = {name: [name] for name in formula.names}
    if column_key(formula.cluster) == "prompt":
        wanted[formula.cluster] += ["prompt_id", "query"]
    sheet = read_columns(path, "table", wanted)
    nothing = Sample(TRIALS.to_frame(), CITATIONS.to_frame(), PLACES.to_frame())
    note = (
        "The odds ratios hold only if the rows were chosen without regard to the outcome: "
        "a table of just the sites that one engine or the other cited will mislead."
    )
    frame = pl.DataFrame(sheet.columns, dict.fromkeys(sheet.columns, pl.String))
    return Cells(nothing, frame, f"the rows of {path.name}", [note], sheet.warnings)


def study_cells(
    sample: Sample, formula: Formula, universe: Universe | None, typing: SampleSiteTypes
) -> Cells:
    if universe is None:
        raise InputError(f"A model needs a universe, and there is none. {WHY_NEEDED}")
    if len(profiles := sample.values("profile")) > 1:
        raise InputError(f"A model is of one market. Give --profile: {', '.join(profiles)}.")
    possible = universe.by_profile[profiles[0]]
    engines = _engines(sample.values("engine"), formula)
    sample = possible.applied_to(sample).where(pl.col("engine").is_in(engines))
    pairs = cited_pairs(sample, engines)
    if (within := pairs.within(possible)).is_empty():
        raise InputError(
            f"No prompt with an answer on {' and '.join(engines)} has a pair in the universe "
            f"({possible.name}). {left_out_note(pairs, profiles[0])} Choose other windows."
        )
    warnings = [*universe.warnings, *typing.warnings]
    columns = {name: _column(name, engines, sample, warnings) for name in formula.names}
    frame = typing.with_types(within).select(**columns).cast(pl.String)
    # A blank cell of the panel is a missing value of a factor, though a cluster like any other.
    frame = frame.with_columns(pl.exclude(formula.cluster).replace(BLANK, None))
    outside = f"Cited pairs outside the universe, which are left out: {pairs.outside(possible):,}."
    notes = [left_out_note(pairs, profiles[0]), outside]
    return Cells(pairs.compared_in(sample), frame, possible.name, notes, warnings)


def _engine_of(name: str, engines: list[str]) -> str | None:
    plain = column_key(name)
    endings = ("", "cited", _POSITION, "position")
    return next(
        (one for one in engines if plain in (column_key(one) + end for end in endings)), None
    )


def _engines(known: list[str], formula: Formula) -> list[str]:
    """The outcome's comes first."""
    outcome = _engine_of(formula.outcome, known)
    if outcome is None or "position" in column_key(formula.outcome):
        names = ", ".join(one.replace("-", "_") for one in known)
        raise InputError(
            f"No engine here is called {formula.outcome}. Choose --outcome from {names}."
        )
    named = dict.fromkeys(filter(None, (_engine_of(name, known) for name in formula.factors)))
    if outcome in named:
        raise InputError(f"A factor comes from {outcome}, which is the outcome. Leave it out.")
    if _POSITION not in map(column_key, formula.factors):
        return [outcome, *named]
    others = list(named) or [one for one in known if one != outcome]
    if len(others) != 1:
        raise InputError(
            "first_position needs exactly one other engine. Name it, as in aio_first_position."
        )
    return [outcome, *others]


def _column(name: str, engines: list[str], sample: Sample, warnings: list[str]) -> pl.Expr:
    plain = column_key(name)
    if engine := _engine_of(name, engines):
        return pl.col(
            f"{'position' if plain.endswith('position') else 'cited'} {engines.index(engine)}"
        )
    if plain == _POSITION:
        return pl.col("position 1")
    if plain in _OF_PAIRS:
        return pl.col(_OF_PAIRS[plain])
    try:
        column = panel_column(sample, name)
    except InputError as error:
        raise InputError(
            f"{name} is not ENGINE_cited for an engine with trials here, first_position, "
            f"source_type, site or window. {error}"
        ) from None
    warnings += column.warnings
    return column.of_trial


_MODEL = {"model": "`all pairs`, or `cited pairs` for the model with a position"}


def _term(line: TableLine) -> str:
    against = f": {line['level']}, against {line['reference']}" if line["level"] else ""
    return f"{line['factor']}{against}"


TERMS = TableSpec(
    "terms",
    "Each term of each model.",
    _MODEL
    | {
        "factor": "The column",
        "level": "Its category, if it has several",
        "reference": "The category that this one is set against",
        "coefficient": "On the log-odds scale",
        "error": "Its standard error, clustered",
        "odds_ratio": "For the level, or for one more of a number",
        **interval_columns("odds_ratio"),
        "p": "Its two-sided p-value",
        "universe": "Which pairs count as possible",
    },
    (
        View(
            "Logistic regression",
            {
                "model": "model",
                "term": _term,
                "odds ratio": estimate("odds_ratio", decimal),
                "p": lambda line: p_value_text(line["p"]),
            },
        ),
    ),
)
MODELS = TableSpec(
    "models",
    "What each model rests on.",
    _MODEL
    | {
        "rows": "The rows that it is fitted to",
        "events": "Those with the outcome",
        "clusters": "Their clusters",
        "dropped": "The other rows",
        "reasons": "How many were dropped for each reason",
    },
    (
        View(
            "Rows",
            {name: name for name in ("model", "rows", "events", "clusters", "dropped")}
            | {"why": lambda line: line["reasons"] or ""},
        ),
    ),
)


def regression(cells: Cells, formula: Formula) -> AnalysisResult:
    from citepanel.statistics.regression import regress  # statsmodels is slow to import.

    models = regress(cells.frame, formula.outcome, formula.factors, formula.cluster)
    terms: list[TableLine] = [
        asdict(term)
        | {"model": model.name, "universe": cells.universe}
        | {"odds_ratio_low": term.low, "odds_ratio_high": term.high}
        for model in models
        for term in model.terms
    ]
    sizes: list[TableLine] = [
        {"model": one.name, "rows": one.rows, "events": one.events, "clusters": one.clusters}
        | {"dropped": sum(one.dropped.values())}
        | {"reasons": "; ".join(f"{why}: {rows:,}" for why, rows in one.dropped.items()) or None}
        for one in models
    ]
    reading = (
        f"Brackets hold 95% intervals, with errors clustered by {formula.cluster}. "
        "An odds ratio is an association in this panel, and says nothing of its cause."
    )
    return result_of(
        cells.sample,
        [
            table_with_conditions(cells.sample, TERMS, terms),
            table_with_conditions(cells.sample, MODELS, sizes),
        ],
        headline=asdict(formula) | {"universe": cells.universe},
        findings=[
            f"The outcome is {formula.outcome}, in a universe of {cells.frame.height:,} pairs: "
            f"{cells.universe}."
        ],
        notes=[*cells.notes, reading],
        warnings=[*cells.warnings, *(note for model in models for note in model.notes)],
    )
