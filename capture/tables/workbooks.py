"""Which sheet of a workbook has the columns asked for, and the table on it."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import islice

from openpyxl.utils.cell import get_column_letter

from capture.errors import InputError, listed
from capture.tables.headings import TITLE_ROWS, Layout, title_note
from capture.tables.table import Table
from capture.tables.xlsx import Cells, Sheet, Workbook

_SPARE_ROWS = 1000
"""Room for headers and banners in the early count of rows. The exact count comes later."""

_Top = dict[int, Cells]
"""A sheet's first filled rows, by number."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    layout: Layout
    sheet: Sheet
    top: _Top
    header_row: int
    """0 for columns with no header."""
    header: Cells
    notes: list[str]

    @property
    def columns(self) -> dict[str, int]:
        numbers, places = list(self.header), self.layout.places(list(self.header.values()))
        return {name: numbers[place] for name, place in places.items()}

    @property
    def main_column(self) -> int:
        return next(iter(self.columns.values()))

    @property
    def is_certain(self) -> bool:
        return self.layout.is_certain(self.header.values())

    @property
    def is_named(self) -> bool:
        return self.sheet.name.strip().lower() in self.layout.sheet_names

    @property
    def is_doubtful(self) -> bool:
        """Whether it has no header, or one like "Query" in the midst of a list of filters."""
        is_amid = len(self.top.get(self.header_row - 1, ())) == len(self.header) == 2
        return not (self.is_certain or self.is_named) and (is_amid or not self.header_row)

    def rank(self) -> tuple[bool, bool, bool, bool, int]:
        """A cover sheet may say "Prompts", but has few rows and no other known heading."""
        main, is_headed = self.main_column, self.header_row > 0
        size = sum(main in row for n, row in self.top.items() if n > self.header_row)
        return size > 0, self.is_certain, self.is_named, is_headed, 0 if self.is_certain else size


def from_workbook(data: bytes, layout: Layout) -> Table | None:
    """None if every sheet is empty."""
    workbook = Workbook(data)
    tops = [
        (sheet, top)
        for sheet in workbook.sheets
        if (top := dict(islice(workbook.rows(sheet), 2 * TITLE_ROWS)))
    ]
    if not tops:
        return None
    chosen, notes = _choose(tops, layout)
    return _table(chosen, _rows(workbook, chosen), [*notes, *chosen.notes])


def _texts(top: _Top) -> dict[int, list[str]]:
    rows = islice(top.items(), TITLE_ROWS)
    return {number: [cell.strip() for cell in row.values()] for number, row in rows}


def _candidate(sheet: Sheet, top: _Top, layout: Layout) -> _Candidate | None:
    texts, first = _texts(top), min(top)
    if layout.header_of_figures(texts):
        return None
    if headers := {number: names for number, names in texts.items() if layout.could_head(names)}:
        number = layout.best_header(headers)
        is_titled = len(top[number]) == 1 and number != first
        notes = [title_note(headers[number][0])] if is_titled else []
        return _Candidate(layout, sheet, top, number, top[number], notes)
    columns = sorted({column for row in top.values() for column in row})
    if not layout.headerless or len(columns) != len(layout.wanted) or layout.places(texts[first]):
        return None
    header = dict(zip(columns, layout.usual_header, strict=True))
    return _Candidate(layout, sheet, top, 0, header, layout.headerless_notes(texts[first][0]))


def _beside_figures(sheet: Sheet, top: _Top, layout: Layout) -> _Candidate | None:
    texts = _texts(top)
    if sheet.is_hidden or not (number := layout.header_of_figures(texts)):
        return None
    header = top[number] | {min(top[number]): layout.usual_header[0]}
    return _Candidate(layout, sheet, top, number, header, [layout.figures_note(texts[number][0])])


def _choose(tops: list[tuple[Sheet, _Top]], layout: Layout) -> tuple[_Candidate, list[str]]:
    candidates = [found for sheet, top in tops if (found := _candidate(sheet, top, layout))]
    shown = [found for found in candidates if not found.sheet.is_hidden]
    hidden = [found.sheet.name for found in candidates if found.header_row and found not in shown]
    visible = [sheet.name for sheet, _ in tops if not sheet.is_hidden]
    chosen = max(shown, key=_Candidate.rank, default=None)
    if chosen is None or chosen.is_doubtful:
        # Search Console has its queries before its countries.
        rest = ((sheet, top) for sheet, top in tops if not chosen or sheet is not chosen.sheet)
        chosen = next(filter(None, (_beside_figures(*each, layout) for each in rest)), chosen)
    if chosen is None or not (chosen.header_row or chosen.is_named):
        # A lone column may be the cover of a table that is hidden, or whose heading is not known.
        if hidden:
            raise InputError(
                f'only the hidden sheet "{hidden[0]}" has the headings that are needed. '
                "Unhide it, or put them on another sheet"
            )
        if chosen is None or len(shown) < len(visible):
            raise layout.no_header(names for _, top in tops for names in _texts(top).values())
    rivals = [found.sheet.name for found in shown if found.header_row]
    if not chosen.is_certain and (chosen.header_row != min(chosen.top) or chosen not in shown):
        rivals = visible
    others = [f'"{name}"' for name in rivals if name != chosen.sheet.name]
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
            chosen.layout.check_row_count(count - _SPARE_ROWS)
    return dict(sorted(rows.items()))


def _table(chosen: _Candidate, rows: dict[int, Cells], notes: list[str]) -> Table:
    header = _whole_header(chosen, rows)
    _check_formulas(chosen, header)
    banners = _apply_merges(chosen, header, rows)
    columns = sorted(set(range(1, max(header) + 1)).union(*rows.values()))
    notes += _notes(chosen, rows)
    if banners:
        notes.append(f"rows merged across the table were skipped as headings: {listed(banners)}")
    lines = ((n, [cells.get(column, "") for column in columns]) for n, cells in rows.items())
    names = [header.get(column, "") for column in columns]
    return Table(names, lines, "row", has_header=chosen.header_row > 0, notes=notes)


def _whole_header(chosen: _Candidate, rows: dict[int, Cells]) -> Cells:
    """Where the main column's heading is merged down, the lower rows hold headings too."""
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
    """Give a merged cell's text to each row that it spans, and remove and return the banners."""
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
    own = {column for name, column in chosen.columns.items() if name in ("prompt", "id")}
    if dates := sorted({row for row, column in sheet.dates if column in own and row in rows}):
        notes.append(
            f"Excel made a date of the prompt or id in row {listed(dates)}. "
            "If it is not one, type it with an apostrophe before it"
        )
    return notes
