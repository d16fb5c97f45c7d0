"""A page's address as a host and a path, in one form for citations and for server logs."""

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


class AddressKind(StrEnum):
    """What an address points to: a page for readers, or a file that supports the site."""

    PAGE = "page"
    ROBOTS = "robots"
    SITEMAP = "sitemap"
    ASSET = "asset"


_KINDS = {
    AddressKind.ROBOTS: re.compile(r"^/(?:robots|llms|llms-full|ai)\.txt$"),
    AddressKind.SITEMAP: re.compile(r"sitemap[^/]{0,100}\.(?:xml|txt)(?:\.gz)?$"),
    AddressKind.ASSET: re.compile(
        rf"\.(?:{_ASSETS})$|/(?:feed|rss|ads\.txt|xmlrpc\.php|admin-ajax\.php)$"
        r"|^/(?:\.well-known|_next|wp-json|cdn-cgi)(?:/|$)"
    ),
}


class PageAddress(NamedTuple):
    """An address without the parts that differ between two spellings of one page."""

    host: str
    """The host, which is empty if it is not known."""
    path: str
    """The path, with its query."""

    def __str__(self) -> str:
        return self.host + self.path

    @property
    def kind(self) -> AddressKind:
        path = self.path.partition("?")[0].lower()
        return next(
            (kind for kind, shape in _KINDS.items() if shape.search(path)), AddressKind.PAGE
        )


def page_address(url: str) -> PageAddress | None:
    """Returns the host and path of a cited URL, or None if it lacks either."""
    host, target = host_and_target("", url)
    path = path_of(target)
    return PageAddress(host, path) if host and path else None


def host_and_target(logged_host: str, target: str) -> tuple[str, str]:
    """Returns the host and the target of a request.

    A whole address as the target overrides the logged host.
    """
    if not target.startswith("/") and (match := _ABSOLUTE.match(target)):
        logged_host, target = match[1], "/" + target[match.end() :].removeprefix("/")
    return logged_host and _host(logged_host[:_LONGEST_HOST]), target


def path_of(target: str) -> str | None:
    """Returns the path and query of a request's target, without tracking, fragment or trailing
    slash.

    The result is None if the target is not a path.
    """
    if not target.startswith("/"):
        return None
    path, _, query = plain_url(target.partition("#")[0]).partition("?")
    if query:
        query = split(stated_url(f"https://site.invalid/?{query}") or "").query
    return path + (f"?{query}" if query else "")


@lru_cache(maxsize=1024)
def _host(text: str) -> str:
    """Returns the plain host name, or "" for an IP address: some logs call the client `host`."""
    host = ascii_host(text.partition(":")[0]) or ""
    if not _HOST.fullmatch(host):
        return ""
    return plain_url(host).removesuffix("/")
