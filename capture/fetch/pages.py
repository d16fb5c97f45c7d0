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
    HttpResponse,
    NotRequestedError,
    get,
)
from capture.fetch.robots import ROBOTS_LIMIT, Robots
from capture.study.records import DocumentType, Fetch, PageEnding, now
from extractors.addresses import is_web, split
from extractors.normaliser import site_of

PAGE_LIMIT = 3_000_000
DOCUMENT_LIMIT = 20_000_000
_HTML_TYPES = ("text/html", "application/xhtml+xml", "")
_TEXT_TYPES: dict[str, DocumentType] = {"text/plain": "txt", "text/markdown": "md"}
_REFUSAL_STATUSES = (401, 402, 403, 407, 429, 451, 999)
_TOO_MANY_REQUESTS = 429


@dataclass(frozen=True, slots=True)
class FetchResult:
    """The record of a fetch, with the page that it gave."""

    fetch: Fetch
    body: bytes | None
    """The page's bytes, or None if the page was not read."""


class _DeadEndError(FetchError):
    """A chain of redirects ends at no web address."""


class _DisallowedError(Exception):
    """The site's robots.txt does not allow the request."""


class PageFetcher:
    """Fetches the pages of one run.

    It remembers each site's robots.txt, and when the site may next be requested.
    """

    def __init__(self, pause: float, *, stand_in: bool = False, documents: bool = False) -> None:
        """Wait `pause` seconds between requests to one site.

        With `documents`, PDF and plain text are read as well as web pages. With `stand_in`, the
        server at the base URL gets every request in place of the site.
        """
        self._pause, self._stand_in, self._documents = pause, stand_in, documents
        self._site_locks: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._next_request_at: dict[str | None, float] = {}
        self._robots: dict[str, Robots] = {}
        self._rate_limited: set[str | None] = set()

    async def visit(self, url: str, base_url: str) -> FetchResult:
        """Fetch a page. Raises `NotRequestedError` if no request was sent to its own site."""
        hops, limit = [url], DOCUMENT_LIMIT if self._documents else PAGE_LIMIT
        try:
            response = await self._get_following_redirects(hops, base_url, limit, heed_robots=True)
        except _DisallowedError as refusal:
            return _fetched(hops, PageEnding.BLOCKED, str(refusal))
        except FetchError as error:
            if isinstance(error, NotRequestedError) and len(hops) == 1:
                raise
            return _fetched(hops, PageEnding.FAILED, str(error))
        if not 200 <= response.status < 300:
            return _fetched(hops, _ending(response.status), f"HTTP {response.status}", response)
        page_type = _document_type(response)
        if page_type is None or (page_type != "html" and not self._documents):
            return _fetched(hops, PageEnding.OTHER, f"it is {response.media_type[:60]}", response)
        page = _fetched(hops, PageEnding.READ, None, response)
        details = {"page_type": page_type, "is_cut": len(response.body) >= limit}
        return FetchResult(page.fetch.model_copy(update=details), page.body)

    async def robots(self, url: str, base_url: str) -> Robots:
        """Return the robots.txt of the address's host, which is fetched once.

        Raises `NotRequestedError` if no request was sent to that host.
        """
        origin = f"{split(url).scheme}://{split(url).netloc}"
        if origin not in self._robots:
            self._robots[origin] = await self._fetch_robots(f"{origin}/robots.txt", base_url)
        return self._robots[origin]

    async def _get_following_redirects(
        self, hops: list[str], base_url: str, limit: int, *, heed_robots: bool
    ) -> HttpResponse:
        """Request the last address in `hops`, and append each address that it redirects to."""
        while True:
            if heed_robots:
                await self._check_robots(hops[-1], base_url)
            response = await self._get_paced(hops[-1], base_url, limit)
            if not response.location:
                return response
            if len(hops) > MAX_HOPS:
                raise _DeadEndError(f"it was still redirecting after {MAX_HOPS} hops")
            try:
                target = urljoin(hops[-1], response.location.strip())
            except ValueError:
                target = ""
            if not is_web(target):
                raise _DeadEndError("it led to no http or https address")
            hops.append(target)

    async def _check_robots(self, url: str, base_url: str) -> None:
        """Raise an error unless the site's robots.txt allows the address.

        By RFC 9309, a file that is not there allows everything, and one that fails allows nothing.
        """
        robots = await self.robots(url, base_url)
        if robots.failure:
            raise FetchError(robots.failure)
        if not robots.group_for(AGENT).allows(url):
            raise _DisallowedError("its robots.txt does not allow it")

    async def _fetch_robots(self, url: str, base_url: str) -> Robots:
        hops = [url]
        try:
            response = await self._get_following_redirects(
                hops, base_url, ROBOTS_LIMIT, heed_robots=False
            )
        except _DeadEndError:
            return Robots()
        except FetchError as error:
            if len(hops) > 1 or isinstance(error, CompressionError):
                return Robots(failure=f"its robots.txt failed ({error})")
            if isinstance(error, NotRequestedError):
                raise
            return Robots(failure=str(error))
        if response.status >= 500 and response.status not in _REFUSAL_STATUSES:
            return Robots(failure=f"its robots.txt gave HTTP {response.status}")
        return Robots.of(response.body if response.status < 300 else b"", response.status)

    async def _get_paced(self, url: str, base_url: str, limit: int) -> HttpResponse:
        site = site_of(url)
        async with self._site_locks[site]:
            if site in self._rate_limited:
                raise NotRequestedError("not requested: the site asked for fewer requests")
            await asyncio.sleep(self._next_request_at.get(site, 0) - time.monotonic())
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
                self._next_request_at[site] = time.monotonic() + wait
        if response.status == _TOO_MANY_REQUESTS:
            self._rate_limited.add(site)
        return response


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def _document_type(response: HttpResponse) -> DocumentType | None:
    """Return the type of a body.

    A PDF is known by its first bytes, since servers often mislabel it.
    """
    if is_pdf(response.body):
        return "pdf"
    if response.media_type in _TEXT_TYPES:
        return _TEXT_TYPES[response.media_type]
    return "html" if response.media_type in _HTML_TYPES else None


def _ending(status: int) -> PageEnding:
    if status in _REFUSAL_STATUSES:
        return PageEnding.BLOCKED
    return PageEnding.GONE if status in (404, 410) else PageEnding.FAILED


def _fetched(
    hops: list[str], ending: PageEnding, reason: str | None, response: HttpResponse | None = None
) -> FetchResult:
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
    return FetchResult(fetch, body)
