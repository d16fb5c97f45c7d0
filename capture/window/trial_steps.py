"""What every lane does before and after it asks a trial."""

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

GRACE = 10
"""The seconds that the current answer gets after Ctrl-C. Asking again would be another sample."""


@dataclass(slots=True)
class TrialSteps:
    """Records the start and the end of each trial, and tells the listener."""

    plan: Plan
    recorder: Recorder
    listener: Listener
    interruption: Interruption
    _warned: set[str] = field(default_factory=set)

    def start(self, trial: Trial, left: int) -> Start:
        """Records that a load begins. `left` counts the lane's trials, including this one."""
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
        if row.is_misread and self._is_new(f"{row.engine} {row.has_mismatch or row.outcome}"):
            self.listener.misread(row)
        changes = (text for text, engine in self.recorder.changes.items() if engine is row.engine)
        for message in filter(self._is_new, [*market_mismatches(row), *changes]):
            self.listener.warning(message)
        return row

    def _is_new(self, subject: str) -> bool:
        is_new = subject not in self._warned
        self._warned.add(subject)
        return is_new
