"""A logistic regression on a study's prompt x site pairs, or on the user's own table."""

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
from citepanel.tables.figures import TableLine, counted, decimal, estimate, p_value_text
from citepanel.tables.table import AnalysisResult, TableSpec, View, interval_columns

_PAIR_COLUMNS = {"sourcetype": "type", "site": "site", "window": "window"}
_POSITION = "firstposition"


_MODEL = {
    "model": ("Which model this is: `all pairs`, or `cited pairs` for the model with a position")
}


def _term(line: TableLine) -> str:
    against = f": {line['level']}, against {line['reference']}" if line["level"] else ""
    return f"{line['factor']}{against}"


TERMS = TableSpec(
    "terms",
    "Each term of each model.",
    _MODEL
    | {
        "factor": "The column that the term comes from",
        "level": "The factor's category, if it has several",
        "reference": "The category with which `level` is compared",
        "coefficient": "The term's coefficient, on the log-odds scale",
        "error": "The coefficient's clustered standard error",
        "odds_ratio": (
            "The odds ratio of `level` against `reference`, or of one more unit of a numeric factor"
        ),
        **interval_columns("odds_ratio"),
        "p": "The coefficient's two-sided p-value",
        "universe": "Which prompt x site pairs count as possible",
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
        "rows": "Rows that the model is fitted to",
        "events": "Fitted rows in which the outcome holds",
        "clusters": "Clusters among the fitted rows",
        "dropped": "Rows left out of the model",
        "reasons": "The number of rows left out for each reason",
    },
    (
        View(
            "Rows behind each model",
            {name: name for name in ("model", "rows", "events", "clusters", "dropped")}
            | {"why": lambda line: line["reasons"] or ""},
        ),
    ),
)


@dataclass(frozen=True, slots=True)
class Formula:
    outcome: str
    factors: list[str]
    cluster: str

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self.outcome, *self.factors, self.cluster]))


@dataclass(frozen=True)
class ModelData:
    """The rows to fit a model to, with what must be read beside its result."""

    sample: Sample
    frame: pl.DataFrame
    """A column of text for each name in the formula."""
    universe: str
    notes: list[str]
    warnings: list[str]


def file_data(path: Path, formula: Formula) -> ModelData:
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
    return ModelData(nothing, frame, f"the rows of {path.name}", [note], sheet.warnings)


def study_data(
    sample: Sample, formula: Formula, universe: Universe | None, site_types: SampleSiteTypes
) -> ModelData:
    if universe is None:
        raise InputError(f"A model needs a universe, and there is none. {WHY_NEEDED}")
    if len(profiles := sample.values("profile")) > 1:
        raise InputError(
            f"A model covers one market. Choose a --profile from {', '.join(profiles)}."
        )
    possible = universe.by_profile[profiles[0]]
    engines = _engines(sample.values("engine"), formula)
    sample = possible.applied_to(sample).where(pl.col("engine").is_in(engines))
    pairs = cited_pairs(sample, engines)
    if (within := pairs.within(possible)).is_empty():
        raise InputError(
            f"No prompt with an answer on {' and '.join(engines)} has a pair in the universe "
            f"({possible.name}). {left_out_note(pairs, profiles[0])} Choose other windows."
        )
    warnings = [*universe.warnings, *site_types.warnings]
    columns = {name: _column(name, engines, sample, warnings) for name in formula.names}
    frame = site_types.with_types(within).select(**columns).cast(pl.String)
    # A blank cell of the panel is a missing value of a factor, though a cluster like any other.
    frame = frame.with_columns(pl.exclude(formula.cluster).replace(BLANK, None))
    outside = (
        f"The model leaves out {counted(pairs.outside(possible), 'cited pair')} outside the "
        "universe."
    )
    notes = [left_out_note(pairs, profiles[0]), outside]
    return ModelData(pairs.compared_in(sample), frame, possible.name, notes, warnings)


def _engine_of(name: str, engines: list[str]) -> str | None:
    """Returns the engine that a name in the formula refers to, if it refers to one."""
    plain = column_key(name)
    endings = ("", "cited", _POSITION, "position")
    return next(
        (engine for engine in engines if plain in (column_key(engine) + end for end in endings)),
        None,
    )


def _engines(known: list[str], formula: Formula) -> list[str]:
    """Lists the engines that the formula needs, the outcome's first."""
    outcome = _engine_of(formula.outcome, known)
    if outcome is None or "position" in column_key(formula.outcome):
        names = ", ".join(engine.replace("-", "_") for engine in known)
        raise InputError(
            f"No engine here is called {formula.outcome}. Choose --outcome from {names}."
        )
    named = dict.fromkeys(filter(None, (_engine_of(name, known) for name in formula.factors)))
    if outcome in named:
        raise InputError(f"A factor comes from {outcome}, which is the outcome. Leave it out.")
    if _POSITION not in map(column_key, formula.factors):
        return [outcome, *named]
    others = list(named) or [engine for engine in known if engine != outcome]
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
    if plain in _PAIR_COLUMNS:
        return pl.col(_PAIR_COLUMNS[plain])
    try:
        column = panel_column(sample, name)
    except InputError as error:
        raise InputError(
            f"{name} is not ENGINE_cited for an engine with trials here, first_position, "
            f"source_type, site or window. {error}"
        ) from None
    warnings += column.warnings
    return column.of_trial


def regression(data: ModelData, formula: Formula) -> AnalysisResult:
    from citepanel.statistics.regression import regress  # statsmodels is slow to import.

    models = regress(data.frame, formula.outcome, formula.factors, formula.cluster)
    terms: list[TableLine] = [
        asdict(term)
        | {"model": model.name, "universe": data.universe}
        | {"odds_ratio_low": term.low, "odds_ratio_high": term.high}
        for model in models
        for term in model.terms
    ]
    sizes: list[TableLine] = [
        {
            "model": model.name,
            "rows": model.rows,
            "events": model.events,
            "clusters": model.clusters,
        }
        | {"dropped": sum(model.dropped.values())}
        | {"reasons": "; ".join(f"{why}: {rows:,}" for why, rows in model.dropped.items()) or None}
        for model in models
    ]
    interval_note = (
        f"Brackets hold 95% intervals, with errors clustered by {formula.cluster}. "
        "An odds ratio is an association in this panel, and says nothing of its cause."
    )
    return result_of(
        data.sample,
        [
            table_with_conditions(data.sample, TERMS, terms),
            table_with_conditions(data.sample, MODELS, sizes),
        ],
        headline=asdict(formula) | {"universe": data.universe},
        findings=[
            f"The outcome is {formula.outcome}, in a universe of {data.frame.height:,} pairs: "
            f"{data.universe}."
        ],
        notes=[*data.notes, interval_note],
        warnings=[*data.warnings, *(note for model in models for note in model.notes)],
    )
