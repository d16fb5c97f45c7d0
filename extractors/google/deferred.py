"""Markup that Google's scripts put in place after the page has loaded.

An "HTML only" save keeps the later text and most source cards in `jsl.dh(id, html)` calls.
"""

import re
from copy import deepcopy

from extractors.page import Element, Page, Query, parse_html

_CALL = re.compile(rb"""jsl\.dh\((['"])([\w-]+)\1,\s*(['"])""")
_STRING = {
    quote: re.compile(rb"[^\\%b]*+(?:\\.[^\\%b]*+)*+" % (quote, quote), re.DOTALL)
    for quote in (b"'", b'"')
}
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_NAMED_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_EMPTY = Query(".//*[@id][not(*)][not(normalize-space())]")


def fill_placeholders(page: Page, block: Element) -> Element:
    """The block as its scripts would leave it. The page itself is not changed."""
    calls = {call[2].decode(): call for call in _CALL.finditer(page.source)}
    if not any(empty.get("id") in calls for empty in _EMPTY.all(block)):
        return block
    block = deepcopy(block)
    waiting = _EMPTY.all(block)
    while waiting:
        placeholder = waiting.pop()
        call = calls.pop(placeholder.get("id", ""), None)
        literal = call and _STRING[call[3]].match(page.source, call.end())
        if not literal:
            continue
        document = parse_html(b"<body>" + _unescaped(literal[0]))
        if document is not None and (body := document.find("body")) is not None:
            placeholder.text = body.text
            placeholder.extend(body)
            waiting += _EMPTY.all(placeholder)
    return block


def _unescaped(literal: bytes) -> bytes:
    def character(match: re.Match[str]) -> str:
        code = match[1] or match[2]
        return chr(int(code, 16)) if code else _NAMED_ESCAPES.get(match[3], match[3])

    text = _ESCAPE.sub(character, literal.decode())
    # JavaScript spells an emoji as two escapes, which UTF-16 joins.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
