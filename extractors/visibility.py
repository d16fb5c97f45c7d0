"""What a person could see, from the browser's marks or else from inline styles."""

import re
from collections.abc import Iterable
from enum import StrEnum
from itertools import chain

from lxml import etree

from extractors.elements import Element, Scope, attribute, value_of
from extractors.page import Page

MARK = "data-citepanel-hidden"
"""Set by the browser on each hidden element of the saved copy, with a `Hidden` value."""
MARKED_PAGE = "data-citepanel-marked"
"""Set on the root of a page that has been through that marking."""


class Hidden(StrEnum):
    NOT_RENDERED = "not-rendered"
    INVISIBLE = "invisible"
    """Laid out, but transparent or `visibility: hidden`."""
    SCREEN_READER = "screen-reader"
    """Inside a box of one pixel."""
    CLIPPED = "clipped"
    """Below the fold of a collapsed box: "Show more" would reveal it."""


_NOT_RENDERED = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.IGNORECASE)
_INVISIBLE = re.compile(r"(?:^|;)\s*visibility\s*:\s*hidden", re.IGNORECASE)
_MARKED_LEFT_OUT = attribute(MARK, Hidden.NOT_RENDERED, Hidden.SCREEN_READER) | attribute("hidden")
_SINGLE_FILE_CLASS = "sf-hidden"


def is_marked(page: Page) -> bool:
    return page.root.get(MARKED_PAGE) is not None


def is_left_out(element: Element) -> bool:
    """Whether the element itself takes no visible room. Text that is still fading in does."""
    return (
        _MARKED_LEFT_OUT.matches(element)
        or _is_styled_away(element)
        or _SINGLE_FILE_CLASS in value_of(element, "class")
    )


def left_out(scope: Scope) -> set[Element]:
    """Every element of which `is_left_out` is true."""
    return {
        *scope.all(_MARKED_LEFT_OUT),
        *filter(_is_styled_away, scope.having("style")),
        *(one for one in scope.having("class") if _SINGLE_FILE_CLASS in value_of(one, "class")),
    }


def is_shown(element: Element) -> bool:
    """Whether the element is on show, or would be after "Show more"."""
    return element.get(MARK) != Hidden.INVISIBLE and not any(
        is_left_out(node) or node.tag == "noscript" or _INVISIBLE.search(value_of(node, "style"))
        for node in chain([element], element.iterancestors())
    )


def _is_styled_away(element: Element) -> bool:
    return bool(_NOT_RENDERED.search(value_of(element, "style")))


# JOINED: The words of any element, with no knowledge of Google's layouts.

_UNSEEN = ("noscript", "script", "style", "template")
_LINES = ("br", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "p", "td", "th")


def visible_text(container: Element, without: Iterable[Element] = ()) -> str:
    """Like a browser's `innerText`: all that shows, labels and cards included unless left out."""
    pieces, left_out = [], set(without)
    walk = etree.iterwalk(container, events=("start", "end", "comment"))
    for event, element in walk:
        if element.tag in _LINES:
            pieces.append("\0")
        if event != "start":
            pieces.append("" if element is container else element.tail or "")
        elif element.tag in _UNSEEN or element in left_out or is_left_out(element):
            walk.skip_subtree()
        else:
            pieces.append(element.text or "")
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\0"))
    return "\n".join(filter(None, lines))
