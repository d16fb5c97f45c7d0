"""Finds the codebook's phrases in text that `plain_words` has normalised.

In a phrase, `a|b` is either word, `#` is a digit, and `*` is up to four other words.
"""

import re
from collections.abc import Iterable
from functools import cache

from citepanel.cited_pages.text import plain_words

_SENTENCE_END = re.compile(r"[|!?\n\u2022\u3002]|\.\s| [-\u2013\u2014] ")
# "Best software for small companies" ranks no companies.
_ANY_WORDS = r"(?:(?!(?:for|to|by|with|from|that|why|how|untuk) )\S+ ){0,4}"
_NOTHING = re.compile("(?!)")


def plain_sentences(text: str) -> list[str]:
    """Returns the sentences of a text, or the parts of a title, each as plain words."""
    return list(filter(None, map(plain_words, _SENTENCE_END.split(text))))


def phrases(wordings: Iterable[str]) -> re.Pattern[str]:
    """Returns a pattern that finds any of the phrases."""
    return _compiled(tuple(wordings))


@cache
def _compiled(wordings: tuple[str, ...]) -> re.Pattern[str]:
    patterns = list(filter(None, map(_pattern, wordings)))
    # Not \b: Chinese has no spaces between its words.
    whole = f"(?<![a-z0-9])(?:{'|'.join(patterns)})(?![a-z0-9])"
    return re.compile(whole) if patterns else _NOTHING


def _pattern(phrase: str) -> str:
    pattern = ""
    for word in phrase.strip("* ").split():
        choices = [
            re.escape(choice).replace(r"\#", r"\d")
            for choice in map(plain_words, word.split("|"))
            if choice
        ]
        if word == "*":
            pattern += _ANY_WORDS
        elif choices:
            pattern += f"(?:{'|'.join(choices)}) "
    return pattern.removesuffix(" ")
