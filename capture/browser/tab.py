"""One trial in its own tab: navigate once, wait for the page to settle, and save it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import CDPSession, Error, Page

from capture.browser import view
from capture.browser.attach import set_conditions
from capture.browser.driver import Browser, first_line
from capture.browser.settling import Settling, Verdict
from capture.browser.traffic import Exchange, Traffic
from capture.profile import Profile
from capture.study.records import Ending
from extractors.addresses import parameter, split
from extractors.google.query import plain, query_shown
from extractors.outcomes import Engine
from extractors.page import parse_page
from extractors.saved.unpacking import UnreadableError
from extractors.walls import REFUSALS, wall_at

_LOOK_EVERY = 0.05
_LOOK_AT_IDLE_PAGE_EVERY = 0.25
_IDLE_AFTER = 1.0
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
        self.session: CDPSession | None = None
        self.traffic = Traffic()

    async def close(self) -> None:
        if self.page:
            with suppress(Exception):  # The browser, or Playwright's driver, may be gone.
                await asyncio.wait_for(self.page.close(), _GRACE)
            self.page = None


async def visit(
    browser: Browser,
    tab: Tab,
    url: str,
    engine: Engine,
    profile: Profile,
    is_stopping: Callable[[], bool],
) -> Visit:
    """A tab that is open already holds this search, after a wall, and is only watched."""
    result, traffic = Visit(), tab.traffic
    try:
        async with asyncio.timeout(profile.timeout + _GRACE):
            deadline = time.monotonic() + profile.timeout
            page, session = tab.page, tab.session
            if page is None or session is None:
                tab.page = page = await browser.context.new_page()
                tab.session = session = await browser.context.new_cdp_session(page)
                if browser.attached:
                    await set_conditions(page, session, profile)
                await traffic.follow(session)
                deadline = time.monotonic() + profile.timeout
                await page.goto(url, wait_until="commit", timeout=profile.timeout * 1000)
            loading = _Loading(page, session, traffic, engine, profile, result)
            await loading.watch(deadline, is_stopping)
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
        elif result.verdict.ending is Ending.FINISHED and not _is_search_for(url, result, document):
            reason = "the browser ended on a page that is not the search that was asked for"
            result.verdict = Verdict(Ending.FAILED, reason)
    return result


def is_same_query(url: str, query: str | None) -> bool:
    return plain(parameter(url, "q") or "").casefold() == plain(query or "").casefold()


def _is_search_for(url: str, result: Visit, document: Exchange) -> bool:
    """The rule sees to the surface and the tab, which the page shows. It is not told the query."""
    query = parameter(result.final_url, "q") or parameter(document.url, "q")
    if query is None and result.page:
        with suppress(UnreadableError):
            query = query_shown(parse_page(result.page))
    return is_same_query(url, query)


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

    async def watch(self, deadline: float, is_stopping: Callable[[], bool]) -> None:
        settling = Settling(self.traffic, self.profile, time.monotonic())
        self.result.expanded = settling.pressed
        while (began := time.monotonic()) < deadline:
            if is_stopping():
                settling.hurry()
            try:
                if verdict := await self._step(settling):
                    return self._conclude(verdict, settling)
            except Error as error:
                if "context was destroyed" not in error.message:
                    raise  # Otherwise the page has moved on to another address by itself.
            is_idle = began - settling.last_change > _IDLE_AFTER
            interval = _LOOK_AT_IDLE_PAGE_EVERY if is_idle else _LOOK_EVERY
            await asyncio.sleep(began + interval - time.monotonic())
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
