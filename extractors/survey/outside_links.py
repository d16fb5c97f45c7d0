"""Links outside an answer's block that bear on whether a rule has read it rightly."""

from extractors.elements import Element, Query, is_inside, parts_outside, value_of, with_ancestors
from extractors.finding import Finding
from extractors.google import anchors, surfaces
from extractors.google.answer_parts import parts_by_root
from extractors.page import Page
from extractors.survey.source_counts import page_key

_CARDS = anchors.CARD | anchors.SOURCE_COLUMN
_RESULT_TITLES = Query(".//a[@href][.//h3]")


def links_in_outside_cards(page: Page) -> list[Element]:
    """Return the links of cards that are outside this answer, nested answers and later replies."""
    elsewhere = [*parts_by_root(page), surfaces.results(page)]
    parts = parts_outside(page.root, (part for part in elsewhere if part is not None))
    links = [link for part in parts for link in part.iter("a") if link.get("href") is not None]
    cards = set(filter(_CARDS.matches, with_ancestors(links).difference(links)))
    links = [link for link in links if cards and is_inside(link, cards)]
    replies = set(page.scope.all(anchors.REPLY) if links else ())
    return [link for link in links if not (is_inside(link, replies) or surfaces.is_nested(link))]


def results_cited(page: Page, finding: Finding) -> int:
    """Count the citations that are only ordinary results, if the rule could reach those."""
    results, container = page.by_id("rso"), page.trail.container
    if results is None or not (container is None or is_inside(results, {container})):
        return 0
    titles = set(_RESULT_TITLES.all(results))
    others = (link for link in page.root.iter("a") if link not in titles)
    answers = {root for root in parts_by_root(page) if not is_inside(results, {root})}
    beside = (link for link in others if not is_inside(link, {results}) or is_inside(link, answers))
    organic = _keys(titles) - _keys(set(beside))
    return len(organic & {page_key(link.raw_url) for link in finding.links})


def _keys(links: set[Element]) -> set[str]:
    return {page_key(value_of(link, "href")) for link in links}
