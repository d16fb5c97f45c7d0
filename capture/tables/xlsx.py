"""The cells of an .xlsx file's sheets, as the text that their owner means by them.

This feeds openpyxl's private row parser a row at a time, because neither mode of the public
`load_workbook` will do. The read-only mode does not report merged cells or hidden rows. The full
mode builds every cell of every sheet before a limit on rows can be checked. Both give either a
cell's formula or its value, so finding a formula that was never calculated would take a second
reading. The workbook tests show whether a new version of openpyxl still fits.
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

_MAX_UNPACKED_BYTES = 250_000_000

_EAST_ASIAN_DATES = (*range(27, 37), *range(50, 59))
"""The ids of the built-in date formats that openpyxl does not know."""
_LITERAL = r'"[^"]*"|\\.'
_DIGIT_MASK = re.compile(rf"({_LITERAL}|[0\- ])+")
_DECIMALS = re.compile(r"0(?:\.(0+))?(%?)")
_MAX_COMPRESSION_RATIO = 100
"""A large part that compresses this well is a zip bomb. Real sheets compress about tenfold."""
_SMALL_PART_BYTES = 10_000_000
_ERRORS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)

Cells = dict[int, str]
"""A row's filled cells, by column number."""


@dataclass(frozen=True, slots=True)
class MergedRange:
    columns: range
    rows: range


@dataclass(slots=True)
class Worksheet:
    """One sheet of a workbook.

    Its lists and sets fill up as its rows are read. A cell is given as (row, column).
    """

    name: str
    is_hidden: bool
    part: str
    """The path of the sheet's XML inside the archive."""
    merges: list[MergedRange] = field(default_factory=list)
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
                Worksheet(sheet.name, sheet.state in ("hidden", "veryHidden"), link.target)
                for sheet, link in reader.parser.find_sheets()
                if link.Type.endswith("/worksheet")
            ]
            strings = reader.package.find(SHARED_STRINGS)
            self._strings = list(self._shared_strings(strings.PartName[1:])) if strings else []
            settings = self._archive.read(reader.parser.workbook_part_name)
        self._needs_recalculation = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
        self._epoch, self._formats, self._date_styles = (
            reader.wb.epoch,
            [],
            set(reader.wb._date_formats),
        )
        custom_formats = dict(enumerate(reader.wb._number_formats, BUILTIN_FORMATS_MAX_SIZE))
        codes = BUILTIN_FORMATS | custom_formats
        for at, style in enumerate(reader.wb._cell_styles):
            self._formats.append(codes.get(style.numFmtId, "General"))
            if style.numFmtId in _EAST_ASIAN_DATES:
                self._date_styles.add(at)
        if not self.sheets:
            raise InputError(
                "no sheet can be read. Save it as an ordinary Excel workbook (.xlsx), "
                'not as "Strict Open XML"'
            )

    def rows(self, sheet: Worksheet) -> Iterator[tuple[int, Cells]]:
        """Yield each filled row with its number, whatever size the sheet claims to have."""
        with _reporting_damage(), self._archive.open(sheet.part) as source:
            parser: Any = WorkSheetParser(
                source, self._strings, True, self._epoch, self._date_styles
            )
            for _, element in iterparse(source):
                if element.tag == ROW_TAG:
                    number, parsed = parser.parse_row(element)
                    if element.get("hidden") in ("1", "true"):
                        sheet.hidden_rows.add(number)
                    pairs = zip(parsed, element, strict=True)
                    texts = {
                        cell["column"]: self._text(cell, stored, sheet) for cell, stored in pairs
                    }
                    if cells := {column: text for column, text in texts.items() if text.strip()}:
                        yield number, cells
                    element.clear()
                elif element.tag == MERGE_TAG:
                    for merge in element:
                        left, top, right, bottom = range_boundaries(merge.attrib["ref"])
                        if left and top and right and bottom:
                            sheet.merges.append(
                                MergedRange(range(left, right + 1), range(top, bottom + 1))
                            )

    def _text(self, cell: dict[str, Any], stored: Element, sheet: Worksheet) -> str:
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
            # A date is given in ISO form, since what Excel shows depends on the computer.
            is_day = isinstance(value, datetime) and value.time() == time()
            return str(value.date() if is_day else value)
        text = str(value).upper() if kind == "b" else unescape(value)
        # An escaped emoji is two UTF-16 units, which this joins.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def _is_uncalculated(self, formula: Element) -> bool:
        """Return whether a formula has no real result stored.

        Libraries that write workbooks store nothing, or a 0 and a request to recalculate.
        """
        kind, value = formula.get("t"), formula.findtext(VALUE_TAG)
        if kind == "str":
            return value is None
        return kind != "inlineStr" and (not value or (value == "0" and self._needs_recalculation))

    def _shared_strings(self, part: str) -> Iterator[str]:
        """Yield the shared strings.

        The list that openpyxl makes loses the escape of a literal `_x000D_`.
        """
        with self._archive.open(part) as source:
            for _, element in iterparse(source):
                if element.tag.endswith("}si"):
                    yield cast("Any", Text).from_tree(element).content
                    element.clear()


def _number_text(number: float, number_format: str) -> str:
    """Return a number as text, without rounding it.

    The zeros and letters that its format adds are kept, since people make ids that way.
    """
    mask = number_format.partition(";")[0]
    if float(number).is_integer() and number >= 0 and _DIGIT_MASK.fullmatch(mask):
        return _masked(_exact(number), mask)
    if fixed := _DECIMALS.fullmatch(mask):
        exact = _exact(number * 100 if fixed[2] else number)
        shown = f"{float(exact):.{len(fixed[1] or '')}f}"
        return (shown if float(shown) == float(exact) else exact) + fixed[2]
    return str(number) if str(number).isdecimal() else _exact(number)


def _exact(number: float) -> str:
    """Return a number to the 15 digits that Excel keeps.

    Any more are noise from binary fractions.
    """
    rounded = float(f"{number:.15g}")
    return f"{rounded:.0f}" if rounded.is_integer() and abs(rounded) < 1e16 else f"{rounded:.15g}"


def _masked(digits: str, mask: str) -> str:
    """Return the digits laid into a number format such as `"P-"000`."""
    parts = re.findall(rf"{_LITERAL}|.", mask)
    digits = digits.zfill(parts.count("0"))
    # The first place takes all the digits for which the mask has no room.
    spare = len(digits) - parts.count("0") + 1
    next_digits = iter([digits[:spare], *digits[spare:]])
    return "".join(
        next(next_digits) if part == "0" else part[1:-1] if part[0] == '"' else part[-1]
        for part in parts
    )


def _check_archive(archive: zipfile.ZipFile) -> None:
    """Refuse an archive that is too large to unpack, or that is not an .xlsx workbook.

    The stated sizes can be trusted, since zipfile unpacks no more than a part's stated size.
    """
    parts = archive.infolist()
    if sum(part.file_size for part in parts) > _MAX_UNPACKED_BYTES or any(
        part.file_size > max(_SMALL_PART_BYTES, _MAX_COMPRESSION_RATIO * part.compress_size)
        for part in parts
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
    except _ERRORS_OF_DAMAGE:
        raise InputError(
            "the workbook is damaged. Open it in Excel, and save it again as .xlsx"
        ) from None
