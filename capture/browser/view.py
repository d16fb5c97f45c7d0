"""What one look at a live page shows, and the scripts that both browser lanes run in it."""

from dataclasses import dataclass, field
from pathlib import Path

from extractors.visibility import HIDDEN_ATTRIBUTE, MARKED_ATTRIBUTE, Hidden

EXTENSION = Path(__file__).resolve().with_name("extension")
"""The extension's folder. It holds the page scripts, since an extension can run no others."""
LOOK = (EXTENSION / "look.js").read_text("utf-8")
SNAPSHOT = (EXTENSION / "snapshot.js").read_text("utf-8")
SNAPSHOT_OPTIONS = {
    "mark": HIDDEN_ATTRIBUTE,
    "markedPage": MARKED_ATTRIBUTE,
    "hidden": {kind.name: kind.value for kind in Hidden},
}
"""The attributes and values with which the snapshot script labels hidden elements."""
ACCOUNT_COOKIES = ("SID", "SAPISID", "__Secure-1PSID", "__Secure-3PSID")
"""Cookies that each show that a Google account is signed in. A page can read the first two."""
JPEG_QUALITY = 70
_MARGIN = 16
_MAX_PICTURE_HEIGHT = 8000


@dataclass(frozen=True, slots=True)
class PageView:
    """What the script `look.js` saw in a page at one moment."""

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
    """The text nodes of the block, or else of the page, each after `+` or `-`, joined by NUL."""
    links: str = ""
    controls: list[str] = field(default_factory=list)
    """The controls that could be pressed, in order: "Show more", then "Show all"."""
    box: list[float] = field(default_factory=lambda: [0, 0, 0, 0])
    out_of_sight: bool = False
    """Whether another tab or window covers the page, which the browser then stops drawing."""
    size: list[int] = field(default_factory=lambda: [0, 0])
    """The width and height that the window gives the page."""
    timezone: str | None = None

    @property
    def looks_whole(self) -> bool:
        return self.answered and self.footer and self.cards

    @property
    def content(self) -> tuple[object, ...]:
        """The values that must stop changing. Outside a block, clocks and tickers never would."""
        state = (self.parsed, self.loading, self.footer, self.words, self.links)
        return state if self.block or self.unknown else (self.parsed, self.loaded, self.results)

    def phrases(self) -> set[str]:
        return {node[1:] for node in self.words.split("\0")}

    def frame(self) -> dict[str, float]:
        """Returns the part of the page for the screenshot: the answer, or else the window."""
        (x, y, width, height), (window_width, window_height) = self.box, self.size
        if not self.answered or min(width, height) < 1:
            return {"x": 0, "y": 0, "width": window_width, "height": window_height}
        left, top = max(x - _MARGIN, 0), max(y - _MARGIN, 0)
        width = max(min(x + width + _MARGIN, window_width) - left, 1)
        height = min(height + 2 * _MARGIN, _MAX_PICTURE_HEIGHT)
        return {"x": left, "y": top, "width": width, "height": height}
