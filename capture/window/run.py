"""Collecting a window: plan it, run its lanes, and read back how far it has come."""

import asyncio
from contextlib import closing
from dataclasses import dataclass, replace

from capture.errors import InputError
from capture.study.status import Overview, Tally, WindowStatus
from capture.study.window_lock import check_not_held, window_held
from capture.window.departures import departures
from capture.window.lanes import Lanes
from capture.window.listener import Listener
from capture.window.plan import Plan, make_plan
from capture.window.recorder import Recorder, remember_choices
from capture.window.request import Request
from capture.window.stopping import Cause, StoppedError, disk_stop, interruptible


@dataclass(frozen=True, slots=True)
class Summary:
    """How a run ended, with its part of the window as read back from the ledgers."""

    plan: Plan
    status: WindowStatus
    stops: list[StoppedError]
    """What stopped each lane that stopped, or what stopped them all."""
    other_engines: list[Tally]
    """The tallies of engines that --engine left out, which may be another machine's share."""

    @property
    def stop(self) -> StoppedError | None:
        return self.stops[0] if self.stops else None

    @property
    def finished(self) -> bool:
        return not (self.stops or self.status.remaining or self.status.failed_engines)


def collect_window(request: Request, listener: Listener) -> Summary:
    plan = make_plan(request)
    stops: list[StoppedError] = []
    check_not_held(plan.study, plan.window)
    try:
        plan = _with_saved_pages_read(plan, listener)
        if lateness := plan.lateness():
            raise InputError(lateness)
        asyncio.run(_collect(plan, listener, stops))
    except StoppedError as error:
        stops.append(error)
    except OSError as error:
        stops.append(disk_stop(error))
    except KeyboardInterrupt:
        stops.append(StoppedError(Cause.INTERRUPT, "interrupted"))
    status = Overview(plan.study).of(plan.window, plan.current_rows())
    of_profile = [tally for tally in status.tallies if tally.profile == plan.profile_name]
    own = [tally for tally in of_profile if tally.engine in plan.lists]
    others = [tally for tally in of_profile if tally.engine not in plan.lists]
    distinct = {(stop.engine, stop.reason): stop for stop in stops}
    return Summary(plan, replace(status, tallies=own), list(distinct.values()), others)


def _with_saved_pages_read(plan: Plan, listener: Listener) -> Plan:
    """Reads the pages that a crash left unread, since `--retry` may have to ask them again."""
    evidence = plan.study.evidence
    if not any(evidence.intact_page(str(row.page_sha256)) for row in plan.joined.unread_rows()):
        return plan
    with window_held(plan.study, plan.window):
        plan = plan.refreshed()
        header = plan.header(loads=False).model_copy(update={"opens": []})
        for entry in departures(plan, header):
            listener.warning(entry.text)
        with closing(Recorder(plan, header)) as recorder:
            for attempt in plan.joined.unread_rows():
                if page := evidence.intact_page(str(attempt.page_sha256)):
                    recorder.read(attempt, page)
    return plan.refreshed()


async def _collect(plan: Plan, listener: Listener, stops: list[StoppedError]) -> None:
    with interruptible() as interruption:
        lanes = Lanes(plan, listener, interruption, stops)
        if plan.to_do:
            await lanes.ask()
            return
        for warning in plan.warnings:
            listener.warning(warning)
        if plan.request.panel and plan.panels.sha256 != plan.panel_sha256:
            remember_choices(plan)
        await lanes.follow_links()
