"""The sentences of an answer that name a brand."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from citepanel.analysis.matching.names import Mention
from citepanel.analysis.sentences import BULLET, plain_line, sentences

_LONGEST_LABEL = 5
_LONGEST_HEADING = 10
_NUMBERED = 1
"""The depth of a numbered line that is not indented."""
_ENDS = (".", "!", "?", "\u3002")
_COLONS = (":", "\uff1a")


class NamingSentence(NamedTuple):
    brand: int
    """The brand's index among those that the finder was given."""
    text: str
    name: str
    """The name as the sentence writes it."""
    heading: str | None
    """The heading or the opening line that the sentence stands under."""
    span: tuple[int, int]
    """Where the sentence is in the answer, counted without white space."""


def unspaced(text: str) -> str:
    return "".join(text.split())


def naming_sentences(text: str, mentions: Sequence[Mention]) -> Iterator[NamingSentence]:
    """Yields the sentence around each of an answer's mentions, once for each brand.

    A name that is only the label of an item comes with the sentence that follows it.
    """
    if not mentions:
        return
    lines = [line for line in text.splitlines() if line.strip()]
    starts = [0, *accumulate(len(unspaced(line)) for line in lines)]
    listed_to: dict[int, int] = {}
    at = 0
    for mention in mentions:
        start = len(unspaced(text[: mention.start]))
        if start < listed_to.get(mention.brand, 0):
            continue
        name = text[mention.start : mention.end]
        while starts[at + 1] <= start:
            at += 1
        end = start + len(unspaced(name))
        # A name may itself run over a line's end.
        if end > starts[at + 1] or (_is_label(lines[at]) and _goes_on(lines[at : at + 2])):
            end = max(end, starts[at + 1] + 1)
        parts = [
            (low, high, part)
            for line, first in zip(lines[at : at + 2], starts[at:], strict=False)
            if first < end
            for low, high, part in _sentences_from(line, first)
            if low < end and high > start
        ]
        span = parts[0][0], parts[-1][1]
        listed_to[mention.brand] = span[1]
        words = " ".join(_plain(part) for *_, part in parts)
        yield NamingSentence(mention.brand, words, name, _heading(lines, at), span)


def _sentences_from(line: str, start: int) -> Iterator[tuple[int, int, str]]:
    """Yields a line's sentences with their spans. A bullet or number goes with the first."""
    bullet = BULLET.match(line)
    marker = bullet[0] if bullet else ""
    for sentence in sentences(line[len(marker) :]) or [""]:
        end = start + len(unspaced(marker + sentence))
        yield start, end, sentence
        start, marker = end, ""


def _plain(line: str) -> str:
    return plain_line(line.lstrip().lstrip("#"))


def _is_label(line: str) -> bool:
    words = _plain(line)
    return len(words.split()) <= _LONGEST_LABEL and not words.endswith(_ENDS) and "|" not in words


def _goes_on(pair: list[str]) -> bool:
    """Returns whether the second line says something of the first, and is not the next item."""
    depths = list(map(_depth, pair))
    return len(pair) == 2 and (depths[1] > depths[0] or (depths[0] <= _NUMBERED and not depths[1]))


def _depth(line: str) -> int:
    """Returns 0 for a line outside any list, and more the deeper the line is in one.

    A numbered line may be a heading, with bullets under it that are not indented.
    """
    bullet = BULLET.match(line)
    marker = 0 if not bullet else _NUMBERED if bullet[0].strip()[0].isdecimal() else _NUMBERED + 1
    return 3 * (len(line) - len(line.lstrip())) + marker


def _heading(lines: list[str], at: int) -> str | None:
    """Finds the nearest line above that is outside this line's list, if it leads into it."""
    depth = _depth(lines[at])
    above = (line for line in reversed(lines[:at]) if not depth or _depth(line) < depth)
    line = next((line for line in above if "|" not in line), "")
    words = _plain(line) if depth or _depth(line) <= _NUMBERED else ""
    if words.endswith(_COLONS):
        return sentences(words)[-1]
    is_heading = len(words.split()) <= _LONGEST_HEADING and not words.endswith(_ENDS)
    return words if words and is_heading else None
