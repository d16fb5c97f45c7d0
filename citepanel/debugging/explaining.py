"""One rule's reading of a page, with its steps and its verdict on every link."""

from dataclasses import dataclass

from lxml import etree

from citepanel.debugging.verdicts import Verdict, verdicts
from extractors.extraction import FAILED, Extraction, extraction_of
from extractors.finding import Finding, Rule
from extractors.google.census import Count
from extractors.outcomes import Outcome
from extractors.page import Page, parse_page
from extractors.scope import Element
from extractors.survey import survey

_TELLING = ("id", "role", "class")
_NOISE = ("data-citepanel", "data-ved", "data-hveid")
_ATTRIBUTES = 3
_VALUE_LENGTH = 32

Route = tuple[int, ...]
"""The way from the root to an element, by which it is found in another parse of the page."""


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
    for root, parts in page.blocks.items():
        if root in routes and parts.block.root is not root:
            routes |= routes_in(parts.block.root, routes[root])
    reading = extraction_of(page, rule, finding, met)
    links = verdicts(page, rule.engine, finding, reading)
    return Explanation(rule, page, reading, met.counts, links, routes)


def routes_in(root: Element, start: Route = ()) -> dict[Element, Route]:
    routes = {root: start}
    for parent in root.iter(etree.Element):
        for place, child in enumerate(parent.iterchildren(etree.Element)):
            routes[child] = (*routes[parent], place)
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
