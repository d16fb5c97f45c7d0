"""Every link to a source: those in the text and behind its chips, then the source list."""

from collections.abc import Iterator
from dataclasses import replace

from extractors.addresses import is_opaque, is_small_print, is_source
from extractors.finding import Link
from extractors.google.cards import UNPAID_ANCHORS, Card, card_lists, card_of
from extractors.google.comments import SourceData, inline_link_data, source_data
from extractors.google.furniture import is_furniture
from extractors.page import Element, Query
from extractors.visibility import is_left_out

_POINTERS = Query(".//a[@href] | .//*[@data-icl-uuid]")
_CHIP_ANCHOR = Query("preceding-sibling::*[1][self::a][@href][not(normalize-space())]")
# `data-src-fp` cards, which show a place or a product, cite no page.
_CARDS = Query('.//*[@data-src-id][not(@data-src-fp="true")][not(.//a[@href])]')
_COUNTED_CHIPS = Query('.//*[@data-icl-uuid][contains(., "+")]')
_CLASSIC_MARKERS = Query(".//*[@data-cid][@data-uuids][not(ancestor::*[@data-ih])]")
_PLACES = Query('.//a[contains(@href, "/viewer/place") or contains(@href, "/searchviewer/")]')


def links_in(block: Element, answer: Element, body: Element) -> tuple[Link, ...]:
    """`body` holds the text, `answer` its sources too, and `block` any further copies."""
    data = source_data(answer)
    inline = list(_inline(body, data))
    # The copy outside the answer has tokens of its own, so counting both would double sources.
    lists = card_lists(answer) or ([] if data.links_of_chip else card_lists(block))
    links = [*inline, *_listed(lists)]
    links += [Link(href, "panel") for hrefs in data.links_of_chip.values() for href in hrefs]
    for link in inline:
        if link.destination:
            data.destinations.setdefault(link.raw_url, link.destination)
    titles = {link.raw_url: link.title for link in links if link.placement == "panel" if link.title}
    return tuple(
        replace(
            link,
            title=data.titles.get(link.raw_url) or titles.get(link.raw_url) or link.title,
            destination=data.destinations.get(link.raw_url),
            origin=data.origins.get(link.raw_url) or link.origin,
        )
        for link in links
        if is_source(link.raw_url)
    )


def sign_of_sources(block: Element) -> str | None:
    """For an answer from which no link was read: anything to suggest that it has sources."""
    hrefs = (anchor.get("href", "") for anchor in UNPAID_ANCHORS.all(block))
    if any(is_source(href) and not is_small_print(href) for href in hrefs):
        return "links to other sites"
    if _CARDS.any(block):
        return "source cards"
    if _PLACES.any(block):
        return None
    if source_data(block).chips_with_sources or _COUNTED_CHIPS.any(block):
        return "chips that count sources"
    return "citation markers" if _CLASSIC_MARKERS.any(block) else None


def _inline(body: Element, data: SourceData) -> Iterator[Link]:
    for pointer in _POINTERS.all(body):
        if not _is_in_text(pointer, body):
            continue
        if chip := pointer.get("data-icl-uuid"):
            yield from _behind_chip(pointer, chip, data)
        elif card_of(pointer) is None and not is_small_print(href := pointer.get("href", "")):
            destination, title = inline_link_data(pointer) if is_opaque(href) else (None, None)
            yield Link(href, "inline", title or _words(pointer), destination=destination)


def _behind_chip(button: Element, chip: str, data: SourceData) -> Iterator[Link]:
    anchor = _CHIP_ANCHOR.first(button)
    hrefs = [] if anchor is None else [anchor.get("href", "")]
    hrefs += data.links_of_chip.get(chip, [])
    address = data.first_address_of_chip.get(chip)
    if address and not hrefs:
        hrefs = [address]
    for index, href in enumerate(hrefs):
        yield Link(href, "inline", destination=None if index else address)


def _listed(lists: list[list[Card]]) -> Iterator[Link]:
    """The longest copy gives the positions; the others add only what it lacks."""
    entries = list(lists[0]) if lists else []
    listed = {card.href.partition("#")[0] for card in entries}
    for card in (card for cards in lists[1:] for card in cards):
        if (page := card.href.partition("#")[0]) not in listed:
            listed.add(page)
            entries.append(card)
    for position, card in enumerate(entries, 1):
        yield Link(card.href, "panel", card.title, position, origin=card.origin)


def _is_in_text(pointer: Element, body: Element) -> bool:
    for ancestor in pointer.iterancestors():
        if ancestor is body:
            break
        if is_furniture(ancestor) or (pointer.tag == "a" and is_left_out(ancestor)):
            return False
    return True


def _words(anchor: Element) -> str | None:
    """An embedded video's anchor holds its duration and channel, which make no title."""
    if anchor.find("div") is not None:
        return anchor.get("aria-label")
    return " ".join("".join(anchor.itertext()).split()) or None
