"""The outcome, text and links of an overview or an AI Mode reply."""

import re
from dataclasses import replace

from extractors.finding import Finding, Stretch
from extractors.google import anchors, gaps, notices
from extractors.google.block import Block
from extractors.google.furniture import Furniture
from extractors.google.sources import Sources
from extractors.google.text import Paragraph, joined, paragraphs
from extractors.outcomes import Outcome
from extractors.page import Page

_NOTICE_LENGTH = 160
_LABEL_LENGTH = 80
_MID_SENTENCE = re.compile(r"(?:(?:^|\s)[\w'-]+|[,;:])$")
"""A plain word or a comma. A finished answer can end in a formula or in code."""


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
    if reason := gaps.why_unread(block, furniture, sources):
        return replace(finding, outcome=Outcome.UNRECOGNISED, reason=reason)
    return finding if finding.links else _without_sources(page, block, finding, parts[-1])


def holds_only_a_label(block: Block, furniture: Furniture) -> bool:
    return sum(len(part.text) for part in paragraphs(block.root, furniture)) < _LABEL_LENGTH


def _note_parts(page: Page, parts: list[Paragraph], sources: Sources) -> None:
    chips, data = len(sources.inline.chips), len(sources.data.links_of_chip)
    cards = max(map(len, sources.lists), default=0)
    page.trail.note(f"Paragraphs: {len(parts)}. Chips: {chips}, with their sources' data: {data}")
    page.trail.note(f"Source lists: {len(sources.lists)}. Cards in the longest: {cards}")


def _without_sources(page: Page, block: Block, finding: Finding, last: Paragraph) -> Finding:
    """With no source to vouch for it, a text could be half an answer, or an unknown notice."""
    has_footer = block.scope.has(anchors.FOOTER)
    lacks_footer = not (has_footer or page.is_fragment())
    if lacks_footer and last.group is None and _MID_SENTENCE.search(last.text):
        reason = "the text stops in mid-sentence, and has no footer"
        return replace(finding, outcome=Outcome.INCOMPLETE, reason=reason)
    notices_are_known = has_footer and page.root.get("lang", "en").startswith("en")
    marked = finding.places or block.scope.has(anchors.OPENING | anchors.SENTENCE)
    if len(finding.text) < _NOTICE_LENGTH and not (marked or notices_are_known):
        reason = "the short text may be a notice rather than an answer"
        return replace(finding, outcome=Outcome.UNRECOGNISED, reason=reason)
    return replace(finding, outcome=Outcome.ZERO_LINK)


def _passages(parts: list[Paragraph], sources: Sources) -> tuple[Stretch, ...]:
    return tuple(
        Stretch(
            part.text if len(part.runs) == 1 else " ".join(run.text().split()),
            sources.raw_urls_behind(run.pointers),
        )
        for part in parts
        for run in part.runs
    )
