"""The view that sets Google's ordinary results against the citations."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from citepanel.report.content import (
    Section,
    TableBlock,
    Text,
    View,
    address,
    count_of,
    rate,
    share,
    strong,
)
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name
from citepanel.report.markets import Market
from citepanel.report.views.layout import (
    NOT_KNOWN,
    Columns,
    by_market,
    current_window,
    listed,
    prompt_link,
    screen_only,
    side_by_side,
)
from citepanel.tables.table import Table

_RANKS = 10
_NOTE = (
    "To rank is to be among the ordinary results on Google's first page for the same prompt. That "
    "ranking pages are cited more often does not show that ranking causes it."
)


def view(data: ReportData) -> View:
    title = "Does ranking on Google lead to being cited?"
    return View("ranking", "Ranking", title, by_market(data, _section), [_NOTE])


def _section(data: ReportData, market: Market) -> Section:
    def own(name: str) -> Table:
        return data.table(name).where(profile=market.profile)

    shares = own("ranked_citations").where(pl.col("citations") > 0)
    lead: list[Text] = [
        [
            strong(f"{engine_name(line['engine'])}: "),
            f"in the answers of {current_window(data, market)}, ",
            count_of(trace := shares.tracers["by_page_rate"](line), with_unit=True),
            f" ({share(trace)}) were of pages that also rank.",
        ]
        for line in shares.lines
    ]
    not_cited = _prompts("You rank, but are not cited", own("ranks_not_cited"), has_rank=True)
    not_ranking = _prompts(
        "You are cited, but do not rank", own("cited_not_ranking"), has_rank=False
    )
    not_cited = [replace(block, anchor=market.anchor("ranks")) for block in not_cited]
    blocks = [
        *screen_only(not_cited, data.labels.has_markets),
        *screen_only(not_ranking),
        *screen_only(_by_rank(own("by_rank")), bool(not_cited) or data.labels.has_markets),
    ]
    return Section(blocks, lead=lead)


def _prompts(title: str, table: Table, *, has_rank: bool) -> list[TableBlock]:
    columns: Columns = {
        "Prompt": lambda line: [prompt_link(line)],
        "Engine": lambda line: engine_name(line["engine"]),
        "Your page": lambda line: [address(line["url"])],
    }
    if has_rank:
        columns["Rank"] = lambda line: str(line["organic_rank"] or NOT_KNOWN)
        table = replace(
            table, frame=table.frame.sort("organic_rank", nulls_last=True, maintain_order=True)
        )
    heading = "Not cited in" if has_rank else "Cited in"
    columns[heading] = lambda line: [count_of(table.tracers["answers"](line), with_unit=True)]
    return listed(title, table, columns)


def _by_rank(table: Table) -> Iterator[TableBlock]:
    table = table.where(pl.col("completed") > 0, pl.col("rank") <= _RANKS)
    engines = table.frame["engine"].unique(maintain_order=True).to_list()
    rows = [
        [
            f"Rank {rank}",
            *(rate(table.tracers["answers_rate"](line)) if line else "" for line in lines),
        ]
        for rank, lines in side_by_side(table, "rank", engines).items()
    ]
    if rows:
        lead = "The answers that cite the page at each rank, whoever owns it."
        yield TableBlock(
            "How often each rank is cited",
            ["Result", *map(engine_name, engines)],
            rows,
            lead,
            is_list=True,
        )
