"""Which reading counts for an attempt, which attempt for a trial, and what may be retried."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol, TypeVar

from capture.study.records import Reading, Selection
from extractors.finding import Stamp
from extractors.outcomes import Engine, Outcome


class _Numbered(Protocol):
    @property
    def attempt(self) -> int: ...
    @property
    def started_at(self) -> datetime: ...
    @property
    def outcome(self) -> Outcome: ...


_Row = TypeVar("_Row", bound=_Numbered)


class AttemptResult(NamedTuple):
    """How an attempt ended, as far as that decides whether its trial may be retried."""

    outcome: Outcome | None
    """The outcome, or None for an imported file that has not been read yet."""
    is_unpaid: bool
    """Whether an API refused the call for an empty balance, a spent quota or a lack of billing."""


def selected_rules(selections: Iterable[Selection]) -> dict[tuple[str, Engine], list[Stamp]]:
    """Lists the rules that were selected for each window and engine, the latest first."""
    rules: dict[tuple[str, Engine], list[Stamp]] = {}
    for selection in sorted(selections, key=lambda selection: selection.selected_at):
        rules.setdefault((selection.window, selection.engine), []).insert(0, selection.stamp)
    return rules


def selected(readings: Sequence[Reading], rules: Iterable[Stamp]) -> Reading | None:
    """Returns the latest reading by the first rule that has one, or else the earliest reading."""
    if len(readings) < 2:
        return readings[0] if readings else None
    readings = sorted(readings, key=lambda reading: reading.read_at)
    chosen = (reading for rule in rules for reading in reversed(readings) if reading.stamp == rule)
    return next(chosen, readings[0])


def in_order(attempts: Iterable[_Row]) -> list[_Row]:
    """Sorts a trial's attempts by number first, since clocks are put back and machines differ."""
    return sorted(attempts, key=lambda row: (row.attempt, row.started_at))


def counted(attempts: Sequence[_Row]) -> _Row:
    """Returns the earliest attempt that may not be retried, or else the last."""
    return next((row for row in attempts if not row.outcome.may_be_retried), attempts[-1])


def attempts_used(results: Iterable[AttemptResult]) -> int:
    """Counts a trial's attempts. A wall or an unpaid call shows no answer, so it uses up none."""
    return sum(not (result.outcome is Outcome.WALLED or result.is_unpaid) for result in results)


def may_be_retried(results: Sequence[AttemptResult], max_attempts: int) -> bool:
    """Says whether all of a trial's attempts have failed, and it has one left."""
    all_failed = all(result.outcome and result.outcome.may_be_retried for result in results)
    return all_failed and attempts_used(results) < max_attempts
