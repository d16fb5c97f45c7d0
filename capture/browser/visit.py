"""One trial in a tab of either browser lane: load once, wait for the page to settle, save it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Protocol
from urllib.parse import parse_qsl

from capture.browser.settling import LoadVerdict, Settling
from capture.browser.traffic import Exchange, Traffic
from capture.browser.view import PageView
from capture.lane import Capture
from capture.profile import Profile
from capture.study.records import Ending, Load
from extractors.addresses import parameter, split
from extractors.google.query import plain_query, query_shown
from extractors.google.walls import REFUSALS, wall_at
from extractors.outcomes import Engine
from extractors.page import parse_page
from extractors.saved_files import UnreadableError

_LOOK_EVERY = 0.05
_LOOK_AT_IDLE_PAGE_EVERY = 0.25
_IDLE_AFTER = 1.0
_SAVING_SECONDS = 0.6
_SCREENSHOT_SECONDS = 4.0
_GRACE = 10.0
"""Seconds past the time limit for saving. A page in an endless loop ignores other time-outs."""


class TabError(Exception):
    """The browser could not do what was asked. The message is a row's reason."""


class BetweenPagesError(TabError):
    """The tab is on its way to another page."""


class DisturbedError(TabError):
    """A person has taken the tab for something else, so nothing of the visit is kept."""


class Tab(Protocol):
    """A tab of either lane. It stays open after its visit, so that a person can clear a wall."""

    traffic: Traffic

    @property
    def url(self) -> str: ...

    @property
    def is_closed(self) -> bool: ...

    async def load(self, url: str) -> float:
        """Waits until the page begins to show, and returns the time at which it was asked for.

        After a wall the tab has the page already, and sends nothing.
        """

    async def look(self, engine: Engine, press: str | None = None) -> PageView: ...

    async def snapshot(self) -> bytes: ...

    async def picture(self, engine: Engine) -> bytes: ...


@dataclass(slots=True)
class Visit:
    """What a visit found. It is filled in as it goes, so what was saved outlives a failure."""

    verdict: LoadVerdict = field(default_factory=lambda: LoadVerdict(Ending.FAILED))
    final_url: str | None = None
    http_status: int | None = None
    expanded: list[str] = field(default_factory=list)
    open_requests: list[str] = field(default_factory=list)
    idle: float = 0
    page: bytes | None = None
    screenshot: bytes | None = None
    screenshot_error: str | None = None
    shown: PageView | None = None
    """What the page showed when it was saved."""

    def capture(self, url: str, profile: Profile, **browser: object) -> Capture:
        """Returns the visit as a `Capture`. `browser` has the lane's own `Load` fields."""
        fields = {
            "ending": self.verdict.ending,
            "ending_reason": self.verdict.reason,
            "requested_url": url,
            "final_url": self.final_url,
            "http_status": self.http_status,
            "expanded": self.expanded,
            "open_requests": self.open_requests,
            "screenshot_error": self.screenshot_error,
            "timezone": self.shown and self.shown.timezone,
            "viewport": self.shown and "{}x{}".format(*self.shown.size),
            "location_control": "city" if "uule" in profile.params else "country",
        }
        return Capture(Load.model_validate(fields | browser), self.page, self.screenshot, self.idle)


async def visit(
    tab: Tab, url: str, engine: Engine, profile: Profile, is_stopping: Callable[[], bool]
) -> Visit:
    """Loads `url` in the tab and saves the page. A failure is in the result, and is not raised."""
    result = Visit()
    try:
        async with asyncio.timeout(profile.timeout + _GRACE):
            asked_at = await tab.load(url)
            await _PageWatcher(tab, engine, profile, result).watch(asked_at, is_stopping)
    except TimeoutError:
        result.verdict = LoadVerdict(Ending.FAILED, "the page stopped responding")
    except DisturbedError as error:
        return Visit(LoadVerdict(Ending.FAILED, str(error)))
    except TabError as error:
        result.verdict = LoadVerdict(Ending.FAILED, str(error))
    if document := tab.traffic.document:
        result.http_status = document.status
        result.final_url = result.final_url or document.url
        # A refusal with an empty body makes the navigation itself fail.
        if result.page is None and (document.status in REFUSALS or wall_at(document.url)):
            reason = wall_at(document.url) or f"the page was answered with HTTP {document.status}"
            result.verdict = LoadVerdict(Ending.REFUSED, reason)
        elif result.page is None and document.status == HTTPStatus.OK and document.error:
            result.verdict = LoadVerdict(Ending.CUT, f"the page was cut ({document.error})")
        elif result.verdict.ending is Ending.FINISHED and not _is_search_for(url, result, document):
            reason = "the browser ended on a page that is not the search that was asked for"
            result.verdict = LoadVerdict(Ending.FAILED, reason)
    return result


