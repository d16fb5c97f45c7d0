"""A user's file as a table. Its content counts for more than its ending."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from capture.errors import InputError, listed
from capture.files.access import read_limited
from capture.files.encodings import text_of
from capture.tables import delimited
from capture.tables.headings import Headings, Layout, plain_heading
from capture.tables.json_files import from_json, is_json, whole_letters
from capture.tables.table import Table

_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_TABLE_ENDINGS = (".csv", ".tsv")
_WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?\s*(%PDF-|\{\\rtf|<(\?xml|!doctype|html|table))", re.I)
_FENCED = re.compile(r"(\s*)```\w* *(\n.*\n)```\s*", re.DOTALL)


def read_table(data: bytes, path: Path, layout: Layout) -> tuple[Table, list[str]]:
    """The table, and any warning about its encoding. Call it within `naming`."""
    ending = path.suffix.lower()
    _check_kind(data)
    table, warnings = None, list[str]()
    if is_workbook(data) or (ending in _WORKBOOK_ENDINGS and b"\0\0\0" in data[:1000]):
        from capture.tables.workbooks import from_workbook  # openpyxl is slow to import.

        table = from_workbook(data, layout)
    else:
        text, warnings = table_text(data, path)
        table = _from_text(text, ending, layout) if re.search(r"[^\s,;]", text) else None
    if table is None:
        raise InputError("there is nothing to read: it is empty. Check that it was saved")
    return table, warnings


def table_text(data: bytes, path: Path) -> tuple[str, list[str]]:
    """The text, without the Markdown fence of a copy from a chat. Lines keep their numbers."""
    text, warning = text_of(data, path)
    if "\0" in text:
        line = text.partition("\0")[0].count("\n") + 1
        raise InputError(
            f"line {line} holds a control character (NUL). "
            "Type that line again, or save the file as UTF-8"
        )
    fenced = _FENCED.fullmatch(text)
    return fenced[1] + fenced[2] if fenced else text, [warning] if warning else []


def is_workbook(data: bytes) -> bool:
    return data.startswith(_ZIP)


@contextmanager
def naming(path: Path, what: str) -> Iterator[None]:
    """The readers' errors are clauses, which this makes into a sentence about the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In the {what} {path}, {error}.") from None


def _check_kind(data: bytes) -> None:
    """Refuse by name the files that would otherwise be taken for text in some encoding."""
    if data.startswith(_OLD_OFFICE) and _ENCRYPTED in data:
        raise InputError("a password protects the workbook. Save a copy without one")
    if data.startswith(_OLD_OFFICE):
        raise InputError(
            "the format is an old one (.xls), or has a password. "
            "Save it as an Excel workbook (.xlsx) without one"
        )
    if _DOCUMENT.match(data):
        raise InputError(
            "the content is a web page or a document, not a table. "
            'Open it, and save it as an Excel workbook (.xlsx), "CSV UTF-8" or plain text'
        )


def _from_text(text: str, ending: str, layout: Layout) -> Table:
    if is_json(text):
        return from_json(text, layout)
    may_be_a_list = layout.is_list and ending not in _TABLE_ENDINGS + _WORKBOOK_ENDINGS
    if table := delimited.from_delimited(text, layout, may_be_a_list=may_be_a_list):
        return table
    if ending in _JSON_ENDINGS:
        return from_json(text, layout)
    if ending in _WORKBOOK_ENDINGS:
        cause = delimited.no_header(text, layout)
        raise InputError(f"the content is text, not a workbook, and {cause}")
    return (delimited.from_lines if may_be_a_list else delimited.from_bare_columns)(text, layout)


# JOINED: The columns asked for from a user's table, however it was saved.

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
