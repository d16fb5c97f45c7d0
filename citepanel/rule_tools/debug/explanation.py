"""One rule's reading of a page, with its steps and its verdict on every link."""

from dataclasses import dataclass
from enum import StrEnum

from lxml import etree

from extractors.addresses import Kind, is_small_print, kind_of, token_of
from extractors.elements import Element, is_inside, nearest, value_of
from extractors.extraction import FAILED, Extraction, extraction_of
from extractors.finding import Finding, Rule
from extractors.google import surfaces
from extractors.google.answer_parts import answer_parts, parts_by_root
from extractors.outcomes import Engine, Outcome
from extractors.page import Page, parse_page
from extractors.survey.outside_links import links_in_stray_cards
from extractors.survey.page_survey import survey
from extractors.survey.source_counts import Count, page_key

# JOINED: What became of each link on a page: a citation, or why not.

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
    copies = {
        root: x.block.root for root, x in parts_by_root(page).items() if x.block.root is not root
    }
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
        self._blocks = {
            x for root, one in parts_by_root(page).items() for x in (root, one.block.root)
        }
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


_TELLING = ("id", "role", "class")
_NOISE = ("data-citepanel", "data-ved", "data-hveid")
_ATTRIBUTES = 3
_VALUE_LENGTH = 32

Route = int
"""A hash of the path from the root to an element, which finds it in another parse of the page.

The path itself would take memory in proportion to the element's depth.
"""


@dataclass(frozen=True, slots=True)
class Explanation:
    rule: Rule
    page: Page
    reading: Extraction
    counts: list[Count]
    links: list[Verdict]
    routes: dict[Element, Route]

    def steps(self) -> list[str]:
        words = {None: "", True: ": found ", False: ": not found"}
        return [
            step.text + words[step.found] + ("" if step.element is None else opening(step.element))
            for step in self.page.trail.steps
        ]


def explain(data: bytes, url: str | None, rule: Rule) -> Explanation:
    """Each rule gets a parse of its own, since a user's may alter the tree."""
    page = parse_page(data, url)
    routes = routes_in(page.root)
    try:
        finding = rule.read(page)
    except Exception as error:
        finding = Finding(Outcome.UNRECOGNISED, f"{FAILED}: {error!r}")
    met = survey(page, rule.engine, finding)
    for root, parts in parts_by_root(page).items():
        if root in routes and parts.block.root is not root:
            routes |= routes_in(parts.block.root, routes[root])
    reading = extraction_of(page, rule, finding, met)
    links = verdicts(page, rule.engine, finding, reading)
    return Explanation(rule, page, reading, met.counts, links, routes)


def routes_in(root: Element, start: Route = 0) -> dict[Element, Route]:
    routes = {root: start}
    for parent in root.iter(etree.Element):
        for place, child in enumerate(parent.iterchildren(etree.Element)):
            routes[child] = hash((routes[parent], place))
    return routes


def opening(element: Element) -> str:
    """Its start tag, with the few attributes by which a rule might find it."""
    names = [name for name in element.attrib if name.startswith("data-") or name in _TELLING]
    names = sorted(
        (x for x in names if not x.startswith(_NOISE)), key=lambda x: (x != "id", x == "class")
    )
    shown = (f' {name}="{_short(element.get(name, ""))}"' for name in names[:_ATTRIBUTES])
    return f"<{element.tag!s}{''.join(shown)}>"


def _short(value: str) -> str:
    return value if len(value) <= _VALUE_LENGTH else f"{value[:_VALUE_LENGTH]}..."
