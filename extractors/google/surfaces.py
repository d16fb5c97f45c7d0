"""Which of Google's surfaces a page is, and where on it the answer stands."""

import re

from extractors.addresses import parameter
from extractors.google.text import paragraphs
from extractors.outcomes import Engine
from extractors.page import Element, Page, Query
from extractors.visibility import is_shown

# "People also ask" and "Things to know" hold whole overviews, which are not the page's own.
_NOT_NESTED = (
    "not(ancestor::*[@data-initq or @data-sgrd or (@data-g and @data-sm)"
    ' or contains(@class, "related-question-pair")])'
)
_OVERVIEW = Query(f'//*[@id="eKIzJc"][{_NOT_NESTED}]')
_OVERVIEW_PART = Query(
    f'//*[@data-mcpr or @data-subtree="mfc" or @data-subtree="mul"][{_NOT_NESTED}]'
)
_RESULTS = Query('//*[@id="rso"] | //*[@id="center_col"][.//*[@id="search"]][.//*[@id="botstuff"]]')
_ORGANIC = Query('//*[@id="rso"]')
_CONVERSATION = Query('//*[@data-xid="aim-mars-turn-root"]')
_REPLY = Query('//*[@data-scope-id="turn" or contains(@data-subtree, "aimc")]')
_PLACEHOLDER = Query('.//*[@data-async-type="folsrch" or @data-container-id="main-col"]')
_ANSWER_PARTS = Query(
    "//*[@data-subtree or @data-huuid or @data-icl-uuid or @data-src-id"
    ' or @data-async-type="folsrch" or @data-container-id="main-col" or @data-scope-id="turn"'
    f' or @jsname="lGsj1" or @jsname="L1sC6e"][{_NOT_NESTED}]'
)
_HEADINGS = Query(
    f'//*[self::h1 or self::h2 or self::h3 or @role="heading"][not(ancestor::a)][{_NOT_NESTED}]'
)
_LABEL = re.compile(
    r"(AI Overview|(Gambaran|Ikhtisar|Ringkasan)( Keseluruhan)? AI)$|AI Mode repl(y for|ied)",
    re.IGNORECASE,
)
_HELP_LINK = Query(f'//a[contains(@href, "p=ai_overviews")][{_NOT_NESTED}]')
_LABEL_LENGTH = 80


def engine_of(page: Page) -> Engine:
    """A reply with no results and no overview around it is taken for AI Mode's."""
    lone_reply = overview(page) is None and not is_results_page(page) and _REPLY.any(page.root)
    asked = parameter(page.url or "", "udm") == "50"
    return Engine.AI_MODE if asked or lone_reply or is_ai_mode_page(page) else Engine.AIO


def is_results_page(page: Page) -> bool:
    """Also true of "did not match any documents", which has no list of results."""
    return _RESULTS.any(page.root)


def shows_results(page: Page) -> bool:
    return any(map(is_shown, _RESULTS.all(page.root)))


def is_ai_mode_page(page: Page) -> bool:
    return _CONVERSATION.any(page.root) and not (
        _ORGANIC.any(page.root) or _OVERVIEW.any(page.root)
    )


def overview(page: Page) -> Element | None:
    block = _OVERVIEW.first(page.root)
    return _OVERVIEW_PART.first(page.root) if block is None else block


def first_reply(page: Page) -> Element | None:
    return _REPLY.first(page.root)


def conversation(page: Page) -> Element:
    root = _CONVERSATION.first(page.root)
    return page.root if root is None else root


def awaits_reply(page: Page) -> bool:
    reply = first_reply(page)
    return _CONVERSATION.any(page.root) if reply is None else _holds_only_a_label(reply)


def is_placeholder(block: Element) -> bool:
    return _PLACEHOLDER.any(block) and _holds_only_a_label(block)


def sign_of_block(page: Page) -> str | None:
    """Anything that suggests an overview, for pages on which none was found."""
    if _ANSWER_PARTS.any(page.root):
        return "parts of an AI answer"
    if _HELP_LINK.any(page.root):
        return "the overview's help link"
    for heading in _HEADINGS.all(page.root):
        if _LABEL.match(" ".join("".join(heading.itertext()).split())):
            return "an AI heading"
    return None


def _holds_only_a_label(block: Element) -> bool:
    return sum(len(paragraph.text) for paragraph in paragraphs(block)) < _LABEL_LENGTH
