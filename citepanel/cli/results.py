"""Handing a result over: as tables in the terminal, or as JSON, CSV or a workbook."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from capture.errors import InputError
from citepanel.cli.analysis_options import TOP, Form
from citepanel.cli.output import inert, one_line, say, warn, write_data

if TYPE_CHECKING:
    from citepanel.results.layouts import Filled, Result, View


@dataclass(frozen=True, slots=True)
class Delivery:
    form: Form
    table: str | None
    out: Path | None
    top: int
    study: Path
    inputs: tuple[Path, ...] = ()
    """The user's own files, which the result must not replace."""

    def make(self, result: "Result") -> None:
        from citepanel.export.saving import save_export
        from citepanel.results import forms

        chosen = forms.chosen_table(result, self.table)
        if self.table:
            result = replace(result, tables=[chosen] * (chosen is not result.conditions))
        if self.form is Form.TABLE:
            print_result(result, self.top, every_column=bool(self.table))
        else:
            pieces = (
                forms.csv_pieces(chosen) if self.form is Form.CSV else forms.json_pieces(result)
            )
            pieces = iter([forms.workbook(result)]) if self.form is Form.XLSX else pieces
            if self.out:
                save_export(b"".join(pieces), self.out, self.study, self.inputs)
                say(f"Saved to {self.out}.")
            else:
                _write(pieces)
        if self.form is Form.CSV:
            for line in (*result.findings, *result.notes):
                say(one_line(line))
        for warning in result.warnings:
            warn(one_line(warning))


def delivery(
    study: Path,
    flags: tuple[bool, bool, Form | None],
    table: str | None,
    out: Path | None,
    top: int = TOP,
    *inputs: Path | None,
) -> Delivery:
    """`flags` are --json, --csv and --format. It is checked before any slow work."""
    as_json, as_csv, given = flags
    asked = {form for form in (as_json and Form.JSON, as_csv and Form.CSV, given) if form}
    if len(asked) > 1:
        raise InputError(f"Both {' and '.join(sorted(asked))} are asked for. Choose one.")
    ending = out.suffix.lower().lstrip(".") if out else Form.TABLE
    form = asked.pop() if asked else next((one for one in Form if one == ending), None)
    if form is None or (out and form is Form.TABLE):
        raise InputError(f"End the name {out} in .csv, .xlsx or .json, or give one as --format.")
    if form is Form.XLSX and out is None and sys.stdout.isatty():
        raise InputError("A workbook cannot be shown in a terminal. Add --out result.xlsx.")
    return Delivery(form, table, out, top, study, tuple(filter(None, inputs)))


def _write(pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        if sys.stdout.isatty():
            print(inert(piece.decode("utf-8-sig").replace("\r\n", "\n")), end="")
        else:
            write_data(piece)


def print_result(result: "Result", top: int, *, every_column: bool = False) -> None:
    """With `every_column`, a table that has no short form for people is shown as it is."""
    from citepanel.results.layouts import View

    for finding in result.findings:
        print(one_line(finding))
    for table in (*result.tables, result.conditions):
        whole = View(
            table.layout.name, {name: name for name in table.layout.own_columns}, capped_by=()
        )
        for view in table.layout.views or [whole] * every_column:
            print_view(table, view, top)
        if every_column and not len(table):
            print(f"\nThe table {table.layout.name} is empty.")
    print()
    for note in result.notes:
        print(one_line(note))
    names = ", ".join(name for name, table in result.by_name.items() if len(table))
    sys.stdout.flush()
    say(f"For --table, --csv and --json: {names}.")


def print_view(table: "Filled", view: "View", top: int) -> None:
    from citepanel.cli.tables import print_table

    shown = table.shown(view, top)
    if shown.cells:
        print(f"\n{one_line(shown.title)}\n")
        print_table(shown.header, shown.cells, labels=0, words=shown.words)
        if shown.left_out:
            print(f"{shown.left_out:,} more with --table {table.layout.name} --csv")
