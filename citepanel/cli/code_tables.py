"""`citepanel code tables`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli.code_options import Pair
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import one_line, say, warn, write_data

if TYPE_CHECKING:
    from citepanel.coding.tables.making import Tables
    from citepanel.coding.tables.method import Fact
    from citepanel.coding.tables.table import Table


def tables(
    study: StudyOption = HERE,
    window: o.Windows = None,
    engine: o.Engines = None,
    profile: o.Profile = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Split each table by this panel column.")
    ] = None,
    pair: Pair = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print only this one, such as T3.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: reports/tables in the study.")
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Write T1 to T11 and the facts of the method."""
    from citepanel.analysis.choosing import Choice
    from citepanel.coding.coded import load_coded
    from citepanel.coding.tables.files import table_files
    from citepanel.coding.tables.making import make_tables
    from citepanel.coding.tables.method import method_facts
    from citepanel.export.saving import save_export

    out = out or study / "reports" / "tables"
    if out.is_file() or (
        out.suffix.lower() in (".md", ".csv", ".json", ".xlsx") and not out.is_dir()
    ):
        raise InputError(f"The tables are several files. Give --out a folder, not {out}.")
    coded = load_coded(study, Choice(window or (), engine or (), profile))
    made, facts = make_tables(coded, by, pair), method_facts(coded)
    shown, warnings = _chosen(made.tables, table), made.warnings()
    for name, data in table_files(made, facts, warnings).items():
        save_export(data, out / name, study)
    print_tables(made, shown, facts, warnings, as_json=as_json)
    say(f"Saved in {out}: tables.md, tables.json, a CSV file for each table, and method.md.")


def _chosen(every: list["Table"], name: str | None) -> list["Table"]:
    """T10 is all of T10a to T10d."""
    asked = f"t{(name or '').strip().lower().removeprefix('t')}"
    names = [(one, one.layout.name.lower()) for one in every]
    chosen = [one for one, own in names if name is None or asked in (own, own.rstrip("abcd"))]
    if not chosen:
        known = ", ".join(one.layout.name for one in every)
        raise InputError(f"There is no table {name}. Choose from {known}.")
    return chosen


def print_tables(
    made: "Tables", shown: list["Table"], facts: list["Fact"], warnings: list[str], *, as_json: bool
) -> None:
    from citepanel.cli.tables import print_table
    from citepanel.coding.tables import files

    if as_json:
        write_data(files.as_json(made, shown, facts, warnings))
    for table in () if as_json else shown:
        print(f"\n{table.title}")
        for grid in made.grids(table):
            print(f"\n{one_line(grid.title)}" if grid.title else "")
            rows = ([entry.text for entry in row] for row in grid.rows)
            print_table(grid.header, rows, labels=grid.labels)
        notes = table.notes if table.lines else [files.EMPTY, *table.notes]
        print("".join(f"\n{one_line(note)}" for note in notes))
    sys.stdout.flush()
    for warning in warnings:
        warn(one_line(warning))
