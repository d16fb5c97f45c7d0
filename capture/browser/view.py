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
_JPEG_QUALITY = 70
_MAX_PICTURE_HEIGHT = 8000


@dataclass(frozen=True, slots=True)
class View:
    loaded: bool = False
    block: bool = False
    """Whether an overview, a reply or the placeholder of either is on show."""
    placeholder: bool = False
    loading: bool = False
    answered: bool = False
    footer: bool = False
    cards: bool = False
    words: str = ""
    """The block's text nodes, or the page's if it has none: NUL between, `+` or `-` before."""
    links: str = ""
    controls: list[str] = field(default_factory=list)
    scrolled: bool = False
    box: list[float] = field(default_factory=lambda: [0, 0, 0, 0])

    @property
    def looks_whole(self) -> bool:
        return self.answered and self.footer and self.cards

    @property
    def content(self) -> tuple[object, ...]:
        """What must stop changing. Outside a block, clocks and tickers never would."""
        state = (self.loading, self.footer, self.words, self.links)
        return state if self.block else (self.loaded,)

    def phrases(self) -> set[str]:
        return {node[1:] for node in self.words.split("\0")}


async def look(page: Page, engine: Engine, press: str | None = None) -> View:
    return View(**await page.evaluate(_LOOK, {"engine": engine.value, "press": press}))


async def snapshot(page: Page) -> bytes:
    hidden = {kind.name: kind.value for kind in Hidden}
    html = await page.evaluate(
        _SNAPSHOT, {"mark": MARK, "markedPage": MARKED_PAGE, "hidden": hidden}
    )
    return str(html).encode()


async def picture(session: CDPSession, view: View, window: Viewport) -> bytes:
    """The whole answer, or the top of the page where there is none.

    The page is made as tall as the answer for a moment. That takes a quarter of the time of a
    full-page screenshot, and also unfolds an answer that scrolls in a box of its own.
    """
    x, y, width, height = view.box
    if not view.answered or min(width, height) < 1:
        x, y, width, height = 0, 0, window.width, window.height
    x, y, height = max(x, 0), max(y, 0), min(height, _MAX_PICTURE_HEIGHT)
    await _resize(session, window.width, max(window.height, math.ceil(y + height)))
    shot = await session.send(
        "Page.captureScreenshot",
        {
            "format": "jpeg",
            "quality": _JPEG_QUALITY,
            "clip": {"x": x, "y": y, "width": width, "height": height, "scale": 1},
            "captureBeyondViewport": view.scrolled,
        },
    )
    await _resize(session, window.width, window.height)
    return base64.b64decode(shot["data"])


async def _resize(session: CDPSession, width: int, height: int) -> None:
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    await session.send("Emulation.setDeviceMetricsOverride", metrics)
