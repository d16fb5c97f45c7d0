"""The appendix as a whole, and its sections on the method, the outcomes and the conditions."""

from dataclasses import replace

from citepanel.report.appendix import figures, judgements
from citepanel.report.appendix.layout import Columns, shown
from citepanel.report.content import Section, View
from citepanel.report.coverage import RULE as COVERAGE_RULE
from citepanel.report.data import ReportData
from citepanel.report.views.standing import RULE as STANDING_RULE
from extractors.outcomes import MEANINGS, Outcome

_SHOWN_IF_ANY = {
    "no search": "unsearched",
    "signed in": "signed_in",
    "late": "late",
    "imported": "imported",
    "assisted": "assisted",
}
_MAX_DEVIATIONS = 200


def view(data: ReportData) -> View:
    makers = [figures.rates, figures.brands, figures.sources, figures.overlap]
    makers += [judgements.verdicts, judgements.coding, _outcomes, _conditions]
    sections = [section for make in makers if (section := make(data)).blocks]
    cautions = [Section([], "Cautions", data.result.warnings)] * bool(data.result.warnings)
    method = Section([], "Method", method_notes(data))
    return View("appendix", "Appendix", "Appendix", [*cautions, method, *sections])


def method_notes(data: ReportData) -> list[str]:
    sample = data.sample
    return [
        "A fixed panel of prompts is asked in each window, which is one round of searches. A trial "
        "is one asking of one prompt on one engine, and a draw is its number where a prompt is "
        "asked more than once. Each page is saved, and a versioned rule reads it. A failed trial "
        "is reported, and is in no rate.",
        f"Brackets hold 95% intervals that treat the {sample.unit} as the unit. A change is more "
        "than chance if its interval leaves out zero. A range such as “3 to 5” means that a link "
        "hides its destination, or that not all of an answer's sources or text were read.",
        *[STANDING_RULE] * (len(data.brands) > 1),
        *[COVERAGE_RULE]
        * any(not part.is_usable for market in data.markets for part in market.coverages),
        *sample.timeline.notes,
    ]


def _outcomes(data: ReportData) -> Section:
    table = data.table("outcomes")
    seen = [outcome for outcome in Outcome if table.frame[outcome.value].sum()]
    columns: Columns = {name: name for name in ("trials", *map(str, seen))}
    notes = [f"{outcome} ({outcome.status}): {MEANINGS[outcome]}." for outcome in seen]
    (block,) = shown(data, "How each trial ended", table, columns)
    return Section([replace(block, notes=notes)], "Outcomes")


def _conditions(data: ReportData) -> Section:
    table, log = data.result.conditions, data.table("deviations")
    columns: Columns = {
        **{name: name for name in ("market", "language", "panel", "rule")},
        "revision": "rule_revision",
        "searches": "searches",
        "citations": "citations",
        "unresolved links": "unresolved",
    }
    if table.frame["model"].is_not_null().any():
        columns["model"] = "model"
    columns |= {heading: name for heading, name in _SHOWN_IF_ANY.items() if table.frame[name].sum()}
    entries: Columns = {
        "logged": lambda line: line["logged_at"][:10],
        "topic": "topic",
        "entry": "text",
    }
    lead = "The panel is given by its hash. An unresolved link is one whose address is not known."
    return Section(
        [
            *shown(data, "What the figures were measured under", table, columns),
            *shown(data, "Deviations and notes", log, entries, _MAX_DEVIATIONS),
        ],
        "Conditions",
        [lead + " No deviation from the protocol is logged." * (not len(log))],
    )
