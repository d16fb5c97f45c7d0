"""Whether a page says that it was paid for."""

import re

from citepanel.coding.drafting.pages import PageFacts
from citepanel.coding.drafting.phrases import phrases, plain
from citepanel.coding.drafting.shapes import Shape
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
"""Lines. Further off, "Sponsored" may label an advertisement."""
_LEAST_TEXT = 200


def sponsored(shape: Shape, why_unread: str) -> Suggestion:
    if folder := next(filter(_LABEL.fullmatch, map(plain, shape.folders[:-1])), None):
        return Suggestion("yes", f"address: {folder}")
    for name, text in shape.headings.items():
        if any(
            _LABEL.fullmatch(plain(one or other)) for one, other in _TAG_IN_HEADING.findall(text)
        ):
            return Suggestion("yes", f"{name}: a label of sponsorship")
    return _by_text(shape.facts) if shape.facts else Suggestion(None, why_unread)


def _by_text(facts: PageFacts) -> Suggestion:
    lines, heading = list(map(plain, facts.text.split("\n"))), plain(facts.heading)
    if notice := next(filter(None, map(_NOTICE.search, lines)), None):
        return Suggestion("yes", f'page: "{notice[0]}"')
    if heading and heading in lines:
        top = lines.index(heading)
        for line in lines[max(top - _BESIDE_HEADING, 0) : top + _BESIDE_HEADING + 1]:
            if label := line != heading and (_LABEL.fullmatch(line) or _CREDIT.match(line)):
                return Suggestion("yes", f'beside the H1: "{label[0]}"')
    whole = " ".join([plain(facts.title), *lines])
    if any(sign.search(whole) for sign in (_ANY_SIGN, _LABEL, _CREDIT)):
        return Suggestion(None, "the page speaks of sponsorship, but perhaps not of its own")
    if len(facts.text) < _LEAST_TEXT:
        return Suggestion(None, "the page has too little text")
    return Suggestion("no", "page: no word of sponsorship")
