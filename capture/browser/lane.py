"""The lane for Google's two surfaces."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from playwright.async_api import Error

from capture.browser.cookies import SessionCookies, is_signed_in
from capture.browser.launch import Browser, launched
from capture.browser.tab import visit
from capture.profile import Profile
from capture.study.records import Load, Trial
from capture.window.lane import Capture
from capture.window.plan import is_loopback

_COOKIE_SECONDS = 5


class BrowserLane:
    def __init__(
        self, browser: Browser, cookies: SessionCookies, profile: Profile, base_url: str
    ) -> None:
        self.browser = browser
        self._cookies = cookies
        self._profile = profile
        self._base_url = base_url
        self._closed = False
        browser.context.on("close", lambda _: setattr(self, "_closed", True))

    async def capture(self, trial: Trial) -> Capture:
        context = self.browser.context
        url = self._profile.search_url(self._base_url, trial.prompt, trial.engine)
        seen = await visit(context, url, trial.engine, self._profile)
        signed_in = None
        with suppress(Error, OSError):  # TimeoutError is an OSError.
            async with asyncio.timeout(_COOKIE_SECONDS):
                signed_in = await is_signed_in(context, self._base_url)
                await self._cookies.save(context)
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
            signed_in=signed_in,
        )
        return Capture(load, seen.page, seen.screenshot, seen.idle)

    def broken(self) -> str | None:
        return "the browser was closed, or crashed" if self._closed else None


@asynccontextmanager
async def browser_lane(
    profile: Profile, folder: Path, base_url: str, *, headless: bool
) -> AsyncIterator[BrowserLane]:
    """The caller holds `folder`."""
    loopback_only = is_loopback(base_url)
    async with launched(profile, folder, headless=headless, loopback_only=loopback_only) as browser:
        cookies = SessionCookies(folder)
        await cookies.restore(browser.context)
        yield BrowserLane(browser, cookies, profile, base_url)
