"""Asks a window's trials one at a time, at the profile's pace, until done or stopped."""

import asyncio
from dataclasses import dataclass

from capture.study.records import Trial
from capture.study.rows import Row
from capture.window.lane import Lane
from capture.window.plan import Plan
from capture.window.recorder import Recorder
from extractors.outcomes import Outcome


class Listener:
    """Hears how a run is going. This one does nothing about it."""

    def planned(self, plan: Plan) -> None:
        """The checks have passed, and nothing has been loaded yet."""

    def asking(self, trial: Trial) -> None:
        """A load is about to begin."""

    def recorded(self, row: Row) -> None:
        """The row is on disk."""

    def warning(self, message: str) -> None:
        """Something may affect the figures, but the run goes on."""


@dataclass(frozen=True, slots=True)
class Stop:
    reason: str
    at_wall: bool = False


async def ask_trials(plan: Plan, lane: Lane, recorder: Recorder, listener: Listener) -> Stop | None:
    warned: set[str] = set()
    capture = None
    for trial in plan.trials:
        if capture:
            await asyncio.sleep(max(plan.profile.pause - capture.idle, 0))
        if reason := lane.broken():
            return Stop(reason)
        listener.asking(trial)
        started = recorder.start(trial)
        capture = await lane.capture(trial)
        row = recorder.finish(started, capture)
        listener.recorded(row)
        for message in market_mismatches(row):
            if message not in warned:
                warned.add(message)
                listener.warning(message)
        if row.outcome is Outcome.WALLED:
            return Stop(str(row.reason), at_wall=True)
    return None


def market_mismatches(row: Row) -> list[str]:
    """Google may ignore `gl` and `hl`, and the rows would then belong to another market."""
    if row.outcome.may_be_retried:
        return []
    pairs = {
        "language": (row.requested_language, row.page_language),
        "country": (row.requested_country, row.page_country),
    }
    return [
        f"The profile asks for {what} {asked}, but the page shows {shown}. Rows record both."
        for what, (asked, shown) in pairs.items()
        if shown and _plain(shown) != _plain(asked)
    ]


def _plain(code: str) -> str:
    code = code.lower().partition("-")[0]
    return "gb" if code == "uk" else code
