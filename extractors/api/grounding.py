"""What Gemini's two formats share: links that hide their page, offsets in bytes, and billing."""

import re

from extractors.finding import Link, Placement
from extractors.normaliser import host_named

_BILLED_BY_PROMPT = re.compile(r"gemini-[12]\.")


def billed_searches(model: str | None, queries: int) -> int:
    """Return the searches billed.

    Models before Gemini 3 bill one, however many queries they made.
    """
    return min(queries, 1) if _BILLED_BY_PROMPT.search(model or "") else queries


def grounded_link(
    uri: str, title: str | None, domain: str | None, position: int, placement: Placement
) -> Link:
    host = host_named(domain or "") or host_named(title or "")
    return Link(uri, placement, title, position, origin=host and f"https://{host}/")


def byte_slice(text: str, start: int, end: int) -> str | None:
    """Return the text between two byte offsets, or None if they do not fall between its letters."""
    data = text.encode()
    try:
        return data[start:end].decode() if 0 <= start < end <= len(data) else None
    except UnicodeDecodeError:
        return None
