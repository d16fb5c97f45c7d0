"""Every link to a source: those in the text and behind its chips, then the source list."""

from collections.abc import Iterable, Iterator

from extractors.addresses import Kind, is_source, kind_of, link_key, token_of
from extractors.elements import Element, Query
from extractors.finding import Link, Listing
from extractors.google import anchors
from extractors.google.answer_parts import Furniture
from extractors.google.block import Block
from extractors.google.cards import Card
from extractors.google.comments import link_of_card
from extractors.google.inline import Inline
from extractors.page import Page

_HAS_AN_ADDRESS = Query('.//a[contains(@href, "/")]')


class Sources:
    def __init__(self, page: Page, block: Block, body: Element, furniture: Furniture) -> None:
        self.lists = furniture.cards.lists(block.answer)
        self.inline = Inline(page, block, body, furniture, next(iter(self.lists), []))
        self.data = self.inline.data
        self.unlinked_cards = _unlinked_cards(block)
        in_text = [link for links in self.inline.behind.values() for link in links]
        self._behind_chips = [href for hrefs in self.data.links_of_chip.values() for href in hrefs]
        unplaced = [*self._behind_chips, *filter(None, self.unlinked_cards.values())]
        if not self.lists:
            self.lists = _copies_outside(block, furniture, bool(in_text or unplaced))
        self.everything = [*in_text, *_listed(self.lists), *(Link(x, "panel") for x in unplaced)]
        """Places, products and ads among them."""
        self._spelling = {link_key(link.raw_url): link.raw_url for link in self.everything[::-1]}

    def links(self) -> tuple[Link, ...]:
        """Each appearance of a source, with all that the page says of it anywhere."""
        last_first = [(link_key(link.raw_url), link) for link in self.everything[::-1]]
        destinations = {key: link.destination for key, link in last_first if link.destination}
        destinations |= self.data.destinations
        titles = {key: link.title for key, link in last_first if link.position and link.title}
        titles |= self.data.titles
        return tuple(
            Link(
                self._spelling[key],
                link.placement,
                titles.get(key, link.title),
                link.position,
                destinations.get(key),
                self.data.origins.get(key, link.origin),
            )
            for key, link in last_first[::-1]
            if is_source(link.raw_url)
        )

    def raw_urls_behind(self, pointers: Iterable[Element]) -> tuple[str, ...]:
        hrefs = (link.raw_url for pointer in pointers for link in self.inline.behind[pointer])
        return tuple(dict.fromkeys(self._spelling[link_key(x)] for x in hrefs if is_source(x)))

    def places(self) -> list[Listing]:
        places = (href for href in self._behind_chips if kind_of(href) is Kind.PLACE)
        return [Listing(self.data.titles.get(link_key(href)), href) for href in places]


def _copies_outside(block: Block, furniture: Furniture, has_others: bool) -> list[list[Card]]:
    """They have tokens of their own, so counting them beside the answer's would double."""
    lists = furniture.cards.lists(block.root)
    opaque = any(token_of(card.href) for cards in lists for card in cards)
    return [] if has_others and opaque else lists


def _unlinked_cards(block: Block) -> dict[Element, str | None]:
    """Cards of pages with no link in any copy, and the link in their comment."""
    cards = block.scope.all(anchors.CARD, block.answer)
    linked = {card.get("data-src-id") for card in cards if _HAS_AN_ADDRESS.any(card)}
    return {
        card: link_of_card(card)
        for card in cards
        # `data-src-fp` marks a place or a product.
        if card.get("data-src-id") not in linked and card.get("data-src-fp") != "true"
    }


def _listed(lists: list[list[Card]]) -> Iterator[Link]:
    """The longest copy gives the positions; the others add only what it lacks."""
    listed = set()
    position = 0
    for cards in lists:
        for card in cards:
            page = link_key(card.href).partition("#")[0]
            if not is_source(card.href):
                yield Link(card.href, "panel")
            elif cards is lists[0] or page not in listed:
                listed.add(page)
                position += 1
                origin = card.origin() if token_of(card.href) else None
                yield Link(card.href, "panel", card.title(), position, origin=origin)
