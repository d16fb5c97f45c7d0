"""The subject that a claim leaves to what came before it, put back in brackets."""

import re
from dataclasses import dataclass

from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.sentences import is_question
from citepanel.verification.text.words import OF_ANY_FIGURE, content_words, length

_VERBS = "is|are|was|were|has|have|costs?|offers?|includes?|provides?|charges?|starts?|comes?"
_SUBJECT = re.compile(rf"((?:[^\s,;:]+ ){{1,6}}?)(?:{_VERBS})\b")
_PRONOUN = re.compile(rf"(?:It|They) (?=(?:also )?(?:{_VERBS})\b)(?!(?:is|was) .*\b(?:to|that) )")
_NO_SUBJECT = re.compile(r"(?:It|They|This|These|That|There|You|We|If|When|While)\b")
_LONGEST_HEADING = 6


@dataclass
class Lead:
    heading: str = ""
    """What the list that is being read is about."""
    subject: str = ""
    """Of the last claim."""

    def opens(self, text: str) -> None:
        """With a line that is no claim."""
        is_heading = length(text) <= _LONGEST_HEADING and not is_question(text)
        self.heading, self.subject = text.rstrip(": ") if is_heading else "", ""

    def completed(self, text: str) -> str:
        said = Statement(text)
        if (pronoun := _PRONOUN.match(text)) and self.subject:
            return f"[{self.subject}] {text[pronoun.end() :]}"
        label, rest = said.labelled
        subject = None if _NO_SUBJECT.match(rest) else _SUBJECT.match(rest)
        self.subject = subject[1].strip() if subject else label
        is_bare = said.figures and not said.stems - OF_ANY_FIGURE
        if is_bare and set(content_words(self.heading)) - OF_ANY_FIGURE:
            return f"[{self.heading}] {text}"
        return text
