"""Writes a sheet for a person to fill in, as a workbook with lists and links or as plain CSV."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from capture.errors import InputError
from citepanel.coding.codebook import Codebook
from citepanel.tables.figures import Value
from citepanel.tables.spreadsheets import (
    as_csv,
    check_fits_a_sheet,
    open_workbook,
    write_cell,
    write_line,
)
from citepanel.tables.table import plain_table
from extractors.addresses import is_web

# Excel's own limits. Past them, an address is plain text.
_MAX_LINKS, _MAX_LINK_LENGTH = 65_000, 2_000
_WIDTHS = {"site": 26, "page": 56, "field": 14, "title": 36, "basis": 90, "note": 24, "reason": 40}
_WIDE_CODES = ("source_type", "page_type", "first", "second", "resolution")
_TO_FILL = {"bg_color": "#FFF8DC", "border": 4, "border_color": "#BFBFBF"}
_STYLES: dict[str, dict[str, object]] = {
    "plain": {},
    "fill": _TO_FILL,
    "draft": {"font_color": "#666666", "italic": True},
    "link": {"font_color": "#0B57D0", "underline": 1},
}


@dataclass(frozen=True)
class SheetToFill:
    """A sheet for a person to fill in. Its first two columns are `site` and `page`."""

    name: str
    header: list[str]
    lines: list[list[Value]]
    choices: dict[str, list[str]]
    """The columns to fill in, each with its drop-down list, or with none for free text."""
    instructions: list[str]
    codebook: Codebook
    choices_by_line: dict[int, list[str]] = field(default_factory=dict)
    """Each line's drop-down list in the column `resolution`, whose codes depend on the line."""

    def as_file(self, path: Path) -> bytes:
        if is_csv(path):
            return as_csv(plain_table(self.name, self.header, self.lines))
        return _workbook(self)


def is_csv(path: Path) -> bool:
    """Says whether a file is CSV rather than a workbook, and refuses a name that is neither."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"End the name {path} in .xlsx or .csv.")
    return path.suffix.lower() == ".csv"


def _workbook(to_fill: SheetToFill) -> bytes:
    check_fits_a_sheet(len(to_fill.lines))
    with open_workbook(file := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet(to_fill.name)
        _write_guide(workbook, to_fill)
        _write_lines(workbook, sheet, to_fill)
        _add_lists(workbook, sheet, to_fill)
    return file.getvalue()


def _write_lines(workbook: Any, sheet: Any, to_fill: SheetToFill) -> None:
    styles = {
        (name, is_site): workbook.add_format(style | ({"bold": True, "top": 1} if is_site else {}))
        for name, style in _STYLES.items()
        for is_site in (False, True)
    }
    roles = [
        "fill" if name in to_fill.choices else "draft" if name.startswith("draft_") else "plain"
        for name in to_fill.header
    ]
    for column, name in enumerate(to_fill.header):
        usual = 25 if name.endswith(_WIDE_CODES) else len(name) + 4
        sheet.set_column(column, column, _WIDTHS.get(name, usual))
    write_line(sheet, 0, to_fill.header, workbook.add_format({"bold": True, "bg_color": "#E7E7E7"}))
    for number, line in enumerate(to_fill.lines, 1):
        is_site = not line[1]
        for column, (cell, role) in enumerate(zip(line, roles, strict=True)):
            write_cell(sheet, number, column, cell, styles[role, is_site])
        column, url = (0, f"https://{line[0]}/") if is_site else (1, str(line[1]))
        if number <= _MAX_LINKS and is_web(url) and len(url.encode()) * 3 <= _MAX_LINK_LENGTH * 2:
            sheet.write_url(number, column, url, styles["link", is_site], str(line[column]))
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, len(to_fill.lines), len(to_fill.header) - 1)


def _add_lists(workbook: Any, sheet: Any, to_fill: SheetToFill) -> None:
    """Adds the drop-down lists from a hidden sheet, since an inline list holds 255 characters."""
    from xlsxwriter.utility import xl_range_abs

    lists = workbook.add_worksheet("lists")
    lists.hide()
    places: dict[tuple[str, ...], int] = {}

    def restrict(first: int, last: int, name: str, choices: list[str]) -> None:
        at = places.setdefault(tuple(choices), len(places))
        lists.write_column(0, at, choices)
        source = f"=lists!{xl_range_abs(0, at, len(choices) - 1, at)}"
        column = to_fill.header.index(name)
        sheet.data_validation(first, column, last, column, {"validate": "list", "source": source})

    for name, choices in to_fill.choices.items():
        if choices and to_fill.lines:
            restrict(1, len(to_fill.lines), name, choices)
    for at, choices in to_fill.choices_by_line.items():
        restrict(at + 1, at + 1, "resolution", choices)


def _write_guide(workbook: Any, to_fill: SheetToFill) -> None:
    guide = workbook.add_worksheet("guide")
    for column, width in enumerate((14, 28, 110)):
        guide.set_column(column, column, width)
    for number, instruction in enumerate(to_fill.instructions):
        write_cell(guide, number, 0, instruction)
    top = len(to_fill.instructions) + 1
    write_line(guide, top, ["column", "code", "meaning"], workbook.add_format({"bold": True}))
    meanings = to_fill.codebook.meanings.items()
    lines = [(name, *pair) for name, codes in meanings for pair in codes.items()]
    for number, line in enumerate(lines, top + 1):
        write_line(guide, number, line)
