"""The AI Overview on a results page: the classic layout of 2025, and `aimc` to November 2026."""

from extractors.elements import Element
from extractors.finding import Finding, Rule
from extractors.google import notices, surfaces
from extractors.google.abridged import abridged_page
from extractors.google.answer import read_answer, without_known_text
from extractors.google.answer_parts import choose_block
from extractors.google.obstacles import obstacle
from extractors.google.overview_signs import sign_of_overview
from extractors.outcomes import Engine, Outcome
from extractors.page import Page
from extractors.visibility import is_shown


def read(page: Page) -> Finding:
    if finding := obstacle(page):
        return finding
    page.trail.note("The page is a search of Google's, and no wall")
    if surfaces.is_ai_mode_page(page):
        return Finding(Outcome.ERROR, "this is an AI Mode page, not a results page")
    root = page.trail.look("The overview (#eKIzJc, or a part of one)", surfaces.overview(page))
    if root is None:
        return _without_overview(page)
    parts = choose_block(page, root)
    block = parts.block
    if finding := (
        notices.failed_stream(block.scope)
        or read_answer(page, block, parts)
        or notices.overview_notice(block, parts)
    ):
        return finding
    results = surfaces.results(page)
    if not is_shown(root) and results is not None and is_shown(results):
        return _absent(page, results, "Google withdrew the overview's placeholder")
    return without_known_text(page, parts, "the overview")


def _without_overview(page: Page) -> Finding:
    if sign := sign_of_overview(page):
        return Finding(Outcome.UNRECOGNISED, f"the page has {sign}, but no known overview")
    page.trail.note("Nothing else on the page looks like an overview")
    results = page.trail.look("The list of results", surfaces.results(page))
    if results is None:
        return Finding(Outcome.UNRECOGNISED, "this is not a Google results page in a known layout")
    return _absent(page, results, "the results page has no AI Overview")


def _absent(page: Page, results: Element, reason: str) -> Finding:
    """Return `absent` if all the results are there, since an overview can stand among them."""
    if surfaces.is_a_part(page):
        return Finding(Outcome.UNRECOGNISED, "the file holds only a part of the results page")
    if page.is_cut_inside(results):
        return Finding(Outcome.INCOMPLETE, "the file is cut off among the results")
    return Finding(Outcome.ABSENT, reason)


RULE = Rule(
    "aio-v3",
    Engine.AIO,
    read,
    "The page's own overview, in the classic layout of 2025 or the aimc layout of mid-2025 to "
    "November 2026, in any language.",
    enough=abridged_page,
    revision=3,
)
