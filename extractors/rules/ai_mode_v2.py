"""The first reply of an AI Mode conversation: the `aimc` layout, January to October 2026."""

from extractors.finding import Finding, Rule
from extractors.google import anchors, notices, surfaces
from extractors.google.answer import read_answer, without_known_text
from extractors.google.answer_block import AnswerBlock
from extractors.google.answer_parts import AnswerParts, choose_block
from extractors.google.obstacles import obstacle
from extractors.outcomes import Engine, Outcome
from extractors.page import Page


def read(page: Page) -> Finding:
    if finding := obstacle(page):
        return finding
    page.trail.note("The page is a search of Google's, and no wall")
    if surfaces.results(page) is not None and not surfaces.is_ai_mode_page(page):
        # AI Mode was not seen, which is not the same as its having no answer.
        return Finding(Outcome.ERROR, "this is a results page, not AI Mode")
    if finding := notices.failed_stream(page.scope):
        return finding
    reply = page.trail.look("The first reply (turn or aimc)", page.scope.first(anchors.REPLY))
    if reply is None:
        return _without_reply(page)
    parts = choose_block(page, reply)
    block = parts.block
    return (
        notices.notice_after(page, block)
        or read_answer(page, block, parts)
        or notices.notice_beside_text(block, parts)
        or without_known_text(page, parts, "AI Mode's reply")
    )


def _without_reply(page: Page) -> Finding:
    conversation = page.trail.look("The conversation", page.scope.first(anchors.CONVERSATION))
    block = AnswerBlock(page.root if conversation is None else conversation)
    parts = AnswerParts(block)
    if notice := notices.notice_beside_text(block, parts):
        return notice
    if conversation is None:
        return Finding(Outcome.UNRECOGNISED, "the page holds no AI Mode reply in a known layout")
    return without_known_text(page, parts, "AI Mode's reply")


RULE = Rule(
    "ai-mode-v2",
    Engine.AI_MODE,
    read,
    "The first reply of a conversation, in the aimc layout of January to October 2026, in any "
    "language.",
    revision=2,
)
