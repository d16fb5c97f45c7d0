"""One trial in its own tab: navigate once, wait for the page to settle, and save it."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import CDPSession, Error, Page

from capture.browser import view
from capture.browser.attach import set_conditions
from capture.browser.driver import Browser, first_line
from capture.browser.settling import Settling, Verdict
from capture.browser.traffic import Traffic
from capture.profile import Profile
from capture.study.records import Ending
from extractors.addresses import split
from extractors.outcomes import Engine
from extractors.walls import REFUSALS, wall_at

_LOOK_EVERY = 0.05
_SAVING_TAKES = 0.6
_SCREENSHOT_SECONDS = 4.0
_GRACE = 10.0
"""Seconds past the time limit for saving. A page in an endless loop ignores other time-outs."""


@dataclass(slots=True)
class Visit:
    """Filled in as the visit goes, so that whatever was saved outlives a later failure."""

    verdict: Verdict = field(default_factory=lambda: Verdict(Ending.FAILED))
    final_url: str | None = None
    http_status: int | None = None
    expanded: list[str] = field(default_factory=list)
    open_requests: list[str] = field(default_factory=list)
    idle: float = 0
    page: bytes | None = None
    screenshot: bytes | None = None
    screenshot_error: str | None = None


class Tab:
    """Stays open after its visit, so that a person can clear a wall in it."""

    def __init__(self) -> None:
        self.page: Page | None = None
        self.traffic = Traffic()

    async def close(self) -> None:
        if self.page:
            with suppress(Exception):  # The browser, or Playwright's driver, may be gone.
                await asyncio.wait_for(self.page.close(), _GRACE)
            self.page = None


async def visit(browser: Browser, tab: Tab, url: str, engine: Engine, profile: Profile) -> Visit:
    result, traffic = Visit(), tab.traffic
    try:
        async with asyncio.timeout(profile.timeout + _GRACE):
            tab.page = page = await browser.context.new_page()
            session = await browser.context.new_cdp_session(page)
            if browser.attached:
                await set_conditions(page, session, profile)
            await traffic.follow(session)
            await _Loading(page, session, traffic, engine, profile, result).load(url)
    except TimeoutError:
        result.verdict = Verdict(Ending.FAILED, "the page stopped responding")
    except Exception as error:  # The loss of Playwright's driver has no class of its own.
        result.verdict = Verdict(Ending.FAILED, first_line(error))
    if document := traffic.document:
        result.http_status = document.status
        result.final_url = result.final_url or document.url
        # A refusal with an empty body makes the navigation itself fail.
        if result.page is None and (document.status in REFUSALS or wall_at(document.url)):
            reason = wall_at(document.url) or f"the page was answered with HTTP {document.status}"
            result.verdict = Verdict(Ending.REFUSED, reason)
    return result


@dataclass(slots=True)
class _Loading:
    page: Page
    session: CDPSession
    traffic: Traffic
    engine: Engine
    profile: Profile
    result: Visit
    saved_as_of: float | None = None
    pictured: tuple[object, ...] | None = None

    async def load(self, url: str) -> None:
        deadline = time.monotonic() + self.profile.timeout
        await self.page.goto(url, wait_until="commit", timeout=self.profile.timeout * 1000)
        settling = Settling(self.traffic, self.profile, time.monotonic())
        self.result.expanded = settling.pressed
        while (began := time.monotonic()) < deadline:
            try:
                if verdict := await self._step(settling):
                    return self._conclude(verdict, settling)
            except Error as error:
                if "context was destroyed" not in error.message:
                    raise  # Otherwise the page has moved on to another address by itself.
            await asyncio.sleep(began + _LOOK_EVERY - time.monotonic())
        await self._look(settling)
        verdict = settling.last_verdict(time.monotonic())
        await self._save(settling.view)
        return self._conclude(verdict, settling)

    def _conclude(self, verdict: Verdict, settling: Settling) -> None:
        self.result.verdict = verdict
        self.result.open_requests = [split(other.url).path for other in settling.open_requests()]
        if verdict.ending is Ending.FINISHED:
            self.result.idle = time.monotonic() - settling.last_change

    async def _step(self, settling: Settling) -> Verdict | None:
        await self._look(settling)
        if control := settling.take_control(time.monotonic()):
            await view.look(self.page, self.engine, press=control)
            return None
        now = time.monotonic()
        if self.saved_as_of == settling.last_change:
            return settling.verdict(now)
        # Saving overlaps the end of the wait. The next look shows whether the copy still holds.
        if now - settling.last_change >= _LOOK_EVERY and settling.verdict(now + _SAVING_TAKES):
            self.saved_as_of = settling.last_change
            await self._save(settling.view)
        return None

    async def _look(self, settling: Settling) -> None:
        settling.observe(await view.look(self.page, self.engine), time.monotonic())

    async def _save(self, shown: view.View) -> None:
        # The copy comes first, because a screenshot resizes the page.
        self.result.page = await view.snapshot(self.page)
        self.result.final_url = self.page.url
        if self.pictured == shown.content:
            return
        self.pictured = shown.content
        self.result.screenshot, self.result.screenshot_error = None, "it timed out"
        try:
            async with asyncio.timeout(_SCREENSHOT_SECONDS):
                self.result.screenshot = await view.picture(
                    self.page, self.session, self.engine, self.profile.viewport
                )
            self.result.screenshot_error = None
        except TimeoutError:
            pass
        except Error as error:
            self.result.screenshot_error = first_line(error)
