"""A hand-saved file, with what it says of its own search."""

import gzip
from pathlib import Path

from capture.base_url import host_of, is_loopback
from capture.files import read_limited
from capture.importing.items import Item, Kind, modified_at, sha256_of
from extractors.addresses import is_on_google, is_web
from extractors.google.query import query_of
from extractors.google.surfaces import engine_of
from extractors.page import parse_page
from extractors.proof import obstacle
from extractors.saved.unpacking import MAX_BYTES, UnreadableError, unpack


def saved_bytes(path: Path) -> bytes:
    """The file as it was saved. Evidence is compressed anyway, so a gzip is taken off."""
    data = read_limited(path, "file", MAX_BYTES)
    unpack(data)  # Refuses one that is damaged, or that swells past the limit.
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def examine(path: Path, data: bytes) -> Item:
    """Raises `UnreadableError` if it is no page, or no search of Google's."""
    page = parse_page(data)
    if page.url and is_web(page.url) and not (is_on_google(page.url) or is_loopback(page.url)):
        raise UnreadableError(f"it was saved from {host_of(page.url)}, not from Google")
    if failure := obstacle(page):
        raise UnreadableError(f"{failure.reason}; save the first page of the All tab, or AI Mode")
    sha256, engine = sha256_of(data), engine_of(page)
    return Item(Kind.PAGE, path, sha256, modified_at(path), engine, query_of(page), page.url)
