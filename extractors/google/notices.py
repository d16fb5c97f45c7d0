"""What Google says in place of an answer, or after part of one.

The overview's two notices and a broken stream are known by structure. AI Mode's other notices have
only been reported as English sentences, so a paragraph must be the notice, and must stand where an
answer would not quote it. `answer` catches other wordings, which lack the marks of an answer.
"""

import re
from itertools import takewhile

from extractors.elements import Scope, attribute, is_inside, tag, value_of, with_ancestors, words_of
from extractors.finding import Finding
from extractors.google import anchors
from extractors.google.answer_parts import Furniture
from extractors.google.block import Block
from extractors.google.text import Paragraph, paragraphs
from extractors.google.walls import REFUSALS
from extractors.outcomes import Outcome
from extractors.page import Page
from extractors.visibility import is_marked, is_shown

_SENTENCES = {
    r"something went wrong,? and [\w ]{1,30} wasn't generated": Outcome.ERROR,
    r"it looks like there's no response available for this search": Outcome.DECLINED,
    r"here are (the )?top web results for exploring this topic": Outcome.DECLINED,
    r"an AI overview is not available for this search": Outcome.DECLINED,
    r"can't generate an AI overview right now": Outcome.ERROR,
    r"(?=.*\b(AI|again|later|tomorrow)\b)"
    r"(you('ve| have) (reached|hit|exceeded) .{0,40}(limit|quota)|[\w ]{0,20}limit reached)"
    r"[\w' ,-]{0,60}": Outcome.WALLED,
    r"AI Mode is not currently available (on your device or account|in your country or language)": (
        Outcome.WALLED
    ),
}
_NOTICES = {
    re.compile(rf"{sentence}([.:!…].{{0,80}})?", re.IGNORECASE): outcome
    for sentence, outcome in _SENTENCES.items()
}
_OVERVIEW_NOTICES = {anchors.OVERVIEW_FAILED: Outcome.ERROR, anchors.NO_OVERVIEW: Outcome.DECLINED}
_BARE_FAILURE = re.compile(r"something went wrong([.!…].{0,40})?", re.IGNORECASE)
_BEFORE_RESULTS = re.compile("It looks like|Here are", re.IGNORECASE)
_RUN_TOGETHER = re.compile(r"for this search ?(?=Can.t generate)")
_ADVICE = re.compile(r"(please )?(try (again|asking|a)|learn more)\b.{0,60}", re.IGNORECASE)
_QUOTATION = tag("blockquote", "pre")
_ALERT = attribute("role", "alert")
_LONGEST_NOTICE = 300
_ADVICE_LENGTH = 100
"""A notice may be followed by a line such as "Try again later"."""


def failed_stream(scope: Scope) -> Finding | None:
    """The element that marks a broken stream, unless it belongs to a later reply."""
    later_reply = scope.all(anchors.TURN)[1:2]
    for element in scope.in_order([*scope.all(anchors.STREAM_FAILED), *later_reply]):
        if element in later_reply:
            break
        if is_shown(element):
            refused = value_of(element, "data-ec") in map(str, REFUSALS)
            reason = f"Google's page reported that the reply failed: {words_of(element)}"
            return Finding(Outcome.WALLED if refused else Outcome.ERROR, reason.rstrip(": "))
    return None


def overview_notice(block: Block, furniture: Furniture) -> Finding | None:
    """These ship hidden in every answered page, so ask only where there is no answer."""
    for anchor, outcome in _OVERVIEW_NOTICES.items():
        for notice in filter(is_shown, block.scope.all(anchor)):
            if said := " ".join(paragraph.text for paragraph in paragraphs(notice, furniture)):
                return Finding(outcome, f"Google said: {said}")
    return notice_beside_text(block, furniture)


def notice_beside_text(block: Block, furniture: Furniture) -> Finding | None:
    """A notice outside the answer's text, other than in the echo of the user's own question."""
    parts = paragraphs(block.root, furniture, without=block.body)
    for alert in filter(is_shown, block.scope.all(_ALERT)):
        parts += paragraphs(alert, furniture)
    echoes = {
        part.text
        for echo in block.scope.all(anchors.HEADING)
        if not is_inside(echo, {block.body})
        for part in paragraphs(echo, furniture)
    }
    parts = [part for part in parts if part.text not in echoes]
    return next(filter(None, map(_notice, parts)), None) or _bare_failure(parts)


def notice_in_text(block: Block, parts: list[Paragraph]) -> Finding | None:
    """A notice that closes the text, or that opens it and is followed by ordinary results."""
    candidates = [part for part in parts[:1] if _BEFORE_RESULTS.match(part.text)]
    after = 0
    for part in reversed(parts):
        if after > _ADVICE_LENGTH or any(run.pointers for run in part.runs):
            break
        candidates.append(part)
        after += len(part.text)
    quoted = set(map(words_of, block.scope.all(_QUOTATION)))
    notices = (_notice(part) for part in candidates if part.text not in quoted)
    return next(filter(None, notices), None) or _bare_failure(parts[-1:] if after else [])


def notice_after(page: Page, reply: Block) -> Finding | None:
    """A notice that follows an AI Mode reply, before any further question."""
    # Without the browser's marks, a notice that only a stylesheet hides would look visible.
    if not is_marked(page) and reply.scope.has(anchors.FOOTER):
        return None
    first = page.scope.all(anchors.REPLY)[0]
    within = with_ancestors(page.scope.all(anchors.CONVERSATION))
    for holder in takewhile(lambda one: one not in within, [first, *first.iterancestors()]):
        for sibling in filter(is_shown, holder.itersiblings("*")):
            block = Block(sibling)
            if block.scope.has(anchors.REPLY):
                return None
            if notice := notice_beside_text(block, Furniture(block)):
                return notice
    return None


def notice_in_plain_text(text: str) -> Finding | None:
    """A notice that closes a text which another tool saved, or opens it before ordinary results."""
    # A scraper that takes the overview's hidden text gets both of its notices, run together.
    text = _RUN_TOGETHER.sub("for this search\n", text)
    lines = [line.strip(" \t\r*_") for line in text.split("\n") if line.strip()]
    is_advised = len(lines) > 1 and _ADVICE.fullmatch(lines[-1])
    candidates = [*filter(_BEFORE_RESULTS.match, lines[:1]), *lines[-2 if is_advised else -1 :]]
    short = (line for line in candidates if len(line) <= _LONGEST_NOTICE)
    return next(filter(None, map(_notice_worded, short)), None)


def _notice(part: Paragraph) -> Finding | None:
    return _notice_worded(part.text) if part.group is None else None


def _notice_worded(text: str) -> Finding | None:
    for notice, outcome in _NOTICES.items():
        if notice.fullmatch(text.replace("\u2019", "'")):
            return Finding(outcome, f"Google said: {text}")
    return None


def _bare_failure(parts: list[Paragraph]) -> Finding | None:
    if len(parts) == 1 and _BARE_FAILURE.fullmatch(parts[0].text):
        return Finding(Outcome.ERROR, f"Google said: {parts[0].text}")
    return None
