"""Maps places: in the source list, or as entries in the text with their own buttons."""

from dataclasses import dataclass, replace
from itertools import islice

from extractors.addresses import Kind, is_source, kind_of, parameter, split, unwrap
from extractors.finding import Listing
from extractors.google.block import Block
from extractors.google.cards import Cards
from extractors.scope import Element, Query, first_words, nearest, words_of

_HEADER = Query('.//span[@role="button"][normalize-space()]')
_LINKS = Query(".//a[@href]")
_WEBSITE_WORDS = ("website", "laman web", "tapak web")
_ENTRY_DEPTH = 8


@dataclass(frozen=True, slots=True)
class _Entry:
    listing: Listing
    header: Element
    """Shows the name, and with it a rating, a price and an address."""
    website: Element | None


class Places:
    def __init__(self, block: Block, cards: Cards) -> None:
        self._hrefs = block.hrefs
        self._cards = cards.by_element
        found = (
            self._entry(link, href)
            for link, href in block.hrefs.items()
            if kind_of(href) in (Kind.PLACE, Kind.DIRECTIONS)
        )
        self._entries = [entry for entry in found if entry]
        self.names = {entry.header: entry.listing.name or "" for entry in self._entries}
        self.website_links = {entry.website for entry in self._entries if entry.website is not None}

    def listings(self, behind_chips: list[Listing]) -> tuple[Listing, ...]:
        """Each place once, where it is first shown."""
        places: dict[str | None, Listing] = {}
        key_of_name: dict[str | None, str | None] = {}
        everywhere = [entry.listing for entry in self._entries] + behind_chips
        for place in everywhere:
            key_of_name.setdefault(place.name, None)
            key_of_name[place.name] = key_of_name[place.name] or _identity(place.maps_url)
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

    def _entry(self, link: Element, href: str) -> _Entry | None:
        card = nearest(link, self._cards)
        around = list(islice(link.iterancestors(), _ENTRY_DEPTH))
        if kind_of(href) is Kind.DIRECTIONS:
            header = next((one for holder in around for one in _HEADER.all(holder)), None)
            if header is None or card is not None:
                return None
            name, maps_url = first_words(header), None
        else:
            header, maps_url = link, href
            title = None if card is None else self._cards[card].title()
            name = title or first_words(link) or link.get("aria-label", "")
        website = self._website(link, around)
        address = None if website is None else self._hrefs[website]
        return _Entry(Listing(name or None, maps_url, address), header, website)

    def _website(self, link: Element, around: list[Element]) -> Element | None:
        """The nearest Website button, unless it is as near to another place."""
        own = self._hrefs[link]
        for holder in around:
            links = {one: self._hrefs.get(one, "") for one in _LINKS.all(holder)}
            if any(kind_of(href) is kind_of(own) and href != own for href in links.values()):
                break
            for other, href in links.items():
                if is_source(href) and _is_website_button(other):
                    return other
        return None


def _is_website_button(link: Element) -> bool:
    label = link.get("aria-label") or words_of(link)
    return link.find(".//button") is not None or label.lower() in _WEBSITE_WORDS


def _identity(maps_url: str | None) -> str | None:
    """Links to one place differ in their click tracking."""
    url = unwrap(maps_url or "")
    return parameter(url, "mid") or parameter(url, "svid") or split(url).path or None
