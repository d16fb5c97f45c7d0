"""The tables and the method's facts as Markdown, CSV and JSON."""

import re
from collections.abc import Iterable, Sequence

from citepanel.coding.tables.build import Tables
from citepanel.coding.tables.method import Fact
from citepanel.coding.tables.table import Grid, Table
from citepanel.tables.json_lines import json_line
from citepanel.tables.result_files import csv_pieces

EMPTY = "This table has no lines."
_ACTIVE = re.compile(r"[\\`*_\[\]<>|&#~$!]")


def table_files(made: Tables, facts: list[Fact], warnings: Sequence[str] = ()) -> dict[str, bytes]:
    """By their names."""
    csvs = {f"{one.layout.name}.csv": b"".join(csv_pieces(one.filled)) for one in made.tables}
    method = ["# Method facts", markdown_table(["About", "Fact"], facts, 2)]
    return csvs | {
        "tables.md": _markdown(made, warnings),
        "tables.json": as_json(made, made.tables, facts, warnings),
        "method.md": _joined(method),
    }


def as_json(made: Tables, tables: list[Table], facts: list[Fact], warnings: Sequence[str]) -> bytes:
    whole: dict[str, object] = {
        "windows": made.scope.every.windows(),
        "by": made.scope.split_name,
        "warnings": list(warnings),
        "tables": {
            one.layout.name: {
                "title": one.layout.meaning,
                "notes": one.notes,
                "lines": one.filled.frame.to_dicts(),
            }
            for one in tables
        },
        "method": [{"about": about, "fact": fact} for about, fact in facts],
    }
    return json_line(whole)


def _markdown(made: Tables, warnings: Sequence[str]) -> bytes:
    parts = ["# Tables", escaped(f"Windows: {', '.join(made.scope.every.windows())}.")]
    parts += [f"**Warning:** {escaped(warning)}" for warning in warnings]
    for table in made.tables:
        parts.append(f"## {escaped(table.title)}")
        for grid in made.grids(table):
            parts += [f"### {escaped(grid.title)}"] * bool(grid.title) + [_of_grid(grid)]
        parts += map(escaped, table.notes if table.lines else [EMPTY, *table.notes])
    return _joined(parts)


def _of_grid(grid: Grid) -> str:
    rows = ([entry.text for entry in row] for row in grid.rows)
    return markdown_table(grid.header, rows, grid.labels)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int) -> str:
    rule = ["---" if at < labels else "---:" for at in range(len(header))]
    lines = [map(escaped, header), rule, *(map(escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def escaped(text: str) -> str:
    """Text stays text: no markup, no HTML and no new line."""
    printable = "".join(one if one.isprintable() else " " for one in text)
    return _ACTIVE.sub(r"\\\g<0>", printable)


def _joined(parts: list[str]) -> bytes:
    return ("\n\n".join(parts) + "\n").encode()
