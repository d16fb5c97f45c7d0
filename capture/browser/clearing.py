"""Watching a wall until a person has cleared it. Looking sends nothing."""

import asyncio
from contextlib import suppress

from playwright.async_api import Error, Page

from capture.browser import view
from capture.browser.tab import Tab
from extractors.extraction import extract_or_explain
from extractors.outcomes import Outcome

_LOOK_EVERY = 0.5
_LOOK_SECONDS = 10
_LOOKS_TO_BE_SURE = 3
"""A wall may pass through a blank page on its way to the next wall."""


async def wall_cleared(tab: Tab) -> bool:
    """False if the tab is closed first."""
    page, walled = tab.page, tab.traffic.document
    if page is None:
        return False
    wall_showed, clear_looks = False, 0
    with suppress(Error, TimeoutError):
        await asyncio.wait_for(page.bring_to_front(), _LOOK_SECONDS)
    while clear_looks < _LOOKS_TO_BE_SURE:
        try:
            outcome = await _shown(page)
        except Exception:  # The loss of Playwright's driver has no class of its own.
            return False
        if page.is_closed():
            return False
        wall_showed |= outcome is Outcome.WALLED
        document = tab.traffic.document
        # A bare HTTP 429 shows nothing that could go away, so it takes a new page.
        moved_on = wall_showed or document is not walled
        refused = document is not walled and document and (document.status or 400) >= 400
        clear = moved_on and not refused and outcome not in (None, Outcome.WALLED)
        clear_looks = clear_looks + 1 if clear else 0
        await asyncio.sleep(_LOOK_EVERY)
    return True


async def _shown(page: Page) -> Outcome | None:
    """None while the page is on its way to another."""
    with suppress(Error, TimeoutError):
        async with asyncio.timeout(_LOOK_SECONDS):
            if await page.evaluate("document.readyState") != "loading":
                return extract_or_explain(await view.snapshot(page), url=page.url)[1].outcome
    return None
