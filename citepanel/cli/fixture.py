"""`citepanel fixture`."""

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
from citepanel.cli.output import counted, one_line, say, warn

if TYPE_CHECKING:
    from citepanel.rule_tools.fixtures.checking import Verdict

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
    name: Annotated[str, typer.Argument(metavar="NAME", help="The new folder: what it proves.")],
    folder: Annotated[
        Path,
        typer.Option(
            "--dir", metavar="DIR", show_default=False, help="Where it goes. Default: fixtures."
        ),
    ] = Path("fixtures"),
    rule: RulesOption = None,
    engine: EngineOption = None,
    study: StudyOption = HERE,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which market of a trial's prompt.")
    ] = None,
    draw: DrawOption = None,
    attempt: AttemptOption = None,
    remove: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Words to replace as well; may be repeated."),
    ] = None,
    about: Annotated[str | None, typer.Option(metavar="TEXT", help="What the page proves.")] = None,
) -> None:
    """Make a fixture from a page, without its personal details."""
    from capture.rules.lookup import named_rule
    from citepanel.rule_tools.fixtures.adding import UnprovedError, make_fixture
    from citepanel.rule_tools.fixtures.folders import EXPECTED, PAGE, new_folder, write_folder
    from citepanel.rule_tools.named_page import Pick, saved_source

    target = new_folder(folder, name)
    rules = [named_rule(text) for text in rule or ()]
    saved = saved_source(source, Pick(study, engine, profile, draw, attempt))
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
    update: Annotated[bool, typer.Option("--update", help="Accept what has changed.")] = False,
) -> None:
    """Run the rules over fixtures, and show what has changed."""
    from capture.rules.lookup import rules_by_engine
    from citepanel.rule_tools.fixtures.checking import check_fixture
    from citepanel.rule_tools.fixtures.folders import fixtures_in

    rules = list(rules_by_engine(rule or ()).values())
    verdicts = []
    for fixture in fixtures_in(folder):
        verdicts.append(check_fixture(fixture, rules, update=update))
        _describe(verdicts[-1], update)
    _sum_up(verdicts, update)
    refused = any(verdict.refusal for verdict in verdicts)
    raise typer.Exit(2 if refused else int(any(verdict.fails for verdict in verdicts)))


def _describe(verdict: "Verdict", update: bool) -> None:
    for change in verdict.changes:
        print(one_line(f"{verdict.folder}: {change.heading}{' (accepted)' * change.is_accepted}"))
        for line in change.lines:
            print(one_line(f"  {line}"), flush=True)
    for note in verdict.notes:
        say(f"{verdict.folder}: {note}")
    if update and verdict.is_confirmed:
        say(
            f"{verdict.folder}: expected.toml was not rewritten, because a person has confirmed or "
            "written it. Mend the rule, or edit that file."
        )
    if verdict.refusal:
        say(f"Error: {verdict.refusal}")


def _sum_up(verdicts: list["Verdict"], update: bool) -> None:
    for name, number in Counter(x for verdict in verdicts for x in verdict.unrecorded).items():
        fate = "It has one now." if update else "--update records it."
        say(f"The rule {name} had no snapshot in {counted(number, 'fixture')}. {fate}")
    checked = [verdict for verdict in verdicts if not verdict.refusal]
    changed = sum(bool(verdict.changes) for verdict in checked)
    failing = sum(verdict.fails for verdict in checked)
    if refused := len(verdicts) - len(checked):
        result = f"{changed:,} changed, and {refused:,} more could not be checked."
    elif not changed:
        result = "Nothing has changed."
    elif update:
        result = f"{changed:,} changed: {changed - failing:,} accepted, {failing:,} still failing."
    else:
        result = f"{changed:,} changed. If the new readings are right, accept them with --update."
    say(f"Checked {counted(len(checked), 'fixture')}. {result}")