def is_same_query(url: str, query: str | None) -> bool:
    return plain_query(parameter(url, "q") or "").casefold() == plain_query(query or "").casefold()


def is_same_search(url: str, other: str) -> bool:
    """Whether `other` has the query, market and surface of `url`, as a typed search does not."""
    asked, actual = (dict(parse_qsl(split(address).query)) for address in (url, other))
    is_kept = all(actual.get(name) == value for name, value in asked.items() if name != "q")
    return is_kept and is_same_query(url, actual.get("q"))


def _is_search_for(url: str, result: Visit, document: Exchange) -> bool:
    """Whether the page is for the query of `url`.

    The rule checks the surface and the tab, which the page shows, but is not told the query.
    """
    query = parameter(result.final_url, "q") or parameter(document.url, "q")
    if query is None and result.page:
        with suppress(UnreadableError):
            query = query_shown(parse_page(result.page))
    return is_same_query(url, query)


@dataclass(slots=True)
class _PageWatcher:
    """Looks at a loading page until it settles or time runs out, and saves it in `result`."""

    tab: Tab
    engine: Engine
    profile: Profile
    result: Visit
    saved_as_of: float | None = None
    pictured_content: tuple[object, ...] | None = None

    async def watch(self, asked_at: float, is_stopping: Callable[[], bool]) -> None:
        deadline = asked_at + self.profile.timeout
        settling = Settling(self.tab.traffic, self.profile, time.monotonic())
        self.result.expanded = settling.pressed
        while (began := time.monotonic()) < deadline:
            if is_stopping():
                settling.hurry()
            with suppress(BetweenPagesError):
                if verdict := await self._step(settling):
                    return self._conclude(verdict, settling)
            is_idle = began - settling.last_change > _IDLE_AFTER
            interval = _LOOK_AT_IDLE_PAGE_EVERY if is_idle else _LOOK_EVERY
            await asyncio.sleep(began + interval - time.monotonic())
        await self._look(settling)
        verdict = settling.last_verdict(time.monotonic())
        await self._save(settling.view)
        return self._conclude(verdict, settling)

    def _conclude(self, verdict: LoadVerdict, settling: Settling) -> None:
        self.result.verdict = verdict
        self.result.open_requests = [split(other.url).path for other in settling.open_requests()]
        if verdict.ending is Ending.FINISHED:
            self.result.idle = time.monotonic() - settling.last_change

    async def _step(self, settling: Settling) -> LoadVerdict | None:
        await self._look(settling)
        if control := settling.take_control(time.monotonic()):
            await self.tab.look(self.engine, press=control)
            return None
        now = time.monotonic()
        if self.saved_as_of == settling.last_change:
            return settling.verdict(now)
        # Saving overlaps the end of the wait. The next look shows whether the copy still holds.
        if now - settling.last_change >= _LOOK_EVERY and settling.verdict(now + _SAVING_SECONDS):
            last_change = settling.last_change
            await self._save(settling.view)
            self.saved_as_of = last_change
        return None

    async def _look(self, settling: Settling) -> None:
        settling.observe(await self.tab.look(self.engine), time.monotonic())

    async def _save(self, shown: PageView) -> None:
        # The copy comes first, because a screenshot resizes the page.
        self.result.page = await self.tab.snapshot()
        self.result.final_url, self.result.shown = self.tab.url, shown
        if self.pictured_content == shown.content:
            return
        self.pictured_content = shown.content
        self.result.screenshot, self.result.screenshot_error = None, "it timed out"
        try:
            async with asyncio.timeout(_SCREENSHOT_SECONDS):
                self.result.screenshot = await self.tab.picture(self.engine)
            self.result.screenshot_error = None
        except TimeoutError:
            pass
        except TabError as error:
            self.result.screenshot_error = str(error)
