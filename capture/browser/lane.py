"""The lane for Google's two surfaces."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from functools import partial
from pathlib import Path

from capture.base_url import checked_base_url, is_loopback
from capture.browser.attach import attached
from capture.browser.clearing import wall_cleared
from capture.browser.cookies import SessionCookies, is_signed_in
from capture.browser.driver import Browser, first_line
from capture.browser.launch import launched
from capture.browser.tab import Tab, is_same_query, visit
from capture.browser.tracing import trace_path, traced
from capture.errors import InputError
from capture.profile import Profile
from capture.study.folder import Study
from capture.study.records import Load, Trial
from capture.window.lane import Capture, Cleared
from capture.window.request import Request
from extractors.addresses import parameter

_ANSWER_SECONDS = 5
_RESTART_WAITS = (0.5, 2, 5)


class BrowserLane:
    """The caller holds `folder`, calls `open` first and `aclose` in the end."""

    browser: Browser

    def __init__(
        self, request: Request, profile: Profile, folder: Path, warn: Callable[[str], None]
    ) -> None:
        self._profile, self._base_url = profile, checked_base_url(request.base_url)
        self._traces, self._warn = Study(request.study).traces if request.trace else None, warn
        self._start: Callable[[], AbstractAsyncContextManager[Browser]]
        self._cookies: SessionCookies | None = None
        if (address := request.attach) is not None:
            self._start = partial(attached, address)  # Its cookies are never copied to our disk.
        else:
            options = {"headless": request.headless}
            options["loopback_only"] = is_loopback(self._base_url)
            self._start = partial(launched, profile, folder, **options)
            self._cookies = SessionCookies(folder)
        self._running = AsyncExitStack()
        self._tab = Tab()

    @property
    def visible(self) -> bool:
        return not self.browser.headless

    async def open(self) -> None:
        try:
            self.browser = await self._running.enter_async_context(self._start())
            if self._cookies:
                await self._cookies.restore(self.browser.context)
        except InputError:
            raise
        except Exception as error:  # The loss of Playwright's driver has no class of its own.
            raise InputError(
                f"The browser did not start ({first_line(error)}). Run `citepanel browser doctor`."
            ) from None

    async def aclose(self) -> None:
        await self.leave()
        await self._running.aclose()

    async def mend(self) -> bool:
        with suppress(Exception):
            await asyncio.wait_for(self.browser.context.cookies(self._base_url), _ANSWER_SECONDS)
            return False
        for wait in _RESTART_WAITS:
            await self.aclose()
            await asyncio.sleep(wait)
            try:
                await self.open()
                return True
            except InputError as error:
                failure = error
        raise failure

    async def capture(self, trial: Trial, is_stopping: Callable[[], bool]) -> Capture:
        url = self._profile.search_url(self._base_url, trial.prompt, trial.engine)
        async with AsyncExitStack() as recording:
            if self._traces:
                path = trace_path(self._traces, trial)
                await recording.enter_async_context(traced(self.browser.context, path, self._warn))
            browser, tab = self.browser, self._tab
            seen = await visit(browser, tab, url, trial.engine, self._profile, is_stopping)
        load = Load(
            ending=seen.verdict.ending,
            ending_reason=seen.verdict.reason,
            requested_url=url,
            final_url=seen.final_url,
            http_status=seen.http_status,
            expanded=seen.expanded,
            open_requests=seen.open_requests,
            screenshot_error=seen.screenshot_error,
            browser_version=self.browser.version,
            headless=self.browser.headless,
            sandboxed=self.browser.sandboxed,
            attached=self.browser.attached,
            location_control="city" if "uule" in self._profile.params else "country",
            signed_in=await self._keep_cookies(),
        )
        return Capture(load, seen.page, seen.screenshot, seen.idle)

    async def wall_cleared(self, url: str) -> Cleared | None:
        walled = self._tab.traffic.document
        cleared = await wall_cleared(self._tab)
        await self._keep_cookies()
        if not cleared:
            return None
        # Under a dialog, the page is still the load that was refused its answer.
        shown = self._tab.traffic.document
        if shown and shown is not walled and is_same_query(url, parameter(shown.url, "q")):
            return Cleared.TO_THE_SEARCH
        return Cleared.TO_ANOTHER_PAGE

    async def leave(self) -> None:
        await self._tab.close()
        self._tab = Tab()

    async def _keep_cookies(self) -> bool | None:
        """Whether an account is signed in, if the browser can still say."""
        signed_in = None
        with suppress(Exception):
            async with asyncio.timeout(_ANSWER_SECONDS):
                signed_in = await is_signed_in(self.browser.context, self._base_url)
                if self._cookies:
                    await self._cookies.save(self.browser.context)
        return signed_in
