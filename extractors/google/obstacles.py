"""What a page must show before any rule may take a result from it.

It must be Google's first page of results or AI Mode, with no wall in the way. A page that is not
is a failure that may be asked again, since no better rule could read an answer from it.
"""

from extractors.finding import Finding
from extractors.google import surfaces
from extractors.google.overview_signs import first_prose, sign_of_overview
from extractors.google.query import other_tab, query_of, query_shown
from extractors.google.walls import wall_on
from extractors.outcomes import Outcome
from extractors.page import Page


def obstacle(page: Page) -> Finding | None:
    """Return the failure that this page is, whatever a rule would make of it, or else None."""
    if reason := wall_on(page):
        return Finding(Outcome.WALLED, reason)
    if reason := other_tab(page):
        return Finding(Outcome.ERROR, reason)
    if surfaces.has_known_part(page):
        return None
    if page.by_id("main-frame-error") is not None:
        return Finding(Outcome.ERROR, "the browser showed its own network error page")
    if _may_be_a_new_layout(page):
        return None
    if page.is_cut_off():
        return Finding(Outcome.INCOMPLETE, "the page is cut off before any results or answer")
    return Finding(Outcome.ERROR, "the page holds neither Google's results nor an answer")


def _may_be_a_new_layout(page: Page) -> bool:
    """Whether the page has a sign of an overview, or prose and its query.

    A block page has no query.
    """
    if sign_of_overview(page):
        return True
    shown = query_shown(page)
    prose = first_prose(page.root) if shown and shown == query_of(page) else None
    return page.trail.look("Prose, on a page that shows its query", prose) is not None
