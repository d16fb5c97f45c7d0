"""Which reading counts for an attempt, and which attempt for a trial."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Protocol, TypeVar

from capture.study.records import Ending, PageType, Selection
from extractors.finding import Stamp
from extractors.outcomes import Engine, Outcome

_OUTCOME_OF_ENDING = {
    Ending.TIMED_OUT: Outcome.INCOMPLETE,
    Ending.CUT: Outcome.INCOMPLETE,
    Ending.REFUSED: Outcome.WALLED,
    Ending.FAILED: Outcome.ERROR,
}


class _Read(Protocol):
    @property
    def stamp(self) -> Stamp | None: ...
    @property
    def read_at(self) -> datetime: ...


class _Tried(Protocol):
    @property
    def attempt(self) -> int: ...
    @property
    def started_at(self) -> datetime: ...
    @property
    def outcome(self) -> Outcome: ...


class Ended(Protocol):
    """An attempt, or a file that is to be imported as one."""

    @property
    def outcome(self) -> Outcome | None: ...
    @property
    def is_unpaid(self) -> bool: ...


Read = TypeVar("Read", bound=_Read)
Tried = TypeVar("Tried", bound=_Tried)


def forced_outcome(ending: Ending, read: Outcome) -> Outcome | None:
    """What a bad ending makes of a reading. A wall or an error notice on the page explains one."""
    if ending is Ending.FINISHED or read is Outcome.WALLED:
        return None
    explained = read is Outcome.ERROR and ending in (Ending.TIMED_OUT, Ending.CUT)
    return None if explained else _OUTCOME_OF_ENDING[ending]


def is_doubtful(ending: Ending, outcome: Outcome, page_type: PageType) -> bool:
    """Whether the rule may be at fault: it made nothing of a load that the lane saw finish."""
    if outcome is Outcome.INCOMPLETE and page_type == "json":
        return False  # The response says so itself.
    return ending is Ending.FINISHED and outcome in (Outcome.UNRECOGNISED, Outcome.INCOMPLETE)


def selected_rules(selections: Iterable[Selection]) -> dict[tuple[str, Engine], list[Stamp]]:
    """For each window and engine, the latest first."""
    rules: dict[tuple[str, Engine], list[Stamp]] = {}
    for one in sorted(selections, key=lambda one: one.selected_at):
        rules.setdefault((one.window, one.engine), []).insert(0, one.stamp)
    return rules


def selected(readings: Sequence[Read], rules: Iterable[Stamp]) -> Read | None:
    """The latest reading by the first of the rules that has one, or else that made at capture."""
    if len(readings) < 2:
        return readings[0] if readings else None
    readings = sorted(readings, key=lambda reading: reading.read_at)
    chosen = (one for rule in rules for one in reversed(readings) if one.stamp == rule)
    return next(chosen, readings[0])


def in_order(tries: Iterable[Tried]) -> list[Tried]:
    """By number first: clocks are put back, and differ between machines."""
    return sorted(tries, key=lambda one: (one.attempt, one.started_at))


def counted(tries: Sequence[Tried]) -> Tried:
    """The earliest attempt that may not be retried, or else the last."""
    return next((one for one in tries if not one.outcome.may_be_retried), tries[-1])


def attempts_used(tries: Iterable[Ended]) -> int:
    """A wall or an unpaid call shows no answer, so it uses up no attempt."""
    return sum(not (one.outcome is Outcome.WALLED or one.is_unpaid) for one in tries)


def may_be_retried(tries: Sequence[Ended], max_attempts: int) -> bool:
    all_failed = all(one.outcome and one.outcome.may_be_retried for one in tries)
    return all_failed and attempts_used(tries) < max_attempts
