"""`citepanel rows`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from capture.errors import InputError
from citepanel.cli.options import HERE, StudyOption, WindowsArgument
from citepanel.cli.output import counted, inert, say, warn, write_data


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"


class Unit(StrEnum):
    TRIAL = "trial"
    CITATION = "citation"


def rows(
    window: WindowsArgument = None,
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
    from capture.study.rows import study_rows
    from citepanel.tables.saving import exported, save_export

    ending = out.suffix.lower().lstrip(".") if out else ""
    form = form or next((known for known in Format if known == (ending or "jsonl")), None)
    if form is None:
        raise InputError(f"End the name {out} in .xlsx, .csv or .jsonl, or give --format.")
    at_terminal = out is None and sys.stdout.isatty()
    if form is Format.XLSX and at_terminal:
        raise InputError("A workbook cannot be shown in a terminal. Add --out rows.xlsx.")
    found = study_rows(open_study(study), window, warn, all_attempts=all_attempts)
    data = exported(found, form, by_citation=by is Unit.CITATION)
    if out:
        save_export(data, out, study)
        say(f"Saved {counted(len(found), 'attempt' if all_attempts else 'trial')} to {out}.")
    elif at_terminal:
        print(inert(data.decode("utf-8-sig").replace("\r\n", "\n")), end="")
    else:
        write_data(data)
    if not found:
        say("There are no rows yet. Capture a window with `citepanel run W1`.")
