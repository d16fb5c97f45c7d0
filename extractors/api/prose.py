"""Links and addresses in an answer's Markdown."""

import re

LINK = re.compile(r"\[([^\[\]\n]*+)\]\((https?://(?:[^\s()]++|\([^\s()]*+\))++)\)")
"""Its label, and its address."""
_ADDRESS = re.compile(
    r"(?:https?://|(?<![\w./@-])www\.)"
    r"(?:[^\s()\[\]<>\"`|\u3000-\u303f\uff00-\uffef]++|\([^\s()]*+\))++",
    re.IGNORECASE,
)
_TRAILING = ".,;:!?*'\u2019\u201d"
_BULLET = re.compile(r"\A\s*(?:[-*+\u2022]|\d{1,3}[.)]|#{1,6})\s+")


def addresses_in(text: str) -> list[str]:
    return [match[0].rstrip(_TRAILING) for match in _ADDRESS.finditer(text)]


def written_out(text: str) -> tuple[str, ...]:
    """Each with a scheme, which `www.example.com` lacks."""
    found = addresses_in(text)
    return tuple(f"https://{one}" if one[:4].lower() == "www." else one for one in found)


def without_bullet(line: str) -> str:
    return _BULLET.sub("", line).strip()
