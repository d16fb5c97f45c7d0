"""`citepanel rows`."""

import sys
from collections.abc import Iterator
from dataclasses import astuple
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli.display.results import print_pieces
from citepanel.cli.option_groups import with_option_groups
from citepanel.cli.options import HERE, StudyOption, WindowArgument
from citepanel.cli.output import one_line, say, warn
from citepanel.tables.figures import counted

if TYPE_CHECKING:
    from capture.study.folder import Study
    from capture.study.rows import Row
    from citepanel.analysis.brand_lines import BrandLines
    from citepanel.tables.rows import LongTable


class _RowFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"


class _LineUnit(StrEnum):
    TRIAL = "trial"
    CITATION = "citation"
    BRAND = "brand"


@with_option_groups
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
            metavar="trial|citation|brand",
            case_sensitive=False,
            help="What a line stands for. Default: trial.",
            show_default=False,
        ),
    ] = _LineUnit.TRIAL,
    prompt: Annotated[
        str | None,
        typer.Option(metavar="ID|WORDS", help="Give only this prompt, named by its id or wording."),
    ] = None,
    all_attempts: Annotated[
        bool, typer.Option("--all-attempts", help="Include attempts that were later retried.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    *,
    brand_options: o.BrandOptions,
) -> None:
    """Print a study's rows, or save them for a spreadsheet."""
    from capture.study.folder import open_study
    from capture.study.rows import iter_rows
    from citepanel.tables.saving import save_output

    file_format = _chosen_format(file_format, out)
    _check_options_fit(by, brand_options, all_attempts=all_attempts)
    opened = open_study(study)
    windows = opened.chosen_windows(window)  # A mistake in these is refused before --out is made.
    prompt_id = None if prompt is None else _prompt_id(opened, windows, prompt)
    count = 0

    def chosen_rows() -> Iterator["Row"]:
        nonlocal count
        for row in iter_rows(study, window, all_attempts=all_attempts, warn=warn):
            if prompt_id in (None, row.prompt_id):
                count += 1
                yield row

    if by is _LineUnit.BRAND:
        lines = _brand_lines(opened, windows, brand_options, prompt_id)
        pieces, count = _table_pieces(lines, file_format), lines.trial_count
    else:
        pieces = _pieces(chosen_rows(), file_format, by)
    if out:
        save_output(pieces, out, study)
        say(f"Saved {counted(count, 'attempt' if all_attempts else 'trial')} to {out}.")
    else:
        print_pieces(pieces)
    if not count:
        say("There are no rows yet. Capture a window with `citepanel run W1`.")


def _chosen_format(given: _RowFormat | None, out: Path | None) -> _RowFormat:
    ending = out.suffix.lower().lstrip(".") if out else ""
    chosen = given or next((known for known in _RowFormat if known == (ending or "jsonl")), None)
    if chosen is None:
        raise InputError(f"End the name {out} in .xlsx, .csv or .jsonl, or give --format.")
    if chosen is _RowFormat.XLSX and out is None and sys.stdout.isatty():
        raise InputError("A workbook cannot be shown in a terminal. Add --out rows.xlsx.")
    return chosen


def _check_options_fit(by: _LineUnit, brand_options: o.BrandOptions, *, all_attempts: bool) -> None:
    if by is _LineUnit.BRAND and all_attempts:
        raise InputError(
            "--by brand has one attempt for each trial, so that its sums count no trial twice. "
            "Leave out --all-attempts, or use it with --by trial."
        )
    if by is not _LineUnit.BRAND and any(astuple(brand_options)):
        raise InputError("Only --by brand looks for brands. Add it, or leave out their options.")


def _prompt_id(study: "Study", windows: list[str], typed: str) -> str:
    """Chooses among the prompts that these windows asked, and says which if it was not its id."""
    from capture.study.rows import read_window
    from citepanel.analysis.prompt_choice import chosen_prompt

    asked = {row.prompt_id: row.prompt for name in windows for row in read_window(study, name).rows}
    if (prompt_id := chosen_prompt(typed, asked)) != typed:
        say(one_line(f"The prompt is {prompt_id}: {asked[prompt_id]}"))
    return prompt_id


def _brand_lines(
    study: "Study", windows: list[str], options: o.BrandOptions, prompt_id: str | None
) -> "BrandLines":
    from citepanel.analysis.brand_lines import BrandLines
    from citepanel.analysis.brands import no_brand, tracked_brands

    if not (brands := tracked_brands(study.settings(), options.flags())):
        raise no_brand()
    lines = BrandLines(study, windows, brands, prompt_id)
    for warning in lines.warnings:
        warn(warning)
    return lines


def _pieces(trial_rows: Iterator["Row"], file_format: _RowFormat, by: _LineUnit) -> Iterator[bytes]:
    """Yields the file a piece at a time. Whole rows as JSON Lines need no table library."""
    if file_format is _RowFormat.JSONL and by is _LineUnit.TRIAL:
        from citepanel.tables.json_lines import json_rows

        yield from json_rows(trial_rows)
        return
    from citepanel.tables.rows import rows_by_citation, rows_by_trial

    flat = rows_by_citation(trial_rows) if by is _LineUnit.CITATION else rows_by_trial(trial_rows)
    yield from _table_pieces(flat, file_format)


def _table_pieces(table: "LongTable", file_format: _RowFormat) -> Iterator[bytes]:
    writers = {
        _RowFormat.JSONL: table.as_json_lines,
        _RowFormat.CSV: table.as_csv,
        _RowFormat.XLSX: table.as_xlsx,
    }
    return writers[file_format]()
