"""Raw links made into citations, one for each page, with a clean address and a site.

`plain_url` gives the spelling by which pages are compared. A citation's `url` never takes it.
"""

import ipaddress
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlunsplit

from extractors.addresses import (
    host_of,
    is_grounding_redirect,
    is_on_google,
    is_source,
    is_web,
    split,
    token_of,
    translated_page,
    unwrap,
    without_identity,
)
from extractors.citations import Ad, Citation, OrganicResult, Passage, Place, merged
from extractors.finding import Finding, Link, PaidLink

if TYPE_CHECKING:
    from tldextract import TLDExtract


_TRACKING = re.compile(
    r"utm_.*|gad_.*|srsltid|gclid|gclsrc|gbraid|wbraid|dclid|fbclid|msclkid|igshid|mc_[ce]id",
    re.IGNORECASE,
)
_VIDEO_SITES = ("youtube.com", "youtu.be")
_PLAYER_STATE = ("t", "start", "pp", "vl", "si", "feature")
_SEARCH_SESSION = ("ved", "sa", "ei", "usg", "sxsrf", "sca_esv", "ictx")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"(?:[^\W_][\w-]{0,62}\.){1,10}(?:[^\W\d_]{2,63}|xn--[a-z0-9-]+)")
_RESERVED_SUFFIXES = (".example", ".test", ".invalid")

Cleaner = Callable[[str], str | None]

_URL = re.compile(r"(?:https?://)?([^/?#]*)([^?#]*)(.*)", re.IGNORECASE | re.DOTALL)
_ENCODED = re.compile(r"(?:%[0-9a-fA-F]{2})+|[^!-~]+")
_MEANINGFUL = frozenset("%/?#&=+; ")


def version() -> str:
    """Return the normaliser's version, with that of tldextract, whose suffix list decides sites."""
    import tldextract

    return f"url-v2+tldextract-{tldextract.__version__}"


def citations(finding: Finding, clean: Cleaner) -> list[Citation]:
    return merged(_citation(link, clean) for link in dict.fromkeys(finding.links))


def passages(finding: Finding, clean: Cleaner) -> list[Passage]:
    keys = {
        link.raw_url: _url(link, clean) or without_identity(link.raw_url) for link in finding.links
    }
    return [
        Passage(text=stretch.text, citations=list(stretch.raw_urls)).rekeyed(keys)
        for stretch in finding.passages
    ]


def organic_results(links: Iterable[Link]) -> list[OrganicResult]:
    return [
        OrganicResult(
            rank=rank,
            url=url,
            raw_url=without_identity(link.raw_url),
            site=site_of(url or link.origin or ""),
            title=link.title and without_identity(link.title),
        )
        for rank, link in enumerate(links, 1)
        for url in [_url(link, stated_url)]
    ]


def uncited(raw_urls: Iterable[str], cited: list[Citation]) -> list[str]:
    """Return the clean address of each page that is not a citation, without repeats."""
    taken = {unquote(key) for citation in cited for key in (citation.key, citation.raw_url)}
    pages = dict.fromkeys(stated_url(raw_url) or without_identity(raw_url) for raw_url in raw_urls)
    return [page for page in pages if unquote(page) not in taken]


def places(finding: Finding) -> list[Place]:
    return [
        Place(
            name=place.name,
            position=position,
            website=place.website and clean_url(place.website),
            raw_website=place.website and without_identity(place.website),
            maps_url=place.maps_url and without_identity(place.maps_url),
        )
        for position, place in enumerate(finding.places, 1)
    ]


def ads(finding: Finding) -> list[Ad]:
    return [
        Ad(
            url=url,
            raw_url=without_identity(link.raw_url),
            site=url and site_of(url),
            title=link.title,
        )
        for link in finding.ads
        for url in [_url(link, clean_url)]
    ]


@lru_cache(maxsize=1024)
def clean_url(raw_url: str) -> str | None:
    """Return a page's address without tracking, or None if the link does not show it."""
    url = unwrap(raw_url)
    return None if token_of(url) or not is_source(url) else _without_tracking(url)


