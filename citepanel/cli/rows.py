"""`citepanel rows`."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli.display.results import print_pieces
from citepanel.cli.options import HERE, StudyOption, WindowArgument
from citepanel.cli.output import say, warn
from citepanel.tables.figures import counted

if TYPE_CHECKING:
    from capture.study.rows import Row


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"


class Unit(StrEnum):
    TRIAL = "trial"
    CITATION = "citation"


def rows(
    window: WindowArgument = None,
    study: StudyOption = HERE,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format",
            metavar="jsonl|csv|xlsx",
            case_sensitive=False,
            help="Default: as --out ends, or jsonl.",
        ),
    ] = None,
    by: Annotated[
        Unit,
        typer.Option(
            metavar="trial|citation",
            case_sensitive=False,
            help="What a line stands for. Default: trial.",
            show_default=False,
        ),
    ] = Unit.TRIAL,
    all_attempts: Annotated[
        bool, typer.Option("--all-attempts", help="Include attempts that were later retried.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Print a study's rows, or save them for a spreadsheet."""
    from capture.study.folder import open_study
    from capture.study.rows import iter_rows
    from citepanel.tables.saving import save_output

    ending = out.suffix.lower().lstrip(".") if out else ""
    form = form or next((known for known in Format if known == (ending or "jsonl")), None)
    if form is None:
        raise InputError(f"End the name {out} in .xlsx, .csv or .jsonl, or give --format.")
    if form is Format.XLSX and out is None and sys.stdout.isatty():
        raise InputError("A workbook cannot be shown in a terminal. Add --out rows.xlsx.")
    open_study(study).chosen_windows(window)  # A mistake in these is refused before --out is made.
    count = 0

    def counted_rows() -> Iterator["Row"]:
        nonlocal count
        for row in iter_rows(study, window, all_attempts=all_attempts, warn=warn):
            count += 1
            yield row

    pieces = _pieces(counted_rows(), form, by)
    if out:
        save_output(pieces, out, study)
        say(f"Saved {counted(count, 'attempt' if all_attempts else 'trial')} to {out}.")
    else:
        print_pieces(pieces)
    if not count:
        say("There are no rows yet. Capture a window with `citepanel run W1`.")


def _pieces(found: Iterator["Row"], form: Format, by: Unit) -> Iterator[bytes]:
    """Yields the file a piece at a time. Whole rows as JSON Lines need no table library."""
    if form is Format.JSONL and by is Unit.TRIAL:
        from citepanel.tables.json_lines import json_rows

        yield from json_rows(found)
        return
    from citepanel.tables.rows import rows_by_citation, rows_by_trial

    flat = rows_by_citation(found) if by is Unit.CITATION else rows_by_trial(found)
    writers = {Format.JSONL: flat.as_json_lines, Format.CSV: flat.as_csv, Format.XLSX: flat.as_xlsx}
    yield from writers[form]()
