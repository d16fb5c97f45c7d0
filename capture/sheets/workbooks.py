"""The header and rows of the sheet in a workbook that has the columns asked for."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from capture.errors import InputError
from capture.panel.headings import TITLE_ROWS
from capture.panel.tables import Line, listed
from capture.panel.xlsx import Cells, Sheet, Workbook
from capture.sheets.columns import Header, Request


def from_workbook(
    data: bytes, request: Request, notes: list[str], *, headerless: bool
) -> tuple[Header, Iterator[Line]]:
    workbook = Workbook(data)
    shown = [sheet for sheet in workbook.sheets if not sheet.is_hidden]
    tops = [(sheet, top) for sheet in shown if (top := _top(workbook, sheet))]
    if not tops:
        raise InputError("every sheet is empty or hidden. Check that it was saved")
    headed = [(sheet, found) for sheet, top in tops if (found := request.header_in(top))]
    if headed:
        sheet, header = max(headed, key=lambda pair: request.rank(pair[1])[:2])
        request.check(header)
        others = [other.name for other, found in headed if request.is_met(found)]
    else:
        sheet, top = tops[0]
        if not headerless:
            request.check(Header(*max(top, key=lambda line: len(line[1])), {}))
        header = request.by_position(_margin(top))
        others = [other.name for other, _ in tops]
    if others := [name for name in others if name != sheet.name]:
        notes.append(f'only the sheet "{sheet.name}" is read, and not {listed(others)}')
    return header, _rows(workbook, sheet, header, notes)


def _top(workbook: Workbook, sheet: Sheet) -> list[Line]:
    rows = islice(workbook.rows(sheet), TITLE_ROWS)
    return [(number, _as_list(cells, max(cells))) for number, cells in rows]


def _margin(top: list[Line]) -> int:
    """The table starts at its first filled column, which need not be column A."""
    return min(next(place for place, cell in enumerate(cells) if cell) for _, cells in top)


def _rows(workbook: Workbook, sheet: Sheet, header: Header, notes: list[str]) -> Iterator[Line]:
    rows = {number: cells for number, cells in workbook.rows(sheet) if number > header.number}
    columns = {place + 1 for place in header.places.values()}
    if unknown := [row for row, column in sheet.uncalculated if column in columns and row in rows]:
        raise InputError(
            f"row {min(unknown)} has a formula that was never calculated. "
            "Open the workbook in Excel, and save it again"
        )
    numbers = sorted(rows)
    for merge in sheet.merges:
        # A cell merged downwards is shown beside every row that it spans.
        column, span = merge.columns.start, merge.rows
        if column in columns and (text := rows.get(span.start, {}).get(column)):
            for row in numbers[bisect_left(numbers, span.start) : bisect_left(numbers, span.stop)]:
                rows[row][column] = text
    if hidden := sorted(sheet.hidden_rows & rows.keys()):
        notes.append(f"hidden or filtered rows are read too: {listed(hidden)}")
    # Under a header, a note to the right of the table cannot have shifted any cell.
    width = len(header.cells)
    return (
        (n, _as_list(rows[n], width if header.number else max(width, *rows[n]))) for n in numbers
    )


def _as_list(cells: Cells, width: int) -> list[str]:
    return [cells.get(column, "") for column in range(1, width + 1)]
