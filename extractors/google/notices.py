"""What Google says in place of an answer, or after part of one.

The overview's two notices are known by structure. AI Mode's have only been reported as English
sentences, so a paragraph must be the notice, not merely mention it.
"""

import re

from extractors.finding import Finding
from extractors.google.text import Paragraph, paragraphs
from extractors.outcomes import Outcome
from extractors.page import Element, Query
from extractors.visibility import is_shown

_SENTENCES = {
    r"something went wrong,? and an AI response wasn't generated": Outcome.ERROR,
    r"it looks like there's no response available for this search": Outcome.DECLINED,
    r"here are (the )?top web results for exploring this topic": Outcome.DECLINED,
    r"an AI overview is not available for this search": Outcome.DECLINED,
    r"can't generate an AI overview right now": Outcome.DECLINED,
    r"you've reached the request limit for AI responses": Outcome.WALLED,
    r"AI Mode is not currently available (on your device or account|in your country or language)": (
        Outcome.WALLED
    ),
}
_NOTICES = {
    re.compile(rf"{sentence}([.:!…].{{0,80}})?", re.IGNORECASE): outcome
    for sentence, outcome in _SENTENCES.items()
}
_BARE_FAILURE = re.compile(r"something went wrong([.!…].{0,40})?", re.IGNORECASE)
_OVERVIEW_NOTICES = Query('.//*[@jsname="lGsj1" or @jsname="L1sC6e"]')
_HEADINGS = Query('.//*[self::h1 or @role="heading"]')
_ALERTS = Query('.//*[@role="alert"]')


def overview_notice(block: Element) -> Finding | None:
    """These ship hidden in every answered page, so ask only where there is no answer."""
    for notice in _OVERVIEW_NOTICES.all(block):
        if is_shown(notice):
            said = " ".join(paragraph.text for paragraph in paragraphs(notice))
            return Finding(Outcome.DECLINED, f"Google said: {said}")
    return notice_in(block)


def notice_in(scope: Element) -> Finding | None:
    """A notice anywhere in `scope`, other than in the echo of the user's own question."""
    echoes = {part.text for heading in _HEADINGS.all(scope) for part in paragraphs(heading)}
    # The overview's own notices look visible in a page that was saved without its styles.
    echoes |= {part.text for notice in _OVERVIEW_NOTICES.all(scope) for part in paragraphs(notice)}
    alerts = [part for alert in _ALERTS.all(scope) if is_shown(alert) for part in paragraphs(alert)]
    return notice_among([part for part in paragraphs(scope) + alerts if part.text not in echoes])


def notice_among(parts: list[Paragraph]) -> Finding | None:
    for part in parts:
        text = part.text.replace("\u2019", "'")
        for notice, outcome in _NOTICES.items():
            if part.group is None and notice.fullmatch(text):
                return Finding(outcome, f"Google said: {part.text}")
    if len(parts) == 1 and _BARE_FAILURE.fullmatch(parts[0].text):
        return Finding(Outcome.ERROR, f"Google said: {parts[0].text}")
    return None
