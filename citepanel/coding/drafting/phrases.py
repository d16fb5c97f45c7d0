"""The codebook's phrases, and the text in which they are looked for."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

_NOT_A_WORD = re.compile(r"[^\w#]+|_")
_SENTENCE_END = re.compile(r"[|!?\n\u2022\u3002]|\.\s| [-\u2013\u2014] ")
# "Best software for small companies" ranks no companies.
_ANY_WORDS = r"(?:(?!(?:for|to|by|with|from|that|why|how|untuk) )\S+ ){0,4}"
_NOTHING = re.compile("(?!)")


def plain(text: str) -> str:
    """Lower-case words with one space between them."""
    text = re.sub("['\u2019]", "", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(_NOT_A_WORD.sub(" ", text).split())


def sentences(text: str) -> list[str]:
    return list(filter(None, map(plain, _SENTENCE_END.split(text))))


def phrases(every: Iterable[str]) -> re.Pattern[str]:
    """Finds any of them in plain text."""
    return _compiled(tuple(every))


@cache
def _compiled(every: tuple[str, ...]) -> re.Pattern[str]:
    patterns = list(filter(None, map(_pattern, every)))
    # Not \b: Chinese has no spaces between its words.
    whole = f"(?<![a-z0-9])(?:{'|'.join(patterns)})(?![a-z0-9])"
    return re.compile(whole) if patterns else _NOTHING


def _pattern(phrase: str) -> str:
    pattern = ""
    for word in phrase.strip("* ").split():
        choices = [
            re.escape(one).replace(r"\#", r"\d") for one in map(plain, word.split("|")) if one
        ]
        if word == "*":
            pattern += _ANY_WORDS
        elif choices:
            pattern += f"(?:{'|'.join(choices)}) "
    return pattern.removesuffix(" ")
