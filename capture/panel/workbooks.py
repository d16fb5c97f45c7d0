"""Which sheet of a workbook is the panel, and the table on it."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import islice

from openpyxl.utils.cell import get_column_letter

from capture.errors import InputError
from capture.panel import headings
from capture.panel.limits import MAX_PROMPTS, check_column_count, check_prompt_count
from capture.panel.tables import Table, headerless_note, listed, no_header, title_note
from capture.panel.xlsx import Cells, Sheet, Workbook

_PANEL_SHEETS = ("panel", "prompts")
_SPARE_ROWS = 1000
"""Room for headers and banners in the early count of prompts. The exact count comes later."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    sheet: Sheet
    top: dict[int, Cells]
    header_row: int
    """0 for a single column with no header."""
    header: Cells

    @property
    def text_column(self) -> int:
        return list(self.header)[headings.prompt_column(list(self.header.values())) or 0]

    @property
    def is_certain(self) -> bool:
        return headings.is_certain(self.header.values())

    @property
    def is_named(self) -> bool:
        return self.sheet.name.strip().lower() in _PANEL_SHEETS

    def rank(self) -> tuple[bool, bool, bool, bool, int]:
        """A cover sheet may say "Prompts", but has few rows and no other known heading."""
        size = sum(self.text_column in row for n, row in self.top.items() if n > self.header_row)
        is_headed = self.header_row > 0
        return size > 0, self.is_certain, self.is_named, is_headed, 0 if self.is_certain else size


def from_workbook(data: bytes) -> Table:
    workbook = Workbook(data)
    tops = [
        (sheet, top)
        for sheet in workbook.sheets
        if (top := dict(islice(workbook.rows(sheet), 2 * headings.TITLE_ROWS)))
    ]
    if not tops:
        return Table(["prompt"], [])
    chosen, notes = _choose(tops)
    return _table(chosen, _rows(workbook, chosen), notes)


def _candidate(sheet: Sheet, top: dict[int, Cells]) -> _Candidate | None:
    headers = {
        number: [cell.strip() for cell in row.values()]
        for number, row in islice(top.items(), headings.TITLE_ROWS)
        if headings.prompt_column(list(row.values())) is not None
    }
    if headers:
        number = headings.best_header(headers)
        return _Candidate(sheet, top, number, top[number])
    column, *others = {column for row in top.values() for column in row}
    if others or headings.is_known(top[min(top)][column]):
        return None
    return _Candidate(sheet, top, 0, {column: "prompt"})


def _choose(tops: list[tuple[Sheet, dict[int, Cells]]]) -> tuple[_Candidate, list[str]]:
    candidates = [found for sheet, top in tops if (found := _candidate(sheet, top))]
    shown = [found for found in candidates if not found.sheet.is_hidden]
    hidden = [found.sheet.name for found in candidates if found.header_row and found not in shown]
    visible = [sheet.name for sheet, _ in tops if not sheet.is_hidden]
    chosen = max(shown, key=_Candidate.rank, default=None)
    if chosen is None or not (chosen.header_row or chosen.is_named):
        # A lone column may be the cover of a panel that is hidden, or whose heading is not known.
        if hidden:
            raise InputError(
                f'only the hidden sheet "{hidden[0]}" has a prompt column. '
                'Unhide it, or put "prompt" above the prompts on another sheet'
            )
        if chosen is None or len(shown) < len(visible):
            raise no_header()
    rivals = [found.sheet.name for found in shown if found.header_row]
    if not chosen.is_certain and chosen.header_row != min(chosen.top):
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
    text_column, prompts = chosen.text_column, 0
    for number, cells in workbook.rows(chosen.sheet):
        if number > chosen.header_row:
            rows.setdefault(number, {}).update(cells)
            prompts += text_column in cells
            if prompts > MAX_PROMPTS + _SPARE_ROWS:
                check_prompt_count(prompts)
    return dict(sorted(rows.items()))


def _table(chosen: _Candidate, rows: dict[int, Cells], notes: list[str]) -> Table:
    header = _whole_header(chosen, rows)
    _check_formulas(chosen, header)
    banners = _apply_merges(chosen, header, rows)
    columns = sorted({column for cells in (header, *rows.values()) for column in cells})
    check_column_count(len(columns))
    notes += _notes(chosen, header, rows)
    if banners:
        notes.append(f"rows merged across the table were skipped as headings: {listed(banners)}")
    lines = ((n, [cells.get(column, "") for column in columns]) for n, cells in rows.items())
    names = [header.get(column, "") for column in columns]
    return Table(names, lines, "row", has_header=chosen.header_row > 0, notes=notes)


def _whole_header(chosen: _Candidate, rows: dict[int, Cells]) -> Cells:
    """Where the prompt's heading is merged down, the lower rows hold headings too."""
    header = dict(chosen.header)
    for merge in chosen.sheet.merges:
        if merge.rows.start == chosen.header_row and merge.columns.start == chosen.text_column:
            for number in merge.rows[1 : headings.TITLE_ROWS]:
                header |= rows.pop(number, {})
    return header | {chosen.text_column: chosen.header[chosen.text_column]}


def _check_formulas(chosen: _Candidate, header: Cells) -> None:
    for row, column in sorted(chosen.sheet.uncalculated):
        if row >= chosen.header_row and column in header:
            raise InputError(
                f'cell {get_column_letter(column)}{row} of the sheet "{chosen.sheet.name}" has a '
                "formula that was never calculated. Open the workbook in Excel, and save it"
            )


def _apply_merges(chosen: _Candidate, header: Cells, rows: dict[int, Cells]) -> list[int]:
    """Give a merged cell's text to each row that it spans, and remove and return the banners."""
    numbers, text_column = list(rows), chosen.text_column
    banners = set()
    for merge in chosen.sheet.merges:
        text = rows.get(merge.rows.start, {}).get(merge.columns.start)
        if text is None:
            continue
        named = [column for column in header if column in merge.columns]
        first, stop = bisect_left(numbers, merge.rows.start), bisect_left(numbers, merge.rows.stop)
        for number in numbers[first:stop]:
            if text_column in named and len(named) > 1:
                banners.add(number)
            else:
                rows[number] |= dict.fromkeys(named, text)
    for number in banners:
        del rows[number]
    return sorted(banners)


def _notes(chosen: _Candidate, header: Cells, rows: dict[int, Cells]) -> list[str]:
    sheet, text_column, first = chosen.sheet, chosen.text_column, min(chosen.top)
    notes = []
    if not chosen.header_row:
        notes.append(headerless_note(chosen.top[first][text_column]))
    elif len(header) == 1 and chosen.header_row != first:
        notes.append(title_note(header[text_column]))
    if hidden := [n for n in rows if n in sheet.hidden_rows and text_column in rows[n]]:
        notes.append(
            f"hidden or filtered rows were read like the others: {listed(hidden)}. "
            "To stop asking a prompt, mark it retired"
        )
    own = {text_column, *(at for at, name in header.items() if headings.id_column([name]) == 0)}
    if dates := sorted({row for row, column in sheet.dates if column in own and row in rows}):
        notes.append(
            f"Excel made a date of the prompt or id in row {listed(dates)}. "
            "If it is not one, type it with an apostrophe before it"
        )
    return notes
