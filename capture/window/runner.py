"""Asks the browser's trials one at a time, at the profile's pace, until done or stopped."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from capture.errors import InputError
from capture.study.records import Ending, Trial, TrialKey
from capture.study.rows import Row
from capture.window.asking import GRACE, Asking
from capture.window.failures import Failures, wait_after
from capture.window.lane import Lane
from capture.window.listener import Listener
from capture.window.plan import Plan
from capture.window.recorder import Recorder
from capture.window.sleep import capture_awake
from capture.window.stopping import Cause, Interruption, StoppedError
from extractors.addresses import parameter
from extractors.outcomes import Outcome


@dataclass(slots=True)
class Runner:
    plan: Plan
    lane: Lane
    recorder: Recorder
    listener: Listener
    interruption: Interruption
    _asking: Asking = field(init=False)
    _idle: float | None = None
    """That of the last capture, if there has been one."""

    def __post_init__(self) -> None:
        self._asking = Asking(self.plan, self.recorder, self.listener, self.interruption)

    async def ask_trials(self) -> None:
        """Raises `StoppedError`, or `OSError` if the study cannot be written."""
        failures, queue = Failures(self.plan.settings.max_failures), deque(self.plan.in_browser)
        retry, given_up = None, None
        while retry or queue:
            if reason := failures.everywhere():
                raise StoppedError(Cause.FAILURES, reason)
            trial = retry or self.plan.trial(queue.popleft())
            if self._idle is not None:
                pause = wait_after(failures.in_a_row, self.plan.profile.pause)
                await self.interruption.sleep(pause - self._idle)
            row, page = await self._ask(trial, len(queue) + 1)
            failures.count(row, page)
            retry = await self._past_wall(row, queue) if row.outcome is Outcome.WALLED else None
            await self.lane.leave()
            if reason := failures.give_up_on(row.engine):
                others = deque(key for key in queue if key[2] is not row.engine)
                given_up = reason if len(others) < len(queue) else given_up
                if 0 < len(others) < len(queue):
                    self.listener.warning(f"{reason}, so its other trials are left for later.")
                queue = others
        if given_up:
            raise StoppedError(Cause.FAILURES, given_up)

    async def _ask(self, trial: Trial, left: int) -> tuple[Row, bytes | None]:
        try:
            if await self.interruption.unless_asked(self.lane.mend()):
                self.listener.news("The browser had closed or crashed, and was started again.")
        except InputError as error:
            raise StoppedError(Cause.BROWSER, f"the browser is gone. {error}".rstrip(".")) from None
        start = self._asking.start(trial, left)
        capture = await self.interruption.unless_asked(capture_awake(self.lane, trial), GRACE)
        if capture.load.ending is Ending.FAILED:
            self.interruption.check()  # A shutdown ends the browser too: the page is not at fault.
        self._idle = capture.idle
        return self._asking.finish(start, capture), capture.page

    async def _past_wall(self, row: Row, queue: deque[TrialKey]) -> Trial | None:
        """Returns once a person has cleared it, with the retry if one is allowed."""
        minutes = self.plan.settings.wall_minutes
        again = row.attempt < self.plan.settings.max_attempts
        if not (self.plan.request.attended and self.lane.visible and minutes and (again or queue)):
            raise StoppedError(Cause.WALL, str(row.reason))
        self.listener.walled(row, minutes)
        address = None
        with suppress(TimeoutError):
            async with asyncio.timeout(minutes * 60):
                address = await self.interruption.unless_asked(self.lane.wall_cleared())
        if address is None:
            raise StoppedError(Cause.WALL, f"{row.reason}, and that was not cleared")
        self.listener.news("The wall is cleared. Going on.")
        self._idle = 0
        if not again:
            return None
        retry = self.plan.trial_after(row)
        # Google answers the search as its wall clears, in a load that nothing was timing.
        if parameter(address, "q") == row.prompt:
            self.recorder.lose(retry)
        return retry