def stated_url(raw_url: str) -> str | None:
    """Clean a link that an API calls a source, or that of an ordinary result.

    Unlike `clean_url`, this accepts Google's searches.
    """
    url = unwrap(raw_url.strip())
    if token_of(url) or is_grounding_redirect(url) or not is_web(url):
        return None
    return _without_tracking(url.replace(" ", "%20"))


def _without_tracking(url: str) -> str:
    parts = split(without_identity(url))
    host = parts.hostname or ""
    netloc = f"[{host}]" if ":" in host else host
    if parts.port not in (None, _DEFAULT_PORTS[parts.scheme]):
        netloc += f":{parts.port}"
    dropped: tuple[str, ...] = _PLAYER_STATE if site_of(url) in _VIDEO_SITES else ()
    dropped += _SEARCH_SESSION if is_on_google(url) else ()
    # Pairs are filtered as text: decoding and encoding them again could change the address.
    query = "&".join(
        pair
        for pair in parts.query.split("&")
        if (name := pair.partition("=")[0]) and name not in dropped
        if not _TRACKING.fullmatch(name)
    )
    # A fragment is a place within the page, unless it is a single-page application's route.
    route = parts.fragment.partition(":~:")[0] if parts.fragment.startswith(("/", "!")) else ""
    return urlunsplit((parts.scheme, netloc, parts.path or "/", query, route))


def site_of(url: str) -> str | None:
    """Return an address's registrable domain, or that of the original if it is a translation."""
    host = host_of(translated_page(url) or url)
    return _registrable(host.rstrip(".")) if host else None


def host_named(text: str) -> str | None:
    """Return the host if the text is only a host's name, as "Node.js" and "index.html" are not."""
    host = text.strip().lower().removesuffix(".")
    if not _HOST.fullmatch(host) or is_grounding_redirect(f"https://{host}"):
        return None
    return host if host.endswith(_RESERVED_SUFFIXES) or _suffix_list()(host).suffix else None


@lru_cache(maxsize=4096)
def _registrable(host: str) -> str:
    if ":" in host or host[-1:].isdigit():
        with suppress(ValueError):
            return str(ipaddress.ip_address(host))
    with suppress(UnicodeError):
        host = host if host.isascii() else host.encode("idna").decode()
    if host.count(".") > 1:
        host = host.removeprefix("www.")
    parts = _suffix_list()(host)
    if not parts.suffix:
        return ".".join(host.split(".")[-2:])
    return f"{parts.domain}.{parts.suffix}" if parts.domain else host


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract  # Slow to import, and not needed to read a study.

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def _url(link: Link | PaidLink, clean: Cleaner) -> str | None:
    return clean(link.raw_url) or clean(link.destination or "")


def _citation(link: Link, clean: Cleaner) -> Citation:
    url = _url(link, clean)
    return Citation(
        url=url,
        raw_url=without_identity(link.raw_url),
        site=site_of(url or link.origin or ""),
        title=without_identity(link.title) if link.title else None,
        placement=link.placement,
        positions=[link.position] if link.position else [],
    )


def plain_url(url: str) -> str:
    """Return an address without its scheme, `www.` or last slash, and with its letters decoded.

    The address may be a host or a path alone. A home page keeps its slash.
    """
    parts = _URL.fullmatch(url)
    assert parts, "Each part of the pattern may be empty."
    host, path, rest = parts.groups()
    host = host.lower()
    if host.count(".") > 1:
        host = host.removeprefix("www.")
    target = (path.rstrip("/") or "/") + rest
    if "%" in target or " " in target or not target.isprintable():
        target = _ENCODED.sub(_plain_spelling, target)
    return host + target


def _plain_spelling(match: re.Match[str]) -> str:
    """Decode letters, and encode whatever is invisible or would change the address."""
    return "".join(
        character
        if character.isprintable() and character not in _MEANINGFUL
        else quote(character, safe="", errors="surrogateescape")
        for character in unquote(match[0], errors="surrogateescape")
    )
