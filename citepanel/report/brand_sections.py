"""The sections about the tracked brands."""

from functools import partial

import polars as pl

from citepanel.analysis.audit import counts, prompts
from citepanel.report import charts
from citepanel.report.tables import Columns, Drawer, Section, Traced, kept
from citepanel.report.tracing import Behind
from citepanel.tables.figures import Line, fraction

_TOP_PROMPTS = 20
_MENTIONED, _CITED, _UNDETERMINED = map(pl.col, ("mentioned", "cited", "undetermined"))


def brands(draw: Drawer) -> Section:
    trace, found = draw.tracer, draw.findings
    lines = found.now("brands")
    seen: Columns = {
        "brand": "brand",
        "mentioned": (
            counts.MENTIONED,
            lambda line: trace.named(line, _MENTIONED, pl.col("may_mention")),
        ),
        "cited": (counts.CITED, lambda line: trace.brand(line, _CITED, _UNDETERMINED)),
        "both": ("both", lambda line: trace.named(line, _MENTIONED & _CITED)),
    }
    columns = dict(seen)
    if lines.frame["listed"].sum():
        columns["Maps place"] = ("listed", lambda line: trace.brand(line, pl.col("listed")))
    if lines.frame["all_voices"].count():
        columns["share of voice"] = (counts.VOICE, trace.voice)
        columns["named first"] = (counts.NAMED_FIRST, trace.named_first)
    apart: Columns = {"prompt names a brand": "branded"} | seen
    contexts: Columns = {
        "name": "name",
        "written as": "spelling",
        "counted": "counted",
        "answers": "answers",
        "context": "context",
        "prompt": ("prompt_id", trace.trials),
    }
    first = pl.struct("name", "spelling", "counted").is_first_distinct()
    spellings = kept(found.table("review"), first)
    return Section(
        "brands",
        "Brand against competitors" if len(found.brands) > 1 else "The brand",
        "A mention is the name in the answer's text. A citation is a link to the brand's own "
        "domain. Rates are of searches made, so a search with no AI answer counts as a miss.",
        [
            *draw.by_engine("Mentions and citations", lines, columns),
            *draw.table(
                "Prompts that name a brand, apart", kept(found.now("branded"), "own"), apart
            ),
            *draw.table("Spellings to review", spellings, contexts, _TOP_PROMPTS),
        ],
        charts.brand_charts(found),
        [
            "Share of voice is a brand's mentions over those of all tracked brands, on prompts "
            "that name none of them. Named first is of the same mentions."
        ]
        * ("share of voice" in columns),
    )


def gaps(draw: Drawer) -> Section:
    trace, found = draw.tracer, draw.findings
    held: Columns = {
        "prompt": "prompt",
        "competitors": "competitors",
        "in answers": (fraction("rival_found", "completed"), trace.rivals),
        "cited in": (fraction("rival_cited", "completed"), partial(trace.rivals, only_cited=True)),
    }
    changes: Columns = {
        "prompt": "prompt",
        "change": "change",
        "before": _in_window(draw, 0),
        "after": _in_window(draw, 1),
        "cause": prompts.cause,
    }
    own = found.brands[0]
    measure = "cited" if own.domains else "mentioned"
    tables = draw.by_engine("Competitors named or cited", found.table("gaps"), held, _TOP_PROMPTS)
    if tables:
        lead = f"Prompts for which a competitor was named or cited, and {own.label} was not."
    elif any(
        (own.domains and rival.domains) or (own.name and rival.name) for rival in found.brands[1:]
    ):
        lead = (
            f"No prompt is known for which a competitor was named or cited and {own.label} was not."
        )
    else:
        lead = (
            "To list the prompts that competitors hold, give them and the brand names or domains."
        )
    turnover = kept(found.table("changes"), measure=measure)
    turned = draw.by_engine(f"Won and lost: {measure}", turnover, changes, _TOP_PROMPTS)
    chance = "Answers vary from draw to draw, so some prompts are won and lost by chance."
    return Section(
        "gaps", "Prompts to work on", lead, tables + turned, notes=[chance] * bool(turned)
    )


def _in_window(draw: Drawer, side: int) -> Traced:
    def behind(line: Line) -> Behind:
        both = draw.tracer.measure(line)
        window = both.lines["window"].unique(maintain_order=True)[side]
        return Behind(prompts.like_for_like(both.lines).filter(window=window), both.hit, both.maybe)

    def cell(line: Line) -> str:
        hits, maybes, searches = (
            behind(line).lines.select(pl.col("hit", "maybe").sum(), pl.len()).row(0)
        )
        return f"{hits:,}{f' to {hits + maybes:,}' if maybes else ''}/{searches:,}"

    return cell, behind
