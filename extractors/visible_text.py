"""The words of any element, with no knowledge of Google's layouts."""

from collections.abc import Iterable

from lxml import etree

from extractors.scope import Element
from extractors.visibility import is_left_out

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
