"""What a fetched page says of itself and of its publisher."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urldefrag, urljoin

from lxml import etree, html

from citepanel.cited_pages.text import plain_words, single_spaced
from extractors.addresses import is_web, split
from extractors.normaliser import site_of

_MAX_TEXT = 60_000
_MAX_HEADING = 300
_BLOCKS = frozenset(
    ("p", "div", "li", "td", "tr", "br", "section", "footer", "header", "address", "dd", "nav")
) | {f"h{level}" for level in range(1, 7)}
_IMPRINT = (
    "//footer[not(ancestor::article or ancestor::blockquote)] | //address | //*[@id='footer']"
)
_OWN_PAGES = {
    "about": {"about", "about us", "who we are", "our story", "tentang kami", "关于我们"},
    "contact": {"contact", "contact us", "get in touch", "hubungi kami", "联系我们"},
}


@dataclass(frozen=True, slots=True)
class PageFacts:
    """The parts of an HTML page that show who publishes it and what kind of page it is."""

    url: str
    title: str
    """The title in the page's head."""
    heading: str
    text: str
    """The start of the page's text, with its menus, one block to a line."""
    imprint: str
    """The text of the page's footer and of the addresses that it states."""
    own_pages: dict[str, str]
    """The addresses of the site's `about` and `contact` pages, if the page links to them."""
    schema_types: frozenset[str]
    """The types of the things that the page's JSON-LD is about."""
    schema_countries: frozenset[str]
    """The countries of the addresses in the page's JSON-LD."""


def page_facts(root: html.HtmlElement, url: str) -> PageFacts:
    """Returns the facts of the page at `url`. It changes the tree."""
    things = list(structured_data(root))
    title = root.findtext("head/title") or ""
    etree.strip_elements(root, "head", "script", "style", "template", "svg", with_tail=False)
    for element in root.iter(*_BLOCKS):
        element.text, element.tail = f"\n{element.text or ''}", f"\n{element.tail or ''}"
    heading = root.find(".//h1")
    return PageFacts(
        url=url,
        title=_one_line(title),
        heading="" if heading is None else _one_line(heading.text_content()),
        text=_lines(root.text_content()),
        imprint=_lines("\n".join(part.text_content() for part in root.xpath(_IMPRINT))),
        own_pages=_own_pages(root, url),
        schema_types=frozenset(name for thing in things for name in _texts(thing.get("@type"))),
        schema_countries=frozenset(
            name for thing in things for name in _texts(thing.get("addressCountry"))
        ),
    )


def _one_line(text: str) -> str:
    return single_spaced(text)[:_MAX_HEADING]


def _lines(text: str) -> str:
    return "\n".join(filter(None, map(single_spaced, text.split("\n"))))[:_MAX_TEXT]


def _own_pages(root: html.HtmlElement, url: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for link in root.iter("a"):
        with suppress(ValueError):
            target = urldefrag(urljoin(url, link.get("href", "").strip())).url
            if not is_web(target) or target == url or site_of(target) != site_of(url):
                continue
            last = split(target).path.rstrip("/").rpartition("/")[2].partition(".")[0]
            for name, words in _OWN_PAGES.items():
                if any(plain_words(text) in words for text in (link.text_content(), last)):
                    found.setdefault(name, target)
    return found


def structured_data(root: html.HtmlElement) -> Iterator[dict[str, Any]]:
    """Yields the things that a page's JSON-LD is about, and their addresses.

    The things that those merely mention are left out.
    """
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            for top in json_objects(json.loads(script.text or "", strict=False)):
                for thing in (top, *json_objects(top.get("@graph"))):
                    yield thing
                    yield from json_objects(thing.get("address"))


def json_objects(value: object) -> list[dict[str, Any]]:
    """Returns the objects in a JSON value that may be one object or a list of them."""
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)
    ]


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    names = (item.get("name") if isinstance(item, dict) else item for item in values)
    return [name.strip() for name in names if isinstance(name, str) and name.strip()]
