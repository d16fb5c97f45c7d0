"""Fetching a cited page politely: paced, within a time limit, and as its robots.txt allows."""

import asyncio
import hashlib
import time
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import urljoin

from capture.fetch.redirects import LIMIT_SECONDS, MAX_HOPS
from capture.fetch.request import (
    AGENT,
    CompressionError,
    FetchError,
    NotRequestedError,
    Response,
    get,
)
from capture.fetch.robots import ROBOTS_LIMIT, Robots
from capture.study.records import DocumentType, Fetch, PageEnding, now
from extractors.addresses import is_web, split
from extractors.normaliser import site_of

PAGE_LIMIT = 3_000_000
DOCUMENT_LIMIT = 20_000_000
_MARKUP = ("text/html", "application/xhtml+xml", "")
_PLAIN: dict[str, DocumentType] = {"text/plain": "txt", "text/markdown": "md"}
_REFUSALS = (401, 402, 403, 407, 429, 451, 999)
_TOO_MANY = 429


@dataclass(frozen=True, slots=True)
class Visit:
    fetch: Fetch
    body: bytes | None
    """Only of a page that was read."""


class _NoEndError(FetchError):
    """Its redirects end at no web address."""


class _RefusedError(Exception):
    """The site's robots.txt does not allow the request."""


class Visitor:
    """One for each run: it remembers each site's robots.txt, and when the site was last asked."""

    def __init__(self, pause: float, *, stand_in: bool = False, documents: bool = False) -> None:
        """With `documents`, PDF and plain text are read as well as web pages."""
        self._pause, self._stand_in, self._documents = pause, stand_in, documents
        self._turns: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._free_at: dict[str | None, float] = {}
        self._robots: dict[str, Robots] = {}
        self._tired: set[str | None] = set()

    async def visit(self, url: str, base_url: str) -> Visit:
        """Raises `NotRequestedError` if the page's own site was not asked at all."""
        hops, limit = [url], DOCUMENT_LIMIT if self._documents else PAGE_LIMIT
        try:
            response = await self._followed(hops, base_url, limit, heed_robots=True)
        except _RefusedError as refusal:
            return _visit(hops, PageEnding.BLOCKED, str(refusal))
        except FetchError as error:
            if isinstance(error, NotRequestedError) and len(hops) == 1:
                raise
            return _visit(hops, PageEnding.FAILED, str(error))
        if not 200 <= response.status < 300:
            return _visit(hops, _ending(response.status), f"HTTP {response.status}", response)
        page_type = _type_of(response)
        if page_type is None or (page_type != "html" and not self._documents):
            return _visit(hops, PageEnding.OTHER, f"it is {response.media_type[:60]}", response)
        read = _visit(hops, PageEnding.READ, None, response)
        facts = {"page_type": page_type, "is_cut": len(response.body) >= limit}
        return Visit(read.fetch.model_copy(update=facts), read.body)

    async def robots(self, url: str, base_url: str) -> Robots:
        """Of the address's host. Raises `NotRequestedError` if that was not asked."""
        origin = f"{split(url).scheme}://{split(url).netloc}"
        if origin not in self._robots:
            self._robots[origin] = await self._robots_at(f"{origin}/robots.txt", base_url)
        return self._robots[origin]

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
                raise _NoEndError(f"it was still redirecting after {MAX_HOPS} hops")
            try:
                onward = urljoin(hops[-1], response.location.strip())
            except ValueError:
                onward = ""
            if not is_web(onward):
                raise _NoEndError("it led to no http or https address")
            hops.append(onward)

    async def _check_robots(self, url: str, base_url: str) -> None:
        """By RFC 9309: a file that is not there allows all, and one that fails allows nothing."""
        robots = await self.robots(url, base_url)
        if robots.failure:
            raise FetchError(robots.failure)
        if not robots.group_for(AGENT).allows(url):
            raise _RefusedError("its robots.txt does not allow it")

    async def _robots_at(self, url: str, base_url: str) -> Robots:
        hops = [url]
        try:
            response = await self._followed(hops, base_url, ROBOTS_LIMIT, heed_robots=False)
        except _NoEndError:
            return Robots()
        except FetchError as error:
            if len(hops) > 1 or isinstance(error, CompressionError):
                return Robots(failure=f"its robots.txt failed ({error})")
            if isinstance(error, NotRequestedError):
                raise
            return Robots(failure=str(error))
        if response.status >= 500 and response.status not in _REFUSALS:
            return Robots(failure=f"its robots.txt gave HTTP {response.status}")
        return Robots.of(response.body if response.status < 300 else b"", response.status)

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


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def _type_of(response: Response) -> DocumentType | None:
    """Servers give a PDF many a type."""
    if is_pdf(response.body):
        return "pdf"
    if response.media_type in _PLAIN:
        return _PLAIN[response.media_type]
    return "html" if response.media_type in _MARKUP else None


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
