"""The page as the overlay needs it: inert, with a number on each element to be pointed at."""

from copy import deepcopy

from lxml import etree

from capture.browser.viewer import NUMBER
from citepanel.debugging.explaining import Explanation, Route, routes_in
from extractors.page import parse_page
from extractors.scope import Element

# The viewer's policy stops these anyway, but a hint to connect early obeys no policy.
_ACTIVE = ("base", "embed", "frame", "iframe", "link", "meta", "noscript", "object", "script")


def marked_page(data: bytes, explanations: list[Explanation]) -> tuple[bytes, list[object]]:
    """Its markup, and what the overlay is to show for each rule."""
    root = parse_page(data).root
    elements = _by_route(root)
    for one in explanations:
        for original, parts in one.page.blocks.items():
            if parts.block.root is not original and original in one.routes:
                elements[one.routes[original]][:] = list(deepcopy(parts.block.root))
                elements = _by_route(root)
    numbers = {route: number for number, route in enumerate(elements)}
    for route, element in elements.items():
        element.set(NUMBER, str(numbers[route]))
    etree.strip_elements(root, *_ACTIVE, with_tail=False)
    markup = etree.tostring(root, method="html", encoding="utf-8", doctype="<!DOCTYPE html>")
    return markup, [_shown(one, numbers) for one in explanations]


def _by_route(root: Element) -> dict[Route, Element]:
    return {route: element for element, route in routes_in(root).items()}


def _shown(one: Explanation, numbers: dict[Route, int]) -> dict[str, object]:
    def number(element: Element | None) -> int | None:
        return numbers.get(one.routes[element]) if element in one.routes else None

    trail, reading = one.page.trail, one.reading
    return {
        "name": str(one.rule.stamp),
        "outcome": reading.outcome,
        "status": reading.outcome.status,
        "reason": reading.reason,
        "mismatch": reading.mismatch,
        "steps": one.steps(),
        "container": number(trail.container),
        "heading": number(trail.heading),
        "lastFound": number(trail.last_find),
        "citations": [citation.shown for citation in reading.citations],
        "links": [
            {"element": number(x.element), "href": x.href, "fate": x.fate, "reason": x.reason}
            | {"number": x.number}
            for x in one.links
        ],
    }
