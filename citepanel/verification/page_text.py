"""A fetched page as the text that claims are judged against, and why some may be unread.

The reasons are stored in verdicts and hashed with the text, so their wording is data.
"""

import re

from capture.study.evidence import Evidence
from capture.study.records import Fetch, PageEnding
from citepanel.cited_pages.html_text import STRUCTURED_DATA
from citepanel.cited_pages.page import FetchedPage, is_sent_home, is_wall_title, stored_page
from citepanel.cited_pages.text import Block, PageText
from citepanel.verification.judging.sources import SourceText, source_from_blocks
from citepanel.verification.text.table_rows import row_text
from extractors.addresses import split
from extractors.normaliser import site_of

LOST = "its evidence is missing or damaged"
SENT_HOME = "it leads to the home page"
SAYS_NOT_FOUND = "it says that the page is not found"
TITLE, _DESCRIPTION = "the title", "the meta description"
UNSEEN_SECTIONS = (TITLE, _DESCRIPTION, STRUCTURED_DATA)
"""The sections of the blocks that a visitor does not see on the page."""
_NOT_FOUND = re.compile(
    r"\W*(?:(?:error|oops|sorry)\W+)*(?:404\W*(?:error\W*)?)?(?:(?:th(?:is|at|e) )?(?:page|file) )?"
    r"(?:404|(?:was |is )?not found|(?:can.?t|cannot|could not) be found|does(?: not|n.t) exist"
    r"|we (?:can.?t|cannot|could ?n.t) find (?:th(?:is|at|e) )page(?: you.{1,20} looking for)?"
    r"|halaman tidak (?:dijumpai|ditemui|ditemukan))\W*(?:404\W*)?",
    re.IGNORECASE,
)
_ABOUT_NOT_FOUND = re.compile(r"(?<!\d)404(?!\d)|not.?found", re.IGNORECASE)
_PARTS_OF_TITLE = re.compile(r" [|\u2013\u2014\u00b7-] ")
_VIDEO_SITES = (
    "youtube.com",
    "youtu.be",
    "tiktok.com",
    "vimeo.com",
    "instagram.com",
    "facebook.com",
)
_LEAST_TEXT = 200
_MOST_OF_A_WALL = 2_000
"""A page with more characters than this is not a wall, whatever its title."""


def fetched_source(url: str, fetch: Fetch | None, evidence: Evidence) -> SourceText:
    """Returns the text that a fetch stored, or an empty source that says why there is none."""
    if fetch is None:
        return SourceText(url, doubt="it was not fetched")
    if fetch.ending is not PageEnding.READ or fetch.page_sha256 is None:
        return SourceText(url, doubt=f"it could not be read ({fetch.reason})")
    if is_sent_home(url, fetch.final_url):
        return SourceText(url, doubt=SENT_HOME)
    page = stored_page(evidence, fetch)
    if page is None:
        return SourceText(url, doubt=LOST)
    blocks, doubt = document_blocks(page, url)
    if site_of(fetch.final_url) in _VIDEO_SITES:
        doubt = doubt or "its site shows videos and posts, which are not read"
    return source_from_blocks(
        url, blocks, doubt or ("it is too long to be kept whole" if fetch.is_cut else None)
    )


def document_blocks(page: FetchedPage, url: str = "") -> tuple[list[Block], str | None]:
    """Returns a page's blocks with its title and description, and why some text may be unread."""
    text = page.text(row_text)
    if text.unread or not page.is_markup:
        return text.blocks, text.unread
    if reason := wrong_page_reason(text, url):
        return [], reason
    descriptions = dict.fromkeys(page.meta.get(name) for name in ("description", "og:description"))
    title = [Block(text.title, TITLE)] if text.title else []
    rest = [Block(description, _DESCRIPTION) for description in descriptions if description]
    return [*title, *text.blocks, *rest], _doubt(page, text)


def wrong_page_reason(text: PageText, url: str) -> str | None:
    """Returns why this is not the page at `url`, though its server said so, or None if it is."""
    if any(map(_NOT_FOUND.fullmatch, (*_PARTS_OF_TITLE.split(text.title), text.heading))):
        return None if _ABOUT_NOT_FOUND.search(split(url).path) else SAYS_NOT_FOUND
    is_wall = _length(text) <= _MOST_OF_A_WALL and is_wall_title(text.title)
    return "it shows a wall or a sign-in" if is_wall else None


def _doubt(page: FetchedPage, text: PageText) -> str | None:
    if page.has_paywall:
        return "some of it is behind a paywall"
    if page.meta.get("og:type", "").startswith("video"):
        return "it is a video, whose speech is not read"
    if not text.blocks or (page.has_scripts and _length(text) < _LEAST_TEXT):
        return "it has almost no text" + " without its scripts" * page.has_scripts
    return None


def _length(text: PageText) -> int:
    """Counts the characters, but for a notice about cookies, which even an empty page shows."""
    return sum(len(block.text) for block in text.blocks if "use cookies" not in block.text.lower())
