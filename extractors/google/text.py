"""An answer's words, with paragraphs, list items and table rows kept apart."""

from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from extractors.google.cards import is_card
from extractors.google.furniture import is_furniture, is_label
from extractors.page import Element, Query
from extractors.visibility import is_left_out

_BLOCKS = frozenset(
    {"blockquote", "br", "dd", "div", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "li"}
    | {"ol", "p", "pre", "section", "table", "tr", "ul"}
)
_FORMULA = Query("descendant-or-self::*[@data-xpm-latex]")


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    prefix: str = ""
    """The indent and bullet of a list item."""
    group: Element | None = None
    """The list or table that it is a line of."""


def paragraphs(body: Element) -> list[Paragraph]:
    writer = _Writer()
    walk = etree.iterwalk(body, events=("start", "end", "comment", "pi"))
    skipped = None
    for event, element in walk:
        if event == "start":
            if element is not body and not writer.enter(element):
                walk.skip_subtree()
                skipped = element
            else:
                writer.write(element.text)
        elif element is not body:
            if event == "end" and element is not skipped:
                writer.leave(element)
            writer.write(element.tail)
    writer.end_paragraph()
    return writer.paragraphs


def joined(parts: list[Paragraph]) -> str:
    def pieces() -> Iterator[str]:
        group = None
        for part in parts:
            yield "\n" if part.group is not None and part.group is group else "\n\n"
            yield part.prefix + part.text
            group = part.group

    return "".join(pieces()).lstrip("\n")


class _Writer:
    def __init__(self) -> None:
        self.paragraphs: list[Paragraph] = []
        self._words: list[str] = []
        self._groups: list[Element] = []
        self._numbers: list[int] = []
        self._prefix = ""
        self._cells = 0
        self._in_code = False

    def enter(self, element: Element) -> bool:
        """Open an element; False if its content is not answer text."""
        if is_left_out(element) or is_furniture(element):
            return False
        if element.get("data-xpm-copy-root") is not None:
            # A formula is there three times over. Its source is the one that reads as text.
            formula = _FORMULA.first(element)
            self.write(None if formula is None else formula.get("data-xpm-latex"))
            return formula is None
        if is_label(element) or is_card(element):
            return False
        self._separate(element)
        if element.tag in ("ol", "table", "ul"):
            self._groups.append(element)
            start = element.get("start", "1")
            self._numbers.append(int(start) - 1 if start.isdecimal() and len(start) < 9 else 0)
        elif element.tag == "li" and self._groups:
            self._numbers[-1] += 1
            bullet = f"{self._numbers[-1]}. " if self._groups[-1].tag == "ol" else "- "
            self._prefix = "  " * (len(self._groups) - 1) + bullet
        elif element.tag in ("td", "th"):
            self._cells += 1
            self.write(" | " if _follows_a_cell(element) else None)
        elif element.tag == "pre":
            self._in_code = True
        return True

    def leave(self, element: Element) -> None:
        self._separate(element)
        if element.tag in ("ol", "table", "ul"):
            self._groups.pop()
            self._numbers.pop()
        elif element.tag == "li":
            self._prefix = ""
        elif element.tag in ("td", "th"):
            self._cells -= 1
        elif element.tag == "pre":
            self._in_code = False

    def write(self, words: str | None) -> None:
        if words:
            self._words.append(words)

    def end_paragraph(self) -> None:
        raw = "".join(self._words)
        self._words.clear()
        if raw.strip():
            text = raw.strip("\r\n").rstrip() if self._in_code else " ".join(raw.split())
            group = self._groups[0] if self._groups else None
            self.paragraphs.append(Paragraph(text, self._prefix, group))
            self._prefix = " " * len(self._prefix)

    def _separate(self, element: Element) -> None:
        if element.tag not in _BLOCKS and element.get("role") != "heading":
            return
        if "display:contents" in element.get("style", "").replace(" ", ""):
            return  # These wrappers cut across sentences.
        if self._cells:
            self.write(" ")
        else:
            self.end_paragraph()


def _follows_a_cell(cell: Element) -> bool:
    return next(cell.itersiblings("td", "th", preceding=True), None) is not None
