"""The text of an HTML page, block by block, each under its heading.

Trafilatura finds the main text. It often drops cards of prices and footers, and a fact that is not
read would count as not there, so the rest is kept too, but for links that give no figure or e-mail
address. The prices that a page gives in JSON-LD are read as well, since it may show them only by a
script.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace

from lxml import etree, html

from citepanel.cited_pages.publisher import json_objects, structured_data
from citepanel.cited_pages.text import Block, PageText, RowText, single_spaced

STRUCTURED_DATA = "the structured data"
"""The section of the blocks that come from JSON-LD."""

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
_FIGURE_OR_EMAIL = re.compile(r"[\d@]")
_PERIOD = re.compile(r"(?:/ ?|(?:per|a) )(?:\w+ ?/ ?|\w+ per )?(?:mo|month|yr|year)\b", re.I)
_WHOLE_PRICE = re.compile(r"(?:[$£€]|\bRM) ?\d[\d,]*$")


@dataclass(slots=True)
class _Run:
    """The text between two boundaries of blocks."""

    text: str = ""
    linked: int = 0
    """How many of its characters are inside links."""


def html_text(root: html.HtmlElement, row_text: RowText) -> PageText:
    """Returns the title, first heading and blocks of a page. It changes the tree."""
    offers = list(_offers(root))
    for struck in root.xpath(_STRUCK):
        struck.tag = "del"
    for icon in root.xpath("//td//*[self::svg or self::img or self::i][@aria-label or @alt]"):
        icon.tail = _printable(f" {icon.get('aria-label') or icon.get('alt')} {icon.tail or ''}")
    etree.strip_elements(root, *_UNREAD, with_tail=False)
    title, heading = single_spaced(root.findtext(".//title") or ""), root.find(".//h1")
    main = _main_text(root)
    # The head is kept: where <body> is left out, the parser puts <main> and <article> in it.
    etree.strip_elements(root, "title", with_tail=False)
    _set_apart(root)
    _join_rows(root, row_text)
    heading_text = "" if heading is None else single_spaced(heading.text_content())
    return PageText([*_with_periods_joined(_blocks(root, main)), *offers], title, heading_text)


def _offers(root: html.HtmlElement) -> Iterator[Block]:
    for thing in structured_data(root):
        for offer in json_objects(thing.get("offers")):
            name, price = offer.get("name") or thing.get("name"), offer.get("price")
            currency = offer.get("priceCurrency")
            if all(isinstance(part, str | int | float) for part in (name, price, currency)):
                text = single_spaced(f"{name}: price {currency} {price}")
                yield Block(text.encode(errors="replace").decode(), STRUCTURED_DATA)


def _main_text(root: html.HtmlElement) -> set[str]:
    """Returns the letters of each line that Trafilatura takes for the page's main text."""
    # It is slow to import, and it warns about proxies, which it is never asked to use.
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    try:
        text = trafilatura.extract(deepcopy(root), favor_recall=True, fast=True)
    except RecursionError:
        return set()
    return {_letters(line) for line in (text or "").splitlines()}


def _set_apart(root: html.HtmlElement) -> None:
    """Puts a space between adjacent spans and before a footnote's number.

    On the screen, styles set them apart, and styles are not read.
    """
    for element in root.iter("span", "a", "label", "small", "sup"):
        before = element.getprevious()
        is_beside = before is not None and not before.tail and len(before.text_content()) > 1
        if (is_beside or element.tag == "sup") and (element.text or " ")[0].isalnum():
            element.insert(
                0, _element_with_text("span", f"{'.' if _is_cents(element) else ' '}{element.text}")
            )
            element.text = None


def _is_cents(element: html.HtmlElement) -> bool:
    """Whether a raised number is the cents of the price before it."""
    if element.tag != "sup" or not re.fullmatch(r"\d\d", element.text or ""):
        return False
    before = element.xpath("preceding-sibling::node()[position() < 4]/descendant-or-self::text()")
    return bool(_WHOLE_PRICE.search("".join(before)[-30:]))


def _join_rows(root: html.HtmlElement, row_text: RowText) -> None:
    """Replaces each row with one line of text, in tables that hold data and not a layout."""
    for table in root.xpath("//table[not(.//table)]"):
        rows = [(row, row.xpath("th|td")) for row in table.iter("tr")]
        texts = [[single_spaced(" ".join(cell.itertext())) for cell in cells] for _, cells in rows]
        if not rows or any(len(text) > _LONGEST_CELL for line in texts for text in line):
            continue
        is_headed = all(cell.tag == "th" for cell in rows[0][1][1:]) or (
            len(texts[0]) > 2 and not re.search(r"\d", re.sub(r"^20\d\d$", "", texts[0][1]))
        )
        header = texts[0] if is_headed else []
        for (row, _), cells in zip(rows, texts, strict=True):
            line = _element_with_text("tr", row_text([] if cells is header else header, cells))
            row.getparent().replace(row, line)


def _element_with_text(tag: str, text: str) -> html.HtmlElement:
    element = html.Element(tag)
    element.text = _printable(text)
    return element


def _printable(text: str) -> str:
    """Removes control characters, which lxml reads but refuses to be given."""
    return "".join(filter(str.isprintable, re.sub(r"\s", " ", text)))


def _blocks(root: html.HtmlElement, main: set[str]) -> Iterator[Block]:
    section = ""
    for run, tags in _runs(root):
        text = single_spaced(run.text)
        is_heading = not _HEADINGS.isdisjoint(tags)
        is_menu = "nav" in tags or (run.linked >= _MOSTLY_LINKS * len(text) and not is_heading)
        if is_menu and _letters(text) not in main and not _FIGURE_OR_EMAIL.search(text):
            continue
        section = text if is_heading else section
        place = "the footer" if "footer" in tags and not is_heading else section
        yield Block(text, place, is_heading or not _LABELS.isdisjoint(tags), "pre" in tags)


def _with_periods_joined(blocks: Iterator[Block]) -> list[Block]:
    """Joins a line such as "per month" to the price above it, as a card of prices means it."""
    found: list[Block] = []
    for block in blocks:
        if found and found[-1].text[-1].isdigit() and _PERIOD.match(block.text):
            found[-1] = replace(found[-1], text=f"{found[-1].text} {block.text}")
        else:
            found.append(block)
    return found


def _runs(root: html.HtmlElement) -> Iterator[tuple[_Run, set[str]]]:
    """Yields each run of text, with the tags that enclose it."""
    run, within = _Run(), Counter[str]()
    for event, element in etree.iterwalk(root, ("start", "end")):
        tag = "nav" if element.get("role") in _MENU_ROLES else str(element.tag)
        is_in_heading = tag not in _HEADINGS and any(within[heading] for heading in _HEADINGS)
        if tag in _BLOCKS and not is_in_heading:
            if _letters(run.text):
                yield run, set(+within)
            run = _Run()
        within[tag] += 1 if event == "start" else -1
        text = (element.text if event == "start" else element.tail) or ""
        run.text += f" {text}" if tag in _BLOCKS else text
        run.linked += len(single_spaced(text)) if within["a"] else 0


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
