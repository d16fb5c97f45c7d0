"""A page as a host and a path, whether a log or a citation names it."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from capture.study.brands import ascii_host
from extractors.addresses import split
from extractors.normaliser import plain_url, stated_url

_ABSOLUTE = re.compile(r"https?://(?:[^/?#@]*@)?([^/?#]*)", re.IGNORECASE)
_HOST = re.compile(r"(?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]*")
_LONGEST_HOST = 260
_ASSETS = (
    "avif|bmp|css|eot|gif|gz|ico|jpe?g|js|json|map|mjs|mov|mp3|mp4|ogg|otf|png|svg|tiff?|ttf|wasm"
    "|wav|webm|webmanifest|webp|woff2?|xml|xsl|zip|rss|atom"
)


class Kind(StrEnum):
    PAGE = "page"
    ROBOTS = "robots"
    SITEMAP = "sitemap"
    ASSET = "asset"


_KINDS = {
    Kind.ROBOTS: re.compile(r"^/(?:robots|llms|llms-full|ai)\.txt$"),
    Kind.SITEMAP: re.compile(r"sitemap[^/]{0,100}\.(?:xml|txt)(?:\.gz)?$"),
    Kind.ASSET: re.compile(
        rf"\.(?:{_ASSETS})$|/(?:feed|rss|ads\.txt|xmlrpc\.php|admin-ajax\.php)$"
        r"|^/(?:\.well-known|_next|wp-json|cdn-cgi)(?:/|$)"
    ),
}


class Page(NamedTuple):
    host: str
    """Empty if it is not known."""
    path: str
    """With its query."""

    def __str__(self) -> str:
        return self.host + self.path

    @property
    def kind(self) -> Kind:
        path = self.path.partition("?")[0].lower()
        return next((kind for kind, shape in _KINDS.items() if shape.search(path)), Kind.PAGE)


def cited_page(url: str) -> Page | None:
    host, target = host_and_target("", url)
    path = path_of(target)
    return Page(host, path) if host and path else None


def host_and_target(logged_host: str, target: str) -> tuple[str, str]:
    """A request may give a whole address, whose host then counts."""
    if not target.startswith("/") and (match := _ABSOLUTE.match(target)):
        logged_host, target = match[1], "/" + target[match.end() :].removeprefix("/")
    return logged_host and _host(logged_host[:_LONGEST_HOST]), target


def path_of(target: str) -> str | None:
    """Without tracking, fragment or trailing slash. None if the request named no address."""
    if not target.startswith("/"):
        return None
    path, _, query = plain_url(target.partition("#")[0]).partition("?")
    if query:
        query = split(stated_url(f"https://site.invalid/?{query}") or "").query
    return path + (f"?{query}" if query else "")


@lru_cache(maxsize=1024)
def _host(text: str) -> str:
    """Never an IP address, since some logs call the client `host`."""
    host = ascii_host(text.partition(":")[0]) or ""
    if not _HOST.fullmatch(host):
        return ""
    return plain_url(host).removesuffix("/")
