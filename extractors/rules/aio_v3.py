"""The AI Overview on a results page: the classic layout of 2025, and `aimc` to November 2026."""

import re

from extractors.addresses import CAPTCHA_PATH
from extractors.elements import Element
from extractors.finding import Finding, Rule
from extractors.google import anchors, notices, surfaces
from extractors.google.answer import read_answer, without_known_text
from extractors.google.answer_parts import choose_block
from extractors.google.obstacles import obstacle
from extractors.google.overview_signs import sign_of_overview
from extractors.outcomes import Engine, Outcome
from extractors.page import Page
from extractors.visibility import is_shown

_OVERVIEW = re.compile(f'{anchors.OVERVIEW_ID}"'.encode())
_CAPTCHA_FRAME = re.compile(f"<iframe[^>]*{CAPTCHA_PATH}".encode())
_RESULTS = re.compile(rb'id="rso"')
_AFTER_RESULTS = re.compile(rb'id="botstuff"[^>]*>')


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


def _end_of_results(source: bytes) -> int | None:
    """Return the offset after the results, where parsing can stop. Scripts fill the rest."""
    overview = _OVERVIEW.search(source)
    results = overview and _RESULTS.search(source, overview.end())
    after = results and _AFTER_RESULTS.search(source, results.end())
    # A captcha's dialog stands at the very end of the page.
    return after.end() if after and not _CAPTCHA_FRAME.search(source, after.end()) else None


RULE = Rule(
    "aio-v3",
    Engine.AIO,
    read,
    "The page's own overview, in the classic layout of 2025 or the aimc layout of mid-2025 to "
    "November 2026, in any language.",
    enough=_end_of_results,
    revision=3,
)
