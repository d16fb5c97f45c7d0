"""A result as JSON, CSV or a workbook. The first two come in pieces, as a table may be huge."""

import codecs
import io
import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import polars as pl
import polars.selectors as cs

from capture.errors import InputError
from capture.files.safe_names import plain_name
from citepanel.tables.columns import CONDITIONS, SCOPE, Filled, Result
from citepanel.tables.json_lines import printable_json
from citepanel.tables.rows import Cell, Table
from citepanel.tables.spreadsheets import FORMULA_STARTS, MAX_LINES, as_xlsx, too_long_for_excel

_PIECE = 10_000
_AHEAD = 2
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
        for number, piece in enumerate(_in_pieces(table.frame, _json_lines)):
            yield from (b",", piece) if number else (piece,)
        yield b"]"
    yield b"}\n"


def csv_pieces(table: Filled) -> Iterator[bytes]:
    """The byte-order mark tells Excel that it is UTF-8, and an apostrophe that a cell is text."""
    yield codecs.BOM_UTF8 + ",".join(table.frame.columns).encode() + b"\r\n"
    yield from _in_pieces(table.frame, _csv_lines)


def _in_pieces(frame: pl.DataFrame, write: Callable[[pl.DataFrame], bytes]) -> Iterator[bytes]:
    """In order, with the next ones being made meanwhile."""
    with ThreadPoolExecutor(_AHEAD) as pool:
        waiting: deque[Future[bytes]] = deque()
        for piece in frame.iter_slices(_PIECE):
            waiting.append(pool.submit(write, piece))
            if len(waiting) > _AHEAD:
                yield waiting.popleft().result()
        yield from (one.result() for one in waiting)


def _json_lines(piece: pl.DataFrame) -> bytes:
    piece.write_json(file := io.BytesIO())
    data = file.getvalue()[1:-1]
    return data if data.isascii() and b"\x7f" not in data else printable_json(data.decode())


def _csv_lines(piece: pl.DataFrame) -> bytes:
    flat = _flat(piece)
    found = flat.select(cs.string().str.contains(_FORMULA).any())
    formulas = [column.name for column in found if column.any()]
    inert = flat.with_columns(pl.col(name).str.replace(_FORMULA, "'${0}") for name in formulas)
    inert.write_csv(file := io.BytesIO(), include_header=False, line_terminator="\r\n")
    return file.getvalue()


def workbook(result: Result) -> bytes:
    """What must be read with the figures comes first, and the meaning of each column last."""
    tables = list(result.by_name.values())
    if any(len(table) > MAX_LINES for table in tables):
        raise too_long_for_excel()
    said = {"finding": result.findings, "warning": result.warnings, "note": result.notes}
    statements: list[list[Cell]] = [[kind, text] for kind, own in said.items() for text in own]
    shared = SCOPE | CONDITIONS if any(table.layout.of_trials for table in tables) else {}
    meanings: list[list[Cell]] = [["all", *pair] for pair in shared.items()]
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
    """A number that is not finite is left blank, as in JSON: a workbook cannot hold one."""
    return frame.with_columns(
        cs.list().cast(pl.List(pl.String)).list.join("; "),
        pl.when(cs.float().is_finite()).then(cs.float()),
    )
