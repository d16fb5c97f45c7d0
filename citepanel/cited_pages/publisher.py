"""What a fetched page says of itself and of its publisher."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urldefrag, urljoin

from lxml import etree, html

from capture.files.encodings import served_text
from citepanel.coding.drafting.phrases import phrases, plain
from extractors.addresses import is_web, split
from extractors.normaliser import site_of
from extractors.saved_files import UnreadableError, unpack

_MAX_TEXT = 60_000
_MAX_HEADING = 300
_BLOCKS = frozenset(
    ("p", "div", "li", "td", "tr", "br", "section", "footer", "header", "address", "dd", "nav")
) | {f"h{level}" for level in range(1, 7)}
_IMPRINT = (
    "//footer[not(ancestor::article or ancestor::blockquote)] | //address | //*[@id='footer']"
)
_OWN_PAGES = {
    "about": phrases(["about", "about us", "who we are", "our story", "tentang kami", "关于我们"]),
    "contact": phrases(["contact", "contact us", "get in touch", "hubungi kami", "联系我们"]),
}
_NAMES_OF_HOME = re.compile(r"(?:(?:home|index|default)(?:\.\w+)?|[a-z]{2}(?:-[a-z]{2})?)?", re.I)
_HEADINGS_OF_WALLS = re.compile(
    "just a moment|attention required|access denied|(are you|verify (that )?you are) (a )?"
    "(human|robot)|security check|(log|sign) ?in( .*)?|(404 )?(page )?not found|one moment please"
)


@dataclass(frozen=True, slots=True)
class PageFacts:
    url: str
    title: str
    heading: str
    text: str
    imprint: str
    """Its footer and stated addresses."""
    own_pages: dict[str, str]
    """The addresses of its site's `about` and `contact` pages, if it links to them."""
    schema_types: frozenset[str]
    schema_countries: frozenset[str]

    @property
    def is_wall(self) -> bool:
        return is_title_of_wall(self.title)


def is_title_of_wall(title: str) -> bool:
    return bool(_HEADINGS_OF_WALLS.fullmatch(plain(re.split(r" [|-] ", title)[0])))


def is_sent_home(url: str, final_url: str) -> bool:
    asked, ended = (split(one).path.strip("/") for one in (url, final_url))
    return not (_NAMES_OF_HOME.fullmatch(asked) or ended or split(final_url).query)


def page_facts(body: bytes, url: str, charset: str | None) -> PageFacts | None:
    try:
        parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
        root = html.document_fromstring(served_text(unpack(body).data, charset).encode(), parser)
    except (UnreadableError, etree.LxmlError):
        return None
    things = list(structured(root))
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
        imprint=_lines("\n".join(one.text_content() for one in root.xpath(_IMPRINT))),
        own_pages=_own_pages(root, url),
        schema_types=frozenset(name for one in things for name in _texts(one.get("@type"))),
        schema_countries=frozenset(
            name for one in things for name in _texts(one.get("addressCountry"))
        ),
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())[:_MAX_HEADING]


def _lines(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))[
        :_MAX_TEXT
    ]


def _own_pages(root: html.HtmlElement, url: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for link in root.iter("a"):
        with suppress(ValueError):
            target = urldefrag(urljoin(url, link.get("href", "").strip())).url
            if not is_web(target) or target == url or site_of(target) != site_of(url):
                continue
            last = split(target).path.rstrip("/").rpartition("/")[2].partition(".")[0]
            for name, words in _OWN_PAGES.items():
                if any(words.fullmatch(plain(text)) for text in (link.text_content(), last)):
                    found.setdefault(name, target)
    return found


def structured(root: html.HtmlElement) -> Iterator[dict[str, Any]]:
    """What its JSON-LD is about, with their addresses, but not the things that those mention."""
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            for top in objects(json.loads(script.text or "", strict=False)):
                for thing in (top, *objects(top.get("@graph"))):
                    yield thing
                    yield from objects(thing.get("address"))


def objects(value: object) -> list[dict[str, Any]]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    names = (one.get("name") if isinstance(one, dict) else one for one in values)
    return [name.strip() for name in names if isinstance(name, str) and name.strip()]
