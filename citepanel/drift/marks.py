"""The vocabulary of a page's markup, beyond the anchors and the tags of plain prose."""

import re
from dataclasses import dataclass

from lxml import etree

from extractors.google import anchors
from extractors.google.parts import answer_parts
from extractors.outcomes import Engine
from extractors.page import parse_page
from extractors.scope import Element
from extractors.visibility import MARK, MARKED_PAGE

# Class names and generated values rotate all the time, and tell nothing.
_WORD = re.compile(r"[a-z][a-z_-]{2,30}")
_NAMING = ("data-", "role", "id", "itemprop")
# These come and go with what an answer says.
_PROSE = "a b br button code em h2 h3 i img li mark ol p pre small span strong sub sup u ul"
_TABLES = "table tbody td th thead tr"
_ANCHORS = {
    f"[{name}]" if value is None else f"[{name}={value}]"
    for anchor in anchors.NAMED.values()
    for name, value in anchor.attributes
}
_FAMILIAR = {*_PROSE.split(), *_TABLES.split(), *_ANCHORS}


@dataclass(frozen=True, slots=True)
class Marks:
    """Each is written as a CSS selector."""

    in_answer: frozenset[str]
    """Empty where no block is found."""
    anywhere: frozenset[str]


def marks_of(data: bytes, engine: Engine) -> Marks:
    page = parse_page(data)
    parts = answer_parts(page, engine)
    answer = frozenset[str]() if parts is None else _within(parts.block.root)
    return Marks(answer, answer | _within(page.root))


def _within(root: Element) -> frozenset[str]:
    marks = set()
    for element in root.iter(etree.Element):
        marks.add(str(element.tag))
        for name, value in element.items():
            if name.startswith(_NAMING) and name not in (MARK, MARKED_PAGE):
                marks.add(f"[{name}]")
                if _WORD.fullmatch(value) and f"[{name}]" not in _ANCHORS:
                    marks.add(f"[{name}={value}]")
    return frozenset(marks - _FAMILIAR)
