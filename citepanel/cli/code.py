"""`citepanel code`, and its commands for drafting and deciding codes."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli.code_options import Coder, SheetOut
from citepanel.cli.code_publish import publish
from citepanel.cli.code_reliability import reliability, say_decided
from citepanel.cli.code_tables import tables
from citepanel.cli.commands import command_line, in_study
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import counted, one_line, say, warn

if TYPE_CHECKING:
    from collections import Counter

    from citepanel.coding.coded import Coded
    from citepanel.coding.drafting.fetching import Manner

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Code the sources, tabulate them and publish the data.",
)


@app.command()
def draft(
    study: StudyOption = HERE,
    window: o.Windows = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Fetch nothing: use the pages that the study holds.")
    ] = False,
    retry: Annotated[
        bool, typer.Option("--retry", help="Ask again for pages that failed or were blocked.")
    ] = False,
    pause: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Between two requests to one site. Default: 2."),
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Ask this server in place of every site.")
    ] = None,
) -> None:
    """Draft the codes of each cited site and page, by rule."""
    from citepanel.analysis.choosing import Choice
    from citepanel.coding.codebook import keep_codebook
    from citepanel.coding.coded import load_coded
    from citepanel.coding.drafting import drafts

    manner = _manner(pause, base_url, offline=offline, retry=retry)
    coded = load_coded(study, Choice(window or ()))
    if keep_codebook(coded.study):
        say(f"The codes are in {coded.study.codebook_path}. Change that file to use your own.")
    try:
        done = drafts.draft(coded, manner, _show_progress)
    except KeyboardInterrupt:
        say("\nStopped. The pages so far are kept: type the command again to go on.")
        raise typer.Exit(1) from None
    _say_of_fetches(done.fetched)
    say(f"Drafts that are new or have changed: {done.changes:,}.")
    _print_standing(done.coded, done.warnings)
    say(f"Drafts are only suggestions. Decide on them in:\n  {_next('sheet', study)}")


def _manner(pause: float | None, url: str | None, *, offline: bool, retry: bool) -> "Manner | None":
    from capture.base_url import checked_base_url
    from citepanel.coding.drafting.fetching import USUAL_PAUSE, Manner

    if offline and (retry or url):
        raise InputError("--offline fetches nothing. Leave it out, or --retry and --base-url.")
    if pause is not None and not (math.isfinite(pause) and pause >= 0):
        raise InputError("--pause must be a number of seconds, such as 2.")
    stand_in = url and checked_base_url(url, example="http://127.0.0.1:8000")
    return None if offline else Manner(USUAL_PAUSE if pause is None else pause, stand_in, retry)


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(
            f"\rFetching: {done:,} of {total:,} sites", end="\n" * (done == total), file=sys.stderr
        )
    elif done and done % 50 == 0:
        say(f"Fetching: {done:,} of {total:,} sites")


def _say_of_fetches(endings: "Counter[str]") -> None:
    from citepanel.coding.drafting.fetching import NOT_REQUESTED

    if endings:
        say(f"Pages: {', '.join(f'{count:,} {name}' for name, count in endings.most_common())}.")
    if endings["failed"] or endings["blocked"]:
        say("--retry asks again for those that failed or were blocked.")
    if endings[NOT_REQUESTED]:
        say(
            "A page is not requested if its address is private, if its site has asked for fewer "
            "requests, or if only a server on this machine cited it."
        )


def _print_standing(coded: "Coded", warnings: list[str]) -> None:
    from citepanel.cli.tables import print_table
    from citepanel.coding.codebook import FIELDS, UNCODED
    from citepanel.coding.coded import NO_ADDRESS

    rows, sites = coded.rows.drop_nulls("site"), coded.standing
    lines: list[list[object]] = [["sites, by type and country", *map(len, sites.values())]]
    for field in FIELDS:
        drafts, uncoded = int(rows[f"{field}_is_draft"].sum()), int((rows[field] == UNCODED).sum())
        whole = int((rows[field] != NO_ADDRESS).sum())
        lines.append([f"citations, by {field}", whole - drafts - uncoded, drafts, uncoded])
    print_table(["", *sites], lines)
    sys.stdout.flush()
    for warning in (*coded.sample.warnings, *warnings, *coded.warnings()):
        warn(one_line(warning))


def _next(command: str, study: Path, *words: str) -> str:
    return command_line("code", command, *words, *in_study(study))


@app.command()
def sheet(
    study: StudyOption = HERE,
    out: SheetOut = None,
    window: o.Windows = None,
    todo: Annotated[bool, typer.Option("--todo", help="Only what is not decided yet.")] = False,
    changes: Annotated[
        bool, typer.Option("--changes", help="Write the log of every change instead.")
    ] = False,
) -> None:
    """Write the spreadsheet in which a person decides the codes."""
    from citepanel.analysis.choosing import Choice
    from citepanel.coding.coded import load_coded
    from citepanel.coding.sheets import saving

    out = out or study / "sheets" / ("changes.xlsx" if changes else "codes.xlsx")
    coded = load_coded(study, Choice(window or ()))
    if changes:
        say(f"Saved {counted(saving.save_changes(coded, out), 'change')} to {out}.")
        return
    rows = saving.save_coding_sheet(coded, out, only_open=todo)
    for warning in coded.log.warnings:
        warn(one_line(warning))
    say(f"Saved {counted(rows, 'row')} to {out}. Fill it in, save it, and then:")
    say(f"  {_next('apply', study, str(out))}")


@app.command()
def apply(
    source: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A filled-in sheet, or an earlier study's folder."),
    ],
    study: StudyOption = HERE,
    coder: Coder = None,
) -> None:
    """Take the codes from a filled-in sheet or an earlier study."""
    from capture.study.folder import open_study
    from citepanel.coding.codebook import keep_codebook
    from citepanel.coding.coded import load_coded
    from citepanel.coding.drafting.drafts import log_decisions
    from citepanel.coding.log import changing_codes
    from citepanel.coding.sheets.applying import from_sheet
    from citepanel.coding.sheets.earlier import from_study

    with changing_codes(open_study(study)):
        coded = load_coded(study)
        applied = (from_study if source.is_dir() else from_sheet)(coded, source, coder)
        keep_codebook(coded.study)
        coded = log_decisions(coded, applied.decisions)
    say_decided(applied.decisions)
    _print_standing(coded, applied.warnings)


for command in (reliability, tables, publish):
    app.command()(command)
