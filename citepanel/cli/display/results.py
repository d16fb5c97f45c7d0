"""Gives a result to the user, as tables in the terminal or as JSON, CSV or a workbook."""

import sys
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from capture.errors import InputError
from citepanel.cli.analysis_options import TOP, OutputFormat, OutputOptions
from citepanel.cli.output import one_line, say, terminal_safe, warn, write_data

if TYPE_CHECKING:
    from citepanel.tables.table import AnalysisResult, View


@dataclass(frozen=True, slots=True)
class ResultOutput:
    """Where a command's result goes, and in which format."""

    form: OutputFormat
    table: str | None
    out: Path | None
    top: int | None
    study: Path
    inputs: tuple[Path, ...] = ()
    """The user's own files, which the result must not replace."""

    def write(
        self,
        result: "AnalysisResult",
        shown_first: Container[str] = (),
        overview: Mapping[str, "View"] | None = None,
    ) -> None:
        """Prints or saves the result. In the terminal, the tables `shown_first` lead.

        An `overview` has views by table, and stands for all the tables unless `--top` is given.
        """
        from citepanel.cli.display.views import print_overview, print_result
        from citepanel.tables import result_files
        from citepanel.tables.saving import save_output

        chosen = result_files.chosen_table(result, self.table)
        if self.table:
            result = replace(
                result, tables=[chosen] * (chosen is not result.conditions), front_sheets=()
            )
        if self.form is OutputFormat.TABLE and overview and not (self.table or self.top):
            print_overview(result, overview)
        elif self.form is OutputFormat.TABLE:
            tables = sorted(result.tables, key=lambda table: table.name not in shown_first)
            top = self.top or TOP
            print_result(replace(result, tables=tables), top, every_column=bool(self.table))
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
    study: Path, options: OutputOptions, top: int | None, *inputs: Path | None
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
