"""Maps places: in the source list, or as entries in the text with their own buttons."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from extractors.addresses import LinkKind, is_source, link_kind, parameter, split, unwrap
from extractors.elements import Element, Query, first_words, nearest, value_of, words_of
from extractors.finding import Listing
from extractors.google.answer_block import AnswerBlock, label_of
from extractors.google.cards import Cards

_HEADERS = Query('.//span[@role="button"][normalize-space()]')
_WEBSITE_WORDS = ("website", "laman web", "tapak web")
_ON_MAPS = (LinkKind.PLACE, LinkKind.DIRECTIONS)
_IDS = ("mid", "svid", "cid")
_ENTRY_DEPTH = 8


@dataclass(frozen=True, slots=True)
class _Entry:
    listing: Listing
    header: Element
    """The element that shows the place's name, with a rating, a price and an address."""
    website: Element | None


class Places:
    """The Maps places in one answer's block."""

    def __init__(self, block: AnswerBlock, cards: Cards) -> None:
        self._hrefs = block.hrefs
        self._cards = cards.by_element
        links = [link for link, href in block.hrefs.items() if link_kind(href) in _ON_MAPS]
        self._headers = _first_within(_HEADERS.all(block.root) if links else [])
        self._websites = _first_within(filter(_is_website_button, block.hrefs if links else []))
        self._shared = self._holders_of_several(links)
        found = map(self._entry, links)
        self._entries = [entry for entry in found if entry]
        self.names = {entry.header: entry.listing.name or "" for entry in self._entries}
        self.website_links = {entry.website for entry in self._entries if entry.website is not None}

    def listings(self, behind_chips: list[Listing]) -> tuple[Listing, ...]:
        """Return each place once, in the order in which they are first shown."""
        places: dict[str | None, Listing] = {}
        key_of_name: dict[str | None, str | None] = {}
        everywhere = [entry.listing for entry in self._entries] + behind_chips
        for place in everywhere:
            key_of_name[place.name] = key_of_name.get(place.name) or _identity(place.maps_url)
        for place in everywhere:
            key = _identity(place.maps_url) or key_of_name[place.name] or place.name
            first = places.setdefault(key, place)
            places[key] = replace(
                first,
                name=first.name or place.name,
                maps_url=first.maps_url or place.maps_url,
                website=first.website or place.website,
            )
        return tuple(places.values())

    def _entry(self, link: Element) -> _Entry | None:
        card = nearest(link, self._cards)
        around = list(takewhile(lambda box: box not in self._shared, _around(link)))
        if link_kind(self._hrefs[link]) is LinkKind.DIRECTIONS:
            header = next((self._headers[box] for box in around if box in self._headers), None)
            if header is None or card is not None:
                return None
            name, maps_url = first_words(header), None
        else:
            header, maps_url = link, self._hrefs[link]
            title = None if card is None else self._cards[card].title()
            name = title or first_words(link) or label_of(link)
        website = next((self._websites[box] for box in around if box in self._websites), None)
        address = None if website is None else self._hrefs[website]
        return _Entry(Listing(name or None, maps_url, address), header, website)

    def _holders_of_several(self, links: list[Element]) -> set[Element]:
        """Return the boxes around several places, whose buttons belong to none in particular."""
        seen: dict[tuple[Element, LinkKind], str] = {}
        return {
            holder
            for link in links
            for holder in _around(link)
            for href in [self._hrefs[link]]
            if seen.setdefault((holder, link_kind(href)), href) != href
        }


def _around(element: Element) -> Iterator[Element]:
    return islice(element.iterancestors(), _ENTRY_DEPTH)


def _first_within(elements: Iterable[Element]) -> dict[Element, Element]:
    """Map each near ancestor of these elements to the first of them that it holds."""
    first: dict[Element, Element] = {}
    for element in elements:
        for holder in _around(element):
            first.setdefault(holder, element)
    return first


def _is_website_button(link: Element) -> bool:
    label = link.get("aria-label") or words_of(link)
    is_like_a_button = link.find(".//button") is not None or label.lower() in _WEBSITE_WORDS
    return is_like_a_button and is_source(value_of(link, "href"))


def _identity(maps_url: str | None) -> str:
    """Return a key for a place, since links to one place differ in their click tracking."""
    url = unwrap(maps_url or "")
    return next(filter(None, (parameter(url, name) for name in _IDS)), split(url).path)
