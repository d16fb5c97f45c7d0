"""A hand-saved file, with what it says of its own search."""

import gzip
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from capture.base_url import host_of, is_loopback
from capture.errors import InputError
from capture.files import read_limited
from capture.importing.query import query_of
from extractors.addresses import is_on_google, is_web, parameter
from extractors.extraction import extract_or_explain
from extractors.google.surfaces import engine_of
from extractors.outcomes import Engine, Outcome
from extractors.page import Page, parse_page
from extractors.saved.unpacking import MAX_BYTES, UnreadableError, unpack
from extractors.scope import Query
from extractors.walls import obstacle

_ENDINGS = (".html", ".htm", ".mhtml", ".mht", ".webarchive", ".gz")
_PLACE = ("udm", "tbm", "start")
_FIELDS = Query('//form[@role="search" or contains(@action, "/search")]//input[@type="hidden"]')


@dataclass(frozen=True, slots=True)
class SavedPage:
    path: Path
    sha256: str
    saved_at: datetime
    url: str | None
    engine: Engine
    query: str | None


def files_in(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the pages directly in it."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"The file {path} does not exist. Check the name.")
        inside = sorted(path.glob("[!.]*")) if path.is_dir() else []
        pages = [one for one in inside if one.suffix.lower() in _ENDINGS and one.is_file()]
        if path.is_dir() and not pages:
            raise InputError(f"The folder {path} holds no saved page ({', '.join(_ENDINGS)}).")
        files += pages or [path]
    return list(dict.fromkeys(files))


def saved_bytes(path: Path) -> bytes:
    """The file as it was saved. Evidence is compressed anyway, so a gzip is taken off."""
    data = read_limited(path, "file", MAX_BYTES)
    unpack(data)  # Refuses one that is damaged, or that swells past the limit.
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def examine(path: Path, saved_at: datetime | None) -> SavedPage:
    """Raises `UnreadableError` if it is no page, or only a wall."""
    page = parse_page(data := saved_bytes(path))
    if wall := obstacle(page):
        raise UnreadableError(f"it holds no results: {wall.reason}")
    if fault := _other_kind(page, data):
        raise UnreadableError(fault)
    return SavedPage(
        path=path,
        sha256=hashlib.sha256(data).hexdigest(),
        saved_at=saved_at or datetime.fromtimestamp(path.stat().st_mtime).astimezone(),
        url=page.url,
        engine=engine_of(page),
        query=query_of(page),
    )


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
