"""A run's lanes, side by side. Each asks its trials and follows its links, and may stop alone."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, closing
from functools import partial
from typing import TYPE_CHECKING

from capture.browser.data_folder import OWN_DATA, data_folder, locked_data_folder
from capture.errors import InputError
from capture.study.window_lock import window_held
from capture.window.browser_runner import BrowserRunner
from capture.window.listener import Listener
from capture.window.plan import Plan
from capture.window.preflight import api_warnings, check_apis, check_room, lane_seconds, preflight
from capture.window.recorder import Recorder
from capture.window.resolving import LINK_PAUSE, Resolver
from capture.window.stopping import Cause, Interruption, StoppedError
from capture.window.trial_lists import links_from
from capture.window.trial_steps import GRACE, TrialSteps
from extractors.outcomes import BROWSER, Engine

if TYPE_CHECKING:
    from capture.browser.assist.lane import AssistedLane
    from capture.browser.lane import BrowserLane
    from capture.window.api_runner import ApiRunner

Job = Callable[[], Awaitable[None]]


class Lanes:
    def __init__(
        self, plan: Plan, listener: Listener, interruption: Interruption, stops: list[StoppedError]
    ) -> None:
        """Whatever stops a lane is added to `stops`."""
        self._plan, self._listener, self._interruption = plan, listener, interruption
        self._browser: BrowserLane | AssistedLane | None = None
        self._browser_checks: tuple[str | None, str | None, list[str]] = None, None, []
        self._apis: dict[Engine, ApiRunner] = {}
        self._importing, self._following = asyncio.Lock(), asyncio.Lock()
        self._stops = stops

    async def ask(self) -> None:
        """Asks the plan's trials. The study is only written to once a lane is known to work."""
        plan = self._plan
        check_apis(plan)
        check_room(plan.study.folder)
        async with AsyncExitStack() as stack:
            seconds = lane_seconds(plan)
            # The slowest comes first, so that the others get ready during its first wait.
            slowest = sorted(plan.calls_to_make, key=lambda engine: -seconds[engine])
            open_browser = self._pair_browser if plan.request.assist else self._open_browser
            jobs: list[Job] = [partial(open_browser, stack)] if plan.in_browser else []
            await self._together([*jobs, *(partial(self._check, api, stack) for api in slowest)])
            self._interruption.check()
            if not (self._browser or self._apis):
                return
            stack.enter_context(window_held(plan.study, plan.window))
            self._plan = plan = plan.refreshed()
            if not plan.to_do:
                return
            browser, data, warnings = self._browser_checks
            checks = preflight(plan, browser, data, warnings + api_warnings(plan))
            self._listener.planned(plan, checks)
            for stop in self._stops:
                self._listener.stopped(stop)
            recorder = stack.enter_context(closing(Recorder(plan, plan.header())))
            await self._together(partial(self._run, lane, recorder) for lane in self._names())

    async def follow_links(self) -> None:
        await self._together(partial(self._follow, lane) for lane in self._names())

    def _names(self) -> list[str]:
        return list(dict.fromkeys(engine.lane for engine in self._plan.lists))

    async def _open_browser(self, stack: AsyncExitStack) -> None:
        # Playwright is slow to import, and a finished window does without it.
        from capture.browser.doctor import browser_checks
        from capture.browser.lane import BrowserLane

        plan = self._plan
        folder = data_folder(plan.profile_name, plan.request.home)
        is_new = not (folder / "Default").exists()
        stack.enter_context(locked_data_folder(folder))
        lane = BrowserLane(plan.request, plan.profile, folder, self._listener.warning)
        stack.push_async_callback(lane.aclose)
        await self._interruption.unless_asked(lane.open(), GRACE)
        self._browser = lane
        self._browser_checks = browser_checks(lane.browser, folder, is_new=is_new)

    async def _pair_browser(self, stack: AsyncExitStack) -> None:
        from capture.browser.assist.lane import AssistedLane

        lane = AssistedLane(self._plan.profile, self._plan.base_url, self._listener)
        stack.push_async_callback(lane.aclose)
        await self._interruption.unless_asked(lane.open())
        self._browser = lane
        self._browser_checks = f"{lane.version}, in which you search", OWN_DATA, []

    async def _check(self, engine: Engine, stack: AsyncExitStack) -> None:
        from capture.api.lane import ApiLane
        from capture.window.api_runner import ApiRunner

        plan, config = self._plan, self._plan.apis[engine]
        async with self._importing:  # An SDK takes a second to import.
            lane = await asyncio.to_thread(ApiLane, config, plan.profile)
        stack.push_async_callback(lane.aclose)
        runner = ApiRunner(config, lane, self._listener, self._interruption)
        await runner.check(plan)
        self._apis[engine] = runner

    async def _run(self, lane: str, recorder: Recorder) -> None:
        plan, listener, interruption = self._plan, self._listener, self._interruption
        try:
            if lane == BROWSER and self._browser:
                try:
                    await BrowserRunner(
                        plan, self._browser, recorder, listener, interruption
                    ).ask_trials()
                finally:
                    await self._browser.aclose()
            elif runner := self._apis.get(Engine(lane)):
                await runner.ask_trials(TrialSteps(plan, recorder, listener, interruption))
        except StoppedError as stop:
            self._stops.append(stop)
            if len(lane_seconds(plan)) > 1 and stop.cause is not Cause.INTERRUPT:
                listener.stopped(stop)
            if stop.engine is None:
                return
        await self._follow(lane)  # An API's links expire, whatever has stopped its calls.

    async def _follow(self, lane: str) -> None:
        plan = self._plan
        config = plan.apis.get(Engine(lane))
        if not (config.follows_links if config else plan.settings.resolve):
            return
        server = config.access.server if config else plan.base_url
        links = links_from(plan.current_rows(), server, geminis=config is not None)
        pause = min(config.pause if config else plan.profile.pause, LINK_PAUSE)
        resolver = Resolver(plan.study, plan.settings, pause, self._listener, self._interruption)
        try:
            async with self._following:
                await resolver.resolve(links)
        except InputError as error:
            raise StoppedError(Cause.LINKS, str(error).rstrip(".")) from None

    async def _together(self, jobs: Iterable[Job]) -> None:
        """Runs jobs side by side. A stop ends one, and any other failure ends them all."""

        async def until_stopped(job: Job) -> None:
            try:
                await job()
            except StoppedError as stop:
                self._stops.append(stop)

        try:
            async with asyncio.TaskGroup() as group:
                for job in jobs:
                    group.create_task(until_stopped(job))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
