"""A fetched page, which is decoded and parsed once however much is asked of it."""

import re
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property

from lxml import etree, html

from capture.files.encodings import served_text
from capture.study.evidence import Evidence, contents
from capture.study.records import DocumentType, Fetch
from citepanel.cited_pages.html_text import html_text
from citepanel.cited_pages.publisher import PageFacts, page_facts
from citepanel.cited_pages.text import (
    PageText,
    RowText,
    plain_text_blocks,
    plain_words,
    single_spaced,
)
from extractors.addresses import split
from extractors.limits import (
    MAX_ELEMENTS,
    TOO_MANY_ATTRIBUTES,
    TOO_MANY_ELEMENTS,
    TOO_MANY_SYMBOLS,
    check_markup,
)
from extractors.saved_files import UnreadableError, decode, unpack

_TEXT_SIGNS = "\n\r|"
"""The characters that may start a line or a cell, which are a text file's elements."""
_MARKDOWN_SIGNS = f"{_TEXT_SIGNS}*_`~[<>"
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\s*\n.*?\n\1\s*\n", re.DOTALL)
_PAYWALL = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.IGNORECASE)
_NAMES_OF_HOME = re.compile(r"(?:(?:home|index|default)(?:\.\w+)?|[a-z]{2}(?:-[a-z]{2})?)?", re.I)
_WALL_TITLES = re.compile(
    "just a moment|attention required|access denied|(are you|verify (that )?you are) (a )?"
    "(human|robot)|security check|(log|sign) ?in( .*)?|(404 )?(page )?not found|one moment please"
)


@dataclass(frozen=True)
class FetchedPage:
    """An HTML page, Markdown file, text file or PDF. Reading a damaged one raises nothing."""

    body: bytes
    page_type: DocumentType = "html"
    charset: str | None = None
    """The encoding that the page's server declared."""
    url: str = ""
    """The address that the page came from, after any redirects."""

    @property
    def is_markup(self) -> bool:
        return self.page_type not in ("pdf", "txt")

    def text(self, row_text: RowText) -> PageText:
        """Returns the page's title and blocks, and the reason why any of it is unread."""
        if self.page_type == "pdf":
            from citepanel.cited_pages.pdf_text import pdf_text  # pypdf is slow to import.

            return pdf_text(self.body, row_text)
        if self.page_type == "txt":
            try:
                return PageText(list(plain_text_blocks(self._plain_text(), row_text)))
            except UnreadableError as error:
                return PageText([], unread=_why_unread(error))
        root, unread = self._parsed
        return PageText([], unread=unread) if unread else html_text(deepcopy(root), row_text)

    def facts(self) -> PageFacts | None:
        """Returns what the page says of its publisher, or None unless it is readable HTML."""
        if self.page_type != "html":
            return None
        root, unread = self._parsed
        return None if unread else page_facts(deepcopy(root), self.url)

    @cached_property
    def meta(self) -> dict[str, str]:
        """The contents of the meta tags, by name or property in lower case."""
        meta: dict[str, str] = {}
        for tag in self._elements("meta"):
            name = (tag.get("name") or tag.get("property") or "").lower()
            content = single_spaced(tag.get("content", ""))
            meta[name] = ", ".join(filter(None, (meta.get(name), content)))
        return meta

    @property
    def has_scripts(self) -> bool:
        return bool(self._elements("script"))

    @property
    def has_paywall(self) -> bool:
        return any(_PAYWALL.search(script.text or "") for script in self._elements("script"))

    def _elements(self, tag: str) -> list[html.HtmlElement]:
        return list(self._parsed[0].iter(tag)) if self.is_markup else []

    @cached_property
    def _parsed(self) -> tuple[html.HtmlElement, str | None]:
        """The page's tree, or an empty tree and the reason why there is none.

        Each reader strips or rewrites elements, so it is given a copy.
        """
        parser = html.HTMLParser(
            encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
        )
        try:
            return html.document_fromstring(self._html(), parser), None
        except UnreadableError as error:
            return html.Element("html"), _why_unread(error)
        except etree.LxmlError:
            return html.Element("html"), "it has no text"

    def _html(self) -> bytes:
        """Returns the page as HTML in UTF-8, if it is within the limits for a saved page."""
        if self.page_type == "md":
            from markdown_it import MarkdownIt  # It is slow to import, and seldom needed.

            source = _FRONT_MATTER.sub("", self._plain_text())
            text = f"<html><body>{MarkdownIt().enable(['table', 'strikethrough']).render(source)}"
        else:
            markup = unpack(self.body)
            text = served_text(markup.data, markup.encoding or self.charset)
        data = text.encode()
        check_markup(data)
        return data

    def _plain_text(self) -> str:
        """Returns the text of a Markdown or text file."""
        text = served_text(self.body, self.charset) if self.charset else decode(self.body)[0]
        signs = sum(map(text.count, _MARKDOWN_SIGNS if self.is_markup else _TEXT_SIGNS))
        if signs - text.count("\r\n") > MAX_ELEMENTS:
            raise UnreadableError(TOO_MANY_ELEMENTS)
        return text


def stored_page(evidence: Evidence, fetch: Fetch) -> FetchedPage | None:
    """Returns the page that a fetch stored, or None if it stored none or the file is damaged."""
    if fetch.page_sha256 is None:
        return None
    body = contents(evidence.page_path(fetch.page_sha256, fetch.page_type))
    if body is None:
        return None
    return FetchedPage(body, fetch.page_type, fetch.charset, fetch.final_url)


def is_sent_home(url: str, final_url: str) -> bool:
    """Whether a request for an inner page ended on the home page."""
    asked, ended = (split(address).path.strip("/") for address in (url, final_url))
    return not (_NAMES_OF_HOME.fullmatch(asked) or ended or split(final_url).query)


def is_wall_title(title: str) -> bool:
    """Whether a title is that of a robot check, a sign-in or a missing page."""
    return bool(_WALL_TITLES.fullmatch(plain_words(re.split(r" [|-] ", title)[0])))


def _why_unread(error: UnreadableError) -> str:
    """Returns the error as a reason, without the advice that a limit gives for a saved search."""
    reason = str(error)
    is_over_limit = reason in (TOO_MANY_ELEMENTS, TOO_MANY_ATTRIBUTES, TOO_MANY_SYMBOLS)
    return f"it cannot be read ({reason.partition(';')[0] if is_over_limit else reason})"
