"""What an answer's Markdown holds: links, addresses, or nothing but a refusal."""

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
# A second clause or sentence may go on to answer, so only a courtesy may follow.
_REFUSAL = re.compile(
    r"(?:(?:(?:I'm|I am) )?(?:\w+ )?sorry|I apologi[sz]e|unfortunately)?[,.!]? ?(?:but )?"
    r"(?:I'm (?:just |only )?an? (?:language model|text-based AI|AI),? (?:and|so) (?:I )?"
    r"|I ?)(?:can't|cannot|won't|(?:'m|am) (?:unable|not able) to) "
    r"(?:help(?! \w+ing\b)|assist|answer|comply|provide|fulfill?|do that)"
    r"(?: (?!but |so |though |although |except |beyond |other |than )[\w'-]+){0,12}[.!]?"
    r"(?: Is there (?:anything|something) else I can (?:help|assist)(?: you)? with\?)?",
    re.IGNORECASE,
)


def is_refusal(text: str) -> bool:
    """Whether the whole text is a refusal in one of the usual English wordings."""
    return bool(_REFUSAL.fullmatch(" ".join(text.replace("\u2019", "'").split())))


def addresses_in(text: str) -> list[str]:
    return [match[0].rstrip(_TRAILING) for match in _ADDRESS.finditer(text)]


def written_out(text: str) -> tuple[str, ...]:
    """Each with a scheme, which `www.example.com` lacks."""
    found = addresses_in(text)
    return tuple(f"https://{one}" if one[:4].lower() == "www." else one for one in found)


def without_bullet(line: str) -> str:
    return _BULLET.sub("", line).strip()
