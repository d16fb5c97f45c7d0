"""A hand-saved file, with what it says of its own search."""

import gzip
from pathlib import Path

from capture.base_url import host_of, is_loopback
from capture.files import read_limited
from capture.importing.items import Item, Kind, modified_at, sha256_of
from capture.importing.query import query_of
from extractors.addresses import is_on_google, is_web, parameter
from extractors.extraction import extract_or_explain
from extractors.google.surfaces import engine_of
from extractors.outcomes import Outcome
from extractors.page import Page, parse_page
from extractors.saved.unpacking import MAX_BYTES, UnreadableError, unpack
from extractors.scope import Query
from extractors.walls import obstacle

_PLACE = ("udm", "tbm", "start")
_FIELDS = Query('//form[@role="search" or contains(@action, "/search")]//input[@type="hidden"]')


def saved_bytes(path: Path) -> bytes:
    """The file as it was saved. Evidence is compressed anyway, so a gzip is taken off."""
    data = read_limited(path, "file", MAX_BYTES)
    unpack(data)  # Refuses one that is damaged, or that swells past the limit.
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def examine(path: Path, data: bytes) -> Item:
    """Raises `UnreadableError` if it is no page, or only a wall."""
    page = parse_page(data)
    if wall := obstacle(page):
        raise UnreadableError(f"it holds no results: {wall.reason}")
    if fault := _other_kind(page, data):
        raise UnreadableError(fault)
    sha256, engine = sha256_of(data), engine_of(page)
    return Item(Kind.PAGE, path, sha256, modified_at(path), engine, query_of(page), page.url)


def _other_kind(page: Page, data: bytes) -> str | None:
    """These never have an overview, so each would count as a search that got none."""
    if page.url and is_web(page.url) and not (is_on_google(page.url) or is_loopback(page.url)):
        return f"it was saved from {host_of(page.url)}, not from Google"
    # The search form carries the tab along, for a file that does not note its address.
    fields = {field.get("name"): field.get("value") for field in _FIELDS.all(page.root)}
    tab, kind, start = (parameter(page.url, name) or fields.get(name) for name in _PLACE)
    if kind or tab not in (None, "", "50"):
        return "it is another tab of the results; save the All tab, or AI Mode"
    if start not in (None, "", "0"):
        return "it is a later page of the results; save the first"
    named = page.url or "Google" in "".join(title.text or "" for title in page.root.iter("title"))
    if not named and extract_or_explain(data)[1].outcome is Outcome.UNRECOGNISED:
        return "nothing shows that it is a page of Google's"
    return None
