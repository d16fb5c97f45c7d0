"""Strings in a page's scripts, which can hold markup and data that no script has put in place.

An "HTML only" save keeps the later text and most source cards in calls of two forms:

`jsl.dh(id, html)` and `[{id: id}, function () { jsl.dh(this.id, html) }]`
"""

import re
from collections.abc import Collection, Iterable, Iterator
from copy import deepcopy
from typing import cast

from extractors.elements import Element, Query, value_of
from extractors.google import anchors
from extractors.google.answer_block import AnswerBlock
from extractors.limits import NodeCounter
from extractors.page import MAX_DEPTH, TOO_DEEP, Page, parse_html
from extractors.saved_files import UnreadableError
from extractors.visibility import is_left_out

STRING = rb"""(?:'[^\\']*+(?:\\.[^\\']*+)*+'|"[^\\"]*+(?:\\.[^\\"]*+)*+")"""
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_NAMED_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

_CALL = re.compile(rb"""jsl\.dh\(\s*(?:['"]([^'"]+)['"]|this\.id)\s*,\s*""")
_THIS_ID = re.compile(rb"""id:\s*['"]([^'"]+)['"][\s,]*\}\s*,\s*function\s*\(\)\s*\{[\s\w.]*$""")
_THIS_ID_REACH = 200
_HTML = re.compile(STRING, re.DOTALL)
_WITH_ID = Query(".//*[@id]")


def string_value(literal: bytes) -> str:
    """Return the value of a JavaScript string, which is given with its quotes."""
    text = _ESCAPE.sub(_character, literal[1:-1].decode())
    # JavaScript spells an emoji as two escapes, which UTF-16 joins.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def scripts_with(source: bytes, needle: bytes) -> Iterator[bytes]:
    """Yield each script that holds `needle`, without a walk through the page."""
    end = 0
    while (place := source.find(needle, end)) != -1:
        start = source.rfind(b"<script", end, place)
        is_in_a_script = start > source.rfind(b"</script", max(start, end), place)
        edge = source.find(b"</script" if is_in_a_script else b"<script", place)
        end = len(source) if edge == -1 else edge
        if is_in_a_script:
            yield source[start:end]


def is_last_in_a_script(source: bytes, needle: bytes) -> bool:
    """Whether the last `needle` is in a script. The scripts that fill slots follow the markup."""
    place = max(source.rfind(needle), 0)
    start = source.rfind(b"<script", 0, place)
    return start != -1 and source.find(b"</script", start, place) == -1


def _character(match: re.Match[str]) -> str:
    code = match[1] or match[2]
    return chr(int(code, 16)) if code else _NAMED_ESCAPES.get(match[3], match[3])


def filled_block(page: Page, root: Element) -> AnswerBlock:
    """Return the block as its scripts would leave it. The page itself is not changed."""
    block = AnswerBlock(root)
    ids = _slots_that_matter(block)
    if not ids or page.is_cut_inside(root):
        return block
    return block if _calls(page).keys().isdisjoint(ids) else AnswerBlock(filled_copy(page, root))


def scripted_markup(page: Page, ids: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Yield each of these ids that a script fills, with the script's string as it is written."""
    calls = _calls(page) if ids else {}
    for name in ids:
        if name in calls and (literal := _HTML.match(page.source, calls[name])):
            yield name, literal[0]


def filled_copy(page: Page, root: Element) -> Element:
    """Return a copy of an element, with the markup that the page's scripts have for its slots."""
    calls = dict(_calls(page))
    root = deepcopy(root)
    counter = NodeCounter()
    waiting = empty_slots(_WITH_ID.all(root))
    while waiting:
        slot = waiting.pop()
        start = calls.pop(slot.get("id"), None)
        if start and (literal := _HTML.match(page.source, start)):
            if len(list(slot.iterancestors())) > MAX_DEPTH:
                raise UnreadableError(TOO_DEEP)
            for body in parse_string(literal[0], counter).iterchildren("body"):
                slot.text = body.text
                slot.extend(body)
            waiting += empty_slots(_WITH_ID.all(slot))
    return root


def parse_string(literal: bytes, counter: NodeCounter) -> Element:
    """Parse the markup in a JavaScript string. The strings of one page share one `counter`."""
    markup = f"<body>{string_value(literal)}".encode()
    counter.add(markup)
    return parse_html(markup)


def empty_slots(elements: Iterable[Element]) -> list[Element]:
    return [
        element for element in elements if not len(element) and not (element.text or "").strip()
    ]


def _slots_that_matter(block: AnswerBlock) -> list[str]:
    """Return the ids of the empty slots that may lack a part of the answer.

    Finished pages have empty slots too, but they have a footer and cards, and no slot in their
    text.
    """
    finished = block.scope.has(anchors.FOOTER) and block.scope.has(anchors.CARD | anchors.CARD_LIST)
    holder = block.body if block.is_classic else block.answer
    slots = empty_slots(block.scope.all(anchors.SLOT, holder if finished else None))
    return [value_of(slot, "id") for slot in slots if not (finished and is_left_out(slot))]


def _calls(page: Page) -> dict[str | None, int]:
    """Map each placeholder's id to the offset at which its markup starts."""
    if __name__ not in page.cache:
        page.cache[__name__] = _calls_in(page.source)
    return cast("dict[str | None, int]", page.cache[__name__])


def _calls_in(source: bytes) -> dict[str | None, int]:
    calls: dict[str | None, int] = {}
    for call in _CALL.finditer(source):
        before = source[max(0, call.start() - _THIS_ID_REACH) : call.start()]
        if named := (call if call[1] else _THIS_ID.search(before)):
            calls[named[1].decode()] = call.end()
    return calls
