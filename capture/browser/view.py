"""Looking at a live page: its state now, its marked copy, and a picture of its answer."""

import base64
import math
from dataclasses import dataclass, field
from importlib import resources

from playwright.async_api import CDPSession, Page

from capture.profile import Viewport
from extractors.outcomes import Engine
from extractors.visibility import MARK, MARKED_PAGE, Hidden

_LOOK = resources.files(__package__).joinpath("look.js").read_text("utf-8")
_SNAPSHOT = resources.files(__package__).joinpath("snapshot.js").read_text("utf-8")
MARKS = {"mark": MARK, "markedPage": MARKED_PAGE, "hidden": {h.name: h.value for h in Hidden}}
_JPEG_QUALITY = 70
_MARGIN = 16
_MAX_PICTURE_HEIGHT = 8000


@dataclass(frozen=True, slots=True)
class View:
    parsed: bool = True
    loaded: bool = False
    results: bool = False
    """Whether the page has Google's list of results, or the place for one."""
    block: bool = False
    """Whether an overview, a reply or the placeholder of either is on show."""
    withdrawn: bool = False
    """Whether the page has such a block, but hides it."""
    unknown: bool = False
    """Whether there is a text that may be an answer, in markup that is not known."""
    placeholder: bool = False
    loading: bool = False
    answered: bool = False
    footer: bool = False
    cards: bool = False
    words: str = ""
    """The block's text nodes, or the page's if it has none: NUL between, `+` or `-` before."""
    links: str = ""
    controls: list[str] = field(default_factory=list)
    """Those that could be pressed: "Show more", then "Show all"."""
    box: list[float] = field(default_factory=lambda: [0, 0, 0, 0])

    @property
    def looks_whole(self) -> bool:
        return self.answered and self.footer and self.cards

    @property
    def content(self) -> tuple[object, ...]:
        """What must stop changing. Outside a block, clocks and tickers never would."""
        state = (self.parsed, self.loading, self.footer, self.words, self.links)
        return state if self.block or self.unknown else (self.parsed, self.loaded, self.results)

    def phrases(self) -> set[str]:
        return {node[1:] for node in self.words.split("\0")}


async def look(
    page: Page, engine: Engine, press: str | None = None, *, rewind: bool = False
) -> View:
    options = {"engine": engine.value, "press": press, "rewind": rewind}
    return View(**await page.evaluate(_LOOK, options))


async def snapshot(page: Page) -> bytes:
    return str(await page.evaluate(_SNAPSHOT, MARKS)).encode()


async def picture(page: Page, session: CDPSession, engine: Engine, window: Viewport) -> bytes:
    """The whole answer, or the top of the page where there is none.

    The page is made as tall as the answer for a moment. That takes a quarter of the time of a
    full-page screenshot, and also unfolds an answer that scrolls in a box of its own.
    """
    clip = _frame(await look(page, engine, rewind=True), window)
    if (bottom := math.ceil(clip["y"] + clip["height"])) > window.height:
        await resize(session, window.width, bottom)
        clip = _frame(await look(page, engine), window)
    options = {"format": "jpeg", "quality": _JPEG_QUALITY, "clip": clip}
    shot = await session.send("Page.captureScreenshot", options)
    await resize(session, window.width, window.height)
    return base64.b64decode(shot["data"])


def _frame(view: View, window: Viewport) -> dict[str, float]:
    x, y, width, height = view.box
    if not view.answered or min(width, height) < 1:
        return {"x": 0, "y": 0, "width": window.width, "height": window.height, "scale": 1}
    left, top = max(x - _MARGIN, 0), max(y - _MARGIN, 0)
    width = max(min(x + width + _MARGIN, window.width) - left, 1)
    height = min(height + 2 * _MARGIN, _MAX_PICTURE_HEIGHT)
    return {"x": left, "y": top, "width": width, "height": height, "scale": 1}


async def resize(session: CDPSession, width: int, height: int) -> None:
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    await session.send("Emulation.setDeviceMetricsOverride", metrics)
