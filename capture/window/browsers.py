"""A run's browsers: one for each market, each with its own cookies, and one open at a time."""

from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from capture.browser.data_folder import OWN_DATA, data_folder, locked_data_folder
from capture.errors import InputError
from capture.profile import with_distinct_browsers
from capture.window.browser_runner import BrowserRunner
from capture.window.listener import Listener
from capture.window.plan import Plan
from capture.window.stopping import Cause, Interruption, StoppedError
from capture.window.trial_steps import GRACE, TrialSteps

if TYPE_CHECKING:
    from capture.browser.assist.lane import AssistedLane
    from capture.browser.lane import BrowserLane

_OF_ONE_MARKET = (Cause.FAILURES, Cause.BROWSER)
"""What may be the fault of one profile. A wall is not: new cookies must not be a way round it."""


class Browsers:
    def __init__(
        self, listener: Listener, interruption: Interruption, stops: list[StoppedError]
    ) -> None:
        """Whatever stops one market, and lets the next go on, is added to `stops`."""
        self._listener, self._interruption, self._stops = listener, interruption, stops
        self._lanes: dict[str, BrowserLane | AssistedLane] = {}
        self._open: str | None = None
        self.description: str | None = None
        """The browser's name and version, once it is known to work."""
        self.data: list[str] = []
        """Whose cookies and history the browser has, in each market."""
        self.warnings: list[str] = []

    async def check(self, plans: list[Plan], stack: AsyncExitStack) -> None:
        """Opens the first market's browser, and makes sure that the others' can be opened."""
        await (self._pair(plans[0], stack) if plans[0].request.assist else self._try(plans, stack))
        self._open = plans[0].profile_name

    async def ask_trials(self, markets: list[TrialSteps]) -> None:
        """Raises `StoppedError`, or `OSError` if the study cannot be written."""
        known = [own for own in markets if self._open and own.plan.profile_name in self._lanes]
        queue = [own for own in known if own.plan.in_browser]
        idle, later = None, sum(len(own.plan.in_browser) for own in queue)
        for own in queue:
            plan, name = own.plan, own.plan.profile_name
            lane, later = self._lanes[name], later - len(plan.in_browser)
            runner = BrowserRunner(
                plan, lane, own.recorder, self._listener, self._interruption, idle, later
            )
            try:
                await self._turn_to(name)
                await runner.ask_trials()
            except StoppedError as stop:
                stop.profile = name
                if not later or stop.cause not in _OF_ONE_MARKET:
                    raise
                self._stops.append(stop)
                self._listener.warning(f"In {name}, {stop.reason}. The next market goes on.")
            finally:
                await lane.aclose()
            idle = runner.idle

    async def _turn_to(self, name: str) -> None:
        self._interruption.check()
        if name == self._open:
            return
        self._open = name
        try:
            await self._interruption.unless_asked(self._lanes[name].open(), GRACE)
        except InputError as error:
            raise StoppedError(Cause.BROWSER, f"there is no browser. {error}".rstrip(".")) from None

    async def _try(self, plans: list[Plan], stack: AsyncExitStack) -> None:
        # Playwright is slow to import, and a finished window does without it.
        from capture.browser.doctor import browser_checks
        from capture.browser.lane import BrowserLane

        lanes, folders = {}, {}
        for plan in plans:
            folder = data_folder(name := plan.profile_name, plan.request.home)
            folders[folder] = not (folder / "Default").exists()
            stack.enter_context(locked_data_folder(folder))
            lanes[name] = BrowserLane(plan.request, plan.profile, folder, self._listener.warning)
            stack.push_async_callback(lanes[name].aclose)
        first, *others = with_distinct_browsers({plan.profile_name: plan.profile for plan in plans})
        for name in others:
            await self._interruption.unless_asked(lanes[name].open(), GRACE)
            await lanes[name].aclose()
        await self._interruption.unless_asked(lanes[first].open(), GRACE)
        self._lanes |= lanes
        for folder, is_new in folders.items():
            checks = browser_checks(lanes[first].browser, folder, is_new=is_new)
            self.description, data, self.warnings = checks
            self.data.append(data)

    async def _pair(self, plan: Plan, stack: AsyncExitStack) -> None:
        from capture.browser.assist.lane import AssistedLane

        lane = AssistedLane(plan.profile, plan.base_url, self._listener)
        stack.push_async_callback(lane.aclose)
        await self._interruption.unless_asked(lane.open())
        self._lanes[plan.profile_name] = lane
        self.description, self.data = f"{lane.version}, in which you search", [OWN_DATA]
