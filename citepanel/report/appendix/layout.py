"""How the appendix shows a table of data."""

from citepanel.analysis.sample import SERIES
from citepanel.report.content import Piece, TableBlock, Text
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name
from citepanel.tables.display import DisplayCell, DisplayTable
from citepanel.tables.figures import NOTHING, Formatter, TableLine
from citepanel.tables.table import Table, View

Columns = dict[str, str | Formatter]
"""For each heading, the name of a column or a formatter."""

_NOTHING_TO_OPEN = (NOTHING, "0", "0/0", "undefined", "not known", "not all judged")
_ROWS_IN_THE_OPEN = 12


def shown(
    data: ReportData, title: str, table: Table, columns: Columns, top: int | None = None
) -> list[TableBlock]:
    """Shows a table unless it is empty, with at most `top` lines for each engine and profile."""

    def window(line: TableLine) -> str:
        name, profile = line["window"] or NOTHING, line["profile"]
        if name not in data.labels.windows:
            return str(name)
        scope = {"profile": profile} if profile in data.labels.markets else {}
        return ", ".join(data.labels.window_lines(name, **scope))

    labels = {"engine": lambda line: engine_name(line["engine"] or NOTHING), "window": window}
    view = View(title, columns, capped_by=tuple(SERIES) if top else None)
    return [block_of(table.display(view, top or 0, labels))] if len(table) else []


def block_of(table: DisplayTable, *, is_folded: bool = False) -> TableBlock:
    return TableBlock(
        table.title,
        table.header,
        [list(map(_text, row)) for row in table.rows],
        notes=table.notes,
        left_out=table.left_out,
        is_folded=is_folded or len(table.rows) > _ROWS_IN_THE_OPEN,
    )


def _text(cell: DisplayCell) -> Text:
    if cell.trace is None or cell.text in _NOTHING_TO_OPEN:
        return cell.text
    value, bracket, interval = cell.text.partition(" (")
    return [Piece(value, trace=cell.trace), *[Piece(f"({interval}", "small")] * bool(bracket)]
