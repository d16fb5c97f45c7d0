"""What Gemini's two formats share: links that hide their page, and offsets in bytes."""

from extractors.finding import Link, Placement
from extractors.normaliser import host_named


def grounded_link(
    uri: str, title: str | None, domain: str | None, position: int, placement: Placement
) -> Link:
    host = host_named(domain or "") or host_named(title or "")
    return Link(uri, placement, title, position, origin=host and f"https://{host}/")


def byte_slice(text: str, start: int, end: int) -> str | None:
    """None if the offsets do not fall between letters of this text."""
    data = text.encode()
    try:
        return data[start:end].decode() if 0 <= start < end <= len(data) else None
    except UnicodeDecodeError:
        return None
