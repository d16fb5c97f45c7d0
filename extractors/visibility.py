"""What a person could see, from the browser's marks or else from inline styles."""

import re
from enum import StrEnum
from itertools import chain

from extractors.page import Element, Page

MARK = "data-citepanel-hidden"
"""Set by the browser on each hidden element of the saved copy, with a `Hidden` value."""
MARKED_PAGE = "data-citepanel-marked"
"""Set on the root of a page that has been through that marking."""

_NOT_RENDERED = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.IGNORECASE)
_INVISIBLE = re.compile(r"(?:^|;)\s*visibility\s*:\s*hidden", re.IGNORECASE)


class Hidden(StrEnum):
    NOT_RENDERED = "not-rendered"
    INVISIBLE = "invisible"
    """Laid out, but transparent or `visibility: hidden`."""
    SCREEN_READER = "screen-reader"
    """Inside a box of one pixel."""
    CLIPPED = "clipped"
    """Below the fold of a collapsed box: "Show more" would reveal it."""


def is_marked(page: Page) -> bool:
    return page.root.get(MARKED_PAGE) is not None


def is_left_out(element: Element) -> bool:
    """Whether the element itself takes no visible room. Text that is still fading in does."""
    return (
        element.get(MARK) in (Hidden.NOT_RENDERED, Hidden.SCREEN_READER)
        or element.get("hidden") is not None
        or bool(_NOT_RENDERED.search(element.get("style", "")))
    )


def is_shown(element: Element) -> bool:
    """Whether the element is on show, or would be after "Show more"."""
    return element.get(MARK) != Hidden.INVISIBLE and not any(
        is_left_out(node) or node.tag == "noscript" or _INVISIBLE.search(node.get("style", ""))
        for node in chain([element], element.iterancestors())
    )
