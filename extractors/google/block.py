"""An overview or a reply, and where its text and its links stand."""

from functools import cached_property

from extractors.google import anchors
from extractors.scope import Element, Scope, nearest, with_ancestors
from extractors.visibility import left_out


class Block:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.scope = Scope(root)
        answer = self.scope.first(anchors.ANSWER)
        column = self.scope.first(anchors.TEXT_COLUMN, answer)
        self.is_classic = answer is None and column is None
        self.answer = root if answer is None else answer
        """Holds the text and its sources. The rest of the block holds only copies of them."""
        self.body = self._classic_body() if self.is_classic else _either(column, self.answer)
        """Holds the text. None in a layout that is not known."""

    @cached_property
    def hidden(self) -> set[Element]:
        return left_out(self.scope)

    @cached_property
    def hrefs(self) -> dict[Element, str]:
        links = self.scope.all(anchors.LINK)
        return {link: href.strip() for link in links if (href := link.get("href"))}

    @cached_property
    def spine(self) -> set[Element]:
        """Elements that surely hold answer text, and so are no card, ad or widget."""
        marks = anchors.OPENING | anchors.SENTENCE | anchors.CHIP | anchors.TEXT_COLUMN
        return with_ancestors([*self.scope.all(marks), _either(self.body, self.answer)])

    def _classic_body(self) -> Element | None:
        sentences = self.scope.all(anchors.SENTENCE)
        around_last = with_ancestors(sentences[-1:])
        for body in self.scope.all(anchors.CLASSIC_TEXT):
            if body in around_last or body.get("jsname") == "dvXlsc":
                return body
        return nearest(sentences[0], around_last) if sentences else None


def _either(element: Element | None, otherwise: Element) -> Element:
    # An element with no children is false, so `or` would pass it over.
    return otherwise if element is None else element
