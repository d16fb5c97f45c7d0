"""The sections about sites, the trend and the overlap."""

from dataclasses import replace
from functools import partial

import polars as pl

from citepanel.analysis.inference import overview
from citepanel.analysis.inference.trends import SHIFT_NOTE
from citepanel.analysis.sources.site_rates import OF_ANSWERS, OF_SEARCHES
from citepanel.report import charts
from citepanel.report.labels import engine_name
from citepanel.report.tables import Columns, Drawer, Section, kept
from citepanel.tables.figures import decimal, estimate, known_pages, percent, points

_TOP_SITES = 10


def sites(draw: Drawer) -> Section:
    of_answers = partial(draw.tracer.site, of_answers=True)
    columns: Columns = {
        "site": "site",
        "type": "type",
        "of searches made": (OF_SEARCHES, draw.tracer.site),
        "of answers shown": (OF_ANSWERS, of_answers),
        "pages": (known_pages, of_answers),
    }
    tables = draw.by_engine("Cited", draw.findings.table("sites"), columns, _TOP_SITES)
    lead = "A site counts once in an answer, however many of its pages are cited."
    return Section("sites", "Top sites", lead if tables else "No known site was cited.", tables)


def trend(draw: Drawer) -> Section:
    trace, found = draw.tracer, draw.findings
    rates: Columns = {
        "measure": "measure",
        "of searches made": (overview.OF_SEARCHES, trace.measure),
        "of answers shown": (overview.of_answers, partial(trace.measure, of_answers=True)),
    }
    steps: Columns = {
        "measure": "measure",
        "prompts in both": "prompts",
        "before": lambda line: percent(line["before"]),
        "after": lambda line: percent(line["after"]),
        "change, in points": (estimate("change", points), trace.paired),
    }
    slopes: Columns = {"measure": "measure", "prompts in all": "prompts"}
    slopes["points a window"] = (estimate("change", points), trace.paired)
    several = len(found.sample.windows()) > 1
    if doubts := found.sample.timeline.doubts:
        tables = draw.by_engine("Rates", found.table("rates"), rates)
        return Section("trend", "Trend", " ".join(doubts), tables)
    return Section(
        "trend",
        "Trend",
        "Each window's rate, with its 95% interval. Changes are worked out on the prompts that "
        "both windows have."
        if several
        else "There is one window so far, so no change can be shown.",
        [
            *(
                replace(one, folded=True)
                for one in draw.by_engine("Rates", found.table("rates"), rates)
            ),
            *draw.by_engine("From window to window", found.table("steps"), steps),
            *draw.table("Over all windows", found.table("trend"), slopes),
        ],
        charts.trend_charts(found),
        [SHIFT_NOTE] * several,
    )


def overlap(draw: Drawer) -> Section:
    compared = draw.tracer.compared
    table = kept(draw.findings.table("overlap"), pl.col("prompts") > 0)
    columns: Columns = {
        "A and B": lambda line: f"{engine_name(line['a'])}, {engine_name(line['b'])}",
        "by": "level",
        "prompts": "draws_prompts",
        **{
            name: (estimate(f"{stem}_jaccard", decimal, stem), compared)
            for name, stem in (
                ("A with B", "draws"),
                ("A with A", "a_floor"),
                ("B with B", "b_floor"),
            )
        },
    }
    lead = (
        "How far two answers to one prompt cite the same sources, from 0 (none shared) to 1 (the "
        "same): the mean Jaccard between single draws. A with A is the noise floor, or how far "
        "one side agrees with itself."
    )
    notes = []
    if len(table) and not table.frame["a_floor_jaccard"].count():
        notes.append("Each prompt was asked once in a window, so there is no noise floor.")
    if len(table) and (apart := table.frame.filter(level="site")["maps_only"].max()):
        notes.append(
            f"Answers with only Maps places are left out: up to {apart!s} in a comparison."
        )
    return Section(
        "overlap",
        "Overlap",
        lead if len(table) else "It takes two engines, or two windows, with answers to one prompt.",
        draw.table("Between single draws", table, columns),
        charts.overlap_charts(draw.findings),
        notes,
    )
