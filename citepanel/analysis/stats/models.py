"""A logistic regression as a result."""

from dataclasses import asdict

from citepanel.analysis.conditions import result_of, stated
from citepanel.analysis.stats.model_cells import Cells, Formula
from citepanel.results.figures import Line, chance, decimal, estimate
from citepanel.results.layouts import Layout, Result, View, interval_columns

_MODEL = {"model": "`all pairs`, or `cited pairs` for the model with a position"}


def _term(line: Line) -> str:
    against = f": {line['level']}, against {line['reference']}" if line["level"] else ""
    return f"{line['factor']}{against}"


TERMS = Layout(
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
                "p": lambda line: chance(line["p"]),
            },
        ),
    ),
)
MODELS = Layout(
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


def regression(cells: Cells, formula: Formula) -> Result:
    from citepanel.statistics.regression import regress  # statsmodels is slow to import.

    models = regress(cells.frame, formula.outcome, formula.factors, formula.cluster)
    terms: list[Line] = [
        asdict(term)
        | {"model": model.name, "universe": cells.universe}
        | {"odds_ratio_low": term.low, "odds_ratio_high": term.high}
        for model in models
        for term in model.terms
    ]
    sizes: list[Line] = [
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
        [stated(cells.sample, TERMS, terms), stated(cells.sample, MODELS, sizes)],
        headline=asdict(formula) | {"universe": cells.universe},
        findings=[
            f"The outcome is {formula.outcome}, in a universe of {cells.frame.height:,} pairs: "
            f"{cells.universe}."
        ],
        notes=[*cells.notes, reading],
        warnings=[*cells.warnings, *(note for model in models for note in model.notes)],
    )
