"""A panel's text as a table of cells: delimited, JSON, or one prompt a line."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from capture.errors import InputError
from capture.panel.headings import PROMPT_COLUMNS, id_column, prompt_column

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30

Line = tuple[int, list[str]]
"""A line's number in the file, and its cells."""


@dataclass(frozen=True, slots=True)
class Table:
    names: list[str]
    lines: Iterator[Line]


@dataclass(frozen=True, slots=True)
class Header:
    index: int
    separator: str
    names: list[str]

    @property
    def is_wide(self) -> bool:
        return sum(map(bool, self.names)) > 1


def from_delimited(text: str, *, may_be_a_list: bool) -> Table | None:
    """None if no row near the top names a prompt column."""
    lines = io.StringIO(text).readlines()
    filled = list(islice(_filled(lines), 2 * _TITLE_ROWS))
    headers = [
        header
        for place, index in enumerate(filled[:_TITLE_ROWS])
        if (header := _header(lines, index))
        if _heads_table(header, [lines[i] for i in filled[place + 1 :]], place == 0, may_be_a_list)
    ]
    if not headers:
        return None
    header = headers[0]
    # "Prompts" alone may be a title, with the real header below it.
    if not header.is_wide and "".join(header.names).lower() not in PROMPT_COLUMNS:
        header = next((other for other in headers if other.is_wide), header)
    start = header.index + 1
    if len(header.names) == 1:
        return Table(header.names, _one_column(lines, start))
    return Table(header.names, _rows(lines, start, header.separator))


def _header(lines: list[str], index: int) -> Header | None:
    readings = []
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            names = [
                name.strip() for name in next(_reader([lines[index]], separator, strict=False))
            ]
            if prompt_column(names) is not None:
                readings.append(Header(index, separator, names))
    return max(readings, key=lambda header: len(header.names), default=None)


def _heads_table(header: Header, below: list[str], is_first: bool, may_be_a_list: bool) -> bool:
    """A prompt such as "email, text, or call" looks like a header, but has no table under it."""
    if not header.is_wide:
        return is_first or not may_be_a_list
    if (is_first and not may_be_a_list) or id_column(header.names) is not None:
        return True
    if may_be_a_list and header.separator != "\t":
        return bool(below) and all(header.separator in line for line in below)
    return 2 * sum(header.separator in line for line in below) > len(below)


def from_lines(text: str) -> Table:
    return Table(["prompt"], ((n, [line]) for n, line in enumerate(text.split("\n"), 1)))


def from_json(text: str) -> Table:
    items = _json_items(text)
    objects = [item if isinstance(item, dict) else {"prompt": item} for item in items]
    names = list(dict.fromkeys(name for item in objects for name in item))
    if objects and prompt_column(names) is None:
        raise InputError(f"no object has one of the keys {', '.join(PROMPT_COLUMNS)}")
    cells = ([_cell(item.get(name)) for name in names] for item in objects)
    return Table(names or ["prompt"], enumerate(cells, 1))


def _json_items(text: str) -> list[object]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        try:
            return [json.loads(line) for line in text.split("\n") if line.strip()]
        except (ValueError, RecursionError):
            raise InputError(f"it is neither JSON nor JSON Lines ({error}). Mend it") from None
    if isinstance(document, dict):
        lists = [value for value in document.values() if isinstance(value, list)]
        named = prompt_column([key for key, v in document.items() if isinstance(v, str)])
        return lists[0] if len(lists) == 1 and named is None else [document]
    return document if isinstance(document, list) else [document]


def _cell(value: object) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    return text.encode(errors="replace").decode()


def _filled(lines: list[str]) -> Iterator[int]:
    return (index for index, line in enumerate(lines) if line.strip(_SEPARATORS + ' "\n'))


def _reader(lines: list[str], separator: str, *, strict: bool) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(lines: list[str], start: int, separator: str) -> Iterator[Line]:
    reader = _reader([_trimmed(line) for line in lines[start:]], separator, strict=True)
    number = start + 1
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {number} cannot be read ({error}). Put quotes around the whole cell, "
            'and double each quote inside it ("")'
        ) from None


def _trimmed(line: str) -> str:
    """Spaces after a closing quote would be an error."""
    return line.rstrip(" \n") + "\n" if line.rstrip(" \n").endswith('"') else line


def _one_column(lines: list[str], start: int) -> Iterator[Line]:
    """With no other column, commas are part of the prompt, as are quotes around a phrase."""
    try:
        yield from list(_rows(lines, start, "\x1f"))
    except InputError:
        for number, line in enumerate(lines[start:], start + 1):
            try:
                yield number, next(_reader([line], "\x1f", strict=True))
            except csv.Error:
                yield number, [line]
