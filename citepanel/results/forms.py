"""A result as JSON, CSV or a workbook. The first two come in pieces, as a table may be huge."""

import codecs
import json
import re
from collections.abc import Iterator

import polars as pl
import polars.selectors as cs

from capture.errors import InputError
from capture.names import plain_name
from citepanel.export.json_lines import printable_json
from citepanel.export.spreadsheets import FORMULA_STARTS, MAX_LINES, as_xlsx, too_long_for_excel
from citepanel.export.tables import Cell, Table
from citepanel.results.layouts import CONDITIONS, SCOPE, Filled, Result

_PIECE = 20_000
_FORMULA = rf"^(?:\s*[{''.join(map(re.escape, FORMULA_STARTS))}]|[\t\r])"


def chosen_table(result: Result, name: str | None) -> Filled:
    if name is None:
        return result.tables[0]
    tables = {plain_name(known): table for known, table in result.by_name.items()}
    if plain_name(name) not in tables:
        raise InputError(f"There is no table {name} here. Choose from {', '.join(result.by_name)}.")
    return tables[plain_name(name)]


def json_pieces(result: Result) -> Iterator[bytes]:
    """One object on one line: the headline, what to know of it, and a list for each table."""
    said = {"findings": result.findings, "notes": result.notes, "warnings": result.warnings}
    yield printable_json(json.dumps(result.headline | said, ensure_ascii=False)[:-1])
    for name, table in result.by_name.items():
        yield f', "{name}": ['.encode()
        for number, piece in enumerate(table.frame.iter_slices(_PIECE)):
            yield printable_json("," * (number > 0) + piece.write_json()[1:-1])
        yield b"]"
    yield b"}\n"


def csv_pieces(table: Filled) -> Iterator[bytes]:
    """The byte-order mark tells Excel that it is UTF-8, and an apostrophe that a cell is text."""
    yield codecs.BOM_UTF8 + ",".join(table.frame.columns).encode() + b"\r\n"
    for piece in _flat(table.frame).iter_slices(_PIECE):
        inert = piece.with_columns(cs.string().str.replace(_FORMULA, "'${0}"))
        yield inert.write_csv(include_header=False, line_terminator="\r\n").encode()


def workbook(result: Result) -> bytes:
    """What must be read with the figures comes first, and the meaning of each column last."""
    tables = list(result.by_name.values())
    if any(len(table) > MAX_LINES for table in tables):
        raise too_long_for_excel()
    said = {"finding": result.findings, "warning": result.warnings, "note": result.notes}
    statements: list[list[Cell]] = [[kind, text] for kind, own in said.items() for text in own]
    meanings: list[list[Cell]] = [["all", *pair] for pair in (SCOPE | CONDITIONS).items()]
    meanings += [
        [table.layout.name, *pair] for table in tables for pair in table.layout.own_columns.items()
    ]
    return as_xlsx(
        Table("read me", ["kind", "statement"], statements),
        *map(_sheet, tables),
        Table("columns", ["sheet", "column", "meaning"], meanings),
    )


def _sheet(table: Filled) -> Table:
    frame = _flat(table.frame)
    stems = [name.removesuffix("_rate") for name in frame.columns if name.endswith("_rate")]
    shares = frozenset(f"{stem}_{end}" for stem in stems for end in ("rate", "low", "high"))
    return Table(table.layout.name, frame.columns, list(map(list, frame.iter_rows())), shares)


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(cs.list().cast(pl.List(pl.String)).list.join("; "))
