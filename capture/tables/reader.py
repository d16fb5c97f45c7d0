"""Reading a user's file as a table, in whatever format it was saved.

The format is judged by the content first, and by the name's ending second. `read_columns` gives the
columns that a caller asks for, and `read_table` gives the whole table.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from capture.errors import InputError, listed
from capture.files.access import read_limited
from capture.files.encodings import file_text
from capture.tables import delimited
from capture.tables.headings import ExpectedColumns, Headings, plain_heading
from capture.tables.json_files import from_json, is_json, without_lone_surrogates
from capture.tables.table import InputTable

MAX_BYTES = 100_000_000

_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_TABLE_ENDINGS = (".csv", ".tsv")
_WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?\s*(%PDF-|\{\\rtf|<(\?xml|!doctype|html|table))", re.I)
_FENCED = re.compile(r"(\s*)```\w* *(\n.*\n)```\s*", re.DOTALL)
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_GUARDED_FORMULA = re.compile("^'\\s*(?=[-=+@\uff1d\uff0b\uff0d\uff20])")


@dataclass(frozen=True, slots=True)
class NamedColumns:
    """The columns that a caller asked for from a user's table."""

    columns: dict[str, list[str]]
    """Each column's cells, under the caller's name for it.

    An optional column that the file lacks is left out.
    """
    numbers: list[int]
    """Each row's number in the file."""
    warnings: list[str]
    unit: str = "line"
    """The word for a numbered row in the user's own program: "line", "row" or "entry"."""
    places: dict[str, int] = field(default_factory=dict)
    """Each column's position in the file, from 0."""
    headings: list[str] = field(default_factory=list)
    """All of the file's headings, as they are written."""


def read_columns(
    path: Path,
    what: str,
    required: Headings,
    *,
    optional: Headings | None = None,
    headerless: bool = False,
    remedy: str | None = None,
    by_heading: bool = False,
) -> NamedColumns:
    """Read the `required` and `optional` columns of a file, which messages call a `what`.

    With `headerless`, a file with no header is read in the order of `required`. With `by_heading`,
    every column is returned, under the file's own heading.
    """
    expected = ExpectedColumns(required, optional or {}, headerless, remedy=remedy)
    data = read_limited(path, what, MAX_BYTES)
    with errors_about(path, what):
        table, warnings = read_table(data, path, expected)
        positions = expected.positions_in(table.names)
        _check_distinct(table.names, positions)
        if by_heading:
            first_positions = {
                plain_heading(name): at for at, name in reversed([*enumerate(table.names)])
            }
            positions = {
                table.names[at]: at for at in sorted(first_positions.values()) if table.names[at]
            }
        columns, numbers = _collect_columns(table, positions)
    warnings += [f"In the {what} {path}, {note}." for note in table.notes]
    return NamedColumns(columns, numbers, warnings, table.unit, positions, table.names)


def read_table(data: bytes, path: Path, expected: ExpectedColumns) -> tuple[InputTable, list[str]]:
    """Return a file's table, and any warning about its encoding.

    Call it within `errors_about`, which completes its error messages.
    """
    ending = path.suffix.lower()
    _check_file_type(data)
    table, warnings = None, list[str]()
    if is_workbook(data) or (ending in _WORKBOOK_ENDINGS and b"\0\0\0" in data[:1000]):
        from capture.tables.workbooks import from_workbook  # openpyxl is slow to import.

        table = from_workbook(data, expected)
    else:
        text, warnings = table_text(data, path)
        table = _from_text(text, ending, expected) if re.search(r"[^\s,;]", text) else None
    if table is None:
        raise InputError("there is nothing to read: it is empty. Check that it was saved")
    return table, warnings


def table_text(data: bytes, path: Path) -> tuple[str, list[str]]:
    """Return a file's text, and any warning about its encoding.

    The Markdown fence around a copy from a chat is removed, and the lines keep their numbers.
    """
    text, warning = file_text(data, path)
    if "\0" in text:
        line = text.partition("\0")[0].count("\n") + 1
        raise InputError(
            f"line {line} holds a control character (NUL). "
            "Type that line again, or save the file as UTF-8"
        )
    fenced = _FENCED.fullmatch(text)
    return fenced[1] + fenced[2] if fenced else text, [warning] if warning else []


def is_workbook(data: bytes) -> bool:
    return data.startswith(_ZIP_SIGNATURES)


def without_formula_guard(cell: str) -> str:
    """Remove the apostrophe that citepanel's CSV puts before a cell that looks like a formula."""
    return _GUARDED_FORMULA.sub("", cell)


@contextmanager
def errors_about(path: Path, what: str) -> Iterator[None]:
    """Turn a reader's error, which is only a clause, into a sentence that names the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In the {what} {path}, {error}.") from None


def _check_file_type(data: bytes) -> None:
    """Refuse by name the files that would otherwise be taken for text in some encoding."""
    if data.startswith(_OLD_OFFICE_SIGNATURE) and _ENCRYPTED in data:
        raise InputError("a password protects the workbook. Save a copy without one")
    if data.startswith(_OLD_OFFICE_SIGNATURE):
        raise InputError(
            "the format is an old one (.xls), or has a password. "
            "Save it as an Excel workbook (.xlsx) without one"
        )
    if _DOCUMENT.match(data):
        raise InputError(
            "the content is a web page or a document, not a table. "
            'Open it, and save it as an Excel workbook (.xlsx), "CSV UTF-8" or plain text'
        )


def _from_text(text: str, ending: str, expected: ExpectedColumns) -> InputTable:
    if is_json(text):
        return from_json(text, expected)
    may_be_a_list = expected.is_list and ending not in _TABLE_ENDINGS + _WORKBOOK_ENDINGS
    if table := delimited.from_delimited(text, expected, may_be_a_list=may_be_a_list):
        return table
    if ending in _JSON_ENDINGS:
        return from_json(text, expected)
    if ending in _WORKBOOK_ENDINGS:
        cause = delimited.no_header_error(text, expected)
        raise InputError(f"the content is text, not a workbook, and {cause}")
    return (delimited.from_lines if may_be_a_list else delimited.from_bare_columns)(text, expected)


def _check_distinct(names: list[str], positions: dict[str, int]) -> None:
    plain = list(map(plain_heading, names))
    for position in positions.values():
        same = [at + 1 for at, name in enumerate(plain) if name == plain[position]]
        if len(same) > 1:
            raise InputError(
                f'columns {listed(same)} are all headed "{names[position]}". '
                "Rename or delete all but one"
            )


def _collect_columns(
    table: InputTable, positions: dict[str, int]
) -> tuple[dict[str, list[str]], list[int]]:
    """Return the cells of each column and the rows' numbers, without a last row of totals."""
    columns: dict[str, list[str]] = {name: [] for name in positions}
    numbers, first_cell = [], ""
    for number, cells in table.rows():
        numbers.append(number)
        first_cell = next(filter(None, cells))
        for name, position in positions.items():
            columns[name].append(without_lone_surrogates(cells[position]))
    if _TOTAL.fullmatch(first_cell):
        table.notes.append(f"{table.unit} {numbers.pop()} is left out as a row of totals")
        columns = {name: cells[:-1] for name, cells in columns.items()}
    if table.short_rows:
        table.notes.append(
            f"some lines end early, and their last cells count as empty: {listed(table.short_rows)}"
        )
    return columns, numbers
