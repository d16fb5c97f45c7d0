"""A run's lanes, side by side. Each asks its trials and follows its links, and may stop alone."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, closing
from functools import partial
from typing import TYPE_CHECKING

from capture.errors import InputError
from capture.study.window_lock import window_held
from capture.window.browsers import Browsers
from capture.window.listener import Listener
from capture.window.preflight import api_warnings, check_apis, check_room, lane_seconds, preflight
from capture.window.recorder import Recorder
from capture.window.resolving import LINK_PAUSE, Resolver
from capture.window.run_plan import RunPlan
from capture.window.stopping import Cause, Interruption, StoppedError
from capture.window.trial_lists import links_from
from capture.window.trial_steps import TrialSteps
from extractors.outcomes import BROWSER, Engine

if TYPE_CHECKING:
    from capture.window.api_runner import ApiRunner

Job = Callable[[], Awaitable[None]]


class Lanes:
    def __init__(
        self,
        run: RunPlan,
        listener: Listener,
        interruption: Interruption,
        stops: list[StoppedError],
    ) -> None:
        """Whatever stops a lane is added to `stops`."""
        self._run, self._listener, self._interruption = run, listener, interruption
        self._browsers = Browsers(listener, interruption, stops)
        self._apis: dict[Engine, ApiRunner] = {}
        self._importing, self._following = asyncio.Lock(), asyncio.Lock()
        self._stops = stops

    async def ask(self) -> None:
        """Asks the plan's trials. The study is only written to once a lane is known to work."""
        run, browsers = self._run, self._browsers
        check_apis(run)
        check_room(run.first.study.folder)
        async with AsyncExitStack() as stack:
            seconds = lane_seconds(run)
            # The slowest comes first, so that the others get ready during its first wait.
            slowest = sorted(run.calls_to_make, key=lambda engine: -seconds[engine])
            jobs: list[Job] = [partial(browsers.check, run.with_loads, stack)] if run.loads else []
            await self._together([*jobs, *(partial(self._check, api, stack) for api in slowest)])
            self._interruption.check()
            if browsers.description is None and not self._apis:
                return
            stack.enter_context(window_held(run.first.study, run.first.window))
            self._run = run = run.refreshed()
            if not run.trials:
                return
            warnings = browsers.warnings + api_warnings(run)
            self._listener.planned(
                run, preflight(run, browsers.description, browsers.data, warnings)
            )
            for stop in self._stops:
                self._listener.stopped(stop)
            markets = self._open_ledgers(stack)
            await self._together(partial(self._ask_lane, lane, markets) for lane in self._names())

    async def follow_links(self) -> None:
        await self._together(partial(self._follow, lane) for lane in self._names())

    def _names(self) -> list[str]:
        return list(dict.fromkeys(engine.lane for engine in self._run.engines))

    def _open_ledgers(self, stack: AsyncExitStack) -> list[TrialSteps]:
        """Fixes every market's trials before the first load, so that none is skipped unseen."""
        markets = []
        for plan, header in self._run.headers():
            recorder = stack.enter_context(closing(Recorder(plan, header)))
            if plan.profile_name in self._run.markets:
                markets.append(TrialSteps(plan, recorder, self._listener, self._interruption))
        return markets

    async def _check(self, engine: Engine, stack: AsyncExitStack) -> None:
        from capture.api.lane import ApiLane
        from capture.window.api_runner import ApiRunner

        config, lanes = self._run.apis[engine], {}
        plans = [plan for plan in self._run.plans if plan.calls_to_make[engine]]
        for plan in plans:
            async with self._importing:  # An SDK takes a second to import.
                lanes[plan.profile_name] = await asyncio.to_thread(ApiLane, config, plan.profile)
            stack.push_async_callback(lanes[plan.profile_name].aclose)
        runner = ApiRunner(config, lanes, self._listener, self._interruption)
        await runner.check(plans[0])
        self._apis[engine] = runner

    async def _ask_lane(self, lane: str, markets: list[TrialSteps]) -> None:
        try:
            if lane == BROWSER:
                await self._browsers.ask_trials(markets)
            elif runner := self._apis.get(Engine(lane)):
                await runner.ask_trials(markets)
        except StoppedError as stop:
            self._stops.append(stop)
            if len(lane_seconds(self._run)) > 1 and stop.cause is not Cause.INTERRUPT:
                self._listener.stopped(stop)
            if stop.engine is None:
                return
        await self._follow(lane)  # An API's links expire, whatever has stopped its calls.

    async def _follow(self, lane: str) -> None:
        plan = self._run.first
        config = self._run.apis.get(Engine(lane))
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
