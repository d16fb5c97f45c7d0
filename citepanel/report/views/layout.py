"""What the views share: a section for each market, and tables with the engines side by side."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from citepanel.report.content import (
    MAX_ROWS,
    Piece,
    Section,
    TableBlock,
    Text,
    address,
    small,
    strong,
)
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name
from citepanel.report.markets import Market
from citepanel.tables.figures import TableLine
from citepanel.tables.table import Table

NOT_KNOWN = "not known"
Columns = dict[str, Callable[[TableLine], Text]]
"""For each heading, the function that writes a line's cell."""


def by_market(data: ReportData, make: Callable[[ReportData, Market], Section]) -> list[Section]:
    """Makes a section for each market that has something to show."""
    sections = []
    for market in data.measured_markets:
        section = make(data, market)
        if not market.has_headline:
            caution = [
                strong("The searches were cut short, so these figures cover only some prompts.")
            ]
            section = replace(section, lead=[caution, *section.lead])
        sections.append((market, section))
    return [
        replace(section, title=market.name, profile=market.profile)
        if data.labels.has_markets
        else section
        for market, section in sections
        if section.blocks
    ]


def current_window(data: ReportData, market: Market) -> str:
    return data.labels.window(market.window, profile=market.profile)


def engine_headings(data: ReportData, market: Market, engines: Iterable[str]) -> list[Text]:
    """Names the engines. One whose latest usable window is an older one has that window's date."""
    return [
        [engine_name(engine), small(data.labels.window(window, profile=market.profile))]
        if (window := market.windows[engine]) != market.window
        else engine_name(engine)
        for engine in engines
    ]


def listed(
    title: str, table: Table, columns: Columns, lead: str = "", anchor: str = ""
) -> list[TableBlock]:
    """Lists a table's first lines, unless it has none."""
    lines = table.frame.head(MAX_ROWS).to_dicts()
    rows = [[write(line) for write in columns.values()] for line in lines]
    left_out = len(table) - len(rows)
    return (
        [TableBlock(title, [*columns], rows, lead, (), left_out, is_list=True, anchor=anchor)]
        if rows
        else []
    )


def screen_only(blocks: Iterable[TableBlock], when: bool = True) -> list[TableBlock]:
    return [replace(block, is_printed=not when) for block in blocks]


def side_by_side(
    table: Table, key: str, engines: Sequence[str]
) -> dict[str, list[TableLine | None]]:
    """Gives each value of the column `key` its line for each engine, if it has one."""
    lines = {(line[key], line["engine"]): line for line in table.lines}
    return {name: [lines.get((name, engine)) for engine in engines] for name, _ in lines}


def prompt_link(line: TableLine) -> Piece:
    return Piece(line["prompt"], prompt=(line["prompt_id"], line["profile"], line["engine"]))


def page_cell(line: TableLine) -> Text:
    """Shows a page by its title, with its address beneath."""
    if line["url"] is None:
        return [
            line["title"] or line["site"],
            small(f"A page of {line['site']}, address not known"),
        ]
    return [address(line["url"], line["title"]), *[small(line["url"])] * bool(line["title"])]
