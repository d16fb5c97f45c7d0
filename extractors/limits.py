"""Limits on what a page or a JSON body may hold, so that a small file cannot fill the memory.

A limit on bytes is not enough: parsed, the three bytes of `<p>` take over a hundred times as much.
These checks run before anything is built. The largest of 69 real pages has 13,167 elements, 29,330
attributes and 673,410 symbols, and the largest of 32 real JSON bodies has 30,299 symbols.
"""

import re
import string
from collections.abc import Sized
from typing import Any

from lxml import etree

from extractors.saved_files import ARCHIVE_TOO_LARGE, TOO_LARGE, UnreadableError

MAX_ELEMENTS = 200_000
"""A comment counts as an element. Text nodes need no limit, since they stand between the others."""
MAX_ATTRIBUTES = 500_000
MAX_ATTRIBUTES_OF_AN_ELEMENT = 10_000
"""The parser's time grows with the square of the number of attributes on one element."""
MAX_SYMBOLS = 5_000_000
"""A symbol is any character but an ASCII letter or digit.

Rules split text into words, addresses into parameters and comments into JSON values. Each such
piece needs a symbol, so this one limit bounds them all, and leaves room for embedded pictures.
"""
MAX_JSON_SYMBOLS = 500_000
"""A response has no scripts or pictures, and any line of its answer may become a passage."""

_SAVE_AGAIN = 'save the page of one search again, as "HTML only"'
TOO_MANY_ELEMENTS = f"the page has more than the limit of {MAX_ELEMENTS:,} elements; {_SAVE_AGAIN}"
TOO_MANY_ATTRIBUTES = (
    f"the page has more than the limit of {MAX_ATTRIBUTES:,} attributes, or "
    f"{MAX_ATTRIBUTES_OF_AN_ELEMENT:,} on one element; {_SAVE_AGAIN}"
)
TOO_MANY_SYMBOLS = (
    f"the page has more than the limit of {MAX_SYMBOLS:,} spaces, punctuation marks and other "
    f"symbols; {_SAVE_AGAIN}"
)
JSON_TOO_LARGE = (
    f"the JSON has more than the limit of {MAX_JSON_SYMBOLS:,} spaces, punctuation marks and other "
    "symbols; give one response in each file"
)
SIZE_REASONS = (
    TOO_LARGE,
    ARCHIVE_TOO_LARGE,
    TOO_MANY_ELEMENTS,
    TOO_MANY_ATTRIBUTES,
    TOO_MANY_SYMBOLS,
    JSON_TOO_LARGE,
)
"""Every reason that a reading can give for a file that is over a limit."""

# UTF-8 continues a character with the bytes from 0x80 to 0xBF.
_NOT_SYMBOLS = (string.ascii_letters + string.digits).encode() + bytes(range(0x80, 0xC0))
_BEFORE_AN_ATTRIBUTE = b" \t\n\f\r/="
"""Every attribute has one of these bytes between it and the name before it."""
_AS_SPACES = bytes.maketrans(_BEFORE_AN_ATTRIBUTE, b" " * len(_BEFORE_AN_ATTRIBUTE))
_NOT_IN_OUTLINE = bytes(set(range(256)).difference(_BEFORE_AN_ATTRIBUTE, b"<>"))
"""The outline of markup is its angle brackets, and a space wherever an attribute could start."""
_WIDE_TAG = re.compile(b"< {%d,}+(?!<)" % MAX_ATTRIBUTES_OF_AN_ELEMENT)
"""This matches a long tag in the outline, but not a script's `a<b` and the code up to its end."""
_CHUNK_BYTES = 65_536


def check_markup(markup: bytes) -> None:
    """Raise `UnreadableError` if this UTF-8 markup is over a limit. No tree is built."""
    if _has_more_symbols(markup, MAX_SYMBOLS):
        raise UnreadableError(TOO_MANY_SYMBOLS)
    # Counting bytes gives upper bounds, which spare a real page the slower exact count.
    outline = markup.translate(_AS_SPACES, _NOT_IN_OUTLINE)
    if (
        outline.count(b"<") > MAX_ELEMENTS // 2  # The parser adds elements that a file leaves out.
        or outline.count(b" ") > MAX_ATTRIBUTES
        or _WIDE_TAG.search(outline)
    ):
        NodeCounter().add(markup)


def check_json(source: bytes) -> None:
    """Raise `UnreadableError` if this UTF-8 JSON is over its limit. Nothing is decoded."""
    if _has_more_symbols(source, MAX_JSON_SYMBOLS):
        raise UnreadableError(JSON_TOO_LARGE)


class NodeCounter:
    """A running count of the elements and attributes in pieces of markup that share the limits.

    It is a target for lxml's parser, which calls `start`, `comment` and `close`.
    """

    def __init__(self) -> None:
        self._elements = self._attributes = 0

    def add(self, markup: bytes) -> None:
        """Count this markup too, and raise `UnreadableError` as soon as a limit is passed."""
        target: Any = self  # lxml's stubs ask for methods that lxml itself does not.
        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=target)
        # Given the whole at once, the parser would read on to the end after an exception.
        for start in range(0, len(markup), _CHUNK_BYTES):
            parser.feed(markup[start : start + _CHUNK_BYTES])
        parser.close()

    def start(self, _tag: str, attributes: Sized) -> None:
        self._count_element()
        self._attributes += len(attributes)
        if self._attributes > MAX_ATTRIBUTES or len(attributes) > MAX_ATTRIBUTES_OF_AN_ELEMENT:
            raise UnreadableError(TOO_MANY_ATTRIBUTES)

    def comment(self, _text: str) -> None:
        self._count_element()

    def close(self) -> None:
        pass

    def _count_element(self) -> None:
        self._elements += 1
        if self._elements > MAX_ELEMENTS:
            raise UnreadableError(TOO_MANY_ELEMENTS)


def _has_more_symbols(text: bytes, limit: int) -> bool:
    return len(text) > limit and len(text.translate(None, _NOT_SYMBOLS)) > limit
