"""`citepanel code publish`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import first_lines
from citepanel.cli import analysis_options as o
from citepanel.cli.code_options import Pair
from citepanel.cli.commands import command_line, in_study
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import one_line, say, warn

if TYPE_CHECKING:
    from citepanel.coding.publishing.release import Proposal

_SHOWN = 20
_OF_LEAKS = (
    "--mask withholds the prompts and log entries that are at fault. If a name is only an "
    "ordinary word there, add it to ordinary_words in study.toml."
)


def publish(
    study: StudyOption = HERE,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder. Default: package in the study."),
    ] = None,
    window: o.Windows = None,
    engine: o.Engines = None,
    profile: o.Profile = None,
    pair: Pair = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="That of the data set.")] = None,
    mask: Annotated[
        bool,
        typer.Option("--mask", help="Withhold any prompt or log entry that would fail the gate."),
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Approve the list of sites to be named, without asking.")
    ] = False,
) -> None:
    """Write a data package that names no provider."""
    from citepanel.analysis.choosing import Choice
    from citepanel.coding.coded import load_coded
    from citepanel.coding.publishing import release

    def approve(proposal: "Proposal") -> bool:
        _show(proposal)
        if yes or not sys.stdin.isatty():
            return yes
        return typer.confirm("Name these sites in public?", err=True)

    out = out or study / "package"
    coded = load_coded(study, Choice(window or (), engine or (), profile))
    wishes = release.Wishes(title or release.USUAL_TITLE, pair, mask)
    verdict = release.publish(coded, out, wishes, approve)
    if verdict.published:
        say(f"The gate is passed, and the package is in {out}. Read it before you upload it.")
        return
    if faults := verdict.open_codes or verdict.leaks:
        lines = ["The gate has failed, and no package is written:", *first_lines(faults, _SHOWN)]
        say("\n  ".join(map(one_line, lines)))
        todo = command_line("code", "sheet", "--todo", *in_study(study))
        say(_OF_LEAKS if verdict.leaks else f"Decide their codes in:\n  {todo}")
    else:
        say(
            "The list is not approved, so no package is written. To approve it, add --yes. "
            "To keep a site off it, change its code or add it to withheld_sites in study.toml."
        )
    raise typer.Exit(1)


def _show(proposal: "Proposal") -> None:
    from citepanel.cli.tables import print_table

    allowed, own = proposal.allowed, proposal.own
    print(f"Sites to be named: {len(proposal.named):,}\n")
    if proposal.named:
        print_table(["site", "source type", "citations"], proposal.named, labels=2)
    lists = {
        "Addresses to be published whole": proposal.whole_addresses,
        "Withheld too, as each holds the name of a withheld site": [
            f"{site} ({other})" for site, other in allowed.alike.items()
        ],
        "Withheld, but named with ordinary words, so that text is searched only for the domain": (
            allowed.names.ordinary
        ),
        "Masked": proposal.masked,
    }
    for heading, lines in lists.items():
        if lines:
            print("\n  ".join([f"\n{heading}:", *map(one_line, lines)]))
    if own:
        print(
            f"\nCitations of the author ({', '.join(own.hosts)}): {own.citations:,} of {own.of:,}."
        )
    else:
        print("\nNo site is listed as the author's own, under author_sites in study.toml.")
    sys.stdout.flush()
    for warning in proposal.warnings:
        warn(one_line(warning))
