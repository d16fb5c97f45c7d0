"""The text of a web page, block by block, each under its heading.

Trafilatura finds the main text. It often drops cards of prices and footers, and a fact that is not
read would count as not there, so the rest is kept too, but for links that give no figure or
e-mail address.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace

from lxml import etree, html

from capture.files.encodings import served_text
from citepanel.cited_pages.publisher import objects, structured
from citepanel.verification.judging.sources import Block
from citepanel.verification.text.sentences import row_text
from extractors.saved_files import unpack

# JOINED: The prices that a page gives search engines in JSON-LD, and may show only by a script.

SECTION = "the structured data"


def offers_in(root: html.HtmlElement) -> Iterator[Block]:
    for thing in structured(root):
        for offer in objects(thing.get("offers")):
            name, price = offer.get("name") or thing.get("name"), offer.get("price")
            currency = offer.get("priceCurrency")
            if all(isinstance(one, str | int | float) for one in (name, price, currency)):
                text = " ".join(f"{name}: price {currency} {price}".split())
                yield Block(text.encode(errors="replace").decode(), SECTION)


with warnings.catch_warnings(action="ignore"):  # Of proxies, which it is never asked to use.
    import trafilatura

_UNREAD = ("script", "style", "template", "svg", "noscript", "select", "del", "s", "strike")
_STRUCK = "//*[contains(@style, 'line-through') or contains(@class, 'line-through')]"
_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_LABELS = frozenset(("dt", "summary", "caption"))
_BLOCKS = frozenset(
    """
    address article aside blockquote body br button dd details div dl fieldset figcaption figure
    footer form header hr li main nav ol p pre section table td th tr ul
    """.split()  # noqa: SIM905
).union(_HEADINGS, _LABELS)
_MENU_ROLES = ("navigation", "menu", "menubar", "dialog", "search")
_MOSTLY_LINKS = 0.8
_LONGEST_CELL = 600
_NOT_LETTERS = re.compile(r"[\W_]+")
_TELLS = re.compile(r"[\d@]")
_PERIOD = re.compile(r"(?:/ ?|(?:per|a) )(?:\w+ ?/ ?|\w+ per )?(?:mo|month|yr|year)\b", re.I)
_WHOLE_PRICE = re.compile(r"(?:[$£€]|\bRM) ?\d[\d,]*$")
_PAYWALL = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class WebPage:
    title: str
    heading: str
    meta: dict[str, str]
    """By name or property, in small letters."""
    blocks: list[Block]
    has_scripts: bool
    has_paywall: bool


@dataclass(slots=True)
class _Run:
    """The text between two boundaries of blocks."""

    text: str = ""
    linked: int = 0


def web_page(body: bytes, charset: str | None = None) -> WebPage:
    """Raises `UnreadableError` or `LxmlError`."""
    markup = unpack(body)
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = html.document_fromstring(
        served_text(markup.data, markup.encoding or charset).encode(), parser
    )
    scripts = [one.text or "" for one in root.iter("script")]
    offers = list(offers_in(root))
    meta: dict[str, str] = {}
    for one in root.iter("meta"):
        name = (one.get("name") or one.get("property") or "").lower()
        meta[name] = ", ".join(filter(None, (meta.get(name), _spaced(one.get("content", "")))))
    for struck in root.xpath(_STRUCK):
        struck.tag = "del"
    for icon in root.xpath("//td//*[self::svg or self::img or self::i][@aria-label or @alt]"):
        icon.tail = _printable(f" {icon.get('aria-label') or icon.get('alt')} {icon.tail or ''}")
    etree.strip_elements(root, *_UNREAD, with_tail=False)
    title, heading = _spaced(root.findtext(".//title") or ""), root.find(".//h1")
    main = _main_text(root)
    # Not the head: where <body> is left out, the parser keeps <main> and <article> in there.
    etree.strip_elements(root, "title", with_tail=False)
    _set_apart(root)
    _join_rows(root)
    return WebPage(
        title,
        "" if heading is None else _spaced(heading.text_content()),
        meta,
        [*_with_periods_joined(_blocks(root, main)), *offers],
        bool(scripts),
        any(map(_PAYWALL.search, scripts)),
    )


def _main_text(root: html.HtmlElement) -> set[str]:
    try:
        text = trafilatura.extract(deepcopy(root), favor_recall=True, fast=True)
    except RecursionError:
        return set()
    return {_letters(line) for line in (text or "").splitlines()}


def _set_apart(root: html.HtmlElement) -> None:
    """Styles, which are not read, put room between two spans, and lift a footnote's number."""
    for element in root.iter("span", "a", "label", "small", "sup"):
        before = element.getprevious()
        is_beside = before is not None and not before.tail and len(before.text_content()) > 1
        if (is_beside or element.tag == "sup") and (element.text or " ")[0].isalnum():
            element.insert(
                0, _holding("span", f"{'.' if _is_cents(element) else ' '}{element.text}")
            )
            element.text = None


