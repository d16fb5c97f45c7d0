"""The links, chips and markers in an answer's text, and the sources behind each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from extractors.addresses import is_help_link, is_source, token_of
from extractors.elements import Anchor, Element, Query, value_of, words_of
from extractors.finding import Link
from extractors.google import anchors
from extractors.google.answer_parts import Furniture
from extractors.google.block import Block
from extractors.google.cards import Card
from extractors.google.comments import inline_link_data, source_data
from extractors.google.scripts import scripts_with
from extractors.google.text import Pointers
from extractors.page import Page

# JOINED: Which cards stand behind each marker of the classic layout. A script gives each marker's
# JOINED: source ids, as `[marker id, [id, ...]]`, and the ids of the whole source list in its
# JOINED: order, as `[[id, ...], [...]]`. The cards themselves carry no id.

MARKER = re.compile(rb'":\s*\[\s*"([\w-]+)",\s*\[([\d,\s]*)\]')
WHOLE_LIST = re.compile(rb'":\s*\[\s*\[([\d,\s]+)\],\s*\[')
_ID = re.compile(rb"\d+")


def cards_of_markers(source: bytes, markers: list[str], cards: list[Card]) -> dict[str, list[Card]]:
    """Empty unless the script is there, and its list is as long as the page's."""
    for script in scripts_with(source, f'"{markers[0]}",'.encode()) if markers else ():
        found = ((name.decode(), _ID.findall(ids)) for name, ids in MARKER.findall(script))
        ids_of = {name: ids for name, ids in found if name in markers}
        for listed in map(_ID.findall, WHOLE_LIST.findall(script)):
            if len(listed) == len(cards) and all(map(set(listed).issuperset, ids_of.values())):
                return {name: [cards[listed.index(x)] for x in ids] for name, ids in ids_of.items()}
    return {}


_CHIP_LINK = Query("preceding-sibling::*[1][self::a][@href][not(normalize-space())]")


class Inline:
    def __init__(
        self, page: Page, block: Block, body: Element, furniture: Furniture, cards: list[Card]
    ) -> None:
        self._block, self._body, self._furniture = block, body, furniture
        self.chips = {chip: value_of(chip, "data-icl-uuid") for chip in self._in_text(anchors.CHIP)}
        self.data = source_data(page, block.answer, set(self.chips.values()))
        self._markers = {one: value_of(one, "data-cid") for one in self._in_text(anchors.MARKER)}
        self._links = dict(self._plain_links())
        cards_of = cards_of_markers(page.source, list(self._markers.values()), cards)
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
        """A chip or marker is a control itself, but must stand in no other furniture."""
        apart = self._furniture.apart.difference(self._block.scope.having("data-cid"))
        found = self._block.scope.all(anchor, self._body)
        return [pointer for pointer in found if apart.isdisjoint(self._up(pointer))]

    def _plain_links(self) -> Iterator[tuple[Element, Link]]:
        unshown = self._furniture.apart | self._block.hidden
        for link in self._block.scope.all(anchors.LINK, self._body):
            href = value_of(link, "href")
            shown = unshown.isdisjoint([link, *self._up(link)])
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

    def _up(self, pointer: Element) -> Iterator[Element]:
        return takewhile(lambda one: one is not self._body, pointer.iterancestors())

    def _met_at(self, pointer: Element) -> Element:
        """The walk through the text does not go into labels."""
        return [pointer, *filter(self._furniture.unread.__contains__, self._up(pointer))][-1]


def _title(link: Element) -> str | None:
    """An embedded video's link holds its duration and channel, which make no title."""
    return link.get("aria-label") if link.find(".//div") is not None else words_of(link) or None
