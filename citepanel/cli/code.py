"""`citepanel code`, and its commands for drafting and deciding codes."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citepanel.cli import analysis_options as o
from citepanel.cli import fetching
from citepanel.cli.code_options import Coder, SheetOut
from citepanel.cli.code_publish import publish
from citepanel.cli.code_reliability import reliability, say_decided
from citepanel.cli.code_tables import tables
from citepanel.cli.commands import command_line, in_study
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import counted, one_line, say, warn

if TYPE_CHECKING:
    from citepanel.coding.coded import Coded

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Code the sources, tabulate them and publish the data.",
)


@app.command()
def draft(
    study: StudyOption = HERE,
    window: o.Windows = None,
    offline: fetching.Offline = False,
    retry: fetching.Retry = False,
    pause: fetching.Pause = None,
    base_url: fetching.StandIn = None,
) -> None:
    """Draft the codes of each cited site and page, by rule."""
    from citepanel.analysis.choosing import Choice
    from citepanel.coding.codebook import keep_codebook
    from citepanel.coding.coded import load_coded
    from citepanel.coding.drafting import drafts

    manner = fetching.manner(pause, base_url, offline=offline, retry=retry)
    coded = load_coded(study, Choice(window or ()))
    if keep_codebook(coded.study):
        say(f"The codes are in {coded.study.codebook_path}. Change that file to use your own.")
    try:
        done = drafts.draft(coded, manner, fetching.show_progress)
    except KeyboardInterrupt:
        say("\nStopped. The pages so far are kept: type the command again to go on.")
        raise typer.Exit(1) from None
    fetching.say_of_fetches(done.fetched)
    say(f"Drafts that are new or have changed: {done.changes:,}.")
    _print_standing(done.coded, done.warnings)
    say(f"Drafts are only suggestions. Decide on them in:\n  {_next('sheet', study)}")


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
    for warning in (*coded.sample.warnings, *coded.log.warnings):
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
