"""Saves a sheet without writing over someone's work."""

from pathlib import Path

from capture.errors import InputError
from capture.tables.reader import read_columns
from citepanel.coding.coded import CodedStudy
from citepanel.coding.sheets.coding_sheet import change_table, coding_sheet
from citepanel.coding.sheets.decisions import from_sheet
from citepanel.coding.sheets.workbook import is_csv
from citepanel.tables.saving import check_outside_record, save_output
from citepanel.tables.spreadsheets import as_csv, as_xlsx


def save_coding_sheet(coded: CodedStudy, path: Path, *, only_open: bool) -> int:
    """Saves the coder's sheet, and returns its number of rows.

    An earlier sheet is replaced only if all of it has been applied.
    """
    is_csv(path)
    check_outside_record(path, coded.study)
    if path.exists() and not _is_applied(coded, path):
        raise InputError(
            f"{path} holds something that has not been applied, so it is not replaced. Give it "
            "to `citepanel code apply`, delete it, or choose another --out."
        )
    to_fill = coding_sheet(coded, only_open=only_open)
    save_output(to_fill.as_file(path), path, coded.study.folder)
    return len(to_fill.lines)


def _is_applied(coded: CodedStudy, path: Path) -> bool:
    try:
        return from_sheet(coded, path).is_applied
    except InputError:
        return False


def check_unused(coded: CodedStudy, path: Path) -> None:
    """Refuses a path for a new sheet if it exists or is part of the study's record."""
    is_csv(path)
    check_outside_record(path, coded.study)
    if path.exists():
        raise InputError(f"{path} is already there, and may hold work. Choose another --out.")


def save_changes(coded: CodedStudy, path: Path) -> int:
    """Saves the log of changes, and returns their number. Only an earlier log is replaced."""
    table = change_table(coded)
    if path.exists():
        try:
            read_columns(path, "log", {name: (name,) for name in table.spec.columns})
        except InputError:
            check_unused(coded, path)
    save_output(as_csv(table) if is_csv(path) else as_xlsx(table), path, coded.study.folder)
    return len(table)
