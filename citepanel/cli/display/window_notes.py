"""The notes on a window that both `status` and the end of `run` show."""

from collections.abc import Iterator
from pathlib import Path

from capture.study.status import WindowStatus
from capture.window.budget import dollars
from citepanel.cli.output import command_line, debug_command, study_option
from citepanel.tables.figures import counted
from extractors.outcomes import Outcome


def window_notes(window: WindowStatus, study: Path) -> Iterator[str]:
    """Yields what a reader of the window's figures should know."""
    yield from _misreadings(window, study)
    if cost := sum(tally.estimated_cost for tally in window.tallies):
        yield f"The window's API calls cost about {dollars(cost)}."
    if lost := window.total("lost_loads"):
        yield f"{counted(lost, 'load')} began and never got a row; see lost_loads in the rows."
    if late := window.total("late"):
        yield f"{counted(late, 'trial')} came late, after the window's time had run out."
    if imported := window.total("imported"):
        yield f"{counted(imported, 'trial')} came from files that were imported."
    if unresolved := window.total("unresolved"):
        cited = window.total("citations")
        yield f"No address for {unresolved:,} of {cited:,} citations ({unresolved / cited:.1%})."
    if window.links_to_follow:
        follow = command_line("study", "resolve", *study_option(study))
        yield f"{counted(window.links_to_follow, 'redirect')} left for `{follow}`."


def _misreadings(window: WindowStatus, study: Path) -> Iterator[str]:
    for tally in window.tallies:
        if tally.misread:
            unread = tally.outcomes[Outcome.UNRECOGNISED]
            faults = [f"{counted(unread, 'page')} could not be read"] if unread else []
            if tally.mismatches:
                faults.append(f"{counted(tally.mismatches, 'row')} may have the wrong citations")
            yield f"On {tally.engine}, {' and '.join(faults)}. To see why:"
            yield f"  {debug_command(tally.misread, study)}"
