"""`citepanel code`: drafting and deciding codes, checking them, and publishing the results."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from citepanel.cli import analysis_options as o
from citepanel.cli import fetching
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import say
from citepanel.tables.figures import counted

Coder = Annotated[
    str | None,
    typer.Option(
        "--coder", metavar="NAME", help="The coder's name, for the log. It is not published."
    ),
]
SheetOut = Annotated[
    Path | None,
    typer.Option(
        "--out",
        metavar="FILE",
        help="The .xlsx or .csv file to write. Default: a file in the study's sheets/.",
    ),
]
Pair = Annotated[
    tuple[str, str] | None,
    typer.Option(
        "--pair", metavar="A B", help="The two windows that T7 compares. Default: the last two."
    ),
]

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Code the sources, tabulate them and publish the data.",
)


@app.command()
def draft(
    study: StudyOption = HERE,
    window: o.Windows = None,
    offline: fetching.OfflineOption = False,
    retry: fetching.RetryOption = False,
    pause: fetching.PauseOption = None,
    base_url: fetching.StandInOption = None,
) -> None:
    """Draft the codes of each cited site and page, by rule."""
    from citepanel.analysis.selection import Choice
    from citepanel.cli.display import coding as display
    from citepanel.coding.codebook import keep_codebook
    from citepanel.coding.coded import load_coded
    from citepanel.coding.drafting import drafts

    options = fetching.checked_fetch_options(pause, base_url, offline=offline, retry=retry)
    coded = load_coded(study, Choice(window or ()))
    if keep_codebook(coded.study):
        say(f"The codes are in {coded.study.codebook_path}. Change that file to use your own.")
    try:
        drafted = drafts.draft(coded, options, fetching.show_progress)
    except KeyboardInterrupt:
        say("\nStopped. The pages so far are kept: type the command again to go on.")
        raise typer.Exit(1) from None
    fetching.say_fetch_counts(drafted.fetched)
    say(f"Drafts that are new or have changed: {drafted.changes:,}.")
    display.print_coding_progress(drafted.coded, drafted.warnings)
    say(
        f"Drafts are only suggestions. Decide on them in:\n  {display.code_command(study, 'sheet')}"
    )


@app.command()
def sheet(
    study: StudyOption = HERE,
    out: SheetOut = None,
    window: o.Windows = None,
    todo: Annotated[
        bool, typer.Option("--todo", help="List only the sites and pages that are not decided yet.")
    ] = False,
    changes: Annotated[
        bool, typer.Option("--changes", help="Write the log of every change instead.")
    ] = False,
) -> None:
    """Write the spreadsheet in which a person decides the codes."""
    from citepanel.analysis.selection import Choice
    from citepanel.cli.display import coding as display
    from citepanel.coding.coded import load_coded
    from citepanel.coding.sheets import saving

    out = out or study / "sheets" / ("changes.xlsx" if changes else "codes.xlsx")
    coded = load_coded(study, Choice(window or ()))
    if changes:
        say(f"Saved {counted(saving.save_changes(coded, out), 'change')} to {out}.")
        return
    rows = saving.save_coding_sheet(coded, out, only_open=todo)
    display.print_warnings(*coded.sample.warnings, *coded.log.warnings)
    say(f"Saved {counted(rows, 'row')} to {out}. Fill it in, save it, and then:")
    say(f"  {display.code_command(study, 'apply', str(out))}")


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
    from citepanel.cli.display import coding as display
    from citepanel.coding.sheets.decisions import apply_codes

    coded, new = apply_codes(study, source, coder)
    display.say_decided(new.decisions)
    display.print_coding_progress(coded, new.warnings)


@app.command()
def reliability(
    study: StudyOption = HERE,
    score: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score the second reader's filled-in sheet.")
    ] = None,
    resolve: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Apply the filled-in sheet of disagreements."),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Draw another round. Earlier ones stay listed.")
    ] = False,
    seed: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=10**15,
            help="The seed of the draw. Default: 1, or the highest so far plus 1.",
        ),
    ] = None,
    window: o.Windows = None,
    out: SheetOut = None,
    coder: Coder = None,
    as_json: o.AsJson = False,
) -> None:
    """Draw a blind sample for a second reader, and score it."""
    from citepanel.cli.display import coding as display
    from citepanel.coding.reliability.steps import StepOptions, take_step
    from citepanel.coding.tables.output import agreement_tables

    options = StepOptions(score, resolve, fresh, seed, window or (), out, coder)
    step = take_step(study, options, say, display.print_warnings)
    if resolve:
        display.say_resolved(step)
    if step.next_sheet:
        display.say_next_sheet(step.next_sheet, step.coded.study.folder)
    agreement, is_low = agreement_tables(step.coded)
    display.print_agreement(step.coded, agreement, as_json=as_json)
    if score and is_low:
        raise typer.Exit(1)


@app.command()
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
        str | None, typer.Option(metavar="NAME", help="Print only this table, such as T3.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The folder to write. Default: reports/tables in the study."
        ),
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Write T1 to T11 and the facts of the method."""
    from citepanel.analysis.selection import Choice
    from citepanel.cli.display import coding as display
    from citepanel.coding.tables.output import save_tables

    out = out or study / "reports" / "tables"
    choice = Choice(window or (), engine or (), profile)
    saved = save_tables(study, choice, out, by=by, pair=pair, name=table)
    display.print_paper_tables(saved, as_json=as_json)
    say(f"Saved in {out}: tables.md, tables.json, a CSV file for each table, and method.md.")


@app.command()
def publish(
    study: StudyOption = HERE,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The new folder to write. Default: package in the study."),
    ] = None,
    window: o.Windows = None,
    engine: o.Engines = None,
    profile: o.Profile = None,
    pair: Pair = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The title of the data set.")
    ] = None,
    mask: Annotated[
        bool,
        typer.Option("--mask", help="Withhold any prompt or log entry that would fail the gate."),
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Approve the list of sites to be named, without asking.")
    ] = False,
) -> None:
    """Write a data package that names no provider."""
    from citepanel.analysis.selection import Choice
    from citepanel.cli.display import coding as display
    from citepanel.coding.coded import load_coded
    from citepanel.coding.publishing import release

    def approve(proposal: release.Proposal) -> bool:
        display.print_proposal(proposal)
        if yes or not sys.stdin.isatty():
            return yes
        return typer.confirm("Name these sites in public?", err=True)

    out = out or study / "package"
    coded = load_coded(study, Choice(window or (), engine or (), profile))
    options = release.PublishOptions(title or release.DEFAULT_TITLE, pair, mask)
    result = release.publish(coded, out, options, approve)
    if not result.published:
        display.say_why_unpublished(result, study)
        raise typer.Exit(1)
    say(f"The gate is passed, and the package is in {out}. Read it before you upload it.")
