"""The ALIQ study's first rule for overviews, with its fault."""

from extractors.elements import Element
from extractors.finding import Finding, Rule
from extractors.google import aliq
from extractors.outcomes import Engine
from extractors.page import Page

_RESULTS_CONTAINERS = ("rso", "search", "center_col", "rcnt")


def read(page: Page) -> Finding:
    return aliq.read_overview(page, aliq.first_heading(page), _just_below_results_container)


def _just_below_results_container(heading: Element) -> Element:
    container = heading
    for ancestor in heading.iterancestors():
        if ancestor.get("id") in _RESULTS_CONTAINERS or ancestor.tag == "body":
            break
        container = ancestor
    return container


RULE = Rule(
    "v1",
    Engine.AIO,
    read,
    'ALIQ study, 2026. The first "AI Overview" or "AI Mode reply for" heading, and its ancestor '
    "just below the results container.",
    "It can reach into organic results and a signed-in user's Ads panel.",
    revision=3,
)
