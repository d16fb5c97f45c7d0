"""Every link to a source: those in the text and behind its chips, then the source list."""

from collections.abc import Iterable, Iterator

from extractors.addresses import LinkKind, is_source, link_key, link_kind, token_of
from extractors.elements import Element, Query
from extractors.finding import Link, Listing
from extractors.google import anchors
from extractors.google.answer_block import AnswerBlock
from extractors.google.answer_parts import AnswerParts
from extractors.google.cards import Card
from extractors.google.comments import link_of_card
from extractors.google.inline import Inline
from extractors.page import Page

_HAS_AN_ADDRESS = Query('.//a[contains(@href, "/")]')


class Sources:
    """The links of one answer, gathered from its text, its chips' data and its cards."""

    def __init__(self, page: Page, block: AnswerBlock, body: Element, parts: AnswerParts) -> None:
        self.lists = parts.cards.lists(block.answer)
        self.inline = Inline(page, block, body, parts, next(iter(self.lists), []))
        self.data = self.inline.data
        self.unlinked_cards = _unlinked_cards(block)
        in_text = [link for links in self.inline.behind.values() for link in links]
        self._behind_chips = [href for hrefs in self.data.links_of_chip.values() for href in hrefs]
        unplaced = [*self._behind_chips, *filter(None, self.unlinked_cards.values())]
        if not self.lists:
            self.lists = _copies_outside(block, parts, bool(in_text or unplaced))
        self.all_links = [
            *in_text,
            *_listed(self.lists),
            *(Link(href, "panel") for href in unplaced),
        ]
        """All of the answer's links, including those of places, products and ads."""
        self._spelling = {link_key(link.raw_url): link.raw_url for link in self.all_links[::-1]}

    def links(self) -> tuple[Link, ...]:
        """Return each appearance of a source, with all that the page says of it anywhere."""
        last_first = [(link_key(link.raw_url), link) for link in self.all_links[::-1]]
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
        return tuple(
            dict.fromkeys(self._spelling[link_key(href)] for href in hrefs if is_source(href))
        )

    def places(self) -> list[Listing]:
        places = (href for href in self._behind_chips if link_kind(href) is LinkKind.PLACE)
        return [Listing(self.data.titles.get(link_key(href)), href) for href in places]


def _copies_outside(block: AnswerBlock, parts: AnswerParts, has_others: bool) -> list[list[Card]]:
    """Return the lists outside the answer, unless their own tokens would double the count."""
    lists = parts.cards.lists(block.root)
    opaque = any(token_of(card.href) for cards in lists for card in cards)
    return [] if has_others and opaque else lists


def _unlinked_cards(block: AnswerBlock) -> dict[Element, str | None]:
    """Map each card of a page that has no link in any copy to the link in its comment."""
    cards = block.scope.all(anchors.CARD, block.answer)
    linked = {card.get("data-src-id") for card in cards if _HAS_AN_ADDRESS.any(card)}
    return {
        card: link_of_card(card)
        for card in cards
        # `data-src-fp` marks a place or a product.
        if card.get("data-src-id") not in linked and card.get("data-src-fp") != "true"
    }


def _listed(lists: list[list[Card]]) -> Iterator[Link]:
    """Yield the cards' links. The longest copy gives the positions; others add what it lacks."""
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
