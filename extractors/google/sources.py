"""Every link to a source: those in the text and behind its chips, then the source list."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from extractors.addresses import Kind, is_help_link, is_source, kind_of, link_key, token_of
from extractors.finding import Link, Listing
from extractors.google import anchors
from extractors.google.block import Block
from extractors.google.cards import Card
from extractors.google.comments import inline_link_data, link_of_card, source_data
from extractors.google.furniture import Furniture
from extractors.google.markers import cards_of_markers
from extractors.google.text import Pointers
from extractors.page import Page
from extractors.scope import Anchor, Element, Query, words_of

_CHIP_LINK = Query("preceding-sibling::*[1][self::a][@href][not(normalize-space())]")
_HAS_AN_ADDRESS = Query('.//a[contains(@href, "/")]')


class Sources:
    def __init__(self, page: Page, block: Block, body: Element, furniture: Furniture) -> None:
        self._block, self._body, self._furniture = block, body, furniture
        self.chips = {chip: chip.get("data-icl-uuid", "") for chip in self._in_text(anchors.CHIP)}
        self.data = source_data(page, block.answer, set(self.chips.values()))
        self.lists = furniture.cards.lists(block.answer)
        self._markers = self._in_text(anchors.MARKER)
        self._behind = self._links_behind_pointers(page)
        inline = [link for links in self._behind.values() for link in links]
        unplaced = [href for hrefs in self.data.links_of_chip.values() for href in hrefs]
        self.lists = self.lists or self._copies_outside([*unplaced, *(x.raw_url for x in inline)])
        self.unlinked_cards = self._unlinked_cards()
        unplaced += filter(None, self.unlinked_cards.values())
        self.everything = [*inline, *self._listed(), *(Link(href, "panel") for href in unplaced)]
        """Places, products and ads among them."""
        self._spelling: dict[str, str] = {}
        for link in self.everything:
            self._spelling.setdefault(link_key(link.raw_url), link.raw_url)

    def links(self) -> tuple[Link, ...]:
        """Each appearance of a source, with all that the page says of it anywhere."""
        titles, destinations = {}, {}
        for link in reversed(self.everything):
            if link.destination:
                destinations[link_key(link.raw_url)] = link.destination
            if link.title and link.placement == "panel":
                titles[link_key(link.raw_url)] = link.title
        titles |= self.data.titles
        destinations |= self.data.destinations
        return tuple(
            Link(
                self._spelling[key],
                link.placement,
                titles.get(key, link.title),
                link.position,
                destinations.get(key),
                self.data.origins.get(key, link.origin),
            )
            for link in self.everything
            if is_source(link.raw_url) and (key := link_key(link.raw_url))
        )

    def raw_urls_behind(self, pointers: Iterable[Element]) -> tuple[str, ...]:
        hrefs = (link.raw_url for pointer in pointers for link in self._behind[pointer])
        return tuple(dict.fromkeys(self._spelling[link_key(x)] for x in hrefs if is_source(x)))

    def places(self) -> list[Listing]:
        return [
            Listing(self.data.titles.get(link_key(href)), href)
            for hrefs in self.data.links_of_chip.values()
            for href in hrefs
            if kind_of(href) is Kind.PLACE
        ]

    def pointers(self) -> Pointers:
        links: defaultdict[Element, list[Element]] = defaultdict(list)
        chips: defaultdict[Element, list[Element]] = defaultdict(list)
        for pointer in self._behind:
            if pointer in self.chips:
                chips[self._met_at(pointer)].append(pointer)
            elif pointer.tag == "a":
                # A link with no words is part of a chip, and belongs to the text before it.
                (links if words_of(pointer) else chips)[self._met_at(pointer)].append(pointer)
        named = defaultdict(list)
        for marker in self._markers:
            for sentence in marker.get("data-uuids", "").split(","):
                named[sentence].append(marker)
        sentences = self._block.scope.all(anchors.SENTENCE)
        return Pointers(links, chips, {one: named[one.get("data-huuid", "")] for one in sentences})

    def _in_text(self, anchor: Anchor) -> list[Element]:
        """A chip or marker is a control itself, but must stand in no other furniture."""
        apart = self._furniture.apart
        return [
            pointer
            for pointer in self._block.scope.all(anchor, self._body)
            if not any(one in apart and one.get("data-cid") is None for one in self._up(pointer))
        ]

    def _up(self, pointer: Element) -> Iterator[Element]:
        return takewhile(lambda one: one is not self._body, pointer.iterancestors())

    def _met_at(self, pointer: Element) -> Element:
        """The walk through the text does not go into labels."""
        return [pointer, *filter(self._furniture.unread.__contains__, self._up(pointer))][-1]

    def _links_behind_pointers(self, page: Page) -> dict[Element, list[Link]]:
        behind = {chip: list(self._behind_chip(chip)) for chip in self.chips}
        ids = [marker.get("data-cid", "") for marker in self._markers]
        cards = cards_of_markers(page, ids, self.lists[0]) if self.lists else {}
        for marker, name in zip(self._markers, ids, strict=True):
            behind[marker] = [Link(card.href, "inline") for card in cards.get(name, [])]
        unshown = self._furniture.apart | self._block.hidden
        for link in self._block.scope.all(anchors.LINK, self._body):
            href = self._block.hrefs.get(link, "")
            if link in self._furniture.apart or not is_source(href) or is_help_link(href):
                continue
            if unshown.isdisjoint(self._up(link)):
                destination, title = inline_link_data(link) if token_of(href) else (None, None)
                behind[link] = [Link(href, "inline", title or _title(link), None, destination)]
        return {pointer: behind[pointer] for pointer in self._block.scope.in_order(behind)}

    def _behind_chip(self, button: Element) -> Iterator[Link]:
        chip = self.chips[button]
        hrefs = [link.get("href", "") for link in _CHIP_LINK.all(button)]
        hrefs += self.data.links_of_chip.get(chip, [])
        address = self.data.first_address_of_chip.get(chip)
        if address and not hrefs:
            hrefs = [address]
        for index, href in enumerate(hrefs):
            yield Link(href, "inline", destination=None if index else address)

    def _copies_outside(self, known: list[str]) -> list[list[Card]]:
        """They have tokens of their own, so counting them beside the answer's would double."""
        lists = self._furniture.cards.lists(self._block.root)
        opaque = any(token_of(card.href) for cards in lists for card in cards)
        return [] if known and opaque else lists

    def _unlinked_cards(self) -> dict[Element, str | None]:
        """Cards of pages with no link in any copy, and the link in their comment."""
        cards = self._block.scope.all(anchors.CARD, self._block.answer)
        linked = {card.get("data-src-id") for card in cards if _HAS_AN_ADDRESS.any(card)}
        return {
            card: link_of_card(card)
            for card in cards
            # `data-src-fp` marks a place or a product.
            if card.get("data-src-id") not in linked and card.get("data-src-fp") != "true"
        }

    def _listed(self) -> Iterator[Link]:
        """The longest copy gives the positions; the others add only what it lacks."""
        entries: list[Card] = []
        listed = set()
        for cards in self.lists:
            for card in cards:
                page = link_key(card.href).partition("#")[0]
                if cards is self.lists[0] or page not in listed:
                    listed.add(page)
                    entries.append(card)
        position = 0
        for card in entries:
            link = Link(card.href, "panel")
            if is_source(card.href):
                position += 1
                origin = card.origin() if token_of(card.href) else None
                link = replace(link, title=card.title(), position=position, origin=origin)
            yield link


def _title(link: Element) -> str | None:
    """An embedded video's link holds its duration and channel, which make no title."""
    return link.get("aria-label") if link.find(".//div") is not None else words_of(link) or None
