"""The page to be checked, and its site's robots.txt, from files or from the web."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from capture.errors import InputError
from capture.fetch.pages import DOCUMENT_LIMIT, PageFetcher
from capture.fetch.request import NotRequestedError
from capture.fetch.robots import ROBOTS_LIMIT, Robots
from capture.files.access import read_limited
from citepanel.cited_pages.folder import type_of_file
from citepanel.cited_pages.page import FetchedPage
from extractors.addresses import is_web, split

_NAME = "robots.txt"
_FOLDERS_UP = 5


@dataclass(frozen=True, slots=True)
class PageToCheck:
    """A page to be checked, with what is known of its site's robots.txt."""

    name: str
    page: FetchedPage
    unread: str | None = None
    """The reason why the page could not be fetched, if it could not."""
    path: str | None = None
    """The page's path on its site, if it is known."""
    robots: Robots | None = None
    robots_from: str | None = None
    """The file or address from which robots.txt was read."""


def load_page_to_check(page: str, url: str | None, robots: Path | None) -> PageToCheck:
    """Reads a page from a file or from the web, with the robots.txt that applies to it."""
    if url and not (is_web(url) or url.startswith("/")):
        raise InputError(
            f"--url: {url} is not an address. Give one such as https://example.com/prices."
        )
    if is_web(page):
        draft = asyncio.run(_fetched(page))
    else:
        draft, beside = _from_file(Path(page))
        robots = robots or (None if url and is_web(url) else beside)
        draft = draft if robots is beside else replace(draft, path=None)
    if url:
        draft = replace(draft, path=_path(url))
    if robots:
        data = read_limited(robots, _NAME, 2 * ROBOTS_LIMIT)
        return replace(draft, robots=Robots.of(data), robots_from=str(robots))
    return asyncio.run(_with_robots(draft, url, PageFetcher(0))) if url and is_web(url) else draft


def _from_file(file: Path) -> tuple[PageToCheck, Path | None]:
    """Reads a page, and finds the nearest robots.txt above it, which marks the site's root."""
    if not file.exists():
        raise InputError(f"The page {file} does not exist. Name a file, or start with https://.")
    body = read_limited(file, "page", DOCUMENT_LIMIT)
    draft = PageToCheck(str(file), FetchedPage(body, type_of_file(file, body)))
    for folder in file.resolve().parents[:_FOLDERS_UP]:
        if (folder / _NAME).is_file():
            path = quote(f"/{file.resolve().relative_to(folder).as_posix()}", errors="replace")
            return replace(draft, path=path.removesuffix("index.html")), folder / _NAME
    return draft, None


async def _fetched(url: str) -> PageToCheck:
    """Fetches a page. The user chose the address, so it may be on their own machine or network."""
    visitor = PageFetcher(0, documents=True)
    try:
        visit = await visitor.visit(url, url)
    except NotRequestedError as error:
        raise InputError(f"{url} was {error}. Save the page, and name the file.") from None
    fetch = visit.fetch
    page = FetchedPage(visit.body or b"", fetch.page_type, fetch.charset, fetch.final_url)
    read = PageToCheck(url, page, fetch.reason)
    return await _with_robots(read, fetch.final_url if visit.body else url, visitor)


async def _with_robots(draft: PageToCheck, url: str, visitor: PageFetcher) -> PageToCheck:
    try:
        robots = await visitor.robots(url, url)
    except NotRequestedError as error:
        robots = Robots(failure=str(error))
    origin = f"{split(url).scheme}://{split(url).netloc.rpartition('@')[2]}"
    return replace(draft, path=_path(url), robots=robots, robots_from=f"{origin}/{_NAME}")


def _path(url: str) -> str:
    parts = split(url)
    return (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
