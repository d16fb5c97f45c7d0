"""The block of an overview or a reply, and where its text and its links stand."""

import re
from itertools import takewhile

from extractors.elements import Element, Scope, nearest, value_of, with_ancestors
from extractors.google import anchors
from extractors.visibility import left_out

EMPHASIS = ("b", "em", "mark", "strong", "u")
_NEW_TAB = re.compile(r"\.\s+Opens in (a )?new tab\.?$")
_SENTENCE_END = re.compile(r"[.!?:\u3002\uff01\uff1f\uff1a\u0964\u061f][\"\u201d)]?$")
_TEXT_PARTS = anchors.OPENING | anchors.SENTENCE | anchors.CHIP


class AnswerBlock:
    """An element that holds one answer, with an index of what is in it."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.scope = Scope(root)
        answer = self.scope.first(anchors.ANSWER)
        """The element around the text and its sources. The rest of the block has only copies."""
        column = self.scope.first(anchors.TEXT_COLUMN, answer)
        self.is_classic = answer is None and column is None
        self.answer = self._around_columns(column) if answer is None else answer
        """Holds the text and its sources. The rest of the block holds only copies of them."""
        self.body = self._classic_body() if self.is_classic else _either(column, self.answer)
        """The element around the text, or None in a layout that is not known."""
        self.hidden = left_out(self.scope)
        links = self.scope.all(anchors.LINK)
        self.hrefs = {link: href.strip() for link in links if (href := link.get("href"))}
        self.text_holders = with_ancestors(
            [*self.scope.all(_TEXT_PARTS), _either(self.body, self.answer)]
        )
        """Elements that surely hold answer text, and so are no card, ad or widget."""

    def outwards(self, element: Element) -> list[Element]:
        """Return the element and its ancestors, up to the first that surely holds answer text."""
        return [
            element,
            *takewhile(lambda ancestor: ancestor not in self.text_holders, element.iterancestors()),
        ]

    def _around_columns(self, text: Element | None) -> Element:
        around_sources = with_ancestors(self.scope.all(anchors.SOURCE_COLUMN)[:1])
        return _either(None if text is None else nearest(text, around_sources), self.root)

    def _classic_body(self) -> Element | None:
        sentences = self.scope.all(anchors.SENTENCE)
        around_last = with_ancestors(sentences[-1:])
        for body in self.scope.all(anchors.CLASSIC_TEXT):
            if body in around_last or body.get("jsname") == "dvXlsc":
                return body
        return nearest(sentences[0], around_last) if sentences else None


def label_of(link: Element) -> str:
    """Return a link's name for a screen reader, without the English hint that follows it."""
    return _NEW_TAB.sub("", " ".join(value_of(link, "aria-label").split()))


def ends_a_sentence(words: str) -> bool:
    return bool(_SENTENCE_END.search(words))


def is_in_a_sentence(element: Element) -> bool:
    """Whether an inline element has words or emphasis around it, as a label or a tile has not."""
    while element.tag in ("a", "span") and (parent := element.getparent()) is not None:
        if parent.tag in EMPHASIS or f"{parent.text or ''}{element.tail or ''}".strip():
            return True
        element = parent
    return False


def _either(element: Element | None, otherwise: Element) -> Element:
    # An element with no children is false, so `or` would pass it over.
    return otherwise if element is None else element
