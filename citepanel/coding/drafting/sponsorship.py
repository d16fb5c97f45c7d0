"""Drafts whether a page says that it was paid for."""

import re

from citepanel.cited_pages.publisher import PageFacts
from citepanel.cited_pages.text import plain_words
from citepanel.coding.drafting.page_types import PageSigns
from citepanel.coding.drafting.phrases import phrases
from citepanel.coding.drafting.suggestion import Suggestion

_LABEL = phrases(
    [
        "sponsored|paid|partner|branded content|post|article|feature",
        "sponsored|advertorial|advertisement-feature|tajaan",
    ]
)
_CREDIT = phrases(["sponsored|brought-to-you|sponsored-content|sponsored-post by", "ditaja oleh"])
_NOTICE = phrases(
    [
        "this article|post|story|content is|was|has-been sponsored|paid-for|brought-to-you by",
        "this is a|an sponsored|paid post|article|story|feature",
        "this is an advertorial",
        "artikel ini ditaja",
    ]
)
_ANY_SIGN = re.compile(r"sponsor|advertorial|in (?:partnership|collaboration) with|tajaan|ditaja")
_TAG_IN_HEADING = re.compile(r"^\W*([\w ]+?) ?[]):|]|[(\[]([\w ]+)[)\]]$")
_BESIDE_HEADING = 3
"""How many lines from the heading a label may be. Further off, it may label an advertisement."""
_LEAST_TEXT = 200


def sponsored(signs: PageSigns, why_unread: str) -> Suggestion:
    """Returns whether a page's address, headings or text say that it was paid for."""
    if folder := next(filter(_LABEL.fullmatch, map(plain_words, signs.folders[:-1])), None):
        return Suggestion("yes", f"address: {folder}")
    for name, text in signs.headings.items():
        if any(
            _LABEL.fullmatch(plain_words(before or after))
            for before, after in _TAG_IN_HEADING.findall(text)
        ):
            return Suggestion("yes", f"{name}: a label of sponsorship")
    return _by_text(signs.facts) if signs.facts else Suggestion(None, why_unread)


def _by_text(facts: PageFacts) -> Suggestion:
    lines, heading = list(map(plain_words, facts.text.split("\n"))), plain_words(facts.heading)
    if notice := next(filter(None, map(_NOTICE.search, lines)), None):
        return Suggestion("yes", f'page: "{notice[0]}"')
    if heading and heading in lines:
        top = lines.index(heading)
        for line in lines[max(top - _BESIDE_HEADING, 0) : top + _BESIDE_HEADING + 1]:
            if label := line != heading and (_LABEL.fullmatch(line) or _CREDIT.match(line)):
                return Suggestion("yes", f'beside the H1: "{label[0]}"')
    whole = " ".join([plain_words(facts.title), *lines])
    if any(sign.search(whole) for sign in (_ANY_SIGN, _LABEL, _CREDIT)):
        return Suggestion(None, "the page speaks of sponsorship, but perhaps not of its own")
    if len(facts.text) < _LEAST_TEXT:
        return Suggestion(None, "the page has too little text")
    return Suggestion("no", "page: no word of sponsorship")
