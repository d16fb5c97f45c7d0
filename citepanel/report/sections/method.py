"""The sections about how the trials ended, and the conditions under which they were made."""

from citepanel.report.data import ReportData
from citepanel.report.sections.section import Columns, Section, shown
from citepanel.tables.figures import NOTHING, ColumnFormatter, TableLine, percent, span
from extractors.outcomes import MEANINGS, Outcome

_SHOWN_IF_ANY = {
    "no search": "unsearched",
    "signed in": "signed_in",
    "late": "late",
    "imported": "imported",
    "assisted": "assisted",
}
_MAX_DEVIATIONS = 200


def outcomes(data: ReportData) -> Section:
    table = data.table("outcomes")
    seen = [outcome for outcome in Outcome if table.frame[outcome.value].sum()]
    columns: Columns = {name: name for name in ("trials", *map(str, seen))}
    return Section(
        "outcomes",
        "Outcomes",
        "How each trial ended. A failed trial is reported, and is in no rate.",
        shown("By window and engine", table, columns),
        notes=[f"{outcome} ({outcome.status}): {MEANINGS[outcome]}." for outcome in seen],
    )


def conditions(data: ReportData) -> Section:
    table, log = data.result.conditions, data.table("deviations")
    columns: Columns = {
        "dates": lambda line: span(line["first_day"], line["last_day"]),
        **{name: name for name in ("market", "language", "panel", "rule")},
        "revision": "rule_revision",
        "searches": "searches",
        "unresolved links": ColumnFormatter("unresolved", _unresolved_share),
    }
    if table.frame["model"].is_not_null().any():
        columns["model"] = "model"
    columns |= {heading: name for heading, name in _SHOWN_IF_ANY.items() if table.frame[name].sum()}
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
            *shown("Each window", table, columns),
            *shown("Deviations and notes", log, entries, _MAX_DEVIATIONS),
        ],
        notes=[] if len(log) else ["No deviation from the protocol is logged."],
    )


def _unresolved_share(line: TableLine) -> str:
    if not line["citations"]:
        return NOTHING
    share = percent(line["unresolved"] / line["citations"])
    return f"{line['unresolved']:,}/{line['citations']:,} = {share}"
