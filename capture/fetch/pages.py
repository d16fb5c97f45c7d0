"""Fetching a cited page politely: paced, within a time limit, and as its robots.txt allows."""

import asyncio
import hashlib
import time
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import urljoin

from protego import Protego

from capture.fetch.redirects import LIMIT_SECONDS, MAX_HOPS
from capture.fetch.request import AGENT, FetchError, NotRequestedError, Response, get
from capture.study.records import Fetch, PageEnding, now
from extractors.addresses import is_web, split
from extractors.normaliser import site_of

PAGE_LIMIT = 3_000_000
_ROBOTS_LIMIT = 512_000
_MARKUP = ("text/html", "application/xhtml+xml", "")
_REFUSALS = (401, 402, 403, 407, 429, 451, 999)
_TOO_MANY = 429


@dataclass(frozen=True, slots=True)
class Visit:
    fetch: Fetch
    body: bytes | None
    """Only of a web page that was read."""


class _RefusedError(Exception):
    """The site's robots.txt does not allow the request."""


class Visitor:
    """One for each run: it remembers each site's robots.txt, and when the site was last asked."""

    def __init__(self, pause: float, *, stand_in: bool = False) -> None:
        self._pause, self._stand_in = pause, stand_in
        self._turns: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._free_at: dict[str | None, float] = {}
        self._robots: dict[str, Protego | str] = {}
        self._tired: set[str | None] = set()

    async def visit(self, url: str, base_url: str) -> Visit:
        """Raises `NotRequestedError` if the page's own site was not asked at all."""
        hops = [url]
        try:
            response = await self._followed(hops, base_url, PAGE_LIMIT, heed_robots=True)
        except _RefusedError as refusal:
            return _visit(hops, PageEnding.BLOCKED, str(refusal))
        except FetchError as error:
            if isinstance(error, NotRequestedError) and len(hops) == 1:
                raise
            return _visit(hops, PageEnding.FAILED, str(error))
        if not 200 <= response.status < 300:
            return _visit(hops, _ending(response.status), f"HTTP {response.status}", response)
        if response.media_type not in _MARKUP:
            return _visit(hops, PageEnding.OTHER, f"it is {response.media_type[:60]}", response)
        return _visit(hops, PageEnding.READ, None, response)

    async def _followed(
        self, hops: list[str], base_url: str, limit: int, *, heed_robots: bool
    ) -> Response:
        while True:
            if heed_robots:
                await self._check_robots(hops[-1], base_url)
            response = await self._paced(hops[-1], base_url, limit)
            if not response.location:
                return response
            if len(hops) > MAX_HOPS:
                raise FetchError(f"it was still redirecting after {MAX_HOPS} hops")
            try:
                onward = urljoin(hops[-1], response.location.strip())
            except ValueError:
                onward = ""
            if not is_web(onward):
                raise FetchError("it led to no http or https address")
            hops.append(onward)

    async def _check_robots(self, url: str, base_url: str) -> None:
        """By RFC 9309: a file that is not there allows all, and one that fails allows nothing."""
        origin = f"{split(url).scheme}://{split(url).netloc}"
        if origin not in self._robots:
            self._robots[origin] = await self._robots_at(f"{origin}/robots.txt", base_url)
        if isinstance(rules := self._robots[origin], str):
            raise FetchError(rules)
        if not rules.can_fetch(url, AGENT):
            raise _RefusedError("its robots.txt does not allow it")

    async def _robots_at(self, url: str, base_url: str) -> Protego | str:
        """Or else why the site cannot be asked."""
        hops = [url]
        try:
            response = await self._followed(hops, base_url, _ROBOTS_LIMIT, heed_robots=False)
        except FetchError as error:
            if len(hops) > 1:
                return Protego.parse("")
            if isinstance(error, NotRequestedError):
                raise
            return str(error)
        if response.status >= 500 and response.status not in _REFUSALS:
            return f"its robots.txt gave HTTP {response.status}"
        found = response.body if response.status == 200 else b""
        return Protego.parse(found.decode("utf-8-sig", "replace"))

    async def _paced(self, url: str, base_url: str, limit: int) -> Response:
        site = site_of(url)
        async with self._turns[site]:
            if site in self._tired:
                raise NotRequestedError("not requested: the site asked for fewer requests")
            await asyncio.sleep(self._free_at.get(site, 0) - time.monotonic())
            wait = self._pause
            try:
                async with asyncio.timeout(LIMIT_SECONDS):
                    response = await get(url, base_url, limit, stand_in=self._stand_in)
            except TimeoutError:
                raise FetchError(f"no answer in {LIMIT_SECONDS} s") from None
            except NotRequestedError:
                wait = 0
                raise
            finally:
                self._free_at[site] = time.monotonic() + wait
        if response.status == _TOO_MANY:
            self._tired.add(site)
        return response


def _ending(status: int) -> PageEnding:
    if status in _REFUSALS:
        return PageEnding.BLOCKED
    return PageEnding.GONE if status in (404, 410) else PageEnding.FAILED


def _visit(
    hops: list[str], ending: PageEnding, reason: str | None, response: Response | None = None
) -> Visit:
    body = response.body if response and ending is PageEnding.READ else None
    fetch = Fetch(
        url=hops[0],
        final_url=hops[-1],
        ending=ending,
        reason=reason,
        http_status=response.status if response else None,
        charset=response.charset if response else None,
        page_sha256=None if body is None else hashlib.sha256(body).hexdigest(),
        fetched_at=now(),
    )
    return Visit(fetch, body)
