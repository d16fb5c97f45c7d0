"""What a response's body shows: its words, and whether it is what the page asked for."""

import html
import re

from extractors.extraction import extract_or_explain
from extractors.outcomes import Outcome
from extractors.page import has_end_tag, parse_page
from extractors.saved.unpacking import UnreadableError

_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(?=[\"'/]))")
_WHOLE_PAGE = re.compile(rb"\s*<(!doctype|html|head|body)\b", re.IGNORECASE)
_DATA = re.compile(rb"\s*([\[{]|\)\]\}')")
_MARKUP = re.compile(r"<(script|style)\b.*?(</\1|$)|<[^<>]*>", re.IGNORECASE | re.DOTALL)
# One word alone may be a code, such as "ok". Some scripts put no space between words.
_PHRASE = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)+|[A-Z][a-z]{5,}\b|[\u0e00-\ud7ff]{4,}")


def readable(body: bytes | bytearray) -> str:
    """The body with the escapes of JavaScript and of HTML undone."""

    def character(match: re.Match[str]) -> str:
        code = match[1] or match[2]
        return chr(int(code, 16)) if code else ""

    return html.unescape(_ESCAPE.sub(character, body.decode(errors="replace")))


def is_whole_page(body: bytes | bytearray) -> bool:
    """Whether it is a page of its own, as a proxy's notice is and a part of an answer is not."""
    return bool(_WHOLE_PAGE.match(body))


def is_data(body: bytes | bytearray) -> bool:
    """Whether it is JSON, with or without the prefix that Google puts before it."""
    return bool(_DATA.match(body))


def went_unshown(body: bytes | bytearray, page_text: str) -> bool:
    """Whether the body has something to say, and most of that is not in the page."""
    phrases = _PHRASE.findall(_MARKUP.sub("\n", readable(body)))
    unshown = sum(len(phrase) for phrase in phrases if phrase not in page_text)
    return 2 * unshown > sum(map(len, phrases))


def ends_early(document: bytes, *, has_framing: bool) -> bool:
    """Whether a document stops short. The browser would close its tags, and hide that.

    Without `has_framing` (a length, or chunks), a lost connection looks like the end, so only
    `</html>` proves one. A document that holds a whole answer has lost nothing that matters.
    """
    if has_end_tag(document):
        return False
    try:
        page = parse_page(document)
    except UnreadableError:
        return False  # The rule will find the page blank.
    lacks_end_tag = page.open_at_end is not None and not page.is_fragment()
    if not (page.is_cut_off() or (lacks_end_tag and not has_framing)):
        return False
    return extract_or_explain(document)[1].outcome is not Outcome.RENDERED
