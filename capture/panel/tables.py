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
from capture.panel.headings import PROMPT_COLUMNS, prompt_column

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


def from_delimited(text: str) -> Table | None:
    """None if no row near the top names a prompt column."""
    lines = io.StringIO(text).readlines()
    found = []
    for number, line in enumerate(islice(_filled(lines), _TITLE_ROWS)):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                names = next(_reader([lines[line]], separator, strict=False))
                if prompt_column(names) is not None:
                    # A title such as "Prompts" may stand above the real, wider, header.
                    width = sum(bool(name.strip()) for name in names)
                    found.append((width == 1, number, -len(names), line, separator, names))
    if not found:
        return None
    *_, line, separator, names = min(found)
    rows = _one_column(lines, line + 1) if len(names) == 1 else _rows(lines, line + 1, separator)
    return Table([name.strip() for name in names], rows)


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
