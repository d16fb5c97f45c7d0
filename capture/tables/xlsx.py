"""The cells of an .xlsx file's sheets, as the text that their owner means by them.

openpyxl's parser is given a row at a time. `load_workbook` would either hide merged cells, hidden
rows and formulas that were never calculated, or build every cell before a limit could be checked.
"""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import Any, cast
from xml.etree.ElementTree import Element, iterparse

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, MERGE_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS

from capture.errors import InputError
from capture.tables.table import ERROR_VALUES

MAX_UNPACKED_BYTES = 250_000_000

_EAST_ASIAN_DATES = (*range(27, 37), *range(50, 59))
"""Built-in number formats that openpyxl does not know."""
_LITERAL = r'"[^"]*"|\\.'
_DIGIT_MASK = re.compile(rf"({_LITERAL}|[0\- ])+")
_DECIMALS = re.compile(r"0(?:\.(0+))?(%?)")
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
            reader: Any = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
            reader.read_manifest()
            reader.read_workbook()
            apply_stylesheet(self._archive, reader.wb)
            self.sheets = [
                Sheet(sheet.name, sheet.state in ("hidden", "veryHidden"), link.target)
                for sheet, link in reader.parser.find_sheets()
                if link.Type.endswith("/worksheet")
            ]
            strings = reader.package.find(SHARED_STRINGS)
            self._strings = list(self._shared_strings(strings.PartName[1:])) if strings else []
            settings = self._archive.read(reader.parser.workbook_part_name)
        self._is_stale = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
        self._epoch, self._formats, self._dates = reader.wb.epoch, [], set(reader.wb._date_formats)
        own_formats = dict(enumerate(reader.wb._number_formats, BUILTIN_FORMATS_MAX_SIZE))
        codes = BUILTIN_FORMATS | own_formats
        for at, style in enumerate(reader.wb._cell_styles):
            self._formats.append(codes.get(style.numFmtId, "General"))
            if style.numFmtId in _EAST_ASIAN_DATES:
                self._dates.add(at)
        if not self.sheets:
            raise InputError(
                "no sheet can be read. Save it as an ordinary Excel workbook (.xlsx), "
                'not as "Strict Open XML"'
            )

    def rows(self, sheet: Sheet) -> Iterator[tuple[int, Cells]]:
        """The rows that hold anything. The size that the sheet claims for itself is ignored."""
        with _reporting_damage(), self._archive.open(sheet.part) as source:
            parser: Any = WorkSheetParser(source, self._strings, True, self._epoch, self._dates)
            for _, element in iterparse(source):
                if element.tag == ROW_TAG:
                    number, parsed = parser.parse_row(element)
                    if element.get("hidden") in ("1", "true"):
                        sheet.hidden_rows.add(number)
                    pairs = zip(parsed, element, strict=True)
                    texts = {c["column"]: self._text(c, stored, sheet) for c, stored in pairs}
                    if cells := {column: text for column, text in texts.items() if text.strip()}:
                        yield number, cells
                    element.clear()
                elif element.tag == MERGE_TAG:
                    for merge in element:
                        left, top, right, foot = range_boundaries(merge.attrib["ref"])
                        if left and top and right and foot:
                            sheet.merges.append(Merge(range(left, right + 1), range(top, foot + 1)))

    def _text(self, cell: dict[str, Any], stored: Element, sheet: Sheet) -> str:
        value, kind, place = cell["value"], cell["data_type"], (cell["row"], cell["column"])
        if stored.find(FORMULA_TAG) is not None and self._is_uncalculated(stored):
            sheet.uncalculated.add(place)
            return "="
        if value is None:
            return ""
        if kind == "n":
            return _number_text(value, self._formats[cell["style_id"] or 0])
        if kind == "e" and value not in ERROR_VALUES:
            return "#VALUE!"
        if kind == "d":
            sheet.dates.add(place)
            # In ISO form, since the form that Excel shows depends on the computer.
            is_day = isinstance(value, datetime) and value.time() == time()
            return str(value.date() if is_day else value)
        text = str(value).upper() if kind == "b" else unescape(value)
        # An escaped emoji is two UTF-16 units, which this joins.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def _is_uncalculated(self, formula: Element) -> bool:
        """Libraries that write workbooks store nothing, or a 0 and a request to recalculate."""
        kind, value = formula.get("t"), formula.findtext(VALUE_TAG)
        if kind == "str":
            return value is None
        return kind != "inlineStr" and (not value or (value == "0" and self._is_stale))

    def _shared_strings(self, part: str) -> Iterator[str]:
        """openpyxl's own list would lose the escape that guards a literal `_x000D_`."""
        with self._archive.open(part) as source:
            for _, element in iterparse(source):
                if element.tag.endswith("}si"):
                    yield cast("Any", Text).from_tree(element).content
                    element.clear()


def _number_text(number: float, number_format: str) -> str:
    """Zeros and letters that a format adds are kept, since ids are made so. Nothing is rounded."""
    mask = number_format.partition(";")[0]
    if float(number).is_integer() and number >= 0 and _DIGIT_MASK.fullmatch(mask):
        return _masked(_exact(number), mask)
    if fixed := _DECIMALS.fullmatch(mask):
        exact = _exact(number * 100 if fixed[2] else number)
        shown = f"{float(exact):.{len(fixed[1] or '')}f}"
        return (shown if float(shown) == float(exact) else exact) + fixed[2]
    return str(number) if str(number).isdecimal() else _exact(number)


def _exact(number: float) -> str:
    """Excel keeps 15 digits. Any more are noise from binary fractions."""
    rounded = float(f"{number:.15g}")
    return f"{rounded:.0f}" if rounded.is_integer() and abs(rounded) < 1e16 else f"{rounded:.15g}"


def _masked(digits: str, mask: str) -> str:
    parts = re.findall(rf"{_LITERAL}|.", mask)
    digits = digits.zfill(parts.count("0"))
    # The first place takes all the digits for which the mask has no room.
    spare = len(digits) - parts.count("0") + 1
    filling = iter([digits[:spare], *digits[spare:]])
    return "".join(
        next(filling) if part == "0" else part[1:-1] if part[0] == '"' else part[-1]
        for part in parts
    )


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
        raise InputError(
            "the workbook is damaged. Open it in Excel, and save it again as .xlsx"
        ) from None
