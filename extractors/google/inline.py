"""The links, chips and markers in an answer's text, and the sources behind each.

In the classic layout the cards carry no id. A script gives each marker's source ids, as `[marker
id, [id, ...]]`, and the ids of the whole source list in order, as `[[id, ...], [...]]`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from extractors.addresses import is_help_link, is_source, token_of
from extractors.elements import Anchor, Element, Query, value_of, words_of
from extractors.finding import Link
from extractors.google import anchors
from extractors.google.answer_block import AnswerBlock
from extractors.google.answer_parts import AnswerParts
from extractors.google.cards import Card
from extractors.google.comments import inline_link_data, source_data
from extractors.google.scripts import scripts_with
from extractors.google.text import Pointers
from extractors.page import Page

MARKER = re.compile(rb'":\s*\[\s*"([\w-]+)",\s*\[([\d,\s]*)\]')
WHOLE_LIST = re.compile(rb'":\s*\[\s*\[([\d,\s]+)\],\s*\[')
_ID = re.compile(rb"\d+")

_CHIP_LINK = Query("preceding-sibling::*[1][self::a][@href][not(normalize-space())]")


def _cards_of_markers(
    source: bytes, markers: list[str], cards: list[Card]
) -> dict[str, list[Card]]:
    """Map each marker to its cards, if a script lists as many sources as the page has cards."""
    for script in scripts_with(source, f'"{markers[0]}",'.encode()) if markers else ():
        found = ((name.decode(), _ID.findall(ids)) for name, ids in MARKER.findall(script))
        ids_of = {name: ids for name, ids in found if name in markers}
        for listed in map(_ID.findall, WHOLE_LIST.findall(script)):
            if len(listed) == len(cards) and all(map(set(listed).issuperset, ids_of.values())):
                return {
                    name: [cards[listed.index(source)] for source in ids]
                    for name, ids in ids_of.items()
                }
    return {}


class Inline:
    """The pointers in one answer's text (links, chips and markers), and the links behind each."""

    def __init__(
        self, page: Page, block: AnswerBlock, body: Element, parts: AnswerParts, cards: list[Card]
    ) -> None:
        self._block, self._body, self._parts = block, body, parts
        self.chips = {chip: value_of(chip, "data-icl-uuid") for chip in self._in_text(anchors.CHIP)}
        self.data = source_data(page, block.answer, set(self.chips.values()))
        self._markers = {
            marker: value_of(marker, "data-cid") for marker in self._in_text(anchors.MARKER)
        }
        self._links = dict(self._plain_links())
        cards_of = _cards_of_markers(page.source, list(self._markers.values()), cards)
        behind = {chip: list(self._behind_chip(chip)) for chip in self.chips}
        behind |= {link: [found] for link, found in self._links.items()}
        for marker, name in self._markers.items():
            behind[marker] = [Link(card.href, "inline") for card in cards_of.get(name, [])]
        self.behind = {pointer: behind[pointer] for pointer in block.scope.in_order(behind)}

    def pointers(self) -> Pointers:
        pointers = Pointers()
        for pointer in self.behind:
            # A link with no words is part of a chip, and belongs to the text before it.
            worded = pointer in self._links and words_of(pointer)
            if pointer not in self._markers:
                table = pointers.links if worded else pointers.chips
                table.setdefault(self._met_at(pointer), []).append(pointer)
        named = defaultdict(list)
        for marker in self._markers:
            for name in value_of(marker, "data-uuids").split(","):
                named[name].append(marker)
        for sentence in self._block.scope.all(anchors.SENTENCE):
            pointers.markers[sentence] = named[value_of(sentence, "data-huuid")]
        return pointers

    def _in_text(self, anchor: Anchor) -> list[Element]:
        """Return the chips or markers in the text that stand in no other control or panel."""
        excluded = self._parts.controls_and_panels.difference(self._block.scope.having("data-cid"))
        found = self._block.scope.all(anchor, self._body)
        return [pointer for pointer in found if excluded.isdisjoint(self._ancestors(pointer))]

    def _plain_links(self) -> Iterator[tuple[Element, Link]]:
        unshown = self._parts.controls_and_panels | self._block.hidden
        for link in self._block.scope.all(anchors.LINK, self._body):
            href = value_of(link, "href")
            shown = unshown.isdisjoint([link, *self._ancestors(link)])
            if shown and is_source(href) and not is_help_link(href):
                destination, title = inline_link_data(link) if token_of(href) else (None, None)
                yield link, Link(href, "inline", title or _title(link), destination=destination)

    def _behind_chip(self, button: Element) -> Iterator[Link]:
        chip = self.chips[button]
        hrefs = [value_of(link, "href") for link in _CHIP_LINK.all(button)]
        hrefs += self.data.links_of_chip.get(chip, [])
        address = self.data.first_address_of_chip.get(chip)
        if address and not hrefs:
            hrefs = [address]
        for index, href in enumerate(hrefs):
            yield Link(href, "inline", destination=None if index else address)

    def _ancestors(self, pointer: Element) -> Iterator[Element]:
        return takewhile(lambda ancestor: ancestor is not self._body, pointer.iterancestors())

    def _met_at(self, pointer: Element) -> Element:
        """Return where the walk through the text, which skips labels, meets a pointer."""
        return [pointer, *filter(self._parts.not_text.__contains__, self._ancestors(pointer))][-1]


def _title(link: Element) -> str | None:
    """Return a link's title.

    An embedded video's words are its duration and channel, and no title.
    """
    return link.get("aria-label") if link.find(".//div") is not None else words_of(link) or None
