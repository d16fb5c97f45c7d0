"""Strings in a page's scripts, which can hold markup and data that no script has put in place."""

import re

STRING = rb"""(?:'[^\\']*+(?:\\.[^\\']*+)*+'|"[^\\"]*+(?:\\.[^\\"]*+)*+")"""
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_NAMED_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def string_value(literal: bytes) -> str:
    """What a JavaScript string, with its quotes, stands for."""
    text = _ESCAPE.sub(_character, literal[1:-1].decode())
    # JavaScript spells an emoji as two escapes, which UTF-16 joins.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def script_around(source: bytes, needle: bytes, start: int = 0) -> tuple[int, int] | None:
    """The start and end of the first script from `start` on that holds `needle`."""
    place = source.find(needle, start)
    if place < 0:
        return None
    end = source.find(b"</script", place)
    return source.rfind(b"<script", 0, place) + 1, len(source) if end < 0 else end


def _character(match: re.Match[str]) -> str:
    code = match[1] or match[2]
    return chr(int(code, 16)) if code else _NAMED_ESCAPES.get(match[3], match[3])
