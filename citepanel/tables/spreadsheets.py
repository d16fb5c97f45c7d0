"""The CSV and xlsx writers. Excel opens their files correctly in any script, and text stays text.

A table that is too long for memory is given as its parts: tables with the same columns, in order.
There is always a first part, if only an empty one, to give the header.
"""

import codecs
import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import IO, Any

import polars as pl
import polars.selectors as cs

from capture.errors import InputError
from citepanel.tables.figures import Value
from citepanel.tables.table import Table

_FORMULA_STARTS = "=+-@\uff1d\uff0b\uff0d\uff20"
_FORMULA = rf"^(?:[\s\x1c-\x1f]*[{re.escape(_FORMULA_STARTS)}]|[\t\r])"
_MAX_LINES = 1_048_575
# Excel holds 32,767 UTF-16 units in a cell, and an emoji takes two.
_MAX_UNITS = 32_767
_WIDE_COLUMNS = ("prompt", "reason", "sites", "urls", "text", "url", "raw_url", "title", "site")
_WIDTHS = dict.fromkeys(_WIDE_COLUMNS, 40) | {"brand": 24, "statement": 160, "meaning": 100}
# A workbook states when it was made. With a fixed time, the same tables give the same bytes.
_CREATED = datetime(2000, 1, 1, tzinfo=UTC)
_SCREEN_WIDTH, _LINE_HEIGHT, _WRAPPING_WASTE = 150, 15, 1.2
_BYTES_IN_A_PIECE = 2**20


def as_csv(table: Table) -> bytes:
    return b"".join(csv_pieces([table]))


def csv_pieces(parts: Iterable[Table]) -> Iterator[bytes]:
    """Yields a CSV file a part at a time. Its byte-order mark tells Excel that it is UTF-8."""
    for number, part in enumerate(parts):
        if not number:
            header = pl.DataFrame([part.frame.columns], orient="row")
            yield codecs.BOM_UTF8 + _csv_lines(header)
        yield _csv_lines(part.frame)


def _csv_lines(frame: pl.DataFrame) -> bytes:
    """Writes the lines, with an apostrophe before any text that Excel would take for a formula."""
    texts = cs.string().str.replace(_FORMULA, "'${0}")
    file = io.BytesIO()
    _flat(frame).with_columns(texts).write_csv(file, include_header=False, line_terminator="\r\n")
    return file.getvalue()


def as_xlsx(*tables: Table, to_read: Sequence[Table] = ()) -> bytes:
    """Makes a workbook with a sheet for each table. Rates are shown as percentages.

    The tables `to_read` come first, and their text wraps in columns that fit a screen.
    """
    check_fits_a_sheet(max(map(len, (*to_read, *tables))))
    with open_workbook(file := io.BytesIO()) as workbook:
        for table in to_read:
            _fit_to_screen(workbook, _add_sheet(workbook, [table]), table.frame)
        for table in tables:
            _add_sheet(workbook, [table])
    return file.getvalue()


def xlsx_pieces(parts: Iterable[Table]) -> Iterator[bytes]:
    """Yields a workbook of one long table, made on disk. It goes through `parts` twice."""
    with tempfile.TemporaryFile() as file:
        with open_workbook(file, on_disk=True) as workbook:
            _add_sheet(workbook, parts)
        file.seek(0)
        yield from iter(lambda: file.read(_BYTES_IN_A_PIECE), b"")


@contextmanager
def open_workbook(file: IO[bytes], *, on_disk: bool = False) -> Iterator[Any]:
    """Gives an XlsxWriter workbook, and writes it to the file unless the caller fails."""
    import xlsxwriter  # Only this format needs it.
    from xlsxwriter.exceptions import FileCreateError

    # XlsxWriter leaves its own files behind when it is interrupted, so they get a folder.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        mode = "constant_memory" if on_disk else "in_memory"
        workbook = xlsxwriter.Workbook(file, {mode: True, "tmpdir": folder, "use_zip64": True})
        workbook.set_properties({"created": _CREATED})
        try:
            yield workbook
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None  # It wraps the OSError, which callers know how to report.
        finally:
            for sheet in workbook.worksheets() if on_disk else ():
                sheet.row_data_fh.close()


def check_fits_a_sheet(lines: int) -> None:
    if lines > _MAX_LINES:
        raise InputError(
            f"Excel holds {_MAX_LINES:,} lines in a sheet, and there are more. "
            "Name one window, or use --format csv."
        )


