"""The columns asked for from a user's CSV, TSV or .xlsx file, however it was saved."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

from capture.errors import InputError
from capture.files import read_limited
from capture.panel import formats
from capture.panel.cells import clean
from capture.panel.tables import Line, listed
from capture.sheets.columns import Header, Headings, Request, plain_heading
from capture.sheets.delimited import from_text

MAX_BYTES = 100_000_000

_NONE: Headings = MappingProxyType({})
_TOTAL = re.compile(r"\s*(grand )?totals?:?\s*", re.IGNORECASE)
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
    places: dict[str, int] = field(default_factory=dict)
    """Where each column is in the file, from 0."""
    headings: list[str] = field(default_factory=list)
    """All of the file's, as they stand."""


def read_sheet(
    path: Path, what: str, wanted: Headings, *, optional: Headings = _NONE, headerless: bool = False
) -> Sheet:
    """With `headerless`, a file with no heading row is read in the order of `wanted`."""
    data = read_limited(path, what, MAX_BYTES)
    request, is_workbook = Request(wanted, optional), formats.is_workbook(data)
    unit = "row" if is_workbook else "line"
    notes: list[str] = []
    with _naming(path, what):
        formats.check_kind(data, path.suffix.lower())
    text, guess = ("", None) if is_workbook else formats.text_of(data, path, what)
    with _naming(path, what):
        if is_workbook:
            from capture.sheets.workbooks import from_workbook  # openpyxl is slow to import.

            header, rows = from_workbook(data, request, notes, headerless=headerless)
        else:
            header, rows = from_text(formats.unfenced(text), request, headerless=headerless)
        columns, numbers = _columns(header, _data_rows(header, rows, unit, notes))
    warnings = [guess] if guess else []
    warnings += [f"In the {what} {path}, {note}." for note in notes]
    return Sheet(columns, numbers, warnings, unit, header.places, header.cells)


def _columns(header: Header, rows: Iterator[Line]) -> tuple[dict[str, list[str]], list[int]]:
    columns: dict[str, list[str]] = {name: [] for name in header.places}
    adders = [(columns[name].append, place) for name, place in header.places.items()]
    numbers = []
    for number, cells in rows:
        numbers.append(number)
        for add, place in adders:
            add(cells[place])
    return {name: _cleaned(cells) for name, cells in columns.items()}, numbers


def _data_rows(header: Header, rows: Iterator[Line], unit: str, notes: list[str]) -> Iterator[Line]:
    """Without blank rows, repeats of the header, and a row of totals at the foot."""
    width, last = len(header.cells), max(header.places.values(), default=0)
    initial = header.cells[last].strip()[:1].lower() if header.number else None
    held: Line | None = None
    short = []
    for number, cells in rows:
        if not (whole := "".join(cells)).strip() or not (whole.isprintable() or clean(whole)):
            continue
        if len(cells) > width and "".join(cells[width:]).strip():
            raise _too_wide(header, f"{unit} {number}")
        if len(cells) <= last:
            short.append(number)
            cells += [""] * width
        if cells[last].lstrip()[:1].lower() == initial and _repeats(header, cells):
            continue
        if held:
            yield held
        held = number, cells
    if held and _TOTAL.fullmatch(held[1][0]):
        notes.append(f"{unit} {held[0]} is taken as a row of totals, and is left out")
    elif held:
        yield held
    if short:
        notes.append(f"some lines end early, and their last cells count as empty: {listed(short)}")


def _too_wide(header: Header, where: str) -> InputError:
    if header.number:
        return InputError(
            f"{where} has more cells than there are headings. Give every column a heading, "
            "and put quotes around a cell that holds the separator"
        )
    names = " and ".join(header.places)
    return InputError(
        f"{where} holds more than one {names}, and no row has the headings that would say "
        f"which cell is which. Put {names} in a first row, or give one {names} a line"
    )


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
