"""Prints a page of citepanel's own to a PDF, in a fresh browser that can reach no host."""

import asyncio
import tempfile
from pathlib import Path

from playwright.async_api import Error

from capture.browser.driver import first_line
from capture.browser.launch import launched
from capture.errors import InputError
from capture.profile import Profile

_PATIENCE_MS = 300_000


def as_pdf(markup: bytes, profile: Profile) -> bytes:
    """Returns the PDF. The profile only says which browser to use, and its data is not touched."""
    return asyncio.run(_printed(markup.decode(), profile))


async def _printed(markup: str, profile: Profile) -> bytes:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        async with launched(profile, Path(folder), headless=True, viewing=True) as browser:
            try:
                page = await browser.context.new_page()
                await page.set_content(markup, timeout=_PATIENCE_MS)
                return await page.pdf(format="A4", outline=True, tagged=True, print_background=True)
            except Error as error:
                raise InputError(
                    f"The browser could not make the PDF ({first_line(error)}). "
                    "Run `citepanel browser doctor`, or print the web page yourself."
                ) from None
