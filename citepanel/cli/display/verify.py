"""What `citepanel verify` prints beside its tables: progress, flagged statements and tickets."""

import sys
import time
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from citepanel.cli.output import one_line, say

if TYPE_CHECKING:
    from citepanel.crawlers.log_reader import LineCounts
    from citepanel.tables.table import AnalysisResult, Table

_SECONDS_BETWEEN_LOG_MESSAGES = 5
_SECONDS_BETWEEN_JUDGING_MESSAGES = 10


def log_progress() -> Callable[["LineCounts"], None]:
    """Returns a function that says, every few seconds, how much of a log has been read."""
    say_if_due = _throttled_say(_SECONDS_BETWEEN_LOG_MESSAGES)

    def show(counts: "LineCounts") -> None:
        share = counts.log.share_read
        percentage = "" if share is None else f" ({share:.0%})"
        say_if_due(f"Reading {counts.log.name}: {counts.lines:,} lines{percentage}")

    return show


def judging_progress(noun: str) -> Callable[[int, int], None]:
    """Returns a function that shows how many claims or pairs have been judged."""
    say_if_due = _throttled_say(_SECONDS_BETWEEN_JUDGING_MESSAGES)

    def show(done: int, total: int) -> None:
        text = f"Judged: {done:,} of {total:,} {noun}"
        if sys.stderr.isatty():
            # Any message that comes next is longer, so it overwrites the whole of this one.
            print(text, end="\n" if done == total else "\r", file=sys.stderr, flush=True)
        else:
            say_if_due(text)

    return show


def print_statements(table: "Table") -> None:
    """Prints each statement that `verify readiness` flagged, with its faults below it."""
    by_statement = groupby(table.frame.to_dicts(), itemgetter("section", "statement"))
    for (section, text), faults in by_statement:
        print(one_line(f"[{section}] {text}" if section else text))
        for line in faults:
            print(one_line(f"    {line['fault']} ({line['words']}). {line['remedy']}"))
        print()


def print_tickets(result: "AnalysisResult", top: int) -> None:
    """Prints the findings of `verify repairs`, its first `top` tickets and its notes."""
    from citepanel.verification.repairs.tables import card

    lines = result.tables[0].frame.to_dicts()
    print(*map(one_line, result.findings), sep="\n")
    for heading, parts in map(card, lines[:top]):
        print(f"\n{one_line(heading)}")
        for label, text in parts:
            print(one_line(f"  {label + ':':17}{text}"))
    if lines[top:]:
        print(f"\n{len(lines) - top:,} more with --top {len(lines)}, --csv or --out repairs.md")
    print("", *result.notes, sep="\n")
    sys.stdout.flush()


def _throttled_say(seconds: float) -> Callable[[str], None]:
    """Returns a `say` that drops a message unless this long has passed since the last one."""
    last_time = time.monotonic()

    def say_if_due(message: str) -> None:
        nonlocal last_time
        if time.monotonic() - last_time >= seconds:
            last_time = time.monotonic()
            say(message)

    return say_if_due
