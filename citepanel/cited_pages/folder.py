"""The user's own copies of cited pages: a site's folder, a mirror, or pages saved by hand."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from html import unescape
from itertools import islice
from pathlib import Path

from capture.errors import InputError
from capture.fetch.pages import DOCUMENT_LIMIT, is_pdf
from capture.files.access import read_limited
from capture.study.records import DocumentType, Fetch, PageEnding, now
from citepanel.cited_pages.addresses import PageAddress, page_address
from extractors.page import source_of
from extractors.saved_files import UnreadableError

MOST_FILES = 100_000
_MARKUP = (".html", ".htm", ".xhtml", ".mhtml", ".mht", ".webarchive")
_PLAIN: dict[str, DocumentType] = {".txt": "txt", ".md": "md", ".mdx": "md", ".markdown": "md"}
_CANONICAL = re.compile(
    rb"<link\b(?=[^>]{0,999}\brel=\W?canonical\b)[^>]{0,999}?\bhref=\W?([^\s\"'>]+)", re.I
)


def type_of_file(path: Path, data: bytes) -> DocumentType:
    return "pdf" if is_pdf(data) else _PLAIN.get(path.suffix.lower(), "html")


class PageFolder:
    """A folder of pages, in which a cited address is found by a file's place or by its markup."""

    def __init__(self, folder: Path, domains: Sequence[str]) -> None:
        """Lists the files. One outside a folder named for a host belongs to the first domain."""
        if not folder.is_dir():
            raise InputError(f"--pages: {folder} is not a folder. Name the one with the pages.")
        self._files = list(islice(_files(folder), MOST_FILES + 1))
        if len(self._files) > MOST_FILES:
            raise InputError(
                f"--pages: {folder} has over {MOST_FILES:,} files. Name a smaller one."
            )
        self._by_place: dict[PageAddress, Path] = {}
        for hosts in ([""], [f"{domain}/" for domain in domains[:1]]):
            for names in (_own_name, _shorter_names):
                for path in self._files:
                    given = names(path.relative_to(folder).as_posix())
                    urls = (f"https://{host}{name}" for host in hosts for name in given)
                    for page in filter(None, map(page_address, urls)):
                        self._by_place.setdefault(page, path)

    def copy_of(self, url: str, window: str) -> tuple[Fetch, bytes] | None:
        """Returns the folder's copy of a page, with a fetch record for it, if there is a copy."""
        page = page_address(url)
        if not (path := page and (self._by_place.get(page) or self._by_stated_url.get(page))):
            return None
        body = read_limited(path, "page", DOCUMENT_LIMIT)
        fetch = Fetch(
            url=url,
            final_url=url,
            ending=PageEnding.READ,
            reason=None,
            http_status=None,
            charset=None,
            page_sha256=hashlib.sha256(body).hexdigest(),
            fetched_at=now(),
            window=window,
            page_type=type_of_file(path, body),
            from_file=True,
        )
        return fetch, body

    @cached_property
    def _by_stated_url(self) -> dict[PageAddress, Path]:
        """The file that states each address as its own, unless several files state it."""
        claimed: defaultdict[PageAddress, list[Path]] = defaultdict(list)
        for path in self._files:
            if path.suffix.lower() in _MARKUP and (page := page_address(_stated_url(path))):
                claimed[page].append(path)
        return {page: paths[0] for page, paths in claimed.items() if len(paths) == 1}


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _own_name(name: str) -> list[str]:
    return [name.replace("#", "%23")]


def _shorter_names(name: str) -> list[str]:
    """Returns the names under which a server may show a file: `prices.html` and `prices/index.html`
    are both /prices.
    """
    stem, dot, ending = name.replace("#", "%23").rpartition(".")
    if dot + ending.lower() not in (*_MARKUP, *_PLAIN):
        return []
    return [stem, re.sub(r"(?i)(^|/)index$", r"\1", stem)]


def _stated_url(path: Path) -> str:
    """Returns the address that a browser noted on saving the page, or else its canonical link."""
    with suppress(InputError, UnreadableError):
        markup, url = source_of(read_limited(path, "page", DOCUMENT_LIMIT), None)
        link = _CANONICAL.search(markup)
        return url or (unescape(link[1].decode(errors="replace")) if link else "")
    return ""
