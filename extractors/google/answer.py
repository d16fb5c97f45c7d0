"""The outcome, text and links of an overview or an AI Mode reply."""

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
_MARKS_OF_AN_ANSWER = anchors.OPENING | anchors.SENTENCE | anchors.FOOTER


def read_answer(page: Page, block: Block, furniture: Furniture) -> Finding | None:
    """None if the block holds neither an answer in a known layout nor a loading state."""
    unfinished = gaps.why_unfinished(page, block)
    if block.body is None:
        return Finding(Outcome.INCOMPLETE, unfinished) if unfinished else None
    sources = Sources(page, block, block.body, furniture)
    parts = paragraphs(block.body, furniture, sources.pointers())
    if not parts and not unfinished:
        return None
    notice = notices.notice_in_text(parts, bool(sources.chips)) or (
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
    if reason := unfinished or gaps.why_stripped(block, sources):
        return replace(finding, outcome=Outcome.INCOMPLETE, reason=reason)
    if reason := gaps.why_unread(block, furniture, sources) or _why_not_an_answer(block, finding):
        return replace(finding, outcome=Outcome.UNRECOGNISED, reason=reason)
    return finding if finding.links else replace(finding, outcome=Outcome.ZERO_LINK)


def holds_only_a_label(block: Block, furniture: Furniture) -> bool:
    return sum(len(part.text) for part in paragraphs(block.root, furniture)) < _LABEL_LENGTH


def _why_not_an_answer(block: Block, finding: Finding) -> str | None:
    """Notices are known only in English."""
    if finding.links or finding.places or block.scope.has(_MARKS_OF_AN_ANSWER):
        return None
    short = len(finding.text) < _NOTICE_LENGTH
    return "the short text may be a notice rather than an answer" if short else None


def _passages(parts: list[Paragraph], sources: Sources) -> tuple[Stretch, ...]:
    return tuple(
        Stretch(
            part.text if len(part.runs) == 1 else " ".join(run.text().split()),
            sources.raw_urls_behind(run.pointers),
        )
        for part in parts
        for run in part.runs
    )
