"""A tab that Playwright drives."""

import asyncio
import base64
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from playwright.async_api import CDPSession, Error, Page

from capture.browser.attach import resize, set_conditions
from capture.browser.devtools import Network
from capture.browser.driver import Browser, first_line
from capture.browser.traffic import Traffic
from capture.browser.view import JPEG_QUALITY, LOOK, MARKS, SNAPSHOT, View
from capture.browser.visit import BetweenPagesError, TabError
from capture.profile import Profile
from extractors.outcomes import Engine

_ANSWER_SECONDS = 10


class DrivenTab:
    _page: Page
    _session: CDPSession

    def __init__(self, browser: Browser, profile: Profile) -> None:
        self.traffic = Traffic()
        self._browser, self._profile = browser, profile
        self._is_open = False

    @property
    def url(self) -> str:
        return self._page.url

    @property
    def is_closed(self) -> bool:
        return not self._is_open or self._page.is_closed()

    async def load(self, url: str) -> float:
        if self._is_open:
            return time.monotonic()
        with self._as_tab_error():
            self._page = await self._browser.context.new_page()
            self._is_open = True
            self._session = await self._browser.context.new_cdp_session(self._page)
            if self._browser.attached:
                await set_conditions(self._page, self._session, self._profile)
            await Network(self._session, self.traffic).follow()
            asked_at = time.monotonic()
            await self._page.goto(url, wait_until="commit", timeout=self._profile.timeout * 1000)
        return asked_at

    async def look(self, engine: Engine, press: str | None = None, *, rewind: bool = False) -> View:
        options = {"engine": engine.value, "press": press, "rewind": rewind}
        with self._as_tab_error():
            return View(**await self._page.evaluate(f"({LOOK})", options))

    async def snapshot(self) -> bytes:
        with self._as_tab_error():
            return str(await self._page.evaluate(f"({SNAPSHOT})", MARKS)).encode()

    async def picture(self, engine: Engine) -> bytes:
        """The whole answer, or the top of the page where there is none.

        The page is made as tall as the answer for a moment. That takes a quarter of the time of a
        full-page screenshot, and also unfolds an answer that scrolls in a box of its own.
        """
        window = self._profile.viewport
        usual = [window.width, window.height]  # A page that is zoomed out reports a larger size.
        clip = replace(await self.look(engine, rewind=True), size=usual).frame()
        with self._as_tab_error():
            if (bottom := math.ceil(clip["y"] + clip["height"])) > window.height:
                await resize(self._session, window.width, bottom)
                clip = replace(await self.look(engine), size=usual).frame()
            options = {"format": "jpeg", "quality": JPEG_QUALITY, "clip": clip | {"scale": 1}}
            shot = await self._session.send("Page.captureScreenshot", options)
            await resize(self._session, window.width, window.height)
        return base64.b64decode(shot["data"])

    async def bring_to_front(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self._page.bring_to_front(), _ANSWER_SECONDS)

    async def close(self) -> None:
        with suppress(Exception):  # The browser, or Playwright's driver, may be gone.
            await asyncio.wait_for(self._page.close(), _ANSWER_SECONDS)

    @contextmanager
    def _as_tab_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._is_open &= isinstance(error, Error)  # Otherwise Playwright's driver is gone.
            kind = BetweenPagesError if "context was destroyed" in str(error) else TabError
            raise kind(first_line(error)) from None
