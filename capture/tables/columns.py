"""The columns asked for from a user's table, however it was saved."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from capture.errors import InputError, listed
from capture.files import read_limited
from capture.tables.headings import Headings, Layout, plain_heading
from capture.tables.json_files import whole_letters
from capture.tables.reading import naming, read_table
from capture.tables.table import Table

MAX_BYTES = 100_000_000

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_GUARDED_FORMULA = re.compile("^'\\s*(?=[-=+@\uff1d\uff0b\uff0d\uff20])")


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
    """All of the file's headings, as they stand."""


def read_sheet(
    path: Path,
    what: str,
    wanted: Headings,
    *,
    optional: Headings | None = None,
    headerless: bool = False,
    remedy: str | None = None,
    by_heading: bool = False,
) -> Sheet:
    """With `headerless`, a file with no heading row is read in the order of `wanted`.

    With `by_heading`, every column is given, under the file's own heading.
    """
    layout = Layout(wanted, optional or {}, headerless, remedy=remedy)
    data = read_limited(path, what, MAX_BYTES)
    with naming(path, what):
        table, warnings = read_table(data, path, layout)
        places = layout.places(table.names)
        _check_distinct(table.names, places)
        if by_heading:
            firsts = {plain_heading(name): at for at, name in reversed([*enumerate(table.names)])}
            places = {table.names[at]: at for at in sorted(firsts.values()) if table.names[at]}
        columns, numbers = _columns(table, places)
    warnings += [f"In the {what} {path}, {note}." for note in table.notes]
    return Sheet(columns, numbers, warnings, table.unit, places, table.names)


def unguarded(cell: str) -> str:
    """The cell without the apostrophe that our own CSV puts before what looks like a formula."""
    return _GUARDED_FORMULA.sub("", cell)


def _check_distinct(names: list[str], places: dict[str, int]) -> None:
    plain = list(map(plain_heading, names))
    for place in places.values():
        same = [at + 1 for at, name in enumerate(plain) if name == plain[place]]
        if len(same) > 1:
            raise InputError(
                f'columns {listed(same)} are all headed "{names[place]}". '
                "Rename or delete all but one"
            )


def _columns(table: Table, places: dict[str, int]) -> tuple[dict[str, list[str]], list[int]]:
    columns: dict[str, list[str]] = {name: [] for name in places}
    numbers, first_cell = [], ""
    for number, cells in table.rows():
        numbers.append(number)
        first_cell = next(filter(None, cells))
        for name, place in places.items():
            columns[name].append(whole_letters(cells[place]))
    if _TOTAL.fullmatch(first_cell):
        table.notes.append(f"{table.unit} {numbers.pop()} is left out as a row of totals")
        columns = {name: cells[:-1] for name, cells in columns.items()}
    if table.short_rows:
        table.notes.append(
            f"some lines end early, and their last cells count as empty: {listed(table.short_rows)}"
        )
    return columns, numbers
