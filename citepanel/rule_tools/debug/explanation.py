"""One rule's reading of a page, with its steps and what became of every link."""

from dataclasses import dataclass
from enum import StrEnum

from lxml import etree

from citepanel.tables.citation_numbers import number_of
from extractors.addresses import LinkKind, is_small_print, link_kind, token_of
from extractors.citations import Citation
from extractors.elements import Element, is_inside, nearest, value_of
from extractors.extraction import RULE_FAILED, Extraction, extraction_of
from extractors.finding import Finding, Rule
from extractors.google import surfaces
from extractors.google.answer_parts import find_answer_parts, parts_by_root
from extractors.outcomes import Engine, Outcome
from extractors.page import Page, parse_page
from extractors.survey.outside_links import links_in_outside_cards
from extractors.survey.page_survey import survey
from extractors.survey.source_counts import SignCount, page_key

_NO_SOURCE = {
    LinkKind.AD: "an ad",
    LinkKind.PLACE: "a Maps place",
    LinkKind.DIRECTIONS: "Maps directions",
    LinkKind.PRODUCT: "a product in Google's viewer",
    LinkKind.NAVIGATION: "Google's own link",
}

_IDENTIFYING = ("id", "role", "class")
_NOISE = ("data-citepanel", "data-ved", "data-hveid")
_ATTRIBUTES = 3
_VALUE_LENGTH = 32

Route = int
"""A hash of the path from the root to an element, which finds it in another parse of the page.

The path itself would take memory in proportion to the element's depth.
"""


class LinkFate(StrEnum):
    """What became of a link: a citation, unread, rejected for a reason, or outside the answer."""

    CITATION = "citation"
    UNREAD = "unread"
    """The link looks like a source, and the rule gave no reason to leave it out."""
    REJECTED = "rejected"
    OUTSIDE = "outside"


@dataclass(frozen=True, slots=True)
class ExplainedLink:
    """One link on the page, with what became of it and why."""

    element: Element
    href: str
    fate: LinkFate
    reason: str
    citation: Citation | None = None


def _explained_links(
    page: Page, engine: Engine, finding: Finding, reading: Extraction
) -> list[ExplainedLink]:
    explainer = _LinkExplainer(page, engine, finding, reading)
    # Where a script's markup was filled into a copy of the block, the copy stands for it.
    copies = {root: parts.block.root for root, parts in parts_by_root(page).items()}
    copies = {root: copy for root, copy in copies.items() if copy is not root}
    copies = {root: copy for root, copy in copies.items() if copy is page.trail.container}
    links = [link for link in page.root.iter("a") if not is_inside(link, copies)]
    links += [link for copy in copies.values() for link in copy.iter("a")]
    return [explainer.explain(link) for link in links if link.get("href")]


