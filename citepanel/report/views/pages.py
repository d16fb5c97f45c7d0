"""The view of the cited pages and sites, with the pitch list."""

from collections.abc import Iterator
from functools import partial
from operator import itemgetter

import polars as pl

from citepanel.analysis.changes.pairs import SIDES
from citepanel.analysis.pages import PAGE_SPECS
from citepanel.report.content import Section, TableBlock, Text, View, count, count_of, rate, small
from citepanel.report.data import ReportData
from citepanel.report.labels import first_two
from citepanel.report.markets import Market
from citepanel.report.views.layout import (
    NOT_KNOWN,
    Columns,
    by_market,
    current_window,
    engine_headings,
    listed,
    page_cell,
    screen_only,
)
from citepanel.tables.figures import TableLine
from citepanel.tables.table import Table

_TOP_SITES = 20
_CHANGE_LEAD = (
    "A change counts only the searches that worked both times, on engines that give addresses."
)


def view(data: ReportData) -> View:
    return View("pages", "Pages", "Which pages do the answers rely on?", by_market(data, _section))


def _section(data: ReportData, market: Market) -> Section:
    own, rivals, pitch, others = (
        data.table(spec.name).where(profile=market.profile) for spec in PAGE_SPECS
    )
    lost, brand = (
        data.lost_pages.where(profile=market.profile),
        data.brands[0].label if data.brands else "",
    )
    has_change = bool(own.frame["trend"].count())
    change: Columns = {"Change": partial(_change, own)} if has_change else {}
    pitch_columns: Columns = {
        "Page": page_cell,
        "Competitors named": lambda line: first_two(line["competitors"]),
        "Answers without you": lambda line: [
            count(pitch.tracers["cited"](line).only_hits("answer"))
        ],
    }
    rival_columns = _cited(rivals) | {"Competitor": itemgetter("brand")}
    pitch_lead = f"These are sources for answers that name a competitor, but not {brand}."
    blocks = [
        *listed("Your cited pages", own, _cited(own) | change, _CHANGE_LEAD * has_change),
        *listed(
            "Your pages that are no longer cited",
            lost,
            _cited(lost, "Searches citing it last time"),
            anchor=market.anchor("lost"),
        ),
        *listed("Pages to pitch", pitch, pitch_columns, pitch_lead, market.anchor("pitch")),
        *screen_only(listed("Competitors' cited pages", rivals, rival_columns)),
        *screen_only(_sites(data, market), bool(len(pitch))),
    ]
    if not len(pitch):
        blocks += listed(f"The most-cited {'other ' * bool(brand)}pages", others, _cited(others))
    is_hidden = market.current.citations["url"].has_nulls() or len(market.current.open_ended)
    doubt = " Some links hide their address, so a page may be cited more often than is shown."
    return Section(
        blocks,
        lead=[f"These are the sources of {current_window(data, market)}.{doubt * bool(is_hidden)}"],
    )


def _cited(pages: Table, heading: str = "Searches citing it") -> Columns:
    return {"Page": page_cell, heading: lambda line: [count_of(pages.tracers["cited"](line))]}


def _change(pages: Table, line: TableLine) -> Text:
    if line["trend"] is None:
        return NOT_KNOWN
    before, after = (pages.tracers[side](line) for side in SIDES)
    return [
        "from ",
        count(before),
        " to ",
        count_of(after),
        *[small("New")] * (line["trend"] == "new"),
    ]


def _sites(data: ReportData, market: Market) -> Iterator[TableBlock]:
    sites, engines = market.latest(data.table("sites")), list(market.windows)
    if not len(sites):
        return
    totals = sites.frame.group_by("site", maintain_order=True).agg(pl.sum("cited"))
    leading = totals.sort("cited", "site", descending=[True, False]).head(_TOP_SITES)
    trace = sites.tracers["cited_rate"]
    rows = [
        [
            site,
            *(
                rate(trace({"site": site, "engine": engine, "profile": market.profile}))
                for engine in engines
            ),
        ]
        for site in leading["site"]
    ]
    yield TableBlock(
        "The most-cited sites",
        ["Site", *engine_headings(data, market, engines)],
        rows,
        "A site counts once in a search, however many of its pages are cited.",
        left_out=totals.height - len(rows),
        is_list=True,
    )
