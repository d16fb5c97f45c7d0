"""Text with a row on each line: CSV, TSV, or a plain list of prompts."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from capture.errors import InputError
from capture.panel.headings import TITLE_ROWS, best_header, id_column, is_wide, prompt_column
from capture.panel.tables import Line, Table, headerless_note, listed, no_header, title_note

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_SPACE_AFTER_QUOTE = re.compile(r'" +$', re.MULTILINE)
_ONE_WORD = re.compile(r"\w+", re.ASCII)


@dataclass(frozen=True, slots=True)
class Header:
    number: int
    separator: str
    names: list[str]


def from_delimited(text: str, *, may_be_a_list: bool) -> Table | None:
    """None if no row near the top names a prompt column."""
    top = _top(text)
    headers = {
        number: header
        for place, (number, line) in enumerate(top[:TITLE_ROWS])
        if (header := _header(number, line))
        if _heads_table(header, [line for _, line in top[place + 1 :]], place == 0, may_be_a_list)
    }
    if not headers:
        return None
    header = headers[best_header({number: one.names for number, one in headers.items()})]
    notes = []
    if not is_wide(header.names) and header.number != top[0][0]:
        notes.append(title_note("".join(header.names)))
    if len(header.names) == 1:
        return Table(header.names, _one_column(text, header.number), notes=notes)
    if header.separator == "\t" and _is_unquoted(text, header):
        numbered = enumerate(_lines(text, header.number), header.number + 1)
        return Table(header.names, ((n, line.split("\t")) for n, line in numbered), notes=notes)
    rows = _rows(text, header.number, header.separator)
    return Table(header.names, _noting_long_rows(rows, len(header.names), notes), notes=notes)


def from_lines(text: str) -> Table:
    """One prompt a line, quotes and all."""
    if _mostly_hold("\t", [line.strip() for _, line in _top(text)]):
        raise no_header()
    lines = ((number, [line]) for number, line in enumerate(_lines(text, 0), 1))
    return Table(["prompt"], lines, has_header=False)


def from_bare_column(text: str) -> Table:
    """A spreadsheet's only column, saved with no header."""
    top = [line.strip() for _, line in _top(text)]
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in top]
    # A lone word at the top is more likely a heading that is not known than a prompt.
    if not top or _ONE_WORD.fullmatch(top[0]):
        raise no_header()
    if any(_mostly_hold(separator, unquoted) for separator in _SEPARATORS):
        raise no_header()
    notes = [headerless_note(top[0])]
    return Table(["prompt"], _one_column(text, 0), has_header=False, notes=notes)


def _top(text: str) -> list[tuple[int, str]]:
    numbered = enumerate(_lines(text, 0), 1)
    filled = ((n, line) for n, line in numbered if line.strip(_SEPARATORS + ' "\n'))
    return list(islice(filled, 2 * TITLE_ROWS))


def _header(number: int, line: str) -> Header | None:
    readings = []
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            names = [name.strip() for name in next(_reader([line], separator, strict=False))]
            if prompt_column(names) is not None:
                readings.append(Header(number, separator, names))
    return max(readings, key=lambda header: len(header.names), default=None)


def _heads_table(header: Header, below: list[str], is_first: bool, may_be_a_list: bool) -> bool:
    """A prompt such as "email, text, or call" looks like a header, but has no table under it."""
    if not is_wide(header.names):
        return is_first or not may_be_a_list
    if (is_first and not may_be_a_list) or id_column(header.names) is not None:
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
    """Spaces after a closing quote would be an error."""
    trimmed = _SPACE_AFTER_QUOTE.sub('"', text) if '" ' in text else text
    return _reader(_lines(trimmed, skip), separator)


def _is_well_quoted(text: str, skip: int, separator: str) -> bool:
    try:
        if '"' in text:
            deque(_strict_reader(text, skip, separator), maxlen=0)
    except csv.Error:
        return False
    return True


def _is_unquoted(text: str, header: Header) -> bool:
    """Google Sheets and databases write TSV in which a quote is a letter like any other."""
    if _is_well_quoted(text, header.number, "\t"):
        return False
    filled = filter(str.strip, _lines(text, header.number))
    return all(line.count("\t") + 1 == len(header.names) for line in filled)


def _rows(text: str, skip: int, separator: str) -> Iterator[Line]:
    yield from numbered_rows(_strict_reader(text, skip, separator), skip)


def numbered_rows(reader: "Reader", skip: int) -> Iterator[Line]:
    """`skip` lines came before the reader's first."""
    number = skip + 1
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
    """A separator in a prompt without quotes shifts its row, unseen if the last cell is empty."""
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
            "Put quotes around a prompt that holds the separator"
        )


def _one_column(text: str, skip: int) -> Iterator[Line]:
    """With no other column, commas are part of the prompt, as are quotes around a phrase."""
    if _is_well_quoted(text, skip, _NO_SEPARATOR):
        yield from _rows(text, skip, _NO_SEPARATOR)
        return
    for number, line in enumerate(_lines(text, skip), skip + 1):
        try:
            yield number, next(_reader([line.rstrip()], _NO_SEPARATOR))
        except csv.Error:
            yield number, [line]
