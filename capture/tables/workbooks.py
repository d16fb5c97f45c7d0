"""Choosing the sheet of a workbook that has the expected columns, and reading the table on it."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import islice

from openpyxl.utils.cell import get_column_letter

from capture.errors import InputError, listed
from capture.tables.headings import TITLE_ROWS, ExpectedColumns, title_note
from capture.tables.table import InputTable
from capture.tables.xlsx import Cells, Workbook, Worksheet

_SPARE_ROWS = 1000
"""The allowance for headers and banners in the early count of rows. The exact count comes later."""

_TopRows = dict[int, Cells]
"""A sheet's first filled rows, by number."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    """A sheet that may hold the table, with the header that was found on it."""

    expected: ExpectedColumns
    sheet: Worksheet
    top: _TopRows
    header_row: int
    """The number of the header's row, or 0 if the columns have no header."""
    header: Cells
    notes: list[str]

    @property
    def columns(self) -> dict[str, int]:
        """The number on the sheet of each expected column."""
        numbers, positions = (
            list(self.header),
            self.expected.positions_in(list(self.header.values())),
        )
        return {name: numbers[position] for name, position in positions.items()}

    @property
    def main_column(self) -> int:
        return next(iter(self.columns.values()))

    @property
    def has_sure_header(self) -> bool:
        return self.expected.is_surely_header(self.header.values())

    @property
    def has_preferred_name(self) -> bool:
        return self.sheet.name.strip().lower() in self.expected.sheet_names

    @property
    def has_doubtful_header(self) -> bool:
        """Whether the sheet has no header, or one like "Query" amid a list of filters."""
        is_among_filters = len(self.top.get(self.header_row - 1, ())) == len(self.header) == 2
        return not (self.has_sure_header or self.has_preferred_name) and (
            is_among_filters or not self.header_row
        )

    def rank(self) -> tuple[bool, bool, bool, bool, int]:
        """Return a key that is greatest for the likeliest sheet.

        A cover sheet may say "Prompts", but has few rows and no other known heading.
        """
        main, has_header = self.main_column, self.header_row > 0
        size = sum(main in row for n, row in self.top.items() if n > self.header_row)
        return (
            size > 0,
            self.has_sure_header,
            self.has_preferred_name,
            has_header,
            0 if self.has_sure_header else size,
        )


def from_workbook(data: bytes, expected: ExpectedColumns) -> InputTable | None:
    """Return the table on the likeliest sheet, or None if every sheet is empty."""
    workbook = Workbook(data)
    tops = [
        (sheet, top)
        for sheet in workbook.sheets
        if (top := dict(islice(workbook.rows(sheet), 2 * TITLE_ROWS)))
    ]
    if not tops:
        return None
    chosen, notes = _choose(tops, expected)
    return _table(chosen, _rows(workbook, chosen), [*notes, *chosen.notes])


def _texts(top: _TopRows) -> dict[int, list[str]]:
    rows = islice(top.items(), TITLE_ROWS)
    return {number: [cell.strip() for cell in row.values()] for number, row in rows}


def _candidate(sheet: Worksheet, top: _TopRows, expected: ExpectedColumns) -> _Candidate | None:
    texts, first = _texts(top), min(top)
    if expected.header_of_figures(texts):
        return None
    if headers := {
        number: names for number, names in texts.items() if expected.could_be_header(names)
    }:
        number = expected.best_header(headers)
        is_titled = len(top[number]) == 1 and number != first
        notes = [title_note(headers[number][0])] if is_titled else []
        return _Candidate(expected, sheet, top, number, top[number], notes)
    columns = sorted({column for row in top.values() for column in row})
    if (
        not expected.headerless
        or len(columns) != len(expected.required)
        or expected.positions_in(texts[first])
    ):
        return None
    header = dict(zip(columns, expected.usual_header, strict=True))
    return _Candidate(expected, sheet, top, 0, header, expected.headerless_notes(texts[first][0]))


def _candidate_beside_figures(
    sheet: Worksheet, top: _TopRows, expected: ExpectedColumns
) -> _Candidate | None:
    texts = _texts(top)
    if sheet.is_hidden or not (number := expected.header_of_figures(texts)):
        return None
    header = top[number] | {min(top[number]): expected.usual_header[0]}
    return _Candidate(
        expected, sheet, top, number, header, [expected.figures_note(texts[number][0])]
    )


