"""Raw links to citations: one for each page, with its clean address and its site."""

import ipaddress
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlunsplit

from pydantic import BaseModel, ConfigDict, Field

from extractors.addresses import is_opaque, is_web, split, unwrap
from extractors.finding import Link, Placement

if TYPE_CHECKING:
    from tldextract import TLDExtract

_TRACKING = re.compile(
    r"utm_.*|gad_.*|srsltid|gclid|gclsrc|gbraid|wbraid|dclid|fbclid|msclkid|igshid|mc_[ce]id",
    re.IGNORECASE,
)
_VIDEO_SITES = ("youtube.com", "youtu.be")
_PLAYER_STATE = ("t", "start", "pp", "vl", "si", "feature")
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Citation(BaseModel):
    """A distinct page that the answer offers as a source."""

    model_config = ConfigDict(frozen=True)

    url: str | None = Field(description="Its clean address; null behind an unresolved redirect")
    raw_url: str = Field(description="The link as the page has it")
    site: str | None = Field(description="Its registrable domain")
    title: str | None = Field(description="Its title, as Google shows it")
    placement: Placement = Field(description="`inline` if the text points to it, else `panel`")
    positions: list[int] = Field(description="Each of its places in the source list, from 1")


def normaliser_version() -> str:
    """Sites depend on the suffix list bundled with tldextract, so its version is part of ours."""
    import tldextract

    return f"url-v1+tldextract-{tldextract.__version__}"


def citations_from(links: Iterable[Link]) -> list[Citation]:
    return merged(map(_citation, links))


def merged(citations: Iterable[Citation]) -> list[Citation]:
    """Each page once, where it first appears."""
    pages: dict[str, Citation] = {}
    for citation in citations:
        key = citation.url or citation.raw_url
        if first := pages.get(key):
            citation = first.model_copy(
                update={
                    "site": first.site or citation.site,
                    "title": first.title or citation.title,
                    "positions": sorted({*first.positions, *citation.positions}),
                }
            )
        pages[key] = citation
    return list(pages.values())


def clean_url(raw_url: str) -> str | None:
    """The page's address without tracking, or None if the link does not show it."""
    url = unwrap(raw_url)
    if is_opaque(url) or not is_web(url):
        return None
    parts = split(url)
    host = parts.hostname or ""
    netloc = f"[{host}]" if ":" in host else host
    if parts.port not in (None, _DEFAULT_PORTS[parts.scheme]):
        netloc += f":{parts.port}"
    dropped = _PLAYER_STATE if site_of(url) in _VIDEO_SITES else ()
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
        host = host.encode("idna").decode()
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


def _citation(link: Link) -> Citation:
    url = clean_url(link.raw_url) or clean_url(link.destination or "")
    return Citation(
        url=url,
        raw_url=link.raw_url,
        site=site_of(url or link.origin or ""),
        title=link.title or None,
        placement=link.placement,
        positions=[link.position] if link.position else [],
    )
