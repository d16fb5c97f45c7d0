"""The lane for Google's two surfaces in which Playwright makes the searches."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from functools import partial
from pathlib import Path

from capture.browser.attach import attached
from capture.browser.cookies import SessionCookies, is_signed_in
from capture.browser.driver import Browser, first_line
from capture.browser.launch import launched
from capture.browser.tab import DrivenTab
from capture.browser.tracing import trace_path, traced
from capture.browser.visit import visit
from capture.browser.walls import wall_cleared
from capture.errors import InputError
from capture.lane import BrowserOptions, Capture, Cleared
from capture.profile import Profile, checked_base_url
from capture.study.folder import Study
from capture.study.records import Trial
from capture.study.rows import Row
from extractors.addresses import is_loopback

_ANSWER_SECONDS = 5
_RESTART_WAITS = (0.5, 2, 5)


class BrowserLane:
    """The caller locks `folder`, calls `open` first, and calls `aclose` at the end."""

    browser: Browser

    def __init__(
        self, request: BrowserOptions, profile: Profile, folder: Path, warn: Callable[[str], None]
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
        self._tab: DrivenTab | None = None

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

    async def prepare(self, trial: Trial, left: int) -> bool:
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
            self._tab = self._tab or DrivenTab(self.browser, self._profile)
            result = await visit(self._tab, url, trial.engine, self._profile, is_stopping)
        return result.capture(
            url,
            self._profile,
            browser_version=self.browser.version,
            headless=self.browser.headless,
            sandboxed=self.browser.sandboxed,
            attached=self.browser.attached,
            signed_in=await self._save_cookies(),
        )

    async def show(self, row: Row) -> None:
        """Shows nothing, since the terminal reports each row."""

    async def wall_cleared(self, url: str) -> Cleared | None:
        if self._tab is None:
            return None
        await self._tab.bring_to_front()
        cleared = await wall_cleared(self._tab, url)
        await self._save_cookies()
        return cleared

    async def leave(self) -> None:
        if self._tab:
            await self._tab.close()
        self._tab = None

    async def _save_cookies(self) -> bool | None:
        """Saves the session cookies. Returns whether an account is signed in, if that is known."""
        signed_in = None
        with suppress(Exception):
            async with asyncio.timeout(_ANSWER_SECONDS):
                signed_in = await is_signed_in(self.browser.context, self._base_url)
                if self._cookies:
                    await self._cookies.save(self.browser.context)
        return signed_in