def _choose(
    tops: list[tuple[Worksheet, _TopRows]], expected: ExpectedColumns
) -> tuple[_Candidate, list[str]]:
    """Return the likeliest sheet, and a note if another could have been meant."""
    candidates = [
        candidate for sheet, top in tops if (candidate := _candidate(sheet, top, expected))
    ]
    shown = [candidate for candidate in candidates if not candidate.sheet.is_hidden]
    hidden = [
        candidate.sheet.name
        for candidate in candidates
        if candidate.header_row and candidate not in shown
    ]
    visible = [sheet.name for sheet, _ in tops if not sheet.is_hidden]
    chosen = max(shown, key=_Candidate.rank, default=None)
    if chosen is None or chosen.has_doubtful_header:
        # Search Console has its queries before its countries.
        rest = ((sheet, top) for sheet, top in tops if not chosen or sheet is not chosen.sheet)
        beside_figures = (_candidate_beside_figures(sheet, top, expected) for sheet, top in rest)
        chosen = next(filter(None, beside_figures), chosen)
    if chosen is None or not (chosen.header_row or chosen.has_preferred_name):
        # A lone column may be the cover of a table that is hidden, or whose heading is not known.
        if hidden:
            raise InputError(
                f'only the hidden sheet "{hidden[0]}" has the headings that are needed. '
                "Unhide it, or put them on another sheet"
            )
        if chosen is None or len(shown) < len(visible):
            raise expected.no_header_error(
                names for _, top in tops for names in _texts(top).values()
            )
    alternatives = [candidate.sheet.name for candidate in shown if candidate.header_row]
    if not chosen.has_sure_header and (chosen.header_row != min(chosen.top) or chosen not in shown):
        alternatives = visible
    others = [f'"{name}"' for name in alternatives if name != chosen.sheet.name]
    others += [f'"{name}" (hidden)' for name in hidden]
    note = (
        f'the sheet "{chosen.sheet.name}" was read, and not {listed(others)}. '
        "To use another, save it as a file of its own"
    )
    return chosen, [note] if others else []


def _rows(workbook: Workbook, chosen: _Candidate) -> dict[int, Cells]:
    rows: dict[int, Cells] = {}
    main, count = chosen.main_column, 0
    for number, cells in workbook.rows(chosen.sheet):
        if number > chosen.header_row:
            rows.setdefault(number, {}).update(cells)
            count += main in cells
            chosen.expected.check_row_count(count - _SPARE_ROWS)
    return dict(sorted(rows.items()))


def _table(chosen: _Candidate, rows: dict[int, Cells], notes: list[str]) -> InputTable:
    header = _merged_header(chosen, rows)
    _check_formulas(chosen, header)
    banners = _apply_merges(chosen, header, rows)
    columns = sorted(set(range(1, max(header) + 1)).union(*rows.values()))
    notes += _notes(chosen, rows)
    if banners:
        notes.append(f"rows merged across the table were skipped as headings: {listed(banners)}")
    lines = ((n, [cells.get(column, "") for column in columns]) for n, cells in rows.items())
    names = [header.get(column, "") for column in columns]
    return InputTable(names, lines, "row", has_header=chosen.header_row > 0, notes=notes)


def _merged_header(chosen: _Candidate, rows: dict[int, Cells]) -> Cells:
    """Return the header, with the lower rows into which the main column's heading is merged.

    Those rows hold headings too, so they are removed from `rows`.
    """
    header = dict(chosen.header)
    for merge in chosen.sheet.merges:
        if merge.rows.start == chosen.header_row and merge.columns.start == chosen.main_column:
            for number in merge.rows[1:TITLE_ROWS]:
                header |= rows.pop(number, {})
    return header | {chosen.main_column: chosen.header[chosen.main_column]}


def _check_formulas(chosen: _Candidate, header: Cells) -> None:
    for row, column in sorted(chosen.sheet.uncalculated):
        if row >= chosen.header_row and column in header:
            raise InputError(
                f'cell {get_column_letter(column)}{row} of the sheet "{chosen.sheet.name}" has a '
                "formula that was never calculated. Open the workbook in Excel, and save it"
            )


def _apply_merges(chosen: _Candidate, header: Cells, rows: dict[int, Cells]) -> list[int]:
    """Give a merged cell's text to each row that it spans, and return the banners' row numbers.

    A banner is a row that is merged across the table. It is removed from `rows`.
    """
    numbers, main_column = list(rows), chosen.main_column
    banners = set()
    for merge in chosen.sheet.merges:
        text = rows.get(merge.rows.start, {}).get(merge.columns.start)
        if text is None:
            continue
        named = [column for column in header if column in merge.columns]
        first, stop = bisect_left(numbers, merge.rows.start), bisect_left(numbers, merge.rows.stop)
        for number in numbers[first:stop]:
            if main_column in named and len(named) > 1:
                banners.add(number)
            else:
                rows[number] |= dict.fromkeys(named, text)
    for number in banners:
        del rows[number]
    return sorted(banners)


def _notes(chosen: _Candidate, rows: dict[int, Cells]) -> list[str]:
    sheet, main, notes = chosen.sheet, chosen.main_column, []
    if hidden := [n for n in rows if n in sheet.hidden_rows and main in rows[n]]:
        notes.append(f"hidden or filtered rows were read like the others: {listed(hidden)}")
    key_columns = {column for name, column in chosen.columns.items() if name in ("prompt", "id")}
    if dates := sorted(
        {row for row, column in sheet.dates if column in key_columns and row in rows}
    ):
        notes.append(
            f"Excel made a date of the prompt or id in row {listed(dates)}. "
            "If it is not one, type it with an apostrophe before it"
        )
    return notes
