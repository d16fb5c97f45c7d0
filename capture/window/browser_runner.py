"""Asks the browser's trials one at a time, at the profile's pace, until done or stopped."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from capture.errors import InputError
from capture.lane import Capture, Cleared, Lane
from capture.study.records import Ending, Trial
from capture.study.rows import Row
from capture.window.failures import Failures, wait_after
from capture.window.listener import Listener
from capture.window.plan import Plan
from capture.window.recorder import Recorder
from capture.window.stopping import Cause, Interruption, StoppedError
from capture.window.trial_steps import GRACE, TrialSteps
from extractors.outcomes import Outcome

_TICK = 0.5
LONGEST_GAP = 10.0
"""The seconds between ticks that show a sleep. A busy machine stays well under it."""
_MOST_WALLS_IN_A_ROW = 5
"""A wall uses up no attempt, so one that clears itself and returns would never end the run."""


async def _capture_awake(lane: Lane, trial: Trial, is_stopping: Callable[[], bool]) -> Capture:
    """Captures a trial, and fails it if the machine slept: a still page then proves nothing."""
    # The wall clock is used, since on Linux and macOS the monotonic one sleeps too.
    last, longest = time.time(), 0.0

    def tick() -> None:
        nonlocal last, longest
        now = time.time()
        last, longest = now, max(longest, now - last)

    async def keep_ticking() -> None:
        while True:
            await asyncio.sleep(_TICK)
            tick()

    ticking = asyncio.create_task(keep_ticking())
    try:
        capture = await lane.capture(trial, is_stopping)
    finally:
        ticking.cancel()
    tick()
    if longest < LONGEST_GAP or capture.load.ending is Ending.REFUSED:
        return capture
    reason = f"the machine slept or stood still for {longest:.0f} s during the load"
    load = capture.load.model_copy(update={"ending": Ending.FAILED, "ending_reason": reason})
    return replace(capture, load=load, idle=0)


@dataclass(slots=True)
class BrowserRunner:
    plan: Plan
    lane: Lane
    recorder: Recorder
    listener: Listener
    interruption: Interruption
    idle: float | None = None
    """Seconds that the last page sat idle, taken off the next pause. None if no pause is due."""
    later: int = 0
    """The number of the browser's trials in the markets that follow this one."""
    _asking: TrialSteps = field(init=False)

    def __post_init__(self) -> None:
        self._asking = TrialSteps(self.plan, self.recorder, self.listener, self.interruption)

    async def ask_trials(self) -> None:
        """Raises `StoppedError`, or `OSError` if the study cannot be written."""
        failures, queue = Failures(self.plan.settings.max_failures), deque(self.plan.in_browser)
        retry, given_up, walls = None, None, 0
        while retry or queue:
            if reason := failures.give_up_on_all():
                raise StoppedError(Cause.FAILURES, reason)
            trial = retry or self.plan.trial(queue.popleft())
            if self.idle is not None and not self.plan.request.assist:  # A person sets the pace.
                pause = wait_after(failures.in_a_row, self.plan.profile.pause)
                await self.interruption.sleep(pause - self.idle)
            row = await self._ask(trial, len(queue) + 1 + self.later)
            await self.lane.show(row)
            failures.count(row)
            if row.outcome is Outcome.WALLED:
                walls += 1
                retry = await self._past_wall(row, walls)
            else:
                retry, walls = None, 0
                await self.lane.leave()
            if reason := failures.give_up_on(row.engine):
                others = deque(key for key in queue if key[2] is not row.engine)
                given_up = reason if len(others) < len(queue) else given_up
                if 0 < len(others) < len(queue):
                    self.listener.warning(f"{reason}, so its other trials are left for later.")
                queue = others
        if given_up:
            raise StoppedError(Cause.FAILURES, given_up)

    async def _ask(self, trial: Trial, left: int) -> Row:
        try:
            if await self.interruption.unless_asked(self.lane.prepare(trial, left)):
                self.listener.news("The browser had closed or crashed, and was started again.")
        except InputError as error:
            raise StoppedError(Cause.BROWSER, f"the browser is gone. {error}".rstrip(".")) from None
        start = self._asking.start(trial, left)
        capturing = _capture_awake(self.lane, trial, self.interruption.is_asked)
        capture = await self.interruption.unless_asked(capturing, GRACE)
        if capture.load.ending is Ending.FAILED:
            self.interruption.check()  # A shutdown ends the browser too: the page is not at fault.
        self.idle = capture.idle
        return self._asking.finish(start, capture)

    async def _past_wall(self, row: Row, walls_in_a_row: int) -> Trial:
        """Returns the retry, once a person has cleared the wall."""
        minutes = self.plan.settings.wall_minutes
        if not (self.plan.request.attended and self.lane.visible and minutes):
            raise StoppedError(Cause.WALL, str(row.reason))
        if walls_in_a_row >= _MOST_WALLS_IN_A_ROW:
            raise StoppedError(Cause.WALL, f"{row.reason}, {walls_in_a_row} times in a row")
        self.listener.walled(row, minutes)
        cleared = None
        with suppress(TimeoutError):
            async with asyncio.timeout(minutes * 60):
                clearing = self.lane.wall_cleared(row.requested_url or "")
                cleared = await self.interruption.unless_asked(clearing)
        if cleared is None:
            raise StoppedError(Cause.WALL, f"{row.reason}, and that was not cleared")
        self.listener.news("Going on.")
        if cleared is Cleared.TO_THE_SEARCH:
            self.idle = None  # That page is the retry. Searching again would bring another wall.
        else:
            self.idle = 0
            await self.lane.leave()
        return self.plan.trial_after(row)
