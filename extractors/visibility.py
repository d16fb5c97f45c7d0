"""What a person could see on any page, by the browser's attributes or else by inline styles."""

import re
from collections.abc import Iterable
from enum import StrEnum
from itertools import chain

from lxml import etree

from extractors.elements import Element, Scope, attribute, value_of
from extractors.page import Page

HIDDEN_ATTRIBUTE = "data-citepanel-hidden"
"""The attribute, with a `Hidden` value, that the browser sets on each hidden element it saves."""
MARKED_ATTRIBUTE = "data-citepanel-marked"
"""The attribute that the browser sets on the root once it has labelled the hidden elements."""

_NOT_RENDERED = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.IGNORECASE)
_INVISIBLE = re.compile(r"(?:^|;)\s*visibility\s*:\s*hidden", re.IGNORECASE)
_SINGLE_FILE_CLASS = "sf-hidden"
_UNSEEN = ("noscript", "script", "style", "template")
_LINES = ("br", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "p", "td", "th")


class Hidden(StrEnum):
    """The way in which an element is hidden."""

    NOT_RENDERED = "not-rendered"
    INVISIBLE = "invisible"
    """The element is laid out, but is transparent or has `visibility: hidden`."""
    SCREEN_READER = "screen-reader"
    """The element is inside a box of one pixel."""
    CLIPPED = "clipped"
    """The element is below the fold of a collapsed box, and "Show more" would reveal it."""


_MARKED_LEFT_OUT = attribute(
    HIDDEN_ATTRIBUTE, Hidden.NOT_RENDERED, Hidden.SCREEN_READER
) | attribute("hidden")


def is_marked(page: Page) -> bool:
    """Whether the browser labelled this page's hidden elements before saving it."""
    return page.root.get(MARKED_ATTRIBUTE) is not None


def is_left_out(element: Element) -> bool:
    """Whether the element itself takes no visible room. Text that is still fading in does."""
    return (
        _MARKED_LEFT_OUT.matches(element)
        or _is_styled_away(element)
        or _SINGLE_FILE_CLASS in value_of(element, "class")
    )


def left_out(scope: Scope) -> set[Element]:
    """Return every element in the scope of which `is_left_out` is true."""
    return {
        *scope.all(_MARKED_LEFT_OUT),
        *filter(_is_styled_away, scope.having("style")),
        *(
            element
            for element in scope.having("class")
            if _SINGLE_FILE_CLASS in element.get("class", "")
        ),
    }


def is_shown(element: Element) -> bool:
    """Whether the element is on show, or would be after "Show more"."""
    return element.get(HIDDEN_ATTRIBUTE) != Hidden.INVISIBLE and not any(
        is_left_out(node) or node.tag == "noscript" or _INVISIBLE.search(value_of(node, "style"))
        for node in chain([element], element.iterancestors())
    )


def _is_styled_away(element: Element) -> bool:
    style = element.get("style", "")
    return "none" in style.lower() and bool(_NOT_RENDERED.search(style))


def visible_text(container: Element, without: Iterable[Element] = ()) -> str:
    """Return the text that shows, like a browser's `innerText`, apart from that in `without`."""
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