def _is_cents(element: html.HtmlElement) -> bool:
    if element.tag != "sup" or not re.fullmatch(r"\d\d", element.text or ""):
        return False
    before = element.xpath("preceding-sibling::node()[position() < 4]/descendant-or-self::text()")
    return bool(_WHOLE_PRICE.search("".join(before)[-30:]))


def _join_rows(root: html.HtmlElement) -> None:
    """Of tables that hold data, and not a page's layout."""
    for table in root.xpath("//table[not(.//table)]"):
        rows = [(row, row.xpath("th|td")) for row in table.iter("tr")]
        texts = [[_spaced(" ".join(cell.itertext())) for cell in cells] for _, cells in rows]
        if not rows or any(len(text) > _LONGEST_CELL for line in texts for text in line):
            continue
        is_headed = all(cell.tag == "th" for cell in rows[0][1][1:]) or (
            len(texts[0]) > 2 and not re.search(r"\d", re.sub(r"^20\d\d$", "", texts[0][1]))
        )
        header = texts[0] if is_headed else []
        for (row, _), cells in zip(rows, texts, strict=True):
            line = _holding("tr", row_text([] if cells is header else header, cells))
            row.getparent().replace(row, line)


def _holding(tag: str, text: str) -> html.HtmlElement:
    element = html.Element(tag)
    element.text = _printable(text)
    return element


def _printable(text: str) -> str:
    """lxml reads control characters, but refuses to be given them."""
    return "".join(filter(str.isprintable, re.sub(r"\s", " ", text)))


def _blocks(root: html.HtmlElement, main: set[str]) -> Iterator[Block]:
    section = ""
    for run, tags in _runs(root):
        text = _spaced(run.text)
        is_heading = not _HEADINGS.isdisjoint(tags)
        is_menu = "nav" in tags or (run.linked >= _MOSTLY_LINKS * len(text) and not is_heading)
        if is_menu and _letters(text) not in main and not _TELLS.search(text):
            continue
        section = text if is_heading else section
        place = "the footer" if "footer" in tags and not is_heading else section
        yield Block(text, place, is_heading or not _LABELS.isdisjoint(tags), "pre" in tags)


def _with_periods_joined(blocks: Iterator[Block]) -> list[Block]:
    """A card of prices sets "per month" on a line of its own."""
    found: list[Block] = []
    for block in blocks:
        if found and found[-1].text[-1].isdigit() and _PERIOD.match(block.text):
            found[-1] = replace(found[-1], text=f"{found[-1].text} {block.text}")
        else:
            found.append(block)
    return found


def _runs(root: html.HtmlElement) -> Iterator[tuple[_Run, set[str]]]:
    """Each with the tags that it stands in."""
    run, within = _Run(), Counter[str]()
    for event, element in etree.iterwalk(root, ("start", "end")):
        tag = "nav" if element.get("role") in _MENU_ROLES else str(element.tag)
        is_in_heading = tag not in _HEADINGS and any(within[one] for one in _HEADINGS)
        if tag in _BLOCKS and not is_in_heading:
            if _letters(run.text):
                yield run, set(+within)
            run = _Run()
        within[tag] += 1 if event == "start" else -1
        text = (element.text if event == "start" else element.tail) or ""
        run.text += f" {text}" if tag in _BLOCKS else text
        run.linked += len(_spaced(text)) if within["a"] else 0


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
