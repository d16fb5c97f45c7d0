"""The `citepanel fixture` commands."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citepanel.cli.options import (
    HERE,
    AttemptOption,
    DrawOption,
    EngineOption,
    RulesOption,
    StudyOption,
)
from citepanel.cli.output import one_line, say, warn
from citepanel.tables.figures import counted

if TYPE_CHECKING:
    from citepanel.rule_tools.fixtures.checking import FixtureCheck

app = typer.Typer(
    help="Pin a page as a fixture, or check rules against fixtures.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def add(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A saved page, or a trial as WINDOW/ID.")
    ],
    name: Annotated[
        str,
        typer.Argument(metavar="NAME", help="The new folder's name, which says what it proves."),
    ],
    folder: Annotated[
        Path,
        typer.Option(
            "--dir",
            metavar="DIR",
            show_default=False,
            help="The folder of fixtures. Default: fixtures.",
        ),
    ] = Path("fixtures"),
    rule: RulesOption = None,
    engine: EngineOption = None,
    study: StudyOption = HERE,
    profile: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The profile of the trial, if there are several."),
    ] = None,
    draw: DrawOption = None,
    attempt: AttemptOption = None,
    remove: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="More words to redact; may be repeated."),
    ] = None,
    about: Annotated[str | None, typer.Option(metavar="TEXT", help="What the page proves.")] = None,
) -> None:
    """Make a fixture from a page, without its personal details."""
    from capture.rules.lookup import named_rule
    from citepanel.rule_tools.fixtures.adding import UnprovedError, make_fixture
    from citepanel.rule_tools.fixtures.folders import EXPECTED, PAGE, new_folder, write_folder
    from citepanel.rule_tools.named_page import AttemptFilter, saved_source

    target = new_folder(folder, name)
    rules = [named_rule(text) for text in rule or ()]
    saved = saved_source(source, AttemptFilter(study, engine, profile, draw, attempt))
    for note in saved.notes:
        say(note)
    try:
        fixture = make_fixture(saved, rules, remove or (), about)
    except UnprovedError as error:
        say(f"Error: No fixture was written, because {error}")
        raise typer.Exit(1) from None
    write_folder(target, fixture.files)
    read, size = fixture.read, len(fixture.files[PAGE])
    detail = read.reason or counted(len(read.citations), "citation")
    print(one_line(f"{target}: {read.outcome} by {read.rule} ({detail})"))
    print(f"Size: {size:,} bytes, {size / fixture.original_size:.0%} of {fixture.original_size:,}")
    apart = ", apart from the details replaced in it" * fixture.is_redacted
    print(one_line(f"Extraction unchanged{apart}: {', '.join(fixture.proved)}"))
    print("Removed:" if fixture.removed else "Removed: nothing")
    for kind, number in fixture.removed.items():
        print(f"{number:8,}  {kind}")
    for warning in fixture.warnings:
        warn(warning)
    say(f"Check {EXPECTED} against the page, and read {PAGE} over before you share it.")


@app.command()
def check(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="DIR", help="A fixture, or a folder of them. Default: fixtures."),
    ] = None,
    rule: RulesOption = None,
    update: Annotated[
        bool, typer.Option("--update", help="Accept the readings that have changed.")
    ] = False,
) -> None:
    """Run the rules over fixtures, and show what has changed."""
    from capture.rules.lookup import rules_by_engine
    from citepanel.rule_tools.fixtures.checking import check_fixture
    from citepanel.rule_tools.fixtures.folders import fixtures_in

    rules = list(rules_by_engine(rule or ()).values())
    results = []
    for fixture in fixtures_in(folder):
        results.append(check_fixture(fixture, rules, update=update))
        _describe(results[-1], update)
    _sum_up(results, update)
    refused = any(result.refusal for result in results)
    raise typer.Exit(2 if refused else int(any(result.fails for result in results)))


def _describe(result: "FixtureCheck", update: bool) -> None:
    for change in result.changes:
        print(one_line(f"{result.folder}: {change.heading}{' (accepted)' * change.is_accepted}"))
        for line in change.lines:
            print(one_line(f"  {line}"), flush=True)
    for note in result.notes:
        say(f"{result.folder}: {note}")
    if update and result.is_confirmed:
        say(
            f"{result.folder}: expected.toml was not rewritten, because a person has confirmed or "
            "written it. Mend the rule, or edit that file."
        )
    if result.refusal:
        say(f"Error: {result.refusal}")


def _sum_up(results: list["FixtureCheck"], update: bool) -> None:
    for name, number in Counter(rule for result in results for rule in result.unrecorded).items():
        advice = "It has one now." if update else "--update records it."
        say(f"The rule {name} had no snapshot in {counted(number, 'fixture')}. {advice}")
    checked = [result for result in results if not result.refusal]
    changed = sum(bool(result.changes) for result in checked)
    failing = sum(result.fails for result in checked)
    if refused := len(results) - len(checked):
        summary = f"{changed:,} changed, and {refused:,} more could not be checked."
    elif not changed:
        summary = "Nothing has changed."
    elif update:
        summary = f"{changed:,} changed: {changed - failing:,} accepted, {failing:,} still failing."
    else:
        summary = f"{changed:,} changed. If the new readings are right, accept them with --update."
    say(f"Checked {counted(len(checked), 'fixture')}. {summary}")
