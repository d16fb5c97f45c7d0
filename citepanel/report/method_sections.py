"""The sections about how the trials ended, and under what conditions."""

from collections.abc import Callable

import polars as pl

from citepanel.analysis.sample import SEARCHED
from citepanel.report.tables import Columns, Drawer, Section
from citepanel.report.tracing import Behind
from citepanel.tables.figures import Line, percent, span
from extractors.outcomes import MEANINGS, Outcome

_IF_ANY = {
    "no search": "unsearched",
    "signed in": "signed_in",
    "late": "late",
    "imported": "imported",
    "assisted": "assisted",
}
_MAX_DEVIATIONS = 200


def outcomes(draw: Drawer) -> Section:
    def ending(outcome: Outcome) -> Callable[[Line], Behind]:
        return lambda line: draw.tracer.trials(line, pl.col("outcome") == outcome.value)

    table = draw.findings.table("outcomes")
    seen = [outcome for outcome in Outcome if table.frame[outcome.value].sum()]
    columns: Columns = {"trials": ("trials", draw.tracer.trials)}
    columns |= {outcome.value: (outcome.value, ending(outcome)) for outcome in seen}
    return Section(
        "outcomes",
        "Outcomes",
        "How each trial ended. A failed trial is reported, and is in no rate.",
        draw.table("By window and engine", table, columns),
        notes=[f"{one} ({one.status}): {MEANINGS[one]}." for one in seen],
    )


def conditions(draw: Drawer) -> Section:
    trace = draw.tracer
    columns: Columns = {
        "dates": lambda line: span(line["first_day"], line["last_day"]),
        **{name: name for name in ("market", "language", "panel", "rule")},
        "revision": "rule_revision",
        "searches": ("searches", lambda line: trace.trials(line, SEARCHED)),
        "unresolved links": (
            _unresolved,
            lambda line: trace.citing(line, pl.col("url").is_null(), of_answers=True),
        ),
    }
    groups, log = draw.findings.result.conditions, draw.findings.table("deviations")
    if groups.frame["model"].is_not_null().any():
        columns["model"] = "model"
    for heading, name in _IF_ANY.items():
        if groups.frame[name].sum():
            columns[heading] = name
    entries: Columns = {
        "logged": lambda line: line["logged_at"][:10],
        "topic": "topic",
        "entry": "text",
    }
    return Section(
        "conditions",
        "Conditions",
        "What the figures were measured under. An unresolved link is a redirect whose "
        "destination is not known.",
        [
            *draw.table("Of each window", groups, columns),
            *draw.table("Deviations and notes", log, entries, _MAX_DEVIATIONS),
        ],
        notes=[] if len(log) else ["No deviation from the protocol is logged."],
    )


def _unresolved(line: Line) -> str:
    if not line["citations"]:
        return "n/a"
    share = percent(line["unresolved"] / line["citations"])
    return f"{line['unresolved']:,}/{line['citations']:,} = {share}"
