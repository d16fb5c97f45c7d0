"""Saved bytes to a parsed page, whatever their compression and encoding."""

import codecs
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from lxml import etree

Element = etree._Element

MAX_BYTES = 50_000_000
TOO_LARGE = f"the page is larger than the limit of {MAX_BYTES // 1_000_000} MB"
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class UnreadableError(ValueError):
    """The bytes are not a page that any rule could read."""


@dataclass(frozen=True, slots=True)
class Page:
    root: Element
    source: bytes
    """The markup, as UTF-8."""
    url: str | None = None
    """The address that the browser ended on. Unknown for a page saved by hand."""


class Query:
    """A compiled XPath that selects elements."""

    def __init__(self, path: str) -> None:
        self._path = etree.XPath(path)

    def all(self, within: Element) -> list[Element]:
        return cast("list[Element]", self._path(within))

    def first(self, within: Element) -> Element | None:
        return next(iter(self.all(within)), None)

    def any(self, within: Element) -> bool:
        return bool(self._path(within))


def parse_page(data: bytes, url: str | None = None) -> Page:
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data)
    if len(data) > MAX_BYTES:
        raise UnreadableError(TOO_LARGE)
    if data.startswith(b"%PDF"):
        raise UnreadableError("this is a PDF; save the page as HTML instead")
    source = _as_utf8(data)
    root = parse_html(source)
    if root is None:
        raise UnreadableError("the file is empty")
    return Page(root, source, url)


def parse_html(source: bytes) -> Element | None:
    # Without huge_tree, lxml silently drops whatever follows deep nesting or a long script.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root = cast("Element | None", etree.fromstring(source, parser)) if source.strip() else None
    if any("depth" in entry.message.lower() for entry in parser.error_log):
        raise UnreadableError("the page is nested too deeply to be read whole")
    return root


def _gunzip(data: bytes) -> bytes:
    stream = zlib.decompressobj(wbits=31)
    try:
        plain = stream.decompress(data, MAX_BYTES + 1)
    except zlib.error as error:
        raise UnreadableError(f"the gzip file is damaged ({error})") from error
    if not stream.eof and len(plain) <= MAX_BYTES:
        raise UnreadableError("the gzip file is cut off")
    return plain


def _as_utf8(data: bytes) -> bytes:
    """Trust the bytes over the declaration: people re-save pages without changing it."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return data[len(mark) :].decode(encoding, "replace").encode()
    with suppress(UnicodeDecodeError):
        data.decode()
        return data
    text = data.decode(errors="replace")
    damaged = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
    if sound > damaged:
        return text.encode()
    return data.decode(_legacy_encoding(data), "replace").encode()


def _legacy_encoding(data: bytes) -> str:
    from bs4.dammit import EncodingDetector  # Slow to import, and seldom needed.

    declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    if declared and not re.match(r"utf|iso-8859-1$|(us-)?ascii", declared):
        with suppress(LookupError, ValueError):
            b"a".decode(declared)
            return declared
    return "cp1252"
