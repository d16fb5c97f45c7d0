"""The sections about the cited sites, the trend, the overlap and the coding of sources."""

from dataclasses import replace

import polars as pl

from citepanel.analysis.inference import overview
from citepanel.analysis.inference.trends import SHIFT_NOTE
from citepanel.analysis.sources.site_rates import OF_ANSWERS, OF_SEARCHES
from citepanel.coding.tables.files import title_of
from citepanel.report import charts
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name
from citepanel.report.sections.section import Columns, Section, shown, shown_by_engine
from citepanel.tables.figures import decimal, estimate, known_pages, percent, points

_TOP_SITES = 10


def sites(data: ReportData) -> Section:
    columns: Columns = {
        "site": "site",
        "type": "type",
        "of searches made": OF_SEARCHES,
        "of answers shown": OF_ANSWERS,
        "pages": known_pages,
    }
    tables = shown_by_engine(data, "Cited", data.table("sites"), columns, _TOP_SITES)
    lead = "A site counts once in an answer, however many of its pages are cited."
    return Section("sites", "Top sites", lead if tables else "No known site was cited.", tables)


def trend(data: ReportData) -> Section:
    rate_columns: Columns = {
        "measure": "measure",
        "of searches made": overview.OF_SEARCHES,
        "of answers shown": overview.OF_ANSWERS,
    }
    rates = shown_by_engine(data, "Rates", data.table("rates"), rate_columns)
    if doubts := data.sample.timeline.objections:
        return Section("trend", "Trend", " ".join(doubts), rates)
    steps: Columns = {
        "measure": "measure",
        "prompts in both": "prompts",
        "before": lambda line: percent(line["before"]),
        "after": lambda line: percent(line["after"]),
        "change, in points": estimate("change", points),
    }
    slopes: Columns = {
        "measure": "measure",
        "prompts in all": "prompts",
        "points a window": estimate("change", points),
    }
    several_windows = len(data.sample.windows()) > 1
    return Section(
        "trend",
        "Trend",
        "Each window's rate, with its 95% interval. Changes are worked out on the prompts that "
        "both windows have."
        if several_windows
        else "There is one window so far, so no change can be shown.",
        [
            *(replace(table, folded=True) for table in rates),
            *shown_by_engine(data, "From window to window", data.table("steps"), steps),
            *shown("Over all windows", data.table("trend"), slopes),
        ],
        charts.trend_charts(data),
        [SHIFT_NOTE] if several_windows else [],
    )


def overlap(data: ReportData) -> Section:
    table = data.table("overlap").where(pl.col("prompts") > 0)
    stems = {"A with B": "draws", "A with A": "a_floor", "B with B": "b_floor"}
    columns: Columns = {
        "A and B": lambda line: f"{engine_name(line['a'])}, {engine_name(line['b'])}",
        "by": "level",
        "prompts": "draws_prompts",
        **{name: estimate(f"{stem}_jaccard", decimal, stem) for name, stem in stems.items()},
    }
    lead = (
        "How far two answers to one prompt cite the same sources, from 0 (none shared) to 1 (the "
        "same): the mean Jaccard between single draws. A with A is the noise floor, or how far "
        "one side agrees with itself."
    )
    notes = []
    if len(table) and not table.frame["a_floor_jaccard"].count():
        notes.append("Each prompt was asked once in a window, so there is no noise floor.")
    if len(table) and (maps_only := table.frame.filter(level="site")["maps_only"].max()):
        notes.append(
            f"Answers with only Maps places are left out: up to {maps_only!s} in a comparison."
        )
    return Section(
        "overlap",
        "Overlap",
        lead if len(table) else "It takes two engines, or two windows, with answers to one prompt.",
        shown("Between single draws", table, columns),
        charts.overlap_charts(data),
        notes,
    )


def coding(data: ReportData) -> Section:
    """Shows T1 to T11. A table whose name ends in a letter is a detail, and starts closed."""
    assert data.coding
    tables = [
        replace(
            part,
            title=f"{title_of(table)} ({part.title})" if part.title else title_of(table),
            folded=table.name[-1].isalpha(),
        )
        for table in data.coding.tables
        for part in data.coding.displays(table, engine_name)
    ]
    lead = (
        "What kind of publisher each citation has. A share is of (trial, URL) pairs, so a page "
        "counts in each answer that cites it. Its figure opens those trials."
    )
    return Section("coding", "Source coding", lead, tables)
