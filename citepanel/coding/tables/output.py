"""The tables that `code tables` saves and prints, and those that `code reliability` prints."""

from dataclasses import dataclass
from pathlib import Path

from capture.errors import InputError
from citepanel.analysis.selection import Choice
from citepanel.coding.codebook import FIELDS
from citepanel.coding.coded import CodedStudy, load_coded
from citepanel.coding.reliability.rounds import rounds_in
from citepanel.coding.tables.agreement import agreement, low_agreement
from citepanel.coding.tables.build import PaperTables, make_tables
from citepanel.coding.tables.files import table_files
from citepanel.coding.tables.method import Fact, method_facts
from citepanel.coding.tables.scope import scope_of
from citepanel.tables.saving import save_output
from citepanel.tables.table import Table


@dataclass(frozen=True, slots=True)
class TablesToPrint:
    paper: PaperTables
    chosen: list[Table]
    facts: list[Fact]
    warnings: list[str]


def save_tables(
    folder: Path,
    choice: Choice,
    out: Path,
    *,
    by: str | None,
    pair: tuple[str, str] | None,
    name: str | None,
) -> TablesToPrint:
    """Saves every table in the folder `out`, and chooses for printing the named one, or all."""
    if out.is_file() or (
        out.suffix.lower() in (".md", ".csv", ".json", ".xlsx") and not out.is_dir()
    ):
        raise InputError(f"The tables are several files. Give --out a folder, not {out}.")
    coded = load_coded(folder, choice)
    paper, facts = make_tables(coded, by, pair), method_facts(coded)
    chosen = paper.tables if name is None else _named(paper.tables, name)
    warnings = paper.warnings()
    for file_name, data in table_files(paper, facts, warnings).items():
        save_output(data, out / file_name, folder)
    return TablesToPrint(paper, chosen, facts, warnings)


def _named(tables: list[Table], name: str) -> list[Table]:
    """Returns the tables of a name. T10 names all of T10a to T10d."""
    asked = f"T{name.strip().lower().removeprefix('t')}"
    chosen = [table for table in tables if asked in (table.name, table.name.rstrip("abcd"))]
    if not chosen:
        known = ", ".join(table.name for table in tables)
        raise InputError(f"There is no table {name}. Choose from {known}.")
    return chosen


def agreement_tables(coded: CodedStudy) -> tuple[TablesToPrint, bool]:
    """Returns T11 and T11b for every field, and whether the latest score is too low."""
    scope = scope_of(coded, None)
    paper = PaperTables(scope, agreement(scope, FIELDS))
    scored = [
        (round_.reading.logged_at, round_) for round_ in rounds_in(coded.log) if round_.reading
    ]
    low = low_agreement(max(scored, key=lambda pair: pair[0])[1]) if scored else []
    advice = "Revise the rules, code everything again, and draw another round with --fresh."
    warnings = [*coded.log.warnings, *(f"{warning} {advice}" for warning in low)]
    return TablesToPrint(paper, paper.tables, [], warnings), bool(low)
