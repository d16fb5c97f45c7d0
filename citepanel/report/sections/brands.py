"""The sections about the tracked brands."""

import polars as pl

from citepanel.analysis.audit import counts
from citepanel.analysis.changes import prompts
from citepanel.report import charts
from citepanel.report.data import ReportData
from citepanel.report.sections.section import Columns, Section, shown, shown_by_engine
from citepanel.tables.figures import fraction

_TOP_PROMPTS = 20
_VOICE_NOTE = (
    "Share of voice is a brand's mentions over those of all tracked brands, on prompts that name "
    "none of them. Named first is counted among the same mentions."
)
_CHANCE_NOTE = "Answers vary from draw to draw, so some prompts are won and lost by chance."


def brands(data: ReportData) -> Section:
    table = data.latest_lines("brands")
    basics: Columns = {
        "brand": "brand",
        "mentioned": counts.MENTIONED,
        "cited": counts.CITED,
        "both": "both",
    }
    columns = dict(basics)
    if table.frame["listed"].sum():
        columns["Maps place"] = "listed"
    if table.frame["all_voices"].count():
        columns |= {"share of voice": counts.VOICE, "named first": counts.NAMED_FIRST}
    branded = data.latest_lines("branded").where("own")
    spellings = data.table("review").where(
        pl.struct("name", "spelling", "counted").is_first_distinct()
    )
    contexts: Columns = {
        "name": "name",
        "written as": "spelling",
        "counted": "counted",
        "answers": "answers",
        "context": "context",
        "prompt": "prompt_id",
    }
    return Section(
        "brands",
        "Brand against competitors" if len(data.brands) > 1 else "The brand",
        "A mention is the name in the answer's text. A citation is a link to the brand's own "
        "domain. Rates are of searches made, so a search with no AI answer counts as a miss.",
        [
            *shown_by_engine(data, "Mentions and citations", table, columns),
            *shown(
                "Prompts that name a brand, apart",
                branded,
                {"prompt names a brand": "branded", **basics},
            ),
            *shown("Spellings to review", spellings, contexts, _TOP_PROMPTS),
        ],
        charts.brand_charts(data),
        [_VOICE_NOTE] if "share of voice" in columns else [],
    )


def gaps(data: ReportData) -> Section:
    """Lists the prompts that competitors hold, and those that the brand has won or lost."""
    gap_columns: Columns = {
        "prompt": "prompt",
        "competitors": "competitors",
        "in answers": fraction("rival_found", "completed"),
        "cited in": fraction("rival_cited", "completed"),
    }
    change_columns: Columns = {
        "prompt": "prompt",
        "change": "change",
        "before": prompts.BEFORE,
        "after": prompts.AFTER,
        "cause": prompts.cause,
    }
    own, *rivals = data.brands
    measure = "cited" if own.domains else "mentioned"
    held = shown_by_engine(
        data, "Competitors named or cited", data.table("gaps"), gap_columns, _TOP_PROMPTS
    )
    if held:
        lead = f"Prompts for which a competitor was named or cited, and {own.label} was not."
    elif any((own.domains and rival.domains) or (own.name and rival.name) for rival in rivals):
        lead = (
            f"No prompt is known for which a competitor was named or cited and {own.label} was not."
        )
    else:
        lead = (
            "To list the prompts that competitors hold, give them and the brand names or domains."
        )
    changes = data.table("changes").where(measure=measure)
    changed = shown_by_engine(
        data, f"Won and lost: {measure}", changes, change_columns, _TOP_PROMPTS
    )
    notes = [_CHANCE_NOTE] if changed else []
    return Section("gaps", "Prompts to work on", lead, held + changed, notes=notes)
