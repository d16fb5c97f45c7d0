"""Prints the results of the `citepanel code` commands."""

import sys
from collections.abc import Sequence
from pathlib import Path

from capture.errors import first_lines
from capture.study.coding_records import Decision
from citepanel.cli.display.tables import print_table
from citepanel.cli.output import command_line, one_line, say, study_option, warn, write_data
from citepanel.coding.codebook import FIELDS, UNCODED
from citepanel.coding.coded import NO_ADDRESS, CodedStudy
from citepanel.coding.publishing.release import Proposal, PublishResult
from citepanel.coding.reliability.rounds import rounds_in
from citepanel.coding.reliability.steps import NextSheet, StepResult
from citepanel.coding.tables import files
from citepanel.coding.tables.output import TablesToPrint
from citepanel.tables.figures import counted

_LINES_SHOWN = 20


def code_command(study: Path, *words: str) -> str:
    """Returns a `citepanel code` command for the user to type next."""
    return command_line("code", *words, *study_option(study))


def print_warnings(*warnings: str) -> None:
    """Prints each warning on one line, after any data that is waiting on stdout."""
    sys.stdout.flush()
    for warning in warnings:
        warn(one_line(warning))


def print_coding_progress(coded: CodedStudy, warnings: list[str]) -> None:
    """Prints how many sites and citations are decided, drafted and uncoded."""
    rows, sites = coded.rows.drop_nulls("site"), coded.sites_by_state
    lines: list[list[object]] = [["sites, by type and country", *map(len, sites.values())]]
    for field in FIELDS:
        drafts, uncoded = int(rows[f"{field}_is_draft"].sum()), int((rows[field] == UNCODED).sum())
        codable = int((rows[field] != NO_ADDRESS).sum())
        lines.append([f"citations, by {field}", codable - drafts - uncoded, drafts, uncoded])
    print_table(["", *sites], lines)
    print_warnings(*coded.sample.warnings, *warnings, *coded.warnings())


def say_decided(decisions: Sequence[Decision]) -> None:
    """Counts the decisions and lists the changes, so that no decided code changes unseen."""
    new = sum(decision.was is None and decision.code is not None for decision in decisions)
    changes = [decision for decision in decisions if decision.was not in (None, decision.code)]
    say(f"Codes decided: {new:,}. Changed or taken back: {len(changes):,}.")
    for change in changes[:_LINES_SHOWN]:
        unit = change.page or change.site
        say(one_line(f"  {unit}: {change.was} to {change.code or 'none'} ({change.field})"))
    if len(changes) > _LINES_SHOWN:
        say("  For the rest, see `citepanel code sheet --changes`.")


def say_resolved(step: StepResult) -> None:
    count = sum(record.kind == "settlement" for record in step.resolved)
    say(f"Logged {counted(count, 'resolution')}.")
    say_decided([record for record in step.resolved if record.kind == "decision"])


def say_next_sheet(sheet: NextSheet, study: Path) -> None:
    who, flag = ("A second person", "--score") if sheet.is_blind else ("Either reader", "--resolve")
    command = code_command(study, "reliability", flag, str(sheet.path))
    say(f"{who} fills in {sheet.path}. Then:\n  {command}")


def print_agreement(coded: CodedStudy, tables: TablesToPrint, *, as_json: bool) -> None:
    """Prints the tables of agreement, or only the notes on the rounds if none is scored."""
    if as_json or any(round_.reading for round_ in rounds_in(coded.log)):
        print_paper_tables(tables, as_json=as_json)
    else:
        say(" ".join(tables.chosen[0].notes))
        print_warnings(*tables.warnings)


def print_paper_tables(tables: TablesToPrint, *, as_json: bool) -> None:
    if as_json:
        write_data(files.as_json(tables.paper, tables.chosen, tables.facts, tables.warnings))
    for table in () if as_json else tables.chosen:
        print(f"\n{files.title_of(table)}")
        for display in tables.paper.displays(table):
            print(f"\n{one_line(display.title)}" if display.title else "")
            print_table(display.header, display.texts, labels=0, words=display.text_columns)
        print("".join(f"\n{one_line(note)}" for note in files.notes_of(table)))
    print_warnings(*tables.warnings)


def print_proposal(proposal: Proposal) -> None:
    """Prints what a package would disclose and withhold, for a person to approve."""
    allowed, own = proposal.allowed, proposal.own
    print(f"Sites to be named: {len(proposal.named):,}\n")
    if proposal.named:
        print_table(["site", "source type", "citations"], proposal.named, labels=2)
    lists = {
        "Addresses to be published whole": proposal.whole_addresses,
        "Sites withheld because each holds a withheld name": [
            f"{site} ({other})" for site, other in allowed.lookalikes.items()
        ],
        "Withheld sites whose names are ordinary words, so text is searched only for the domain": (
            allowed.names.ordinary_sites
        ),
        "Masked": proposal.masked,
    }
    for heading, lines in lists.items():
        if lines:
            print("\n  ".join([f"\n{heading}:", *map(one_line, lines)]))
    if own:
        hosts = ", ".join(own.hosts)
        print(f"\nCitations of the author ({hosts}): {own.citations:,} of {own.all_citations:,}.")
    else:
        print("\nNo site is listed as the author's own, under author_sites in study.toml.")
    print_warnings(*proposal.warnings)


def say_why_unpublished(result: PublishResult, study: Path) -> None:
    if not (faults := result.open_codes or result.leaks):
        say(
            "The list is not approved, so no package is written. To approve it, add --yes. "
            "To keep a site off it, change its code or add it to withheld_sites in study.toml."
        )
        return
    lines = ["The gate has failed, and no package is written:", *first_lines(faults, _LINES_SHOWN)]
    say("\n  ".join(map(one_line, lines)))
    if result.leaks:
        say(
            "--mask withholds the prompts and log entries that are at fault. If a name is only an "
            "ordinary word there, add it to ordinary_words in study.toml."
        )
    else:
        say(f"Decide their codes in:\n  {code_command(study, 'sheet', '--todo')}")
