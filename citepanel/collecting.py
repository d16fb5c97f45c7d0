"""Collecting a window: plan it, take the profile, start the browser, ask, and sum up."""

import asyncio
from contextlib import closing
from dataclasses import dataclass, replace

from capture.browser.data_folder import data_folder, held
from capture.study.rows import Row, by_trial
from capture.window.plan import Plan, Request, make_plan, may_be_retried
from capture.window.recorder import Recorder, unread_rows
from capture.window.runner import Listener, Stop, ask_trials
from extractors.outcomes import Engine, Status


@dataclass(frozen=True, slots=True)
class Summary:
    """Where a window stands, as read back from its ledgers."""

    rows: list[Row]
    """The attempt that counts for each trial."""
    remaining: int
    retryable: int
    failed_engines: list[Engine]
    stop: Stop | None

    @property
    def finished(self) -> bool:
        return not (self.stop or self.remaining or self.failed_engines)


def collect_window(request: Request, listener: Listener) -> Summary:
    plan = make_plan(request)
    if not (plan.trials or unread_rows(plan)):
        return _summary(plan, None)
    with held(data_folder(plan.profile_name, request.home)):
        # Another run may have finished between the first look and the lock.
        plan = _with_saved_pages_read(make_plan(request), request)
        try:
            stop = asyncio.run(_ask(plan, request, listener)) if plan.trials else None
        except KeyboardInterrupt:
            stop = Stop("interrupted")
    return _summary(make_plan(replace(request, retry=False)), stop)


def _with_saved_pages_read(plan: Plan, request: Request) -> Plan:
    if not (unread := unread_rows(plan)):
        return plan
    with closing(Recorder(plan)) as recorder:
        for row, path in unread:
            recorder.read(row, path.read_bytes())
    return make_plan(request)


async def _ask(plan: Plan, request: Request, listener: Listener) -> Stop | None:
    # Playwright is slow to import, and a finished window does without it.
    from capture.browser.doctor import sandbox_warning
    from capture.browser.lane import browser_lane

    folder = data_folder(plan.profile_name, request.home)
    async with browser_lane(plan.profile, folder, plan.base_url, headless=request.headless) as lane:
        # The study is only written to once the browser has started.
        with closing(Recorder(plan)) as recorder:
            listener.planned(plan)
            if not lane.browser.sandboxed:
                listener.warning(sandbox_warning())
            return await ask_trials(plan, lane, recorder, listener)


def _summary(plan: Plan, stop: Stop | None) -> Summary:
    rows = [row for row in plan.rows if row.counted]
    worked = {row.engine for row in rows if row.status is not Status.ERROR}
    tried = {row.engine for row in rows}
    return Summary(
        rows=rows,
        remaining=len(plan.trials),
        retryable=sum(
            may_be_retried(tries, plan.settings)
            for tries in by_trial(plan.rows).values()
            if tries[0].engine in plan.settings.engines
        ),
        failed_engines=[engine for engine in plan.settings.engines if engine in tried - worked],
        stop=stop,
    )
