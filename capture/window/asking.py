"""What every lane does before and after it asks a trial."""

from collections import Counter
from dataclasses import dataclass, field

from capture.lane import Capture
from capture.study.markets import market_mismatches
from capture.study.records import Start, Trial, minute, now
from capture.study.rows import Row
from capture.window.listener import Listener
from capture.window.plan import Plan
from capture.window.preflight import check_room
from capture.window.recorder import Recorder
from capture.window.stopping import Cause, Interruption, StoppedError
from extractors.outcomes import Engine, Outcome
from extractors.survey.page_survey import RESULTS

GRACE = 10
"""Seconds for the answer in hand after Ctrl-C, since asking again would be another sample."""


@dataclass(slots=True)
class Asking:
    plan: Plan
    recorder: Recorder
    listener: Listener
    interruption: Interruption
    _warned: set[str] = field(default_factory=set)

    def start(self, trial: Trial, left: int) -> Start:
        """`left` counts the trials that this lane has still to ask, with this one."""
        self.interruption.check()
        check_room(self.plan.study.folder)
        if (at := now()) > self.recorder.closes_at and not self.plan.request.late:
            closed = minute(self.recorder.closes_at)
            raise StoppedError(Cause.LATE, f"the window's time ran out on {closed}")
        self.listener.asking(trial, left)
        return self.recorder.start(trial, at)

    def finish(self, start: Start, capture: Capture) -> Row:
        row = self.recorder.finish(start, capture)
        self.listener.recorded(row)
        if row.is_misread and self._is_new(f"{row.engine} {row.is_short or row.outcome}"):
            self.listener.misread(row)
        changes = (text for text, engine in self.recorder.changes.items() if engine is row.engine)
        for message in filter(self._is_new, [*market_mismatches(row), *changes]):
            self.listener.warning(message)
        return row

    def _is_new(self, matter: str) -> bool:
        is_new = matter not in self._warned
        self._warned.add(matter)
        return is_new


# JOINED: Failures in a row: waiting longer after each, and giving up before the panel is used up.

_SHORTEST_WAIT = 0.25
_LONGEST_WAIT = 300


def wait_after(failures: int, pause: float) -> float:
    """Doubles with each failure, so that a short outage costs few trials."""
    if not failures:
        return pause
    doubled = max(pause, _SHORTEST_WAIT) * (1 << min(failures - 1, 20))
    return max(pause, min(doubled, _LONGEST_WAIT))


class Failures:
    """Counted for each engine too, since one can be down while the other's rows break the run."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._in_a_row: list[Engine] = []
        self._of_engine: Counter[Engine] = Counter()
        self._reason: str | None = None

    @property
    def in_a_row(self) -> int:
        return len(self._in_a_row)

    def count(self, row: Row) -> None:
        if row.outcome in (Outcome.ERROR, Outcome.INCOMPLETE) or _is_unknown_page(row):
            self._in_a_row.append(row.engine)
            self._of_engine[row.engine] += 1
            self._reason = row.reason
        elif row.outcome is not Outcome.WALLED:
            self._in_a_row, self._of_engine[row.engine] = [], 0

    def everywhere(self) -> str | None:
        if self.in_a_row < self._limit:
            return None
        return f"{self._limit} trials failed in a row (the last: {self._reason})"

    def give_up_on(self, engine: Engine) -> str | None:
        """Why, if it is time to. Its failures then no longer count against the other engines."""
        if self._of_engine[engine] < self._limit:
            return None
        self._in_a_row = [other for other in self._in_a_row if other is not engine]
        return f"{self._limit} trials on {engine} failed in a row (the last: {self._reason})"


def _is_unknown_page(row: Row) -> bool:
    """A new layout can be read later. A page with no results and no sign of a source may not."""
    has_results = RESULTS in (row.anchors or ())
    return row.outcome is Outcome.UNRECOGNISED and row.signs_seen == 0 and not has_results
