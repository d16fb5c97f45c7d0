"""Collecting a window: plan it, take the profile, start the browser, ask, and follow its links."""

import asyncio
from contextlib import aclosing, closing
from dataclasses import dataclass, replace

from capture.browser.data_folder import data_folder, held
from capture.errors import InputError
from capture.study.tallies import Tally
from capture.window.conditions import departures
from capture.window.holding import check_not_held, window_held
from capture.window.listener import Listener
from capture.window.plan import Plan, make_plan
from capture.window.preflight import check_room, preflight
from capture.window.recorder import Recorder, remember_choices
from capture.window.request import Request
from capture.window.resolving import LINK_PAUSE, Resolver
from capture.window.runner import GRACE, Runner
from capture.window.stopping import Cause, Interruption, StoppedError, disk_stop, interruptible
from capture.window.work import links_from
from citepanel.status import Overview, WindowStatus


@dataclass(frozen=True, slots=True)
class Summary:
    """How a run ended, with its part of the window as read back from the ledgers."""

    plan: Plan
    status: WindowStatus
    stop: StoppedError | None
    other_engines: list[Tally]
    """Those that --engine left out, which may be another machine's share."""

    @property
    def finished(self) -> bool:
        return not (self.stop or self.status.remaining or self.status.failed_engines)


def collect_window(request: Request, listener: Listener) -> Summary:
    plan, stop = make_plan(request), None
    check_not_held(plan.study, plan.window)
    try:
        plan = _with_saved_pages_read(plan, listener)
        if lateness := plan.lateness():
            raise InputError(lateness)
        asyncio.run(_collect(plan, listener))
    except StoppedError as error:
        stop = error
    except OSError as error:
        stop = disk_stop(error)
    except KeyboardInterrupt:
        stop = StoppedError(Cause.INTERRUPT, "interrupted")
    status = Overview(plan.study).of(plan.window, plan.current_standing())
    of_profile = [tally for tally in status.tallies if tally.profile == plan.profile_name]
    own = [tally for tally in of_profile if tally.engine in plan.lists]
    others = [tally for tally in of_profile if tally.engine not in plan.lists]
    return Summary(plan, replace(status, tallies=own), stop, others)


def _with_saved_pages_read(plan: Plan, listener: Listener) -> Plan:
    """Comes first, since such a page may turn out to be one that `--retry` asks again."""
    evidence = plan.study.evidence
    if not any(evidence.intact_page(str(one.page_sha256)) for one in plan.standing.unread()):
        return plan
    with window_held(plan.study, plan.window):
        plan = plan.refreshed()
        header = plan.header(loads=False).model_copy(update={"opens": []})
        for entry in departures(plan, header):
            listener.warning(entry.text)
        with closing(Recorder(plan, header)) as recorder:
            for attempt in plan.standing.unread():
                if page := evidence.intact_page(str(attempt.page_sha256)):
                    recorder.read(attempt, page)
    return plan.refreshed()


async def _collect(plan: Plan, listener: Listener) -> None:
    with interruptible() as interruption:
        if plan.to_do:
            check_room(plan.study.folder)
            await _ask(plan, listener, interruption)
        else:
            for warning in plan.warnings:
                listener.warning(warning)
            if plan.request.panel and plan.panels.sha256 != plan.panel_sha256:
                remember_choices(plan)
        if plan.settings.resolve:
            await _resolve(plan, listener, interruption)


async def _ask(plan: Plan, listener: Listener, interruption: Interruption) -> None:
    # Playwright is slow to import, and a finished window does without it.
    from capture.browser.doctor import browser_checks
    from capture.browser.lane import BrowserLane

    folder = data_folder(plan.profile_name, plan.request.home)
    is_new = not (folder / "Default").exists()
    with held(folder):
        lane = BrowserLane(plan.request, plan.profile, folder, listener.warning)
        async with aclosing(lane):
            await interruption.unless_asked(lane.open(), GRACE)
            interruption.check()
            # The study is only written to once the browser has started.
            with window_held(plan.study, plan.window):
                if not (plan := plan.refreshed()).to_do:
                    return
                checks = browser_checks(lane.browser, folder, is_new=is_new)
                listener.planned(plan, preflight(plan, *checks))
                with closing(Recorder(plan, plan.header())) as recorder:
                    await Runner(plan, lane, recorder, listener, interruption).ask_trials()


async def _resolve(plan: Plan, listener: Listener, interruption: Interruption) -> None:
    links = links_from(plan.current_standing(), plan.base_url)
    pause = min(plan.profile.pause, LINK_PAUSE)
    try:
        await Resolver(plan.study, plan.settings, pause, listener, interruption).resolve(links)
    except InputError as error:
        raise StoppedError(Cause.LINKS, str(error).rstrip(".")) from None
