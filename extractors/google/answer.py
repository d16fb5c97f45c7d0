"""The outcome, text and links of an overview or an AI Mode reply."""

from dataclasses import replace

from extractors.finding import Finding
from extractors.google import notices
from extractors.google.sources import links_in, sign_of_sources
from extractors.google.text import joined, paragraphs
from extractors.outcomes import Outcome
from extractors.page import Element, Page, Query
from extractors.visibility import is_marked, is_shown

_AIMC = Query('descendant-or-self::*[contains(@data-subtree, "aimc")]')
_MAIN_COLUMN = Query('.//*[@data-container-id="main-col"]')
_CLASSIC_BODY = Query('.//*[@data-rl][@jsname="dvXlsc" or .//*[@data-huuid]]')
_SENTENCES = Query(".//*[@data-huuid]")
_OPENING = Query('.//*[contains(@data-subtree, "aimfl") or @data-huuid]')
_FOOTER = '@data-xid="Gd7Hsc" or contains(@data-subtree, "dfa")'
_FOOTERS = Query(f".//*[{_FOOTER}]")
_LOADERS = Query(
    './/*[@data-subtree="mul" or @role="progressbar" or contains(@id, "folsrch-ghost")]'
    f'[not(ancestor::*[self::button or @role="button" or @role="dialog" or {_FOOTER}])]'
)
_NOTICE_LENGTH = 160


def read_answer(page: Page, block: Element) -> Finding | None:
    """None if the block holds neither an answer in a known layout nor a loading state."""
    answer, body = _parts(block)
    parts = [] if body is None else paragraphs(body)
    text = joined(parts)
    links = () if body is None else links_in(block, answer, body)
    if notice := notices.notice_among(parts) or (notices.notice_in(block) if parts else None):
        return notice
    if _is_loading(page, block):
        return Finding(Outcome.INCOMPLETE, "the answer was still loading", text, links)
    if not text:
        return None
    finding = Finding(Outcome.RENDERED, None, text, links)
    if links:
        return finding
    if sign := sign_of_sources(block):
        reason = f"the answer has {sign}, but no source could be read"
    elif len(text) < _NOTICE_LENGTH and not (_OPENING.any(block) or _FOOTERS.any(block)):
        reason = "the short text may be a notice rather than an answer"
    else:
        return replace(finding, outcome=Outcome.ZERO_LINK)
    return replace(finding, outcome=Outcome.UNRECOGNISED, reason=reason)


def _parts(block: Element) -> tuple[Element, Element | None]:
    """The element that holds text and sources, and the one that holds the text."""
    answer = _AIMC.first(block)
    column = _MAIN_COLUMN.first(block if answer is None else answer)
    if answer is not None:
        return answer, answer if column is None else column
    if column is not None:
        return block, column
    body = _CLASSIC_BODY.first(block)
    return block, _around_sentences(block) if body is None else body


def _around_sentences(block: Element) -> Element | None:
    sentences = _SENTENCES.all(block)
    if not sentences:
        return None
    around_last = set(sentences[-1].iterancestors())
    return next(ancestor for ancestor in sentences[0].iterancestors() if ancestor in around_last)


def _is_loading(page: Page, block: Element) -> bool:
    # Without the browser's marks, a loader that only a stylesheet hides would look visible.
    if not is_marked(page) and any(map(is_shown, _FOOTERS.all(block))):
        return False
    return any(map(is_shown, _LOADERS.all(block)))
