"""Signs of sources in an answer's block, compared with what a rule read there.

A rule that meets half-new markup reads half of the sources and sees nothing wrong. These signs are
counted without the rule's help, and most of them by markup that it does not use.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from urllib.parse import unquote

from lxml import etree

from extractors.addresses import (
    REDIRECTS,
    is_on_google,
    is_small_print,
    is_source,
    link_key,
    token_of,
)
from extractors.elements import Element, is_inside, value_of, words_of
from extractors.finding import Finding
from extractors.google import anchors
from extractors.google.answer_parts import AnswerParts
from extractors.normaliser import clean_url, site_of

_CHIP_LABEL = re.compile(r"[^\W\d].{0,40}\+\s?([0-9]{1,2})$")
"""This matches a chip's label: a site's name, and how many more sources there are."""
_FAVICON = re.compile(r"favicon\w*\?url(?:=|\\u003d)([^&\\\"]+)")
_ADDRESS_STARTS = ("http", "//", *REDIRECTS)
_PICTURE_TAGS = ("img", "image", "source", "use", "video")
_NO_PAGE = re.compile(
    r"\.(avif|gif|jpe?g|png|svg|webp)($|\?)"
    r"|//([\w.-]+\.)?((ytimg|googlevideo|ggpht)\.com|schema\.org|w3\.org)/",
    re.IGNORECASE,
)
_SHARING = re.compile(r"/(share|sharer|sharing|intent|send|submit)\b[^?]*\?.*https?(:|%3A)")


@dataclass(frozen=True, slots=True)
class SignCount:
    """How many signs of one kind the page has, and how many of them the reading accounts for."""

    kind: str
    seen: int
    read: int
    unread: tuple[str, ...] = ()
    """The addresses or sites that were not read, for the kinds of sign that have a name."""


class SignCounter:
    """A counter of the signs of sources in one answer's block."""

    def __init__(self, parts: AnswerParts, finding: Finding, rejected: Iterable[Element]) -> None:
        self._block, self._finding = parts.block, finding
        self._ignored = {*parts.never_cited, *rejected}
        links = finding.links
        known = [url for link in links for url in (link.raw_url, link.destination) if url]
        known += [url for ad in finding.ads for url in (ad.raw_url, ad.destination) if url]
        known += [place.website for place in finding.places if place.website]
        self._pages = set(map(page_key, known))
        origins = (link.origin for link in links if link.origin)
        self._sites = set(map(site_of, [*self._pages, *origins]))
        self._siteless = {
            link.raw_url
            for link in links
            if token_of(link.raw_url) and not (link.destination or link.origin)
        }
        positions = {link.position for link in links if link.position}
        self._entries = max(len({link_key(link.raw_url) for link in links}), len(positions))

    def counts(self, outside_links: Iterable[Element]) -> list[SignCount]:
        """Count each kind of sign in the block, as if the block held `outside_links` too."""
        return [*self._addresses(outside_links), self._cards(), self._chips(), self._icons()]

    def _addresses(self, outside_links: Iterable[Element]) -> list[SignCount]:
        pages: dict[str, str] = {}
        copies = set()
        for element, address in self._addresses_in_markup(outside_links):
            if token_of(address) and not is_inside(element, {self._block.answer}):
                copies.add(token_of(address))  # A copy of the list has tokens of its own.
            else:
                pages.setdefault(page_key(address), address)
        unread = tuple(address for key, address in pages.items() if key not in self._pages)
        return [
            SignCount("links", len(pages), len(pages) - len(unread), unread),
            SignCount("entries of a further list", len(copies), min(len(copies), self._entries)),
        ]

    def _addresses_in_markup(
        self, outside_links: Iterable[Element]
    ) -> Iterator[tuple[Element, str]]:
        scope = self._block.scope
        in_data = (
            (element, value)
            for name in scope.attribute_names()
            if name.startswith("data-")
            for element in scope.having(name)
            if (value := element.get(name, "")).startswith(_ADDRESS_STARTS)
            and not _is_no_page(element, value)
        )
        outside = ((link, value_of(link, "href").strip()) for link in outside_links)
        for element, address in chain(self._block.hrefs.items(), in_data, outside):
            is_sign = is_source(address) and not (
                is_small_print(address) or _SHARING.search(address)
            )
            if is_sign and not is_inside(element, self._ignored):
                yield element, address

    def _cards(self) -> SignCount:
        cards = self._kept(self._block.scope.all(anchors.CARD))
        # `data-src-fp` marks a place or a product.
        ids = {card.get("data-src-id") for card in cards if card.get("data-src-fp") != "true"}
        read = self._entries + len(self._finding.places)
        return SignCount("cards", len(ids), min(len(ids), read))

    def _chips(self) -> SignCount:
        """Count the sources behind chips. "+2" stands for three, which some passage must have."""
        scope, finding = self._block.scope, self._finding
        most = max((len(passage.raw_urls) for passage in finding.passages), default=self._entries)
        others = len(finding.places) + len(finding.ads)
        others += sum(card.get("data-src-fp") == "true" for card in scope.having("data-src-fp"))
        # Only a script ties a classic marker to its sources, and a saved page may lack that.
        text = set() if self._block.is_classic else {self._block.body}
        seen = read = 0
        for chip in self._kept(scope.all(anchors.BUTTON | anchors.CHIP)):
            if further := _CHIP_LABEL.search(words_of(chip)):
                seen += (count := int(further[1]) + 1)
                read += min(count, others + (most if is_inside(chip, text) else self._entries))
        return SignCount("sources that chips count", seen, read)

    def _icons(self) -> SignCount:
        """Count the sites whose icon is shown on a card, or named in a source's data comment."""
        root = self._block.root
        holders = {
            image: f"{value_of(image, 'data-src')}&{value_of(image, 'src')}"
            for image in root.iter("img")
        }
        holders |= {comment: comment.text or "" for comment in root.iter(etree.Comment)}
        found = ((holder, _FAVICON.search(text)) for holder, text in holders.items())
        origins = {
            icon[1] for holder, icon in found if icon and not is_inside(holder, self._ignored)
        }
        sites = {site_of(url) for url in map(unquote, origins) if not is_on_google(url)}
        unread = sorted(site for site in sites - self._sites if site)
        # A citation behind a redirect may be on any of them.
        missed = max(len(unread) - len(self._siteless), 0)
        seen = len(sites - {None})
        return SignCount("site icons", seen, seen - missed, tuple(unread) if missed else ())

    def _kept(self, elements: list[Element]) -> list[Element]:
        return [
            element
            for element in elements
            if not (self._ignored and is_inside(element, self._ignored))
        ]


def page_key(address: str) -> str:
    """Return a key that is the same for every link to one page."""
    return clean_url(address) or link_key(address)


def _is_no_page(element: Element, address: str) -> bool:
    """Whether an address outside a link is a picture's or a Google service's, as most are."""
    is_media = element.tag in _PICTURE_TAGS or bool(_NO_PAGE.search(address))
    return is_media or (is_on_google(address) and not token_of(address))
