"""Waits for a person to clear a wall. Looking at the page sends no request."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from capture.browser.traffic import Exchange
from capture.browser.visit import Tab, TabError, is_same_search
from capture.lane import Cleared
from extractors.extraction import extract_or_explain
from extractors.google.walls import wall_at
from extractors.outcomes import Engine, Outcome

_LOOK_EVERY = 0.5
_LOOK_SECONDS = 10
_LOOKS_TO_BE_SURE = 3
"""A wall may pass through a blank page on its way to the next wall."""


async def wall_cleared(
    tab: Tab, url: str, is_given_up: Callable[[], bool] = lambda: False
) -> Cleared | None:
    """Waits until the wall that `url` met is gone, and returns where it led.

    Returns None if the tab is closed first, or if the person gives up while the wall still stands.
    """
    wall_document = tab.traffic.document
    wall_showed, clear_looks, first_shown = False, 0, None
    while clear_looks < _LOOKS_TO_BE_SURE:
        outcome, document = await _current_outcome(tab), tab.traffic.document
        wall_showed |= outcome is Outcome.WALLED
        # A bare HTTP 429 shows nothing that could go away, so it takes a new page.
        moved_on = wall_showed or document is not wall_document
        refused = document is not wall_document and document and (document.status or 400) >= 400
        clear = moved_on and not refused and outcome not in (None, Outcome.WALLED)
        is_arriving = document is not wall_document and _is_arriving(document)
        if tab.is_closed or (not (clear or is_arriving) and is_given_up()):
            return None
        if clear and outcome is not Outcome.ERROR:  # A blank page may yet move on.
            first_shown = first_shown or document
        clear_looks = clear_looks + 1 if clear else 0
        await asyncio.sleep(_LOOK_EVERY)
    # Under a dialog, the page is still the load that was refused its answer.
    # A page that was seen and then loaded again is a sample that the person chose.
    is_fresh = document is not wall_document and (first_shown or document) is document
    if document and is_fresh and is_same_search(url, document.url):
        return Cleared.TO_THE_SEARCH
    return Cleared.TO_ANOTHER_PAGE


def _is_arriving(document: Exchange | None) -> bool:
    """Whether the document is still loading.

    There is a time limit, because the extension never learns that a page has ended on a host that
    it may not read.
    """
    if document is None or document.ended or wall_at(document.url):
        return False
    return time.monotonic() - document.began < _LOOK_SECONDS


async def _current_outcome(tab: Tab) -> Outcome | None:
    """Returns the outcome of the page on show, or None while the tab is between pages."""
    with suppress(TabError, TimeoutError):
        async with asyncio.timeout(_LOOK_SECONDS):
            if (await tab.look(Engine.AIO)).parsed:
                return extract_or_explain(await tab.snapshot(), url=tab.url)[1].outcome
    return None
