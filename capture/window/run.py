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
from capture.window.plan import Plan
from capture.window.recorder import Recorder, remember_choices
from capture.window.request import Request
from capture.window.run_plan import RunPlan, plan_run
from capture.window.stopping import Cause, StoppedError, disk_stop, interruptible


@dataclass(frozen=True, slots=True)
class Summary:
    """How a run ended, with its part of the window as read back from the ledgers."""

    run: RunPlan
    status: WindowStatus
    stops: list[StoppedError]
    """What stopped each lane that stopped, or what stopped them all."""
    others: list[Tally]
    """The tallies that --engine or --profile left out, which may be another machine's share."""

    @property
    def plan(self) -> Plan:
        return self.run.first

    @property
    def stop(self) -> StoppedError | None:
        return self.stops[0] if self.stops else None

    @property
    def finished(self) -> bool:
        return not (self.stops or self.status.remaining or self.status.failed)


def collect_window(request: Request, listener: Listener) -> Summary:
    run = plan_run(request)
    stops: list[StoppedError] = []
    check_not_held(run.first.study, run.first.window)
    try:
        _read_saved_pages(run.first, listener)
        run = run.refreshed()
        if lateness := run.lateness():
            raise InputError(lateness)
        asyncio.run(_collect(run, listener, stops))
    except StoppedError as error:
        stops.append(error)
    except OSError as error:
        stops.append(disk_stop(error))
    except KeyboardInterrupt:
        stops.append(StoppedError(Cause.INTERRUPT, "interrupted"))
    status = Overview(run.first.study).of(run.first.window, run.first.current_rows())
    covered = {(plan.profile_name, engine) for plan in run.plans for engine in plan.lists}
    own = [tally for tally in status.tallies if (tally.profile, tally.engine) in covered]
    others = [tally for tally in status.tallies if (tally.profile, tally.engine) not in covered]
    distinct = {(stop.engine, stop.profile, stop.reason): stop for stop in stops}
    return Summary(run, replace(status, tallies=own), list(distinct.values()), others)


def _read_saved_pages(plan: Plan, listener: Listener) -> None:
    """Reads the pages that a crash left unread, since `--retry` may have to ask them again."""
    evidence = plan.study.evidence
    if not any(evidence.intact_page(str(row.page_sha256)) for row in plan.joined.unread_rows()):
        return
    with window_held(plan.study, plan.window):
        plan = plan.refreshed()
        header = plan.header(loads=False).model_copy(update={"opens": []})
        for entry in departures(plan, header):
            listener.warning(entry.text)
        with closing(Recorder(plan, header)) as recorder:
            for attempt in plan.joined.unread_rows():
                if page := evidence.intact_page(str(attempt.page_sha256)):
                    recorder.read(attempt, page)


async def _collect(run: RunPlan, listener: Listener, stops: list[StoppedError]) -> None:
    with interruptible() as interruption:
        lanes, plan = Lanes(run, listener, interruption, stops), run.first
        if run.trials:
            await lanes.ask()
            return
        for warning in run.warnings:
            listener.warning(warning)
        if plan.request.panel and plan.panels.sha256 != plan.panel_sha256:
            remember_choices(plan)
        await lanes.follow_links()
