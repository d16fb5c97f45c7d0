"""The data that the `aimc` layout keeps in HTML comments: which sources stand behind each chip.

A comment is a tag, which changes now and then, and JSON with its quotes as entities. Its first
item is one of:

    a source             [chip id, record]
    a source met before  [chip id, [source id], null, 0, link, ...] or [chip id, id, 0, link, ...]
    a card               record
    a chip               [chip id, ..., 6: how many sources, 7: the first one's real address]
    an inline link       [real address, ..., 6: title]

A record is [title, snippet, favicon, origin, [site, author], link, ..., 44: [video's address]].
Some pages are reported to push the same JSON, as strings, onto a script's `lDPB` list instead.
"""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from extractors.addresses import is_web, link_key, parameter
from extractors.elements import Element
from extractors.google.scripts import STRING, scripts_with, string_value
from extractors.page import Page

PUSHED = re.compile(rb"\[\s*%b\s*,\s*(%b)\s*\]" % (STRING, STRING), re.DOTALL)


@dataclass(slots=True)
class SourceData:
    """What an answer's comments say. Titles, origins and destinations are keyed by `link_key`."""

    titles: dict[str, str] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    destinations: dict[str, str] = field(default_factory=dict)
    links_of_chip: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    first_address_of_chip: dict[str, str] = field(default_factory=dict)
    count_of_chip: dict[str, int] = field(default_factory=dict)
    in_scripts: bool = False


def source_data(page: Page, answer: Element, chips: set[str]) -> SourceData:
    data = SourceData()
    for comment in answer.iter(etree.Comment):
        _note(data, _payload(comment))
    if chips and not data.links_of_chip:
        # The scripts serve the whole page, the overviews in "People also ask" included.
        for item in _pushed(page.source):
            if _text_at(item, 0) in chips:
                data.in_scripts = True
                _note(data, item)
    return data


def link_of_card(card: Element) -> str | None:
    """Return the link in a card's data comment, if it has one."""
    links = (_link_of_record(_payload(comment)) for comment in card.iter(etree.Comment))
    return next(filter(None, links), None)


def inline_link_data(link: Element) -> tuple[str | None, str | None]:
    """Return the real address and the title in the comment that follows an inline link's words."""
    for item in map(_payload, _following(link)):
        address = _text_at(item, 0)
        # An image's comment also opens with an address, but goes on with a caption.
        if address and is_web(address) and _at(item, 1) is None:
            return address, _text_at(item, 6)
    return None, None


def _payload(comment: Element) -> object:
    """Return the first item of the JSON in a comment, or None if it holds no address."""
    _, bracket, rest = (comment.text or "").partition("[")
    if "/" not in rest:
        return None  # Most comments hold no address, and are not worth parsing.
    # Quotes are nearly all of the entities, and `unescape` is slow.
    return _first_item(html.unescape(bracket + rest.replace("&quot;", '"')))


def _pushed(source: bytes) -> Iterator[object]:
    for script in scripts_with(source, b"lDPB"):
        yield from (_first_item(string_value(text)) for text in PUSHED.findall(script))


def _first_item(text: str) -> object:
    try:
        return _at(json.loads(text), 0)
    except (ValueError, RecursionError):
        return None


def _following(link: Element) -> Iterator[Element]:
    """Yield the nodes after a link, up to the next words or link. Only comments have any text."""
    node: Element | None = link
    while node is not None and not (node.tail or "").strip():
        if (follower := node.getnext()) is None:
            node = node.getparent()
            continue
        for inner in follower.iter():
            if inner.tag == "a" or (isinstance(inner.tag, str) and (inner.text or "").strip()):
                return
            yield inner
        node = follower


def _note(data: SourceData, item: object) -> None:
    chip = _text_at(item, 0)
    if chip is None or _note_record(data, item) or is_web(chip):
        return
    second = _at(item, 1)
    if second is not None:
        link = _note_record(data, second) or _text_at(item, 4 if isinstance(second, list) else 3)
        if link and _is_link(link) and link not in data.links_of_chip[chip]:
            data.links_of_chip[chip].append(link)
    elif isinstance(count := _at(item, 6), int):
        data.count_of_chip[chip] = count
        if address := _text_at(item, 7):
            data.first_address_of_chip[chip] = address


def _note_record(data: SourceData, record: object) -> str | None:
    link = _link_of_record(record)
    if link is None:
        return None
    origin = _text_at(record, 3) or parameter(_text_at(record, 2), "url")
    video = _text_at(_at(record, 44), 0)
    known = ((data.titles, _text_at(record, 0)), (data.origins, origin), (data.destinations, video))
    for table, value in known:
        if value:
            table.setdefault(link_key(link), value)
    return link


def _link_of_record(record: object) -> str | None:
    link = _text_at(record, 5)
    shaped = isinstance(_at(record, 4), list | None) and isinstance(_at(record, 1), str | None)
    return link if link and shaped and _is_link(link) else None


def _is_link(text: str) -> bool:
    return is_web(text) or text.startswith("/")


def _at(items: object, index: int) -> object:
    return items[index] if isinstance(items, list) and index < len(items) else None


def _text_at(items: object, index: int) -> str | None:
    value = _at(items, index)
    # JSON can spell half of a surrogate pair, which UTF-8 cannot.
    return value.encode(errors="replace").decode() if isinstance(value, str) and value else None
