"""The columns asked for from a user's CSV, TSV or .xlsx file, however it was saved."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from capture.encodings import decode
from capture.errors import InputError
from capture.files import read_limited
from capture.panel import formats
from capture.panel.cells import clean
from capture.panel.tables import Line, listed
from capture.sheets.columns import Header, Headings, Request, plain_heading
from capture.sheets.delimited import from_text

MAX_BYTES = 100_000_000

_NONE: Headings = MappingProxyType({})
_GUARDED_FORMULA = re.compile("^'(?=\\s*[-=+@\uff1d\uff0b\uff0d\uff20])")


@dataclass(frozen=True, slots=True)
class Sheet:
    columns: dict[str, list[str]]
    """By the caller's names. An optional column that the file lacks is left out."""
    numbers: list[int]
    """Each row's line in the file."""
    warnings: list[str]
    unit: str = "line"
    """What the user's own program calls the thing that is numbered."""


def read_sheet(
    path: Path, what: str, wanted: Headings, *, optional: Headings = _NONE, headerless: bool = False
) -> Sheet:
    """With `headerless`, a file with no heading row is read in the order of `wanted`."""
    data = read_limited(path, what, MAX_BYTES)
    request, is_workbook = Request(wanted, optional), formats.is_workbook(data)
    notes: list[str] = []
    with _naming(path, what):
        formats.check_kind(data, path.suffix.lower())
    text, guess = ("", None) if is_workbook else decode(data, path)
    with _naming(path, what):
        if is_workbook:
            from capture.sheets.workbooks import from_workbook  # openpyxl is slow to import.

            header, rows = from_workbook(data, request, notes, headerless=headerless)
        else:
            header, rows = from_text(text, request, headerless=headerless)
        columns, numbers = _columns(header, rows, notes)
    warnings = [guess] if guess else []
    warnings += [f"In the {what} {path}, {note}." for note in notes]
    return Sheet(columns, numbers, warnings, "row" if is_workbook else "line")


def _columns(
    header: Header, rows: Iterator[Line], notes: list[str]
) -> tuple[dict[str, list[str]], list[int]]:
    width, places = len(header.cells), header.places
    last = max(places.values(), default=0)
    last_heading = header.cells[last].strip().lower() if header.number else None
    columns: dict[str, list[str]] = {name: [] for name in places}
    adders = [(columns[name].append, place) for name, place in places.items()]
    numbers, short, has_more = [], [], False
    for number, cells in rows:
        if not (whole := "".join(cells)).strip() or not (whole.isprintable() or clean(whole)):
            continue
        if len(cells) > width and "".join(cells[width:]).strip():
            raise InputError(
                f"line {number} has more cells than there are headings. Give every column a "
                "heading, and put quotes around a cell that holds the separator"
            )
        if len(cells) <= last:
            short.append(number)
            cells += [""] * width
        if cells[last].strip().lower() == last_heading and _repeats(header, cells):
            continue
        has_more = has_more or (not header.number and any(map(str.strip, cells[last + 1 :])))
        numbers.append(number)
        for add, place in adders:
            add(cells[place])
    if short:
        notes.append(f"some lines end early, and their last cells count as empty: {listed(short)}")
    if has_more:
        notes.append(
            f"there are no headings, so only the {' and '.join(places)} at the start of each "
            "line is read. To have the rest read, add headings"
        )
    return {name: _cleaned(cells) for name, cells in columns.items()}, numbers


def _repeats(header: Header, cells: list[str]) -> bool:
    """Files that were joined end to end have their header again further down."""
    pairs = zip(header.cells, cells, strict=False)
    return all(plain_heading(heading) == plain_heading(cell) for heading, cell in pairs)


def _cleaned(cells: list[str]) -> list[str]:
    whole = "".join(cells)
    cells = list(map(str.strip if whole.isprintable() else clean, cells))
    if "'" not in whole:
        return cells
    return [_GUARDED_FORMULA.sub("", cell).strip() if cell[:1] == "'" else cell for cell in cells]


@contextmanager
def _naming(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the {what} {path}, {error}.") from None
