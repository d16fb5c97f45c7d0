"""The one spelling by which pages are compared. A citation's `url` is never changed to it."""

import re
from urllib.parse import quote, unquote

_URL = re.compile(r"(?:https?://)?([^/?#]*)([^?#]*)(.*)", re.IGNORECASE | re.DOTALL)
_ENCODED = re.compile(r"(?:%[0-9a-fA-F]{2})+|[^!-~]+")
_MEANINGFUL = frozenset("%/?#&=+; ")


def plain_url(url: str) -> str:
    """The address without its scheme, `www.` or last slash, and with its letters written out.

    It may be a host or a path alone. A home page keeps its slash.
    """
    parts = _URL.fullmatch(url)
    assert parts, "Each part of the pattern may be empty."
    host, path, rest = parts.groups()
    host = host.lower()
    if host.count(".") > 1:
        host = host.removeprefix("www.")
    target = (path.rstrip("/") or "/") + rest
    if "%" in target or " " in target or not target.isprintable():
        target = _ENCODED.sub(_spelt, target)
    return host + target


def _spelt(match: re.Match[str]) -> str:
    """Letters are written out. What cannot be seen, or would change the address, is encoded."""
    return "".join(
        character
        if character.isprintable() and character not in _MEANINGFUL
        else quote(character, safe="", errors="surrogateescape")
        for character in unquote(match[0], errors="surrogateescape")
    )
