"""The sections of the appendix that give the figures with their intervals."""

import polars as pl

from citepanel.analysis.audit import counts
from citepanel.analysis.inference import overview
from citepanel.analysis.inference.pairing import change_with_interval, rate_range
from citepanel.analysis.inference.trends import SHIFT_NOTE
from citepanel.analysis.ranks.shares import BY_PAGE, BY_SITE
from citepanel.analysis.sources.site_rates import OF_ANSWERS, OF_SEARCHES
from citepanel.report.appendix.layout import Columns, shown
from citepanel.report.content import Section
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name
from citepanel.tables.figures import ColumnFormatter, decimal, estimate, known_pages

_TOP_SITES, _TOP_SPELLINGS = 10, 20
_CHANGE = ColumnFormatter("change", change_with_interval)


def rates(data: ReportData) -> Section:
    columns: Columns = {
        "measure": "measure",
        "of searches made": overview.OF_SEARCHES,
        "of answers shown": overview.OF_ANSWERS,
    }
    steps: Columns = {
        "measure": "measure",
        "prompts in both": "prompts",
        "prompts left out": "not_paired",
        "before": ColumnFormatter("before", lambda line: rate_range(line, "before")),
        "after": ColumnFormatter("after", lambda line: rate_range(line, "after")),
        "change, in points": _CHANGE,
    }
    slopes: Columns = {
        "measure": "measure",
        "prompts in all": "prompts",
        "points a window": _CHANGE,
    }
    changes = [
        *shown(data, "From window to window", data.table("steps"), steps),
        *shown(data, "Over all windows", data.table("trend"), slopes),
    ]
    pairing = (
        "A change is the mean over the prompts that both windows have. Where a prompt is left out, "
        "its before and after differ from the windows' own rates."
    )
    return Section(
        [*shown(data, "Each window", data.table("rates"), columns), *changes],
        "Rates and changes",
        [f"{pairing} {SHIFT_NOTE}"] * bool(changes),
    )


def brands(data: ReportData) -> Section:
    if not data.brands:
        return Section([])
    table = data.latest("brands")
    basics: Columns = {
        "brand": "brand",
        "mentioned": counts.MENTIONED,
        "cited": counts.CITED,
        "both": counts.BOTH,
    }
    columns = dict(basics)
    if table.frame["all_voices"].count():
        columns |= {"share of voice": counts.VOICE, "named first": counts.NAMED_FIRST}
    spellings = data.table("review").where(
        pl.struct("name", "spelling", "counted").is_first_distinct()
    )
    contexts: Columns = {"name": "name", "written as": "spelling"}
    contexts |= {name: name for name in ("counted", "answers", "context")}
    branded: Columns = {"prompt names a brand": "branded", **basics}
    return Section(
        [
            *shown(data, "Mentions and citations", table, columns),
            *shown(
                data,
                "Prompts that name a brand, apart",
                data.latest("branded").where("own"),
                branded,
            ),
            *shown(data, "Spellings to review", spellings, contexts, _TOP_SPELLINGS),
        ],
        "Brands",
    )


def sources(data: ReportData) -> Section:
    columns: Columns = {
        "site": "site",
        "type": "type",
        "of searches made": OF_SEARCHES,
        "of answers shown": OF_ANSWERS,
        "pages": known_pages,
    }
    ranked = data.table("ranked_citations").where(pl.col("citations") > 0)
    shares: Columns = {"the same page": BY_PAGE, "the same site": BY_SITE}
    return Section(
        [
            *shown(data, "The most-cited sites", data.table("sites"), columns, _TOP_SITES),
            *shown(data, "Citations that are also ordinary results", ranked, shares),
        ],
        "Sources",
    )


def overlap(data: ReportData) -> Section:
    table = data.table("overlap").where(pl.col("prompts") > 0)
    has_floor = table.frame["a_floor_jaccard"].count() + table.frame["b_floor_jaccard"].count()
    stems = {"A with B": "draws"} | (
        {"A with A": "a_floor", "B with B": "b_floor"} if has_floor else {}
    )
    columns: Columns = {
        "A": lambda line: engine_name(line["a"]),
        "B": lambda line: engine_name(line["b"]),
        "by": "level",
        "prompts": "draws_prompts",
        **{name: estimate(f"{stem}_jaccard", decimal, stem) for name, stem in stems.items()},
    }
    lead = [
        "How far two answers to one prompt cite the same sources, from 0 (none shared) to 1 (the "
        "same): the mean Jaccard between single draws.",
        "A with A is the noise floor, or how far one side agrees with itself."
        if has_floor
        else "Each prompt was asked once in a window, so there is no noise floor.",
    ]
    if len(table) and (maps_only := table.frame.filter(level="site")["maps_only"].max()):
        lead.append(
            f"Answers with only Maps places are left out: up to {maps_only!s} in a comparison."
        )
    return Section(shown(data, "Between single draws", table, columns), "Overlap", [" ".join(lead)])
