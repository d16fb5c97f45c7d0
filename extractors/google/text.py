"""An answer's words, with paragraphs, list items and table rows kept apart.

Each paragraph is cut into passages, and a passage runs up to the chip that stands for it.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from lxml import etree

from extractors.elements import Element, value_of
from extractors.google.answer_parts import AnswerParts

_CLOSING_PUNCTUATION = re.compile(r"\s*[.,;:!?)\]…。，、！？）]*")  # noqa: RUF001

_GROUPS = ("ol", "table", "ul")
_CELLS = ("td", "th")
_BLOCKS = frozenset(
    {"blockquote", "br", "dd", "div", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "li"}
    | {"p", "pre", "section", "tr", *_GROUPS}
)
_CUTS_ACROSS_SENTENCES = re.compile(r"display\s*:\s*contents")
_NUMBER = re.compile(r"[0-9]{1,8}")


@dataclass(slots=True)
class Run:
    """The words of one passage."""

    words: list[str] = field(default_factory=list)
    pointers: list[Element] = field(default_factory=list)
    """The links and chips that are attached to the passage."""

    def text(self) -> str:
        return "".join(self.words)


class _Runs:
    """The passages of the paragraph that is being written."""

    def __init__(self) -> None:
        self._runs = [Run()]
        self._ended = False

    def write(self, words: str) -> None:
        if self._ended:
            # A chip often stands before its sentence's full stop.
            end = len(words) - len(_CLOSING_PUNCTUATION.sub("", words, count=1))
            self._runs[-1].words.append(words[:end])
            words = words[end:]
            if words.strip():
                self.begin()
        self._runs[-1].words.append(words)

    def attach(self, pointers: Iterable[Element]) -> None:
        self._runs[-1].pointers.extend(pointers)

    def attach_to_next(self, pointers: Iterable[Element]) -> None:
        """Attach a link to the words that follow, and not to a passage that a chip has ended."""
        if self._ended:
            self.begin()
        self.attach(pointers)

    def end(self) -> None:
        self._ended = bool(self._runs[-1].text().strip())

    def begin(self) -> None:
        if self._runs[-1].text().strip():
            self._runs.append(Run())
        self._ended = False

    def is_empty(self) -> bool:
        return not (self._runs[0].words or self._runs[0].pointers)

    def all(self) -> list[Run]:
        return self._runs


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    prefix: str
    """The indent and bullet of a list item."""
    group: Element | None
    """The list or table that the paragraph is a line of, if any."""
    runs: list[Run]


@dataclass(frozen=True, slots=True)
class Pointers:
    """Where in the text the links to sources stand."""

    links: dict[Element, list[Element]] = field(default_factory=dict)
    """The links with words, by the element at which the walk through the text meets them."""
    chips: dict[Element, list[Element]] = field(default_factory=dict)
    """The chips, by the element at which the walk meets them. A chip ends its passage."""
    markers: dict[Element, list[Element]] = field(default_factory=dict)
    """The classic layout's markers, by each sentence that they name."""


def paragraphs_of(
    body: Element,
    parts: AnswerParts,
    pointers: Pointers | None = None,
    without: Element | None = None,
) -> list[Paragraph]:
    """Return the paragraphs of answer text in `body`, leaving out the element `without`."""
    writer = _Writer(parts, pointers or Pointers())
    walk = etree.iterwalk(body, events=("start", "end", "comment"))
    skipped = None
    for event, element in walk:
        if event == "start":
            if element is without or (element is not body and not writer.enter(element)):
                walk.skip_subtree()
                skipped = element
            elif element.text:
                writer.runs.write(element.text)
        elif element is not body:
            if event == "end" and element is not skipped:
                writer.leave(element)
            if element.tail:
                writer.runs.write(element.tail)
    writer.end_paragraph()
    return writer.paragraphs


def joined(paragraphs: list[Paragraph]) -> str:
    """Join paragraphs with a blank line, or with a line break within a list or a table."""
    blocks = groupby(
        paragraphs, lambda paragraph: id(paragraph if paragraph.group is None else paragraph.group)
    )
    return "\n\n".join("\n".join(line.prefix + line.text for line in lines) for _, lines in blocks)


class _Writer:
    def __init__(self, parts: AnswerParts, pointers: Pointers) -> None:
        self.paragraphs: list[Paragraph] = []
        self.runs = _Runs()
        self._parts = parts
        self._pointers = pointers
        self._markers: list[Element] | None = None
        self._groups: list[Element] = []
        self._numbers: list[int] = []
        self._prefix = ""
        self._cells = 0
        self._in_code = False

    def enter(self, element: Element) -> bool:
        """Open an element, and return whether its content is to be walked."""
        if element in self._parts.not_text:
            self._point(element)
            return False
        if element in self._parts.replacement_text:
            self.runs.write(self._parts.replacement_text[element])
            return False
        self._separate(element)
        self._point(element)
        name = element.tag
        if name in _GROUPS:
            self._groups.append(element)
            start = value_of(element, "start")
            self._numbers.append(int(start) if _NUMBER.fullmatch(start) else 1)
        elif name == "li" and self._groups:
            bullet = f"{self._numbers[-1]}. " if self._groups[-1].tag == "ol" else "- "
            self._prefix = "  " * (len(self._groups) - 1) + bullet
            self._numbers[-1] += 1
        elif name in _CELLS:
            self._cells += 1
            if next(element.itersiblings(_CELLS, preceding=True), None) is not None:
                self.runs.write(" | ")
        elif name == "pre":
            self._in_code = True
        return True

    def leave(self, element: Element) -> None:
        self._separate(element)
        name = element.tag
        if name in _GROUPS:
            self._groups.pop()
            self._numbers.pop()
        elif name == "li":
            self._prefix = ""
        elif name in _CELLS:
            self._cells -= 1
        elif name == "pre":
            self._in_code = False

    def end_paragraph(self) -> None:
        if self.runs.is_empty():
            return
        runs = self.runs.all()
        raw = "".join(run.text() for run in runs)
        if raw.strip():
            text = raw.strip("\r\n").rstrip() if self._in_code else " ".join(raw.split())
            group = self._groups[0] if self._groups else None
            self.paragraphs.append(Paragraph(text, self._prefix, group, runs))
            self._prefix = " " * len(self._prefix)
        elif self.paragraphs:
            # A chip on a line of its own stands for what came before.
            self.paragraphs[-1].runs[-1].pointers.extend(runs[-1].pointers)
        self.runs = _Runs()
        self._markers = None

    def _point(self, element: Element) -> None:
        pointers = self._pointers
        if element in pointers.markers and pointers.markers[element] != self._markers:
            self._markers = pointers.markers[element]
            self.runs.begin()
            self.runs.attach(self._markers)
        if element in pointers.links:
            self.runs.attach_to_next(pointers.links[element])
        if element in pointers.chips:
            self.runs.attach(pointers.chips[element])
            if not self._cells:  # A table row is one passage: a cell alone says little.
                self.runs.end()

    def _separate(self, element: Element) -> None:
        if element.tag not in _BLOCKS and element.get("role") != "heading":
            return
        if element in self._parts.within_sentences:
            return
        if _CUTS_ACROSS_SENTENCES.search(value_of(element, "style")):
            return
        if self._cells:
            self.runs.write(" ")
        else:
            self.end_paragraph()