def write_cell(sheet: Any, line: int, column: int, value: Value, style: object = None) -> None:
    """Writes text as text. XlsxWriter would make formulas and links of what looks like them."""
    if not (value and isinstance(value, str)):
        sheet.write(line, column, value, style)
    elif value.startswith("<r>") and value.endswith("</r>"):
        # It would also pass this shape through as its own rich-text XML.
        sheet.write_rich_string(line, column, value[:1], value[1:2], value[2:])
    else:
        sheet.write_string(line, column, value, style)


def write_line(sheet: Any, line: int, values: Iterable[Value], style: object = None) -> None:
    for column, value in enumerate(values):
        if value is not None:
            write_cell(sheet, line, column, value, style)


def _fit_to_screen(workbook: Any, sheet: Any, frame: pl.DataFrame) -> None:
    """Gives each column the width of its longest cell, and narrows the widest until all fit."""
    lengths = frame.select(pl.all().cast(pl.String).str.len_chars().max().fill_null(0)).row(0)
    needs = [
        max(length, len(name) + 2) + 2 for name, length in zip(frame.columns, lengths, strict=True)
    ]
    widths = range(_SCREEN_WIDTH, 0, -1)
    limit = next(most for most in widths if sum(min(need, most) for need in needs) <= _SCREEN_WIDTH)
    wrapped = workbook.add_format({"text_wrap": True, "valign": "top", "align": "left"})
    for at, need in enumerate(needs):
        sheet.set_column(at, at, min(need, limit), wrapped)
    # Not every program makes room for wrapped text by itself.
    longest = frame.select(pl.max_horizontal(pl.all().cast(pl.String).str.len_chars().fill_null(0)))
    for line, length in enumerate(longest.to_series(), 1):
        if length > limit - 2:
            sheet.set_row(line, _LINE_HEIGHT * (1 + int(length * _WRAPPING_WASTE / limit)))
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _add_sheet(workbook: Any, parts: Iterable[Table]) -> Any:
    """Adds a sheet. Text too long for a cell runs on in further columns: `text`, `text (2)`."""
    spans: dict[str, int] = {}
    count = 0
    for part in parts:
        count += len(part)
        for column in _flat(part.frame):
            spans[column.name] = max(spans.get(column.name, 1), _columns_needed(column))
    check_fits_a_sheet(count)
    header = [
        f"{name} ({number})" if number > 1 else name
        for name, span in spans.items()
        for number in range(1, span + 1)
    ]
    sheet = workbook.add_worksheet(part.name)
    rates = part.spec.rates
    percent = workbook.add_format({"num_format": "0.0%"}) if rates else None
    for at, name in enumerate(header):
        width = _WIDTHS.get(name) or max(len(name), 8) + 4
        sheet.set_column(at, at, width, percent if name in rates else None)
    write_line(sheet, 0, header, workbook.add_format({"bold": True}))
    lines = (line for part in parts for line in _flat(part.frame).iter_rows())
    for number, line in enumerate(lines, 1):
        write_line(sheet, number, line if len(line) == len(header) else _spread(line, spans))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, count, len(header) - 1)
    return sheet


def _columns_needed(column: pl.Series) -> int:
    if column.dtype != pl.String:
        return 1
    texts = column.rename("text")  # Polars would take a name such as `^a$` for a pattern.
    # A text has no more UTF-16 units than it has bytes in UTF-8.
    long_texts = texts.filter(texts.str.len_bytes() > _MAX_UNITS)
    return max((len(_cut_to_fit(text)) for text in long_texts), default=1)


def _spread(line: Sequence[Value], spans: dict[str, int]) -> Iterator[Value]:
    for value, span in zip(line, spans.values(), strict=True):
        pieces = _cut_to_fit(value) if span > 1 else [value]
        yield from (*pieces, *[None] * (span - len(pieces)))


def _cut_to_fit(value: Value) -> list[Value]:
    if not isinstance(value, str) or len(value.encode("utf-16-le")) <= 2 * _MAX_UNITS:
        return [value]
    size = _MAX_UNITS // 2
    return [value[start : start + size] for start in range(0, len(value), size)]


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Joins lists into text, and blanks numbers that are not finite, which a workbook refuses."""
    return frame.with_columns(
        cs.list().cast(pl.List(pl.String)).list.join("; "),
        pl.when(cs.float().is_finite()).then(cs.float()),
    )
