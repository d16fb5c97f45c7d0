"""The sources that a line of a table lists, in whichever of its columns."""

import ast
import json
import re
from contextlib import suppress

from capture.importing.columns import NUMBERED_SITES, NUMBERED_URLS, Line
from capture.tables.headings import plain_heading
from capture.tables.json_files import whole_letters
from extractors.normaliser import host_named, site_of, stated_url
from extractors.noted import NotedSource, host_in, sources_in

Listed = str | NotedSource

_COUNT = re.compile(r"[1-9]\d*(?:\.0+)?")


class LineError(Exception):
    """The line cannot be filed. The message says why, and what to do."""


def sources_of(line: Line, *, singular: bool) -> list[Listed]:
    """A column of sites beside one of addresses adds only what that one does not show."""
    urls = ("url",) if singular else ("urls", *NUMBERED_URLS)
    named_sites = ("site",) if singular else ("sites", *NUMBERED_SITES)
    addresses, sites = (
        [one for name in names if name in line.cells for one in _listed(line, name)]
        for names in (urls, named_sites)
    )
    if not (addresses and sites):
        return addresses or sites
    links, named = parsed(addresses), parsed(sites)
    hidden = [link for link in links if site_shown(link) is None]
    if hidden and len(links) == len(named):
        pairs = zip(links, named, strict=True)
        return [link.model_copy(update={"site": link.site or site.address}) for link, site in pairs]
    shown = set(map(site_shown, links))
    return [*addresses, *(site for site in named if site_shown(site) not in shown)]


def parsed(listed: list[Listed]) -> list[NotedSource]:
    return [
        one for cell in listed for one in (sources_in(cell) if isinstance(cell, str) else [cell])
    ]


def site_shown(source: NotedSource) -> str | None:
    host = host_in(source.address) or host_in(source.site or "") or host_named(source.title or "")
    return site_of(stated_url(source.address) or f"https://{host or ''}")


def _listed(line: Line, name: str) -> list[Listed]:
    value, text = line.cells.get(name), line.text(name)
    if _COUNT.fullmatch(text):
        raise LineError(f"it has the number {text[:9]} where the sources should be listed")
    if isinstance(value, str) and text.startswith(("[", "{")):
        value = _literal(text)
    if not isinstance(value, list | dict):
        return [text] if text else []
    return [
        one for entry in (value if isinstance(value, list) else [value]) if (one := _one(entry))
    ]


def _literal(text: str) -> object:
    """A list in a cell, as JSON or as Python prints it."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return text


def _one(entry: object) -> Listed | None:
    if entry is None or isinstance(entry, str):
        return entry and whole_letters(entry)
    fields = entry if isinstance(entry, dict) else {}
    texts = {
        plain_heading(str(key)): whole_letters(value).strip()
        for key, value in fields.items()
        if isinstance(value, str) and value.strip()
    }
    site = texts.get("site") or texts.get("domain")
    addresses = (texts.get(key) for key in ("url", "rawurl", "uri", "link", "href"))
    if not (address := next(filter(None, addresses), site or texts.get("title"))):
        raise LineError(f"it has the source {str(entry)[:60]}; give each as an address or a site")
    return NotedSource(address=address, site=site, title=texts.get("title"))