class _LinkExplainer:
    def __init__(self, page: Page, engine: Engine, finding: Finding, reading: Extraction) -> None:
        self._container = page.trail.container
        self._unrecognised = finding.outcome is Outcome.UNRECOGNISED
        self._results = {surfaces.results(page)}
        self._cited = {page_key(citation.key): citation for citation in reading.citations}
        for link in finding.links:
            keys = [page_key(address) for address in (link.raw_url, link.destination) if address]
            if citation := next(filter(None, map(self._cited.get, keys)), None):
                self._cited[keys[0]] = citation
        self._parts = parts = find_answer_parts(page, engine, finding.outcome)
        known = parts_by_root(page)
        self._blocks = {*known, *(block_parts.block.root for block_parts in known.values())}
        self._blocks.update(links_in_outside_cards(page) if parts else ())
        self._reasons: dict[Element, str] = {}
        if parts:
            self._reasons |= dict.fromkeys(parts.widgets.pictures, "a picture's credit")
            self._reasons |= dict.fromkeys(parts.places.website_links, "a Maps place's website")
            self._reasons |= dict.fromkeys(parts.widgets.ads, "an ad")
        self._reasons |= page.trail.rejected

    def explain(self, link: Element) -> ExplainedLink:
        href = value_of(link, "href").strip()
        chosen = is_inside(link, {self._container})
        excluded_by = nearest(link, self._reasons)
        citation = self._cited.get(page_key(href))
        # Without a container to go by, a link to a cited page may as well be the citation.
        guessed = self._container is None
        if citation and (chosen or guessed) and excluded_by is None:
            number = number_of(citation)
            named = f"citation {number}" if number else "a citation with no position in the list"
            return ExplainedLink(link, href, LinkFate.CITATION, named, citation)
        within = chosen or is_inside(link, self._blocks)
        reason = _reason_by_address(href) if excluded_by is None else self._reasons[excluded_by]
        if reason:
            return ExplainedLink(
                link, href, LinkFate.REJECTED if within else LinkFate.OUTSIDE, reason
            )
        return ExplainedLink(
            link, href, *(self._within(link, chosen) if within else self._outside(link))
        )

    def _within(self, link: Element, chosen: bool) -> tuple[LinkFate, str]:
        href = value_of(link, "href")
        if page_key(href) in self._cited:
            return LinkFate.REJECTED, "a further link to a citation"
        if not (chosen or self._container is None):
            return LinkFate.UNREAD, "a source of the answer, but outside the rule's container"
        if token_of(href) and self._parts and not is_inside(link, {self._parts.block.answer}):
            return LinkFate.REJECTED, "a copy of the source list"
        return LinkFate.UNREAD, "looks like a source, but was not read"

    def _outside(self, link: Element) -> tuple[LinkFate, str]:
        if surfaces.is_nested(link):
            return LinkFate.OUTSIDE, 'in "People also ask" or the like'
        if is_inside(link, self._results):
            return LinkFate.OUTSIDE, "an ordinary result"
        if self._unrecognised and self._parts is None:
            return LinkFate.UNREAD, "may be a source, but no answer was found"
        return LinkFate.OUTSIDE, "outside the answer"


def _reason_by_address(href: str) -> str | None:
    """Return the reason why a link is no source, if its address alone shows one."""
    return "Google's small print" if is_small_print(href) else _NO_SOURCE.get(link_kind(href))


@dataclass(frozen=True, slots=True)
class Explanation:
    rule: Rule
    page: Page
    reading: Extraction
    counts: list[SignCount]
    links: list[ExplainedLink]
    routes: dict[Element, Route]

    def steps(self) -> list[str]:
        words = {None: "", True: ": found ", False: ": not found"}
        return [
            step.text
            + words[step.found]
            + ("" if step.element is None else start_tag(step.element))
            for step in self.page.trail.steps
        ]


def explain(data: bytes, url: str | None, rule: Rule) -> Explanation:
    """Run a rule on a new parse of the page, since a user's rule may alter the tree."""
    page = parse_page(data, url)
    routes = routes_in(page.root)
    try:
        finding = rule.read(page)
    except Exception as error:
        finding = Finding(Outcome.UNRECOGNISED, f"{RULE_FAILED}: {error!r}")
    surveyed = survey(page, rule.engine, finding)
    for root, parts in parts_by_root(page).items():
        if root in routes and parts.block.root is not root:
            routes |= routes_in(parts.block.root, routes[root])
    reading = extraction_of(page, rule, finding, surveyed)
    links = _explained_links(page, rule.engine, finding, reading)
    return Explanation(rule, page, reading, surveyed.counts, links, routes)


def routes_in(root: Element, start: Route = 0) -> dict[Element, Route]:
    routes = {root: start}
    for parent in root.iter(etree.Element):
        for place, child in enumerate(parent.iterchildren(etree.Element)):
            routes[child] = hash((routes[parent], place))
    return routes


def start_tag(element: Element) -> str:
    """Return an element's start tag, with the few attributes by which a rule might find it."""
    names = [name for name in element.attrib if name.startswith("data-") or name in _IDENTIFYING]
    names = sorted(
        (name for name in names if not name.startswith(_NOISE)),
        key=lambda name: (name != "id", name == "class"),
    )
    shown = (f' {name}="{_short(element.get(name, ""))}"' for name in names[:_ATTRIBUTES])
    return f"<{element.tag!s}{''.join(shown)}>"


def _short(value: str) -> str:
    return value if len(value) <= _VALUE_LENGTH else f"{value[:_VALUE_LENGTH]}..."
