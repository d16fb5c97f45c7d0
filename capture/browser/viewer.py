"""Shows a saved page with an overlay. The page runs none of its scripts, and makes no request.

Turning JavaScript off would blank Google's pages, whose `<noscript>` hides everything. So it stays
on, and a policy forbids the page's own. The browser is a fresh one, with no cookies and no network.
"""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from importlib import resources
from pathlib import Path
from typing import Literal

from playwright.async_api import Error, Page, Route

from capture.browser.driver import first_line
from capture.browser.launch import launched
from capture.errors import InputError
from capture.profile import Profile
from extractors.visibility import HIDDEN_ATTRIBUTE, Hidden

NUMBER_ATTRIBUTE = "data-citepanel-number"
"""The attribute that holds the number by which the overlay finds an element."""
_ADDRESS = "https://saved-page.invalid/"
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'; base-uri 'none'"
)
_FILES = resources.files(__package__)
_OVERLAY = _FILES.joinpath("overlay.js").read_text("utf-8")
_SETTINGS = {
    "number": NUMBER_ATTRIBUTE,
    "notRendered": f'[{HIDDEN_ATTRIBUTE}="{Hidden.NOT_RENDERED}"]',
    "style": _FILES.joinpath("overlay.css").read_text("utf-8"),
}
_PICTURE_WIDTH = 1640
_PICTURE_HEIGHTS = (700, 6000)


class Viewer:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._markup = b""
        self._overlay: Mapping[str, object] = {}
        self._showing = False
        self._asked: asyncio.Queue[bool] = asyncio.Queue()

    async def prepare(self) -> None:
        await self.page.context.route("**/*", self._serve)
        await self.page.expose_function("citepanelAgain", lambda: self.ask(True))
        self.page.on("close", lambda _: self.ask(False))
        # The browser's own reload would bring the page back without its overlay.
        self.page.on("load", lambda _: None if self._showing else self.ask(True))

    def ask(self, again: bool) -> None:
        """Wakes `wants_again`, either to read the page again or to finish."""
        self._asked.put_nowait(again)

    async def wants_again(self) -> bool:
        """Waits for the user. Returns True to read the page again, and False to finish."""
        return await self._asked.get() and not self.page.is_closed()

    async def show(self, markup: bytes, overlay: Mapping[str, object]) -> None:
        scroll = await self.page.evaluate("scrollY") if self._markup else None
        self._markup, self._overlay, self._showing = markup, overlay, True
        await self.page.goto(_ADDRESS)
        await self.page.evaluate(_OVERLAY, {**_SETTINGS, **overlay, "place": scroll})
        self._showing = False

    async def complain(self, error: str) -> None:
        """Shows an error in place of the outcome, which no longer matches the rule's file."""
        await self.show(self._markup, {**self._overlay, "error": error})

    async def picture(self, image_type: Literal["png", "jpeg"]) -> bytes:
        least, most = _PICTURE_HEIGHTS
        await self.page.set_viewport_size({"width": _PICTURE_WIDTH, "height": least})
        height = min(max(int(await self.page.evaluate("citepanelDraw()")), least), most)
        await self.page.set_viewport_size({"width": _PICTURE_WIDTH, "height": height})
        await self.page.evaluate("scrollTo(0, 0), citepanelDraw()")
        return await self.page.screenshot(type=image_type, animations="disabled")

    async def _serve(self, route: Route) -> None:
        with suppress(Error):  # The window has been closed.
            if route.request.url == _ADDRESS and route.request.is_navigation_request():
                headers = {"Content-Security-Policy": _POLICY}
                kind = "text/html; charset=utf-8"
                await route.fulfill(body=self._markup, content_type=kind, headers=headers)
            else:
                await route.abort("aborted")  # Any other code would show an error page.


@asynccontextmanager
async def viewer(profile: Profile, *, headless: bool) -> AsyncIterator[Viewer]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        started = launched(profile, Path(folder), headless=headless, viewing=True)
        async with started as browser:
            pages = browser.context.pages
            window = Viewer(pages[0] if pages else await browser.context.new_page())
            try:
                await window.prepare()
                yield window
            except Error as error:
                if headless or not window.page.is_closed():
                    cause = first_line(error)
                    raise InputError(
                        f"The page could not be shown ({cause}). Run `citepanel browser doctor`."
                    ) from None
