"""The data that the `aimc` layout keeps in HTML comments: which sources stand behind each chip.

A comment is a tag, then JSON with its quotes as entities. Its first item is one of:

    a source             [chip id, record]
    a source met before  [chip id, [source id], null, 0, link, ...] or [chip id, id, 0, link, ...]
    a card               record
    a chip               [chip id, ..., 6: how many sources, 7: the first one's real address]
    an inline link       [real address, ..., 6: title]

A record is [title, snippet, favicon, origin, [site, author], link, ..., 44: [video's address]].
"""

import html
import json
from collections import defaultdict
from dataclasses import dataclass, field

from lxml import etree

from extractors.addresses import is_source, is_web, parameter
from extractors.page import Element

_TAGS = ("Sv6Kpe", "TgQPHd")


@dataclass(slots=True)
class SourceData:
    """Sources are keyed by their link, which is the same throughout one answer."""

    links_of_chip: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    titles: dict[str, str] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    destinations: dict[str, str] = field(default_factory=dict)
    first_address_of_chip: dict[str, str] = field(default_factory=dict)
    chips_with_sources: set[str] = field(default_factory=set)


def source_data(answer: Element) -> SourceData:
    data = SourceData()
    for comment in answer.iter(etree.Comment):
        # Most comments hold no address, and are not worth parsing.
        if "http" in (comment.text or "") or "/goto" in (comment.text or ""):
            _note(data, payload(comment))
    return data


def inline_link_data(anchor: Element) -> tuple[str | None, str | None]:
    """The real address and title in the comment after an inline link, or after its wrapper."""
    follower, parent = anchor.getnext(), anchor.getparent()
    if follower is None and parent is not None and not (anchor.tail or "").strip():
        follower = parent.getnext()
    item = payload(follower) if isinstance(follower, etree._Comment) else None
    address = _text_at(item, 0)
    # An image's comment also opens with an address, but goes on with a caption.
    if address and is_web(address) and _at(item, 1) is None:
        return address, _text_at(item, 6)
    return None, None


def payload(comment: Element) -> object:
    text = comment.text or ""
    if not text.startswith(_TAGS) or "[" not in text:
        return None
    try:
        return _at(json.loads(html.unescape(text[text.index("[") :])), 0)
    except (ValueError, RecursionError):
        return None


def _note(data: SourceData, item: object) -> None:
    chip = _text_at(item, 0)
    if chip is None or _note_record(data, item):
        return
    link = _note_record(data, _at(item, 1))
    if link is None and _at(item, 1) is not None and not is_web(chip):
        link = _text_at(item, 4) if isinstance(_at(item, 1), list) else _text_at(item, 3)
    if link:
        data.links_of_chip[chip].append(link)
    elif isinstance(count := _at(item, 6), int) and count > 0:
        data.chips_with_sources.add(chip)
        if address := _text_at(item, 7):
            data.first_address_of_chip[chip] = address


def _note_record(data: SourceData, record: object) -> str | None:
    link = _text_at(record, 5)
    if not link or not (is_web(link) or link.startswith("/")) or _at(record, 0) is None:
        return None
    if not isinstance(_at(record, 4), list | None) or not isinstance(_at(record, 1), str | None):
        return None
    origin = _text_at(record, 3) or parameter(_text_at(record, 2) or "", "url")
    video = _text_at(_at(record, 44), 0)
    known = ((data.titles, _text_at(record, 0)), (data.origins, origin), (data.destinations, video))
    for table, value in known:
        if value and is_source(link):
            table.setdefault(link, value)
    return link


def _at(items: object, index: int) -> object:
    return items[index] if isinstance(items, list) and index < len(items) else None


def _text_at(items: object, index: int) -> str | None:
    value = _at(items, index)
    # JSON can spell half of a surrogate pair, which UTF-8 cannot.
    return value.encode(errors="replace").decode() if isinstance(value, str) and value else None
