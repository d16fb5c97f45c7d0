"""The cells of an .xlsx file's sheets, as text.

openpyxl finds the sheets and knows the number formats, but the cells are read here. Its streaming
mode hides merged cells, hidden rows and formulas that were never calculated, and its other mode
builds every cell of every sheet before any limit can be checked.
"""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, fromstring, iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS

from capture.errors import InputError
from capture.panel.cells import ERROR_VALUES
from capture.panel.limits import MAX_UNPACKED_BYTES
from capture.panel.number_formats import date_text, number_text
from capture.panel.tables import damaged_workbook

_ROW, _MERGE, _VALUE, _FORMULA, _INLINE, _STRING, _TEXT, _RUN = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "mergeCell", "v", "f", "is", "si", "t", "r")
)
_TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_EAST_ASIAN_DATES = dict.fromkeys((*range(27, 37), *range(50, 59)), "yyyy-mm-dd")
_MAX_PACKING = 100
"""Real sheets pack about tenfold, so a large part that packs this well is a zip bomb."""
_SMALL_PART = 10_000_000
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)

Cells = dict[int, str]
"""A row's filled cells, by column number."""


@dataclass(frozen=True, slots=True)
class Merge:
    columns: range
    rows: range


@dataclass(slots=True)
class Sheet:
    """The lists and sets fill up as the rows are read. Cells are given as (row, column)."""

    name: str
    is_hidden: bool
    part: str
    merges: list[Merge] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    dates: set[tuple[int, int]] = field(default_factory=set)
    uncalculated: set[tuple[int, int]] = field(default_factory=set)


class Workbook:
    def __init__(self, data: bytes) -> None:
        with _reporting_damage(), warnings.catch_warnings(action="ignore"):
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            _check_archive(self._archive)
            reader = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
            reader.read_manifest()
            reader.read_workbook()
            self.sheets = [
                Sheet(sheet.name, sheet.state in ("hidden", "veryHidden"), link.target)
                for sheet, link in reader.parser.find_sheets()
                if link.Type.endswith("/worksheet")
            ]
            self._epoch = reader.wb.epoch
            parts = {part.ContentType: part.PartName[1:] for part in reader.package.Override}
            strings = parts.get(SHARED_STRINGS)
            self._strings = self._shared_strings(strings) if strings else []
            self._formats = self._number_formats()
            self._date_formats = set(filter(is_date_format, set(self._formats)))
            settings = fromstring(self._archive.read(reader.parser.workbook_part_name))
            calculation = settings.find("{*}calcPr")
            self._is_stale = calculation is not None and calculation.get("fullCalcOnLoad") in _TRUE
        if not self.sheets:
            raise InputError(
                "no sheet can be read. Save it as an ordinary Excel workbook (.xlsx), "
                'not as "Strict Open XML"'
            )

    def rows(self, sheet: Sheet) -> Iterator[tuple[int, Cells]]:
        """The rows that hold anything. The size that the sheet claims for itself is ignored."""
        number = 0
        with _reporting_damage(), self._archive.open(sheet.part) as source:
            for _, element in iterparse(source):
                if element.tag == _ROW:
                    number = int(element.get("r") or number + 1)
                    if element.get("hidden") in _TRUE:
                        sheet.hidden_rows.add(number)
                    if cells := self._cells(element, number, sheet):
                        yield number, cells
                    element.clear()
                elif element.tag == _MERGE:
                    left, top, right, bottom = range_boundaries(element.attrib["ref"])
                    if left and top and right and bottom:
                        sheet.merges.append(Merge(range(left, right + 1), range(top, bottom + 1)))

    def _cells(self, row: Element, number: int, sheet: Sheet) -> Cells:
        cells = {}
        column = 0
        for cell in row:
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            text = self._text(cell, (number, column), sheet) if len(cell) else ""
            if text.strip():
                cells[column] = text
        return cells

    def _text(self, cell: Element, place: tuple[int, int], sheet: Sheet) -> str:
        kind, stored = cell.get("t", "n"), cell.findtext(_VALUE)
        if cell.find(_FORMULA) is not None and self._is_uncalculated(kind, stored):
            sheet.uncalculated.add(place)
            return "="
        if (inline := cell.find(_INLINE)) is not None:
            return _string(inline)
        if not stored:
            return ""
        if kind == "s":
            return self._strings[int(stored)]
        if kind == "b":
            return "TRUE" if stored in _TRUE else "FALSE"
        if kind == "e":
            return stored if stored in ERROR_VALUES else "#VALUE!"
        if kind == "d":
            sheet.dates.add(place)
            return stored.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        if kind != "n":
            return _unescaped(stored)
        number_format = self._formats[int(cell.get("s", 0))]
        if number_format in self._date_formats:
            sheet.dates.add(place)
            return date_text(stored, self._epoch)
        return number_text(stored, number_format)

    def _is_uncalculated(self, kind: str, stored: str | None) -> bool:
        """Libraries that write workbooks store nothing, or a 0 and a request to recalculate."""
        if kind == "str":
            return stored is None
        return kind != "inlineStr" and (not stored or (stored == "0" and self._is_stale))

    def _shared_strings(self, part: str) -> list[str]:
        strings = []
        with self._archive.open(part) as source:
            for _, element in iterparse(source):
                if element.tag == _STRING:
                    strings.append(_string(element))
                    element.clear()
        return strings

    def _number_formats(self) -> list[str]:
        """By the number of a cell's style."""
        if ARC_STYLE not in self._archive.namelist():
            return ["General"]
        styles = fromstring(self._archive.read(ARC_STYLE))
        codes = {**BUILTIN_FORMATS, **_EAST_ASIAN_DATES}
        for own in styles.iterfind("{*}numFmts/{*}numFmt"):
            codes[int(own.attrib["numFmtId"])] = own.attrib["formatCode"]
        used = [int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf")]
        return [codes.get(number, "General") for number in used] or ["General"]


def _string(element: Element) -> str:
    """Runs of rich text are joined. The phonetic guides beside Japanese text are left out."""
    runs = (run.findtext(_TEXT, "") for run in element.findall(_RUN))
    return _unescaped(element.findtext(_TEXT, "") + "".join(runs))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    # An escaped emoji is two UTF-16 units, which this joins.
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _check_archive(archive: zipfile.ZipFile) -> None:
    """zipfile unpacks no more than a part's stated size, so the stated sizes can be trusted."""
    parts = archive.infolist()
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES or any(
        part.file_size > max(_SMALL_PART, _MAX_PACKING * part.compress_size) for part in parts
    ):
        raise InputError(
            "the workbook unpacks to far more than can be read. "
            'Copy the table to a new workbook, or save its sheet as "CSV UTF-8"'
        )
    names = archive.namelist()
    if "content.xml" in names:
        raise InputError("the format is OpenDocument (.ods). Save it as an Excel workbook (.xlsx)")
    if any(name.endswith((".iwa", "Index.zip")) for name in names):
        raise InputError("the format is Apple's (.numbers). Export it to Excel (.xlsx)")
    if "xl/workbook.bin" in names:
        raise InputError("the format is binary (.xlsb). Save it as an Excel workbook (.xlsx)")
    if not any(name.startswith("xl/") for name in names):
        raise InputError(
            "the content is a zip archive or a document, not a workbook. "
            "Unpack it, or copy the table to an Excel workbook (.xlsx)"
        )


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise damaged_workbook() from None
