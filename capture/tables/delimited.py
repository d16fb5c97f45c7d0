"""Reading text that has a row on each line: CSV, TSV, or a plain list."""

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
from capture.tables.headings import TITLE_ROWS, ExpectedColumns, fills_several_cells, title_note
from capture.tables.table import InputTable, NumberedRow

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


def from_delimited(
    text: str, expected: ExpectedColumns, *, may_be_a_list: bool
) -> InputTable | None:
    """Return the table under the text's header, or None if no row near the top is a header."""
    top = _top_lines(text)
    # In a list, "best laptop, 2026" is one item.
    for separator in "\t" if may_be_a_list else _SEPARATORS:
        rows = {number: _cells(line, separator) for number, line in top.items()}
        if number := expected.header_of_figures(rows):
            heading, *others = rows[number]
            renamed = _Header(number, separator, [*expected.usual_header, *others])
            return _table(text, renamed, [expected.figures_note(heading)])
    lines = list(top.values())
    headers = {
        number: header
        for place, number in enumerate(islice(top, TITLE_ROWS))
        if (header := _possible_header(number, top[number], expected))
        if _has_table_below(header, lines[place + 1 :], expected, place == 0, may_be_a_list)
    }
    if headers:
        header = headers[expected.best_header({n: found.names for n, found in headers.items()})]
        is_titled = not fills_several_cells(header.names) and header.number != min(top)
        return _table(text, header, [title_note("".join(header.names))] if is_titled else [])
    return None


def from_lines(text: str, expected: ExpectedColumns) -> InputTable:
    """Read a list that has one item on each line. Quotes are part of the item."""
    if _most_lines_hold("\t", [line.strip() for line in _top_lines(text).values()]):
        raise no_header_error(text, expected)
    lines = ((number, [line]) for number, line in enumerate(_lines(text, 0), 1))
    return InputTable(expected.usual_header, lines, has_header=False)


def from_bare_columns(text: str, expected: ExpectedColumns) -> InputTable:
    """Read a spreadsheet's columns that were saved with no header."""
    top, names = [line.strip() for line in _top_lines(text).values()], expected.usual_header
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in top]
    separator = next(
        (candidate for candidate in _SEPARATORS if _most_lines_hold(candidate, unquoted)), None
    )
    if not (expected.headerless and top) or expected.is_list == bool(separator):
        raise no_header_error(text, expected)
    # A lone word at the top is more likely a heading that is not known than a value.
    if _ONE_WORD.fullmatch(top[0]) or (
        separator and expected.positions_in(_cells(top[0], separator))
    ):
        raise no_header_error(text, expected)
    lines = _rows(text, 0, separator) if separator else _one_column(text, 0)
    return InputTable(names, lines, has_header=False, notes=expected.headerless_notes(top[0]))


def no_header_error(text: str, expected: ExpectedColumns) -> InputError:
    top = islice(_top_lines(text).values(), TITLE_ROWS)
    return expected.no_header_error(
        _cells(line, candidate) for line in top for candidate in _SEPARATORS
    )


def _table(text: str, header: _Header, notes: list[str]) -> InputTable:
    if len(header.names) == 1:
        return InputTable(header.names, _one_column(text, header.number), notes=notes)
    if header.separator == "\t" and _is_unquoted(text, header):
        numbered = enumerate(_lines(text, header.number), header.number + 1)
        return InputTable(
            header.names, ((n, line.split("\t")) for n, line in numbered), notes=notes
        )
    if '" ' in text and not _is_well_quoted(text, header.number, header.separator):
        # People who type a table leave spaces between a closing quote and the separator.
        text = re.sub(f'" +(?={re.escape(header.separator)})', '"', text)
    rows = _rows(text, header.number, header.separator)
    return InputTable(header.names, _noting_long_rows(rows, len(header.names), notes), notes=notes)


def _top_lines(text: str) -> dict[int, str]:
    """Return the first filled lines, by their numbers."""
    numbered = enumerate(_lines(text[:1_000_000], 0), 1)
    filled = ((n, line) for n, line in numbered if line.strip(_SEPARATORS + ' "\n'))
    return dict(islice(filled, 2 * TITLE_ROWS))


def _cells(line: str, separator: str) -> list[str]:
    """Split one line into cells. It is read alone, since a title may hold an unmatched quote."""
    with suppress(csv.Error):
        return [cell.strip() for cell in next(_reader([line], separator, strict=False))]
    return []


def _possible_header(number: int, line: str, expected: ExpectedColumns) -> _Header | None:
    """Return the line as a header, if it can be one, split so as to give the most names."""
    splits = (_Header(number, candidate, _cells(line, candidate)) for candidate in _SEPARATORS)
    headers = (header for header in splits if expected.could_be_header(header.names))
    return max(headers, key=lambda header: len(header.names), default=None)


def _has_table_below(
    header: _Header,
    below: list[str],
    expected: ExpectedColumns,
    is_first: bool,
    may_be_a_list: bool,
) -> bool:
    """Return whether a line that looks like a header has a table below it.

    A prompt such as "email, text, or call" looks like a header, but has none.
    """
    if not fills_several_cells(header.names):
        return is_first or not may_be_a_list
    if not expected.is_list and expected.is_surely_header(header.names):
        return True
    if (is_first and not may_be_a_list) or "id" in expected.positions_in(header.names):
        return True
    if may_be_a_list and header.separator != "\t":
        return bool(below) and all(header.separator in line for line in below)
    return _most_lines_hold(header.separator, below)


def _most_lines_hold(separator: str, lines: list[str]) -> bool:
    return 2 * sum(separator in line for line in lines) > len(lines)


def _lines(text: str, skip: int) -> Iterator[str]:
    return islice(io.StringIO(text), skip, None)


def _reader(lines: Iterable[str], separator: str, *, strict: bool = True) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _strict_reader(text: str, skip: int, separator: str) -> "Reader":
    """Return a reader that refuses bad quoting, but for spaces after a line's closing quote.

    Those spaces are trimmed first. The trimming must not change, since prompts' ids depend on it.
    """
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
    """Return whether this is TSV in which a quote is a character like any other.

    Google Sheets and databases write such TSV.
    """
    if _is_well_quoted(text, header.number, "\t"):
        return False
    filled = filter(str.strip, _lines(text, header.number))
    return all(line.count("\t") + 1 == len(header.names) for line in filled)


def _rows(text: str, skip: int, separator: str) -> Iterator[NumberedRow]:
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


def _noting_long_rows(
    rows: Iterator[NumberedRow], width: int, notes: list[str]
) -> Iterator[NumberedRow]:
    """Yield the rows, and then add a note about any that have more cells than the header.

    A separator in a cell without quotes shifts its row, which goes unseen if the last cell is
    empty.
    """
    long_rows, some_fit = [], False
    for row in rows:
        if len(row[1]) == width:
            some_fit = True
        elif len(row[1]) > width and any(row[1]):
            long_rows.append(row[0])
        yield row
    if long_rows and some_fit:
        notes.append(
            f"some lines have more separators than the header: {listed(long_rows)}. "
            "Put quotes around a cell that holds the separator"
        )


def _one_column(text: str, skip: int) -> Iterator[NumberedRow]:
    """Yield the rows of a table with one column.

    Commas are then part of the cell, as are quotes around a phrase.
    """
    if _is_well_quoted(text, skip, _NO_SEPARATOR):
        yield from _rows(text, skip, _NO_SEPARATOR)
        return
    for number, line in enumerate(_lines(text, skip), skip + 1):
        try:
            yield number, next(_reader([line.rstrip()], _NO_SEPARATOR))
        except csv.Error:
            yield number, [line]
