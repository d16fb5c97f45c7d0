"""Gives a result to the user, as tables in the terminal or as JSON, CSV or a workbook."""

import sys
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from capture.errors import InputError
from citepanel.cli.analysis_options import OutputFormat, OutputOptions
from citepanel.cli.output import one_line, say, terminal_safe, warn, write_data

if TYPE_CHECKING:
    from citepanel.tables.display import DisplayTable
    from citepanel.tables.table import AnalysisResult, Table, View

_WIDTH = 120
_MIN_CUT_WIDTH = 40
_MAY_BE_CUT = ("prompt", "example", "address", "claim")


@dataclass(frozen=True, slots=True)
class ResultOutput:
    """Where a command's result goes, and in which format."""

    form: OutputFormat
    table: str | None
    out: Path | None
    top: int
    study: Path
    inputs: tuple[Path, ...] = ()
    """The user's own files, which the result must not replace."""

    def write(self, result: "AnalysisResult", shown_first: Container[str] = ()) -> None:
        """Prints or saves the result. In the terminal, the tables `shown_first` lead."""
        from citepanel.tables import result_files
        from citepanel.tables.saving import save_output

        chosen = result_files.chosen_table(result, self.table)
        if self.table:
            result = replace(result, tables=[chosen] * (chosen is not result.conditions))
        if self.form is OutputFormat.TABLE:
            tables = sorted(result.tables, key=lambda table: table.name not in shown_first)
            print_result(replace(result, tables=tables), self.top, every_column=bool(self.table))
        else:
            pieces: Iterable[bytes]
            if self.form is OutputFormat.JSON:
                pieces = result_files.result_json(result)
            elif self.form is OutputFormat.CSV:
                pieces = result_files.table_csv(chosen)
            else:
                pieces = [result_files.result_workbook(result)]
            if self.out:
                save_output(pieces, self.out, self.study, self.inputs)
                say(f"Saved to {self.out}.")
            else:
                print_pieces(pieces)
        if self.form is OutputFormat.CSV:
            for line in (*result.findings, *result.notes):
                say(one_line(line))
        for warning in result.warnings:
            warn(one_line(warning))


def result_output(
    study: Path, options: OutputOptions, top: int, *inputs: Path | None
) -> ResultOutput:
    """Checks the output options before any slow work."""
    flagged = (options.as_json and OutputFormat.JSON, options.as_csv and OutputFormat.CSV)
    asked = {form for form in (*flagged, options.form) if form}
    if len(asked) > 1:
        raise InputError(f"Both {' and '.join(sorted(asked))} are asked for. Choose one.")
    form, out = next(iter(asked), None), options.out
    form = _format_for(out, form) if out else form or OutputFormat.TABLE
    if form is OutputFormat.XLSX and out is None and sys.stdout.isatty():
        raise InputError("A workbook cannot be shown in a terminal. Add --out result.xlsx.")
    return ResultOutput(form, options.table, out, top, study, tuple(filter(None, inputs)))


def _format_for(out: Path, asked: OutputFormat | None) -> OutputFormat:
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    named = next((known for known in OutputFormat if f".{known}" == out.suffix.lower()), None)
    form = asked or named
    if form is None or form is OutputFormat.TABLE:
        raise InputError(f"End the name {out} in .csv, .xlsx or .json, or give one as --format.")
    if named not in (None, form):
        raise InputError(f"{out} would hold {form}. End its name in .{form}, or ask for {named}.")
    return form


def print_pieces(pieces: Iterable[bytes]) -> None:
    """Writes a file to standard output, or shows it as harmless text if that is a terminal."""
    at_terminal = sys.stdout.isatty()
    for piece in pieces:
        if at_terminal:
            print(terminal_safe(piece.decode("utf-8-sig").replace("\r\n", "\n")), end="")
        else:
            write_data(piece)


def print_result(result: "AnalysisResult", top: int, *, every_column: bool = False) -> None:
    """Prints a result. With `every_column`, a table that no view shows is printed whole."""
    from citepanel.tables.table import View

    for finding in result.findings:
        print(one_line(finding))
    for table in result.every_table:
        name = table.name
        printed = [print_view(table, view, top) for view in table.spec.views]
        if every_column and not any(printed):
            whole = View(name, {column: column for column in table.spec.own_columns}, capped_by=())
            if not print_view(table, whole, top):
                print(f"\nThe table {name} is empty.")
    print()
    for note in result.notes:
        print(one_line(note))
    names = ", ".join(name for name, table in result.by_name.items() if len(table))
    sys.stdout.flush()
    if names:
        say(f"The tables for --table, --csv and --json are: {names}.")


def print_view(table: "Table", view: "View", top: int) -> bool:
    """Prints one view of a table, and returns whether it had a line to show."""
    from citepanel.cli.display.tables import print_table

    shown = table.display(view, top)
    if shown.rows:
        print(f"\n{one_line(shown.title)}\n")
        print_table(shown.header, _fitted(shown), labels=0, words=shown.text_columns)
        if shown.left_out:
            print(f"See {shown.left_out:,} more with `--table {table.name} --csv`.")
    return bool(shown.rows)


def _fitted(shown: "DisplayTable") -> list[list[str]]:
    """Cuts a long prompt or address short, so that lines do not wrap. No figure is cut."""
    at = next((at for at, name in enumerate(shown.header) if name in _MAY_BE_CUT), None)
    if at is None:
        return shown.texts
    widths = [max(map(len, column)) + 2 for column in zip(shown.header, *shown.texts, strict=True)]
    room = max(_WIDTH - sum(widths) + widths[at], _MIN_CUT_WIDTH)
    return [
        [*line[:at], f"{line[at][: room - 1]}\u2026", *line[at + 1 :]]
        if len(line[at]) > room
        else line
        for line in shown.texts
    ]
