"""The public form of a cited address. A whole address is rebuilt from its checked parts."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from urllib.parse import quote, unquote_to_bytes

from citepanel.analysis.matching.domains import web_host
from citepanel.coding.anonymity.withheld_names import WithheldNames, decoded, folded
from citepanel.coding.codebook import Codebook
from extractors.addresses import is_source, split
from extractors.normaliser import site_of

NO_PATH = "[path withheld]"
WITHHELD = "[withheld]"
UNRESOLVED = "[unresolved redirect]"

_PLAIN_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")
_SAFE = "-._~!$'()*,:@"
_ANOTHER_ADDRESS = re.compile(r"https?:|www\.|\w@[\w-]+\.")


class ListedPaths:
    """The study's `withheld_paths`. An entry that starts with a slash applies to every site."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = [host_and_path(entry) for entry in entries]

    def holds(self, host: str, path: str) -> bool:
        return any(
            f".{host}".endswith(f".{own}" if own else "") and start in f"{path}/"
            for own, start in self._entries
        )


def host_and_path(address: str) -> tuple[str, str]:
    """Returns an address's host, which may be empty, and its path with the query, both folded."""
    rest = re.sub(r"^(?:[a-z]+:)?//", "", folded(decoded(address.partition("#")[0])).strip())
    host, _, path = re.sub(r"^([^/]*)\?", r"\1/?", rest).partition("/")
    host = host.rpartition("@")[2].partition(":")[0].removeprefix("www.")
    return host, re.sub("/+", "/", f"/{path}")


@dataclass(frozen=True)
class Addresses:
    """Decides how much of each address on a named site is published."""

    codebook: Codebook
    names: WithheldNames
    listed: ListedPaths

    @cached_property
    def public(self) -> Callable[[str, str | None, str], str]:
        """A cached function from a named site, an address and a source type to the public form."""
        return cache(self._public)

    def _public(self, site: str, url: str | None, source_type: str) -> str:
        short = f"https://{site}/{NO_PATH}"
        if url is None:
            return short
        host = web_host(url) if url.isprintable() else None
        if not (host and _PLAIN_HOST.fullmatch(host)) or site_of(f"https://{host}") != site:
            return WITHHELD
        kind = self.codebook.source_types.get(source_type)
        if not (kind and kind.full_address) or self.objection(url, site):
            return short
        return _rebuilt(url, host) or short

    def objection(self, url: str, site: str) -> str | None:
        """Returns the reason why an address on a named site may not be published whole, if any."""
        parts = split(url)
        host = web_host(url) or ""
        rest = f"{parts.path}?{parts.query}" if parts.query else parts.path
        if name := self.names.in_address(f"{host.removesuffix(site)}{rest}"):
            return f"it holds the name of {name}"
        if name := self.names.in_text(f"{host}{rest}", {site}):
            return f"it holds the name of {name}"
        if self.listed.holds(*host_and_path(f"{host}{rest}")):
            return "the study lists it"
        # A search, a map or a hosted page may be about a provider whose own site was never cited.
        if self.codebook.go_between(url) or not is_source(url):
            return "it is someone else's page, a search or a map"
        return (
            "it holds another address" if _ANOTHER_ADDRESS.search(folded(decoded(rest))) else None
        )


def _rebuilt(url: str, host: str) -> str | None:
    """Writes an address again without its user or fragment, or returns None if it is garbled."""
    parts = split(url)
    try:
        path = "/".join(map(_encoded, parts.path.split("/")))
        pairs = (pair.replace("+", " ").split("=", 1) for pair in parts.query.split("&") if pair)
        query = "&".join("=".join(map(_encoded, pair)) for pair in pairs)
    except ValueError:
        return None
    port = f":{parts.port}" if parts.port else ""
    return f"{parts.scheme}://{host}{port}{path or '/'}{'?' * bool(query)}{query}"


def _encoded(part: str) -> str:
    text = unquote_to_bytes(part).decode()
    if not text.isprintable():
        raise ValueError("it holds a control character")
    return quote(text, _SAFE)
