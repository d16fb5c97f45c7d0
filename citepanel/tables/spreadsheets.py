"""Tables as files that Excel opens correctly in any script, with text staying text."""

import csv
import io
from itertools import zip_longest
from typing import Any

from capture.errors import InputError
from citepanel.tables.rows import Cell, Table

FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
MAX_LINES = 1_048_575
# Excel holds 32,767 UTF-16 units in a cell, and an emoji takes two.
_MAX_UNITS = 32_767
_WIDE_COLUMNS = ("prompt", "reason", "sites", "urls", "text", "url", "raw_url", "title", "site")
_WIDTHS = dict.fromkeys(_WIDE_COLUMNS, 40) | {"brand": 24, "statement": 160, "meaning": 100}


def as_csv(table: Table) -> bytes:
    """The byte-order mark tells Excel that it is UTF-8, and an apostrophe that a cell is text."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_csv_cell, table.header))
    writer.writerows(map(_csv_cell, line) for line in table.lines)
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(*tables: Table) -> bytes:
    """A sheet for each table."""
    import xlsxwriter  # Not needed for the other formats.

    if any(len(table.lines) > MAX_LINES for table in tables):
        raise too_long_for_excel()
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        for table in tables:
            _add_sheet(workbook, _within_cell_limit(table))
    return file.getvalue()


def too_long_for_excel() -> InputError:
    return InputError(
        f"Excel holds {MAX_LINES:,} lines in a sheet, and there are more. "
        "Name one window, or use --format csv."
    )


def _add_sheet(workbook: Any, table: Table) -> None:
    sheet = workbook.add_worksheet(table.name)
    sheet.add_write_handler(str, write_text)
    share = workbook.add_format({"num_format": "0.0%"}) if table.shares else None
    for index, name in enumerate(table.header):
        width = _WIDTHS.get(name) or max(len(name), 8) + 4
        sheet.set_column(index, index, width, share if name in table.shares else None)
    sheet.write_row(0, 0, table.header, workbook.add_format({"bold": True}))
    for number, line in enumerate(table.lines, 1):
        sheet.write_row(number, 0, line)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table.lines), len(table.header) - 1)


def write_text(sheet: Any, line: int, column: int, text: str, style: object = None) -> object:
    """Left to itself, XlsxWriter makes formulas and links of text that looks like them."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # It would also pass this shape through as its own rich-text XML.
        return sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:])
    return sheet.write_string(line, column, text, style) if text else 0


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str) and (cell.lstrip().startswith(FORMULA_STARTS) or cell[:1] in "\t\r"):
        return f"'{cell}" if cell else cell
    return cell


def _within_cell_limit(table: Table) -> Table:
    """Text too long for a cell runs on in further columns: `text`, `text (2)`."""
    header: list[str] = []
    columns: list[tuple[Cell, ...]] = []
    for index, name in enumerate(table.header):
        parts = list(zip_longest(*(_pieces(line[index]) for line in table.lines))) or [()]
        header += [name, *(f"{name} ({number})" for number in range(2, len(parts) + 1))]
        columns += parts
    lines = [list(line) for line in zip(*columns, strict=True)]
    return Table(table.name, header, lines, table.shares)


def _pieces(cell: Cell) -> list[Cell]:
    if not isinstance(cell, str) or len(cell.encode("utf-16-le")) <= 2 * _MAX_UNITS:
        return [cell]
    size = _MAX_UNITS // 2
    return [cell[start : start + size] for start in range(0, len(cell), size)]
