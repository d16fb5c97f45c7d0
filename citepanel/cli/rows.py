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


class _RowFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"


class _LineUnit(StrEnum):
    TRIAL = "trial"
    CITATION = "citation"


def rows(
    window: WindowArgument = None,
    study: StudyOption = HERE,
    file_format: Annotated[
        _RowFormat | None,
        typer.Option(
            "--format",
            metavar="jsonl|csv|xlsx",
            case_sensitive=False,
            help="The output format. Default: from --out, or jsonl.",
        ),
    ] = None,
    by: Annotated[
        _LineUnit,
        typer.Option(
            metavar="trial|citation",
            case_sensitive=False,
            help="What a line stands for. Default: trial.",
            show_default=False,
        ),
    ] = _LineUnit.TRIAL,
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
    file_format = file_format or next(
        (known for known in _RowFormat if known == (ending or "jsonl")), None
    )
    if file_format is None:
        raise InputError(f"End the name {out} in .xlsx, .csv or .jsonl, or give --format.")
    if file_format is _RowFormat.XLSX and out is None and sys.stdout.isatty():
        raise InputError("A workbook cannot be shown in a terminal. Add --out rows.xlsx.")
    open_study(study).chosen_windows(window)  # A mistake in these is refused before --out is made.
    count = 0

    def counted_rows() -> Iterator["Row"]:
        nonlocal count
        for row in iter_rows(study, window, all_attempts=all_attempts, warn=warn):
            count += 1
            yield row

    pieces = _pieces(counted_rows(), file_format, by)
    if out:
        save_output(pieces, out, study)
        say(f"Saved {counted(count, 'attempt' if all_attempts else 'trial')} to {out}.")
    else:
        print_pieces(pieces)
    if not count:
        say("There are no rows yet. Capture a window with `citepanel run W1`.")


def _pieces(trial_rows: Iterator["Row"], file_format: _RowFormat, by: _LineUnit) -> Iterator[bytes]:
    """Yields the file a piece at a time. Whole rows as JSON Lines need no table library."""
    if file_format is _RowFormat.JSONL and by is _LineUnit.TRIAL:
        from citepanel.tables.json_lines import json_rows

        yield from json_rows(trial_rows)
        return
    from citepanel.tables.rows import rows_by_citation, rows_by_trial

    flat = rows_by_citation(trial_rows) if by is _LineUnit.CITATION else rows_by_trial(trial_rows)
    writers = {
        _RowFormat.JSONL: flat.as_json_lines,
        _RowFormat.CSV: flat.as_csv,
        _RowFormat.XLSX: flat.as_xlsx,
    }
    yield from writers[file_format]()
