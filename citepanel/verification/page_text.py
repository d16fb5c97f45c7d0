"""What a fetch gave, as a source: its text, and why support may be there unseen."""

import re

from lxml import etree
from markdown_it import MarkdownIt

from capture.files.encodings import served_text
from capture.study.evidence import Evidence, contents
from capture.study.records import DocumentType, Fetch, PageEnding
from citepanel.cited_pages import markup
from citepanel.cited_pages.markup import WebPage, web_page
from citepanel.cited_pages.pdfs import pdf_blocks
from citepanel.cited_pages.publisher import is_sent_home, is_title_of_wall
from citepanel.verification.judging.sources import Block, Source, plain_blocks, source_of
from extractors.addresses import split
from extractors.normaliser import site_of
from extractors.saved_files import UnreadableError, decode

LOST = "its evidence is missing or damaged"
SENT_HOME = "it leads to the home page"
SAYS_NOT_FOUND = "it says that the page is not found"
TITLE, _DESCRIPTION = "the title", "the meta description"
UNSEEN_SECTIONS = (TITLE, _DESCRIPTION, markup.SECTION)
_NOT_FOUND = re.compile(
    r"\W*(?:(?:error|oops|sorry)\W+)*(?:404\W*(?:error\W*)?)?(?:(?:th(?:is|at|e) )?(?:page|file) )?"
    r"(?:404|(?:was |is )?not found|(?:can.?t|cannot|could not) be found|does(?: not|n.t) exist"
    r"|we (?:can.?t|cannot|could ?n.t) find (?:th(?:is|at|e) )page(?: you.{1,20} looking for)?"
    r"|halaman tidak (?:dijumpai|ditemui|ditemukan))\W*(?:404\W*)?",
    re.IGNORECASE,
)
_ABOUT_NOT_FOUND = re.compile(r"(?<!\d)404(?!\d)|not.?found", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\s*\n.*?\n\1\s*\n", re.DOTALL)
_PARTS_OF_TITLE = re.compile(r" [|\u2013\u2014\u00b7-] ")
_OF_VIDEOS = ("youtube.com", "youtu.be", "tiktok.com", "vimeo.com", "instagram.com", "facebook.com")
_LEAST_TEXT = 200
_MOST_OF_A_WALL = 2_000


def fetched_source(url: str, fetch: Fetch | None, evidence: Evidence) -> Source:
    if fetch is None:
        return Source(url, doubt="it was not fetched")
    if fetch.ending is not PageEnding.READ or fetch.page_sha256 is None:
        return Source(url, doubt=f"it could not be read ({fetch.reason})")
    if is_sent_home(url, fetch.final_url):
        return Source(url, doubt=SENT_HOME)
    body = contents(evidence.page_path(fetch.page_sha256, fetch.page_type))
    if body is None:
        return Source(url, doubt=LOST)
    blocks, doubt = document_blocks(body, fetch.page_type, fetch.charset, url)
    if site_of(fetch.final_url) in _OF_VIDEOS:
        doubt = doubt or "its site shows videos and posts, which are not read"
    return source_of(
        url, blocks, doubt or ("it is too long to be kept whole" if fetch.is_cut else None)
    )


def document_blocks(
    body: bytes, page_type: DocumentType, charset: str | None, url: str = ""
) -> tuple[list[Block], str | None]:
    if page_type == "pdf":
        return pdf_blocks(body)
    if page_type in ("txt", "md"):
        text = served_text(body, charset) if charset else decode(body)[0]
        if page_type == "txt":
            return list(plain_blocks(text)), None
        markup = MarkdownIt().enable(["table", "strikethrough"]).render(_FRONT_MATTER.sub("", text))
        body, charset = f"<html><body>{markup}".encode(), "utf-8"
    try:
        page = web_page(body, charset)
    except UnreadableError as error:
        return [], f"it cannot be read ({error})"
    except etree.LxmlError:
        return [], "it has no text"
    if refusal := no_page(page, url):
        return [], refusal
    about = dict.fromkeys(page.meta.get(name) for name in ("description", "og:description"))
    title = [Block(page.title, TITLE)] if page.title else []
    rest = [Block(text, _DESCRIPTION) for text in about if text]
    return [*title, *page.blocks, *rest], _doubt(page)


def no_page(page: WebPage, url: str) -> str | None:
    """Why it is not what was asked for, though the server said that it is."""
    if any(map(_NOT_FOUND.fullmatch, (*_PARTS_OF_TITLE.split(page.title), page.heading))):
        return None if _ABOUT_NOT_FOUND.search(split(url).path) else SAYS_NOT_FOUND
    is_wall = _length(page) <= _MOST_OF_A_WALL and is_title_of_wall(page.title)
    return "it shows a wall or a sign-in" if is_wall else None


def _doubt(page: WebPage) -> str | None:
    if page.has_paywall:
        return "some of it is behind a paywall"
    if page.meta.get("og:type", "").startswith("video"):
        return "it is a video, whose speech is not read"
    if not page.blocks or (page.has_scripts and _length(page) < _LEAST_TEXT):
        return "it has almost no text" + " without its scripts" * page.has_scripts
    return None


def _length(page: WebPage) -> int:
    """Without its notice of cookies, which even an empty page shows."""
    return sum(len(block.text) for block in page.blocks if "use cookies" not in block.text.lower())
