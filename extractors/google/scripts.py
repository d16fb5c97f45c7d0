"""Strings in a page's scripts, which can hold markup and data that no script has put in place."""

import re
from collections.abc import Iterator

STRING = rb"""(?:'[^\\']*+(?:\\.[^\\']*+)*+'|"[^\\"]*+(?:\\.[^\\"]*+)*+")"""
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_NAMED_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def string_value(literal: bytes) -> str:
    """What a JavaScript string, with its quotes, stands for."""
    text = _ESCAPE.sub(_character, literal[1:-1].decode())
    # JavaScript spells an emoji as two escapes, which UTF-16 joins.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def scripts_with(source: bytes, needle: bytes) -> Iterator[bytes]:
    """Each script that holds `needle`, found without a walk through the page."""
    end = 0
    while (place := source.find(needle, end)) != -1:
        closed = source.find(b"</script", place)
        end = len(source) if closed == -1 else closed
        start = source.rfind(b"<script", 0, place)
        if start > source.rfind(b"</script", 0, place):
            yield source[start:end]


def _character(match: re.Match[str]) -> str:
    code = match[1] or match[2]
    return chr(int(code, 16)) if code else _NAMED_ESCAPES.get(match[3], match[3])
