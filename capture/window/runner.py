"""Asks a window's trials one at a time, at the profile's pace, until done or stopped."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from capture.errors import InputError
from capture.study.records import Ending, Trial, TrialKey, minute, now
from capture.study.rows import Row
from capture.window.conditions import market_mismatches
from capture.window.failures import Failures, wait_after
from capture.window.lane import Lane
from capture.window.listener import Listener
from capture.window.plan import Plan
from capture.window.preflight import check_room
from capture.window.recorder import Recorder
from capture.window.sleep import capture_awake
from capture.window.stopping import Cause, Interruption, StoppedError
from extractors.addresses import parameter
from extractors.outcomes import Outcome

GRACE = 10
"""Seconds for the page in hand after Ctrl-C, since a second load would be another sample."""


@dataclass(slots=True)
class Runner:
    plan: Plan
    lane: Lane
    recorder: Recorder
    listener: Listener
    interruption: Interruption
    _warned: set[str] = field(default_factory=set)
    _idle: float | None = None
    """That of the last capture, if there has been one."""

    async def ask_trials(self) -> None:
        """Raises `StoppedError`, or `OSError` if the study cannot be written."""
        failures, queue = Failures(self.plan.settings.max_failures), deque(self.plan.to_do)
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
        self.interruption.check()
        check_room(self.plan.study.folder)
        if (at := now()) > self.recorder.closes_at and not self.plan.request.late:
            closed = minute(self.recorder.closes_at)
            raise StoppedError(Cause.LATE, f"the window's time ran out on {closed}")
        self.listener.asking(trial, left)
        start = self.recorder.start(trial, at)
        capture = await self.interruption.unless_asked(capture_awake(self.lane, trial), GRACE)
        if capture.load.ending is Ending.FAILED:
            self.interruption.check()  # A shutdown ends the browser too: the page is not at fault.
        self._idle = capture.idle
        row = self.recorder.finish(start, capture)
        self.listener.recorded(row)
        if (
            row.is_misread
            and (kind := f"{row.engine} {row.is_short or row.outcome}") not in self._warned
        ):
            self._warned.add(kind)
            self.listener.misread(row)
        for message in market_mismatches(row):
            if message not in self._warned:
                self._warned.add(message)
                self.listener.warning(message)
        return row, capture.page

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
        following = {"attempt": row.attempt + 1, "retry_of": row.attempt_id}
        retry = self.plan.trial(row.key).model_copy(update=following)
        # Google answers the search as its wall clears, in a load that nothing was timing.
        if parameter(address, "q") == row.prompt:
            self.recorder.lose(retry)
        return retry
