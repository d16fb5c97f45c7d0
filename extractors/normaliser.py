"""Raw links to citations: one for each page, with its clean address and its site."""

import ipaddress
import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlunsplit

from extractors.addresses import is_on_google, is_source, split, token_of, unwrap
from extractors.finding import Finding, Link, PaidLink
from extractors.results import Ad, Citation, Passage, Place, merged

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


def version() -> str:
    """Sites depend on the suffix list bundled with tldextract, so its version is part of ours."""
    import tldextract

    return f"url-v1+tldextract-{tldextract.__version__}"


def citations(finding: Finding) -> list[Citation]:
    return merged(map(_citation, dict.fromkeys(finding.links)))


def passages(finding: Finding) -> list[Passage]:
    keys = {link.raw_url: _url(link) or link.raw_url for link in finding.links}
    return [
        Passage(text=stretch.text, citations=list(stretch.raw_urls)).rekeyed(keys)
        for stretch in finding.passages
    ]


def places(finding: Finding) -> list[Place]:
    return [
        Place(
            name=place.name,
            position=position,
            website=place.website and clean_url(place.website),
            raw_website=place.website,
            maps_url=place.maps_url,
        )
        for position, place in enumerate(finding.places, 1)
    ]


def ads(finding: Finding) -> list[Ad]:
    return [
        Ad(url=url, raw_url=link.raw_url, site=url and site_of(url), title=link.title)
        for link in finding.ads
        for url in [_url(link)]
    ]


@lru_cache(maxsize=1024)
def clean_url(raw_url: str) -> str | None:
    """The page's address without tracking, or None if the link does not show it."""
    url = unwrap(raw_url)
    if token_of(url) or not is_source(url):
        return None
    parts = split(url)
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
    host = split(url).hostname
    return _registrable(host.rstrip(".")) if host else None


@lru_cache(maxsize=4096)
def _registrable(host: str) -> str:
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


def _url(link: Link | PaidLink) -> str | None:
    return clean_url(link.raw_url) or clean_url(link.destination or "")


def _citation(link: Link) -> Citation:
    url = _url(link)
    return Citation(
        url=url,
        raw_url=link.raw_url,
        site=site_of(url or link.origin or ""),
        title=link.title or None,
        placement=link.placement,
        positions=[link.position] if link.position else [],
    )
