"""What became of each link on a page: a citation, or why not."""

from dataclasses import dataclass
from enum import StrEnum

from extractors.addresses import Kind, is_small_print, kind_of, token_of
from extractors.extraction import Extraction
from extractors.finding import Finding
from extractors.google import surfaces
from extractors.google.census import page_key
from extractors.google.parts import answer_parts
from extractors.google.strays import links_in_stray_cards
from extractors.outcomes import Engine, Outcome
from extractors.page import Page
from extractors.scope import Element, is_inside, nearest, value_of

_NO_SOURCE = {
    Kind.AD: "an ad",
    Kind.PLACE: "a Maps place",
    Kind.DIRECTIONS: "Maps directions",
    Kind.PRODUCT: "a product in Google's viewer",
    Kind.NAVIGATION: "Google's own link",
}


class Fate(StrEnum):
    CITATION = "citation"
    UNREAD = "unread"
    """It looks like a source, and the rule gave no reason to leave it out."""
    REJECTED = "rejected"
    OUTSIDE = "outside"


@dataclass(frozen=True, slots=True)
class Verdict:
    element: Element
    href: str
    fate: Fate
    reason: str
    number: int | None = None
    """That of its citation, from 1."""


def verdicts(page: Page, engine: Engine, finding: Finding, reading: Extraction) -> list[Verdict]:
    judge = _Judge(page, engine, finding, reading)
    # Where a script's markup was filled into a copy of the block, the copy stands for it.
    copies = {root: x.block.root for root, x in page.blocks.items() if x.block.root is not root}
    copies = {root: copy for root, copy in copies.items() if copy is page.trail.container}
    links = [link for link in page.root.iter("a") if not is_inside(link, copies)]
    links += [link for copy in copies.values() for link in copy.iter("a")]
    return [judge.verdict(link) for link in links if link.get("href")]


class _Judge:
    def __init__(self, page: Page, engine: Engine, finding: Finding, reading: Extraction) -> None:
        self._container = page.trail.container
        self._unrecognised = finding.outcome is Outcome.UNRECOGNISED
        self._results = {surfaces.results(page)}
        numbers = {citation.key: n for n, citation in enumerate(reading.citations, 1)}
        self._cited = {page_key(key): number for key, number in numbers.items()}
        for link in finding.links:
            keys = [page_key(address) for address in (link.raw_url, link.destination) if address]
            if number := next(filter(None, map(self._cited.get, keys)), None):
                self._cited[keys[0]] = number
        self._parts = parts = answer_parts(page, engine, finding.outcome)
        self._blocks = {x for root, one in page.blocks.items() for x in (root, one.block.root)}
        self._blocks.update(links_in_stray_cards(page) if parts else ())
        self._reasons: dict[Element, str] = {}
        if parts:
            self._reasons |= dict.fromkeys(parts.widgets.pictures, "a picture's credit")
            self._reasons |= dict.fromkeys(parts.places.website_links, "a Maps place's website")
            self._reasons |= dict.fromkeys(parts.widgets.ads, "an ad")
        self._reasons |= page.trail.rejected

    def verdict(self, link: Element) -> Verdict:
        href = value_of(link, "href").strip()
        chosen = is_inside(link, {self._container})
        apart = nearest(link, self._reasons)
        number = self._cited.get(page_key(href))
        # Without a container to go by, a link to a cited page may as well be the citation.
        guessed = self._container is None
        if number and (chosen or guessed) and apart is None:
            return Verdict(link, href, Fate.CITATION, f"citation {number}", number)
        within = chosen or is_inside(link, self._blocks)
        reason = _plain_reason(href) if apart is None else self._reasons[apart]
        if reason:
            return Verdict(link, href, Fate.REJECTED if within else Fate.OUTSIDE, reason)
        return Verdict(link, href, *(self._within(link, chosen) if within else self._outside(link)))

    def _within(self, link: Element, chosen: bool) -> tuple[Fate, str]:
        href = value_of(link, "href")
        if page_key(href) in self._cited:
            return Fate.REJECTED, "a further link to a citation"
        if not (chosen or self._container is None):
            return Fate.UNREAD, "a source of the answer, but outside the rule's container"
        if token_of(href) and self._parts and not is_inside(link, {self._parts.block.answer}):
            return Fate.REJECTED, "a copy of the source list"
        return Fate.UNREAD, "looks like a source, but was not read"

    def _outside(self, link: Element) -> tuple[Fate, str]:
        if surfaces.is_nested(link):
            return Fate.OUTSIDE, 'in "People also ask" or the like'
        if is_inside(link, self._results):
            return Fate.OUTSIDE, "an ordinary result"
        if self._unrecognised and self._parts is None:
            return Fate.UNREAD, "may be a source, but no answer was found"
        return Fate.OUTSIDE, "outside the answer"


def _plain_reason(href: str) -> str | None:
    """What the address alone tells."""
    return "Google's small print" if is_small_print(href) else _NO_SOURCE.get(kind_of(href))
