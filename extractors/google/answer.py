"""The outcome, text and links of an overview or an AI Mode reply."""

import re
from dataclasses import replace

from extractors.addresses import leaves_google
from extractors.finding import Finding, Stretch
from extractors.google import anchors, gaps, notices
from extractors.google.answer_parts import Furniture
from extractors.google.block import Block
from extractors.google.sources import Sources
from extractors.google.text import Paragraph, joined, paragraphs
from extractors.outcomes import Outcome
from extractors.page import Page

_LABEL_LENGTH = 80
_SHORT_TEXT = 160
_LONGEST_NOTICE = 500
_WORDS_OF_A_NOTICE = re.compile(
    r"\b(AI|limits?|quota|upgrade|try|later|tomorrow|sorry|error|wrong|unable|(un)?available"
    r"|can(not|['\u2019]t)|respons\w*|results|links|pages|sites)\b",
    re.IGNORECASE,
)


def read_answer(page: Page, block: Block, furniture: Furniture) -> Finding | None:
    """None if the block holds neither an answer in a known layout nor a loading state."""
    unfinished = gaps.why_unfinished(page, block)
    page.trail.look("The answer's text (main-col, aimc or classic sentences)", block.body)
    if block.body is None:
        return Finding(Outcome.INCOMPLETE, unfinished) if unfinished else None
    sources = Sources(page, block, block.body, furniture)
    parts = paragraphs(block.body, furniture, sources.inline.pointers())
    _note_parts(page, parts, sources)
    if not parts and not unfinished:
        return None
    notice = notices.notice_in_text(block, parts) or (
        notices.notice_beside_text(block, furniture) if parts else None
    )
    if notice:
        return notice
    finding = Finding(
        Outcome.RENDERED,
        text=joined(parts),
        links=sources.links(),
        passages=_passages(parts, sources),
        places=furniture.places.listings(sources.places()),
        ads=tuple(furniture.widgets.ad_links()),
    )
    if reason := unfinished or gaps.why_stripped(page, block, sources):
        return replace(finding, outcome=Outcome.INCOMPLETE, reason=reason)
    is_marked = _is_marked_as_an_answer(block, finding, sources)
    if not is_marked and _may_be_a_notice(page, parts, has_cards=bool(sources.lists)):
        # Cards follow a "no response" notice, which is not to be asked again. A limit has none.
        outcome = Outcome.UNRECOGNISED if sources.lists else Outcome.ERROR
        return replace(finding, outcome=outcome, reason=_notice_reason(parts))
    if reason := gaps.why_unread(furniture, sources):
        return replace(finding, outcome=Outcome.UNRECOGNISED, reason=reason)
    if reason := gaps.why_unended(page, block, finding):
        return replace(finding, outcome=Outcome.INCOMPLETE, reason=reason)
    return finding if finding.links else replace(finding, outcome=Outcome.ZERO_LINK)


def without_known_text(page: Page, furniture: Furniture, name: str) -> Finding:
    """The failure of a block that holds no known answer or notice. `name` says which block."""
    block = furniture.block
    parts = paragraphs(block.root, furniture)
    if not any(map(leaves_google, block.hrefs.values())):
        if sum(len(part.text) for part in parts) < _LABEL_LENGTH:
            return Finding(Outcome.INCOMPLETE, f"{name} had not begun")
        if _may_be_a_notice(page, parts, has_cards=False):
            return Finding(Outcome.ERROR, _notice_reason(parts))
    return Finding(Outcome.UNRECOGNISED, f"{name} is in no known layout")


def _note_parts(page: Page, parts: list[Paragraph], sources: Sources) -> None:
    chips, data = len(sources.inline.chips), len(sources.data.links_of_chip)
    cards = max(map(len, sources.lists), default=0)
    page.trail.note(f"Paragraphs: {len(parts)}. Chips: {chips}, with their sources' data: {data}")
    page.trail.note(f"Source lists: {len(sources.lists)}. Cards in the longest: {cards}")


def _may_be_a_notice(page: Page, parts: list[Paragraph], *, has_cards: bool) -> bool:
    """Whether a text that nothing marks as an answer could be a notice in unknown words."""
    text = " ".join(part.text for part in parts)
    return len(text) < _LONGEST_NOTICE and (
        not page.is_english()
        or bool(_WORDS_OF_A_NOTICE.search(text))
        or (len(text) < _SHORT_TEXT and not has_cards)
    )


def _notice_reason(parts: list[Paragraph]) -> str:
    return f"the short text may be a notice, not an answer: {' '.join(p.text for p in parts)}"


def _is_marked_as_an_answer(block: Block, finding: Finding, sources: Sources) -> bool:
    """A notice, in any language, has no opening mark, chip or place, and links only to Google."""
    return (
        block.scope.has(anchors.OPENING | anchors.SENTENCE)
        or bool(sources.inline.chips or finding.places)
        or any(leaves_google(link.raw_url) for link in finding.links if link.placement == "inline")
    )


def _passages(parts: list[Paragraph], sources: Sources) -> tuple[Stretch, ...]:
    return tuple(
        Stretch(
            part.text if len(part.runs) == 1 else " ".join(run.text().split()),
            sources.raw_urls_behind(run.pointers),
        )
        for part in parts
        for run in part.runs
    )
