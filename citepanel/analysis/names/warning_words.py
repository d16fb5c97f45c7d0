"""Words with which a sentence may warn against something, which only order a list."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import regex


class WarningWord(NamedTuple):
    """A word of warning. The one that sorts first is the likeliest to be about the name."""

    is_mild: bool
    distance: int
    """The characters between it and the name. A word before the name counts as nearer."""
    word: str


def warning_word(sentence: str, name: str, heading: str | None) -> WarningWord | None:
    """Finds the strongest and nearest word of warning in a sentence or its heading."""
    start = max(sentence.find(name), 0)
    end = start + len(name)
    found = []
    for is_mild, pattern in enumerate(_patterns()):
        for match in pattern.finditer(sentence):
            if not start <= match.start() < end:
                distance = max(start - match.end(), 2 * (match.start() - end))
                found.append(WarningWord(bool(is_mild), distance, match[0].lower()))
        if above := pattern.search(heading or ""):
            distance = len(heading or "") - above.end() + start
            found.append(WarningWord(bool(is_mild), distance, above[0].lower()))
    return min(found, default=None)


@cache
def _patterns() -> list["regex.Pattern[str]"]:
    """Returns the pattern of the strong words, and then that of the mild ones."""
    lists = tomllib.loads(files(__package__).joinpath("warning_words.toml").read_text("utf-8"))
    strong, unspaced, mild = (_any_of(lists[name]) for name in ("strong", "unspaced", "mild"))
    patterns = (rf"\b(?:{strong})\b|{unspaced}", rf"\b(?:{mild})\b")
    return [regex.compile(pattern, regex.IGNORECASE) for pattern in patterns]


def _any_of(words: str) -> str:
    phrases = (" ".join(phrase.split()) for phrase in words.split(","))
    pattern = "|".join(phrases).replace("*", r"\w*").replace("|n't", r"|\w+n't")
    return pattern.replace("'", "['\u2019]")
