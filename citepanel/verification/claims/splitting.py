"""Splits an answer into single claims, each with the citations that the answer attached to it.

Where a claim leaves its subject to what came before it, the subject is put back in brackets.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from citepanel.analysis.sentences import is_question, plain_line, sentences
from citepanel.cited_pages.text import markdown_cells
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.figure_parser import figures_in
from citepanel.verification.text.table_rows import row_text
from citepanel.verification.text.words import GENERIC_STEMS, content_words, length
from extractors.citations import Passage

_VERBS = "is|are|was|were|has|have|costs?|offers?|includes?|provides?|charges?|starts?|comes?"
_SUBJECT = re.compile(rf"((?:[^\s,;:]+ ){{1,6}}?)(?:{_VERBS})\b")
_PRONOUN = re.compile(rf"(?:It|They) (?=(?:also )?(?:{_VERBS})\b)(?!(?:is|was) .*\b(?:to|that) )")
_NO_SUBJECT = re.compile(r"(?:It|They|This|These|That|There|You|We|If|When|While)\b")
_LONGEST_HEADING = 6
_HEADING = re.compile(r"\s*#{1,6}\s")
_OFFER = re.compile(r"(?:If you[^.]{0,150}, )?(?:please )?(?:let me know|tell me|I can)\b", re.I)
_RULE = re.compile(r"[\s|:-]*")
_ENDED = re.compile(r"[.!\u3002\uff01\u0964][\"'\u201d\u2019)]*$")
_LEAST_OF_A_CLAUSE = 6
_LEAST_UNENDED = 6
"""A line with fewer words than this, no full stop and no figure is a heading or a name."""


@dataclass
class _Context:
    """What came before a claim, from which the claim may take its subject."""

    heading: str = ""
    """The heading of the list that is being read."""
    subject: str = ""
    """The subject of the last claim."""

    def note_line(self, text: str) -> None:
        """Notes a line that is not a claim, which may be the heading of the claims after it."""
        is_heading = length(text) <= _LONGEST_HEADING and not is_question(text)
        self.heading, self.subject = text.rstrip(": ") if is_heading else "", ""

    def with_subject(self, text: str) -> str:
        """Returns a claim with its subject put back in brackets, if it had left the subject out."""
        statement = Statement(text)
        if (pronoun := _PRONOUN.match(text)) and self.subject:
            return f"[{self.subject}] {text[pronoun.end() :]}"
        label, rest = statement.labelled
        subject = None if _NO_SUBJECT.match(rest) else _SUBJECT.match(rest)
        self.subject = subject[1].strip() if subject else label
        is_bare = statement.figures and not statement.stems - GENERIC_STEMS
        if is_bare and set(content_words(self.heading)) - GENERIC_STEMS:
            return f"[{self.heading}] {text}"
        return text


def claims_in(passages: Iterable[Passage]) -> dict[str, list[str]]:
    """Returns each claim with the keys of its citations, in the answer's order.

    A claim that is made twice, as in passages that overlap, counts once.
    """
    found: dict[str, list[str]] = {}
    header: list[str] = []
    context = _Context()
    for passage in passages:
        for line in passage.text.splitlines():
            if _RULE.fullmatch(line):
                continue
            line = plain_line(line)
            cells = markdown_cells(line)
            if heading := _HEADING.match(line):
                context, texts = _Context(line[heading.end() :]), []
            elif len(cells) == 1:
                header, texts = [], list(_claims(line, context))
            elif len(cells) != len(header) and not (passage.citations or _has_amount(line)):
                header, texts = cells, []
            else:
                texts = [row_text(header, cells)]
            for text in texts:
                found[text] = list(dict.fromkeys([*found.get(text, ()), *passage.citations]))
    return found


def _claims(line: str, context: _Context) -> Iterator[str]:
    for text in _statements(line):
        if _is_claim(text):
            yield context.with_subject(text)
        else:
            context.note_line(text)


def _statements(line: str) -> Iterator[str]:
    for sentence in sentences(line):
        clauses = sentence.split("; ")
        # A semicolon also parts the items of a list, and a topic from its comment.
        are_whole = all(length(clause) >= _LEAST_OF_A_CLAUSE for clause in clauses)
        yield from clauses if are_whole and len(clauses) == 2 else [sentence]


def _is_claim(text: str) -> bool:
    if is_question(text) or _OFFER.match(text) or not content_words(text):
        return False
    if text.endswith((":", "\uff1a")):  # It leads into a list, and may give a price on the way.
        return _has_amount(text)
    return bool(_ENDED.search(text)) or length(text) >= _LEAST_UNENDED or _has_amount(text)


def _has_amount(text: str) -> bool:
    return any(figure.units for figure in figures_in(text))
