"""Text with a row on each line: CSV, TSV, or a plain list."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from capture.errors import InputError, listed
from capture.tables.headings import TITLE_ROWS, Layout, is_wide, title_note
from capture.tables.table import Line, Table

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_SPACE_AFTER_QUOTE = re.compile(r'" +$', re.MULTILINE)
_ONE_WORD = re.compile(r"\w+", re.ASCII)


@dataclass(frozen=True, slots=True)
class _Header:
    number: int
    separator: str
    names: list[str]


def from_delimited(text: str, layout: Layout, *, may_be_a_list: bool) -> Table | None:
    """The table under its header, or None if no row near the top is one."""
    top = _top(text)
    # In a list, "best laptop, 2026" is one item.
    for separator in "\t" if may_be_a_list else _SEPARATORS:
        rows = {number: _cells(line, separator) for number, line in top.items()}
        if number := layout.header_of_figures(rows):
            heading, *others = rows[number]
            renamed = _Header(number, separator, [*layout.usual_header, *others])
            return _table(text, renamed, [layout.figures_note(heading)])
    lines = list(top.values())
    headers = {
        number: header
        for place, number in enumerate(islice(top, TITLE_ROWS))
        if (header := _header(number, top[number], layout))
        if _heads_table(header, lines[place + 1 :], layout, place == 0, may_be_a_list)
    }
    if headers:
        header = headers[layout.best_header({n: found.names for n, found in headers.items()})]
        is_titled = not is_wide(header.names) and header.number != min(top)
        return _table(text, header, [title_note("".join(header.names))] if is_titled else [])
    return None


def from_lines(text: str, layout: Layout) -> Table:
    """One item a line, quotes and all."""
    if _mostly_hold("\t", [line.strip() for line in _top(text).values()]):
        raise no_header(text, layout)
    lines = ((number, [line]) for number, line in enumerate(_lines(text, 0), 1))
    return Table(layout.usual_header, lines, has_header=False)


def from_bare_columns(text: str, layout: Layout) -> Table:
    """A spreadsheet's columns, saved with no header."""
    top, names = [line.strip() for line in _top(text).values()], layout.usual_header
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in top]
    separator = next((each for each in _SEPARATORS if _mostly_hold(each, unquoted)), None)
    if not (layout.headerless and top) or layout.is_list == bool(separator):
        raise no_header(text, layout)
    # A lone word at the top is more likely a heading that is not known than a value.
    if _ONE_WORD.fullmatch(top[0]) or (separator and layout.places(_cells(top[0], separator))):
        raise no_header(text, layout)
    lines = _rows(text, 0, separator) if separator else _one_column(text, 0)
    return Table(names, lines, has_header=False, notes=layout.headerless_notes(top[0]))


def no_header(text: str, layout: Layout) -> InputError:
    top = islice(_top(text).values(), TITLE_ROWS)
    return layout.no_header(_cells(line, each) for line in top for each in _SEPARATORS)


def _table(text: str, header: _Header, notes: list[str]) -> Table:
    if len(header.names) == 1:
        return Table(header.names, _one_column(text, header.number), notes=notes)
    if header.separator == "\t" and _is_unquoted(text, header):
        numbered = enumerate(_lines(text, header.number), header.number + 1)
        return Table(header.names, ((n, line.split("\t")) for n, line in numbered), notes=notes)
    if '" ' in text and not _is_well_quoted(text, header.number, header.separator):
        # People who type a table leave spaces between a closing quote and the separator.
        text = re.sub(f'" +(?={re.escape(header.separator)})', '"', text)
    rows = _rows(text, header.number, header.separator)
    return Table(header.names, _noting_long_rows(rows, len(header.names), notes), notes=notes)


def _top(text: str) -> dict[int, str]:
    numbered = enumerate(_lines(text[:1_000_000], 0), 1)
    filled = ((n, line) for n, line in numbered if line.strip(_SEPARATORS + ' "\n'))
    return dict(islice(filled, 2 * TITLE_ROWS))


def _cells(line: str, separator: str) -> list[str]:
    """The line is read alone, since a title may hold a stray quote."""
    with suppress(csv.Error):
        return [cell.strip() for cell in next(_reader([line], separator, strict=False))]
    return []


def _header(number: int, line: str, layout: Layout) -> _Header | None:
    readings = (_Header(number, each, _cells(line, each)) for each in _SEPARATORS)
    headers = (header for header in readings if layout.could_head(header.names))
    return max(headers, key=lambda header: len(header.names), default=None)


def _heads_table(
    header: _Header, below: list[str], layout: Layout, is_first: bool, may_be_a_list: bool
) -> bool:
    """A prompt such as "email, text, or call" looks like a header, but has no table under it."""
    if not is_wide(header.names):
        return is_first or not may_be_a_list
    if not layout.is_list and layout.is_certain(header.names):
        return True
    if (is_first and not may_be_a_list) or "id" in layout.places(header.names):
        return True
    if may_be_a_list and header.separator != "\t":
        return bool(below) and all(header.separator in line for line in below)
    return _mostly_hold(header.separator, below)


def _mostly_hold(separator: str, lines: list[str]) -> bool:
    return 2 * sum(separator in line for line in lines) > len(lines)


def _lines(text: str, skip: int) -> Iterator[str]:
    return islice(io.StringIO(text), skip, None)


def _reader(lines: Iterable[str], separator: str, *, strict: bool = True) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _strict_reader(text: str, skip: int, separator: str) -> "Reader":
    """Spaces after a closing quote would be an error. Prompts' ids rest on this trimming."""
    trimmed = _SPACE_AFTER_QUOTE.sub('"', text) if '" ' in text else text
    return _reader(_lines(trimmed, skip), separator)


def _is_well_quoted(text: str, skip: int, separator: str) -> bool:
    try:
        if '"' in text:
            deque(_strict_reader(text, skip, separator), maxlen=0)
    except csv.Error:
        return False
    return True


def _is_unquoted(text: str, header: _Header) -> bool:
    """Google Sheets and databases write TSV in which a quote is a letter like any other."""
    if _is_well_quoted(text, header.number, "\t"):
        return False
    filled = filter(str.strip, _lines(text, header.number))
    return all(line.count("\t") + 1 == len(header.names) for line in filled)


def _rows(text: str, skip: int, separator: str) -> Iterator[Line]:
    reader, number = _strict_reader(text, skip, separator), skip + 1
    try:
        for cells in reader:
            yield number, cells
            number = skip + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {number} cannot be read ({error}). Put quotes around the whole cell, "
            'and double each quote inside it ("")'
        ) from None


def _noting_long_rows(rows: Iterator[Line], width: int, notes: list[str]) -> Iterator[Line]:
    """A separator in a cell without quotes shifts its row, unseen if the last cell is empty."""
    long, some_fit = [], False
    for row in rows:
        if len(row[1]) == width:
            some_fit = True
        elif len(row[1]) > width and any(row[1]):
            long.append(row[0])
        yield row
    if long and some_fit:
        notes.append(
            f"some lines have more separators than the header: {listed(long)}. "
            "Put quotes around a cell that holds the separator"
        )


def _one_column(text: str, skip: int) -> Iterator[Line]:
    """With no other column, commas are part of the cell, as are quotes around a phrase."""
    if _is_well_quoted(text, skip, _NO_SEPARATOR):
        yield from _rows(text, skip, _NO_SEPARATOR)
        return
    for number, line in enumerate(_lines(text, skip), skip + 1):
        try:
            yield number, next(_reader([line.rstrip()], _NO_SEPARATOR))
        except csv.Error:
            yield number, [line]
