"""A result as JSON, CSV or a workbook. JSON and CSV come in pieces, since tables are long."""

from collections.abc import Iterator
from dataclasses import replace

from capture.errors import InputError
from capture.files.safe_names import normalised_name
from citepanel.tables.json_lines import json_line, json_objects
from citepanel.tables.spreadsheets import as_xlsx, csv_pieces
from citepanel.tables.table import CONDITIONS, SCOPE, AnalysisResult, Table, plain_table

_LINES_IN_A_PIECE = 10_000


def chosen_table(result: AnalysisResult, name: str | None) -> Table:
    """Finds the table that `--table` names, or else gives the first."""
    if name is None:
        return result.tables[0]
    tables = {normalised_name(known): table for known, table in result.by_name.items()}
    if normalised_name(name) not in tables:
        raise InputError(f"There is no table {name} here. Choose from {', '.join(result.by_name)}.")
    return tables[normalised_name(name)]


def result_json(result: AnalysisResult) -> Iterator[bytes]:
    """Yields one object on one line: the headline, the sentences, and a list for each table."""
    sentences = {"findings": result.findings, "notes": result.notes, "warnings": result.warnings}
    yield json_line(result.headline | sentences).removesuffix(b"}\n")
    for name, table in result.by_name.items():
        yield f', "{name}": ['.encode()
        for number, part in enumerate(_parts(table)):
            yield b"," * bool(number) + json_objects(part.frame)
        yield b"]"
    yield b"}\n"


def table_csv(table: Table) -> Iterator[bytes]:
    return csv_pieces(_parts(table))


def result_workbook(result: AnalysisResult) -> bytes:
    """Makes a workbook that starts with what must be read first, and ends with the columns."""
    tables = list(result.by_name.values())
    sentences = {"finding": result.findings, "warning": result.warnings, "note": result.notes}
    statements = [(kind, text) for kind, texts in sentences.items() for text in texts]
    shared = SCOPE | CONDITIONS if any(table.spec.of_trials for table in tables) else {}
    meanings = [("all", *column) for column in shared.items()]
    meanings += [
        (table.name, *column)
        for table in tables
        for column in (table.spec.split_column | table.spec.own_columns).items()
    ]
    return as_xlsx(
        plain_table("read me", ["kind", "statement"], statements),
        *tables,
        plain_table("columns", ["sheet", "column", "meaning"], meanings),
        to_read=result.front_sheets,
    )


def _parts(table: Table) -> Iterator[Table]:
    for start in range(0, max(len(table), 1), _LINES_IN_A_PIECE):
        yield replace(table, frame=table.frame.slice(start, _LINES_IN_A_PIECE))
