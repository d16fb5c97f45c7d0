"""The consultant's own words, from a Markdown file."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from capture.errors import InputError
from capture.files.access import read_limited
from capture.files.encodings import file_text

_MAX_BYTES = 1_000_000
_TOP_HEADING, _LAST_HEADING = 3, 6


@dataclass(frozen=True, slots=True)
class Commentary:
    markup: str
    """The text as HTML. Any HTML in the file is escaped, and a picture is only a link."""
    paragraphs: list[str]
    """The text without its formatting."""
    warning: str | None


def read_commentary(path: Path) -> Commentary:
    data = read_limited(path, "commentary", _MAX_BYTES)
    if data.startswith((b"PK\x03\x04", b"%PDF", b"{\\rtf", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"The commentary {path} is not plain text. Save it as a .md or .txt file.")
    text, warning = file_text(data, path)
    if not text.strip():
        raise InputError(f"The commentary {path} is empty. Save your text in it, or leave it out.")
    markdown = MarkdownIt("js-default").disable("image")
    tokens = markdown.parse(text)
    headings = [token for token in tokens if token.type.startswith("heading_")]
    top = min((int(token.tag[1]) for token in headings), default=1)
    for heading in headings:
        heading.tag = f"h{min(int(heading.tag[1]) - top + _TOP_HEADING, _LAST_HEADING)}"
    paragraphs: list[str] = []
    for previous, token in pairwise([Token("start", "", 0), *tokens]):
        if token.type == "tr_open":
            paragraphs.append("")
        elif previous.type in ("td_open", "th_open"):
            paragraphs[-1] += " | " * bool(paragraphs[-1]) + _words(token)
        elif token.content:
            paragraphs.append(_words(token))
    return Commentary(markdown.renderer.render(tokens, markdown.options, {}), paragraphs, warning)


def _words(token: Token) -> str:
    parts = token.children or [token]
    return "".join(" " if part.type.endswith("break") else part.content for part in parts)
