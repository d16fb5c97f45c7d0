"""The tables and the facts of the method as Markdown, CSV and JSON files."""

from collections.abc import Iterator, Sequence

from citepanel.coding.tables.build import PaperTables
from citepanel.coding.tables.method import Fact
from citepanel.tables.display import text_table
from citepanel.tables.json_lines import json_line
from citepanel.tables.markdown import escaped, markdown_file, markdown_table
from citepanel.tables.spreadsheets import as_csv
from citepanel.tables.table import Table


def table_files(
    paper: PaperTables, facts: list[Fact], warnings: Sequence[str] = ()
) -> dict[str, bytes]:
    """Gives the contents of each file, by its name."""
    method = ["# Method facts", markdown_table(text_table(["About", "Fact"], facts))]
    return {f"{table.name}.csv": as_csv(table) for table in paper.tables} | {
        "tables.md": markdown_file(_paragraphs(paper, warnings)),
        "tables.json": as_json(paper, paper.tables, facts, warnings),
        "method.md": markdown_file(method),
    }


def as_json(
    paper: PaperTables, tables: list[Table], facts: list[Fact], warnings: Sequence[str]
) -> bytes:
    return json_line(
        {
            "windows": paper.scope.every.windows(),
            "by": paper.scope.split_name,
            "warnings": list(warnings),
            "tables": {
                table.name: {
                    "title": table.spec.meaning,
                    "notes": table.notes,
                    "lines": table.lines,
                }
                for table in tables
            },
            "method": [{"about": about, "fact": fact} for about, fact in facts],
        }
    )


def title_of(table: Table) -> str:
    return f"{table.name}. {table.spec.meaning}"


def notes_of(table: Table) -> Sequence[str]:
    """Gives the sentences that are printed under a table, or in place of an empty one."""
    return table.notes if len(table) else ["This table has no lines.", *table.notes]


def _paragraphs(paper: PaperTables, warnings: Sequence[str]) -> Iterator[str]:
    yield "# Tables"
    yield escaped(f"Windows: {', '.join(paper.scope.every.windows())}.")
    yield from (f"**Warning:** {escaped(warning)}" for warning in warnings)
    for table in paper.tables:
        yield f"## {escaped(title_of(table))}"
        for display in paper.displays(table):
            if display.title:
                yield f"### {escaped(display.title)}"
            yield markdown_table(display)
        yield from map(escaped, notes_of(table))
