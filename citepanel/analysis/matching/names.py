"""Where an answer names the tracked brands."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from operator import attrgetter

from capture.errors import InputError
from capture.study.brands import Brand
from citepanel.analysis.matching.disambiguation import Spelling
from citepanel.analysis.matching.folding import FoldedText
from citepanel.analysis.matching.patterns import LETTERS
from citepanel.analysis.matching.spellings import spellings_of

_ADDRESS = re.compile(r"https?://(?:www\.)?([\w\-.~:/?#@!$&+,;=%]*)", re.ASCII)
_ELLIPSIS = "\u2026"
_FEW_SPELLINGS = 60
"""Up to this many, looking for each spelling is quicker than listing the text's words."""
_OF_TWO_BRANDS = "it could be either of two tracked brands"


@dataclass(frozen=True, slots=True)
class Mention:
    """One place in a text where a brand's name seems to stand."""

    brand: int
    """The brand's index among those that the finder was given."""
    name: str
    """The name or alias as the user typed it."""
    start: int
    end: int
    is_derived: bool = False
    """Whether the text spells the name otherwise, apart from capitals and typography."""
    objection: str | None = None
    """The reason why the mention is not counted, if any, as a clause that starts with "it"."""


class NameFinder:
    def __init__(self, brands: Sequence[Brand]) -> None:
        self._spellings = [
            (index, Spelling(name, text, bool(number), brand.is_case_sensitive(name)))
            for index, brand in enumerate(brands)
            for name in brand.names
            for number, text in enumerate(spellings_of(name))
        ]
        _check_distinct(self._spellings, brands)
        self._by_first_word: defaultdict[str, list[int]] = defaultdict(list)
        for at, (_, spelling) in enumerate(self._spellings):
            for word in spelling.pattern.first_words or [""]:
                self._by_first_word[word].append(at)

    def find(self, text: str, *, is_prompt: bool = False) -> list[Mention]:
        """Return the mentions that count.

        A prompt is often typed without capitals, so it needs none.
        """
        return [mention for mention in self.candidates(text, is_prompt) if not mention.objection]

    def candidates(self, text: str, is_prompt: bool = False) -> list[Mention]:
        """Return every mention, counted or not, in the order of the text. No two overlap."""
        folded = FoldedText(text)
        plain = folded.text
        mentions = [
            mention
            for brand, spelling in self._worth_trying(plain)
            if spelling.pattern.head in plain
            for mention in _mentions(brand, spelling, folded, text, is_prompt)
        ]
        return _without_overlaps(mentions) if len(mentions) > 1 else mentions

    def _worth_trying(self, plain: str) -> list[tuple[int, Spelling]]:
        if len(self._spellings) <= _FEW_SPELLINGS:
            return self._spellings
        words = self._by_first_word.keys() & {"", *LETTERS.findall(plain)}
        places = {at for word in words for at in self._by_first_word[word]}
        return [self._spellings[at] for at in sorted(places)]


def mention_context(text: str, mention: Mention, width: int = 60) -> str:
    """Return the mention on one line, with up to `width` characters on each side."""
    return context_of(text, mention.start, mention.end, width)


def context_of(text: str, start: int, end: int, width: int) -> str:
    start, end = max(start - width, 0), end + width
    shown = "".join(
        letter if letter.isprintable() else " " * letter.isspace() for letter in text[start:end]
    )
    return _ELLIPSIS * (start > 0) + " ".join(shown.split()) + _ELLIPSIS * (end < len(text))


def _mentions(
    brand: int, spelling: Spelling, folded: FoldedText, text: str, is_prompt: bool
) -> Iterator[Mention]:
    plain, pattern = folded.text, spelling.pattern
    for candidate in pattern.starts.finditer(plain, plain.find(pattern.head)):
        if match := pattern.any_spacing.match(plain, candidate.start()):
            start, end = folded.original_span(*match.span())
            if _is_in_address(text, start, pattern.is_domain):
                continue
            if judged := spelling.judge(text, start, end, is_prompt):
                yield Mention(brand, spelling.name, start, *judged)


def _is_in_address(text: str, at: int, is_domain: bool) -> bool:
    """Return whether a match is part of a link, which makes it a citation and not a mention.

    A link whose address is on show, and whose host is the name, is still a mention.
    """
    start = text.rfind("http", text.rfind(" ", 0, at) + 1, at)
    address = _ADDRESS.match(text, start) if start >= 0 else None
    if not address or at >= address.end():
        return False
    return not is_domain or at != address.start(1) or text.endswith("](", 0, start)


def _without_overlaps(mentions: list[Mention]) -> list[Mention]:
    """Where mentions overlap, keep one that counts over one that does not, and then the longer."""
    mentions.sort(key=attrgetter("start"))
    if all(first.end <= second.start for first, second in pairwise(mentions)):
        return mentions
    counted = [mention for mention in mentions if not mention.objection]
    typed = [mention for mention in counted if not mention.is_derived]
    starts, ends = (
        {getattr(mention, edge): mention.brand for mention in typed} for edge in ("start", "end")
    )
    owners = {(mention.start, mention.end): set[int]() for mention in counted}
    for mention in counted:
        owners[mention.start, mention.end].add(mention.brand)
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(mentions, key=_precedence):
        span = range(mention.start, mention.end)
        if not taken.isdisjoint(span):
            continue
        if mention.is_derived and not mention.objection:
            # "Smith and Jones" is not Smith & Jones where Smith and Jones are both tracked.
            if not {starts.get(span.start), ends.get(span.stop)} & {None, mention.brand}:
                continue
            if len(owners[span.start, span.stop]) > 1:
                mention = replace(mention, objection=_OF_TWO_BRANDS)
        taken.update(span)
        kept.append(mention)
    return sorted(kept, key=attrgetter("start"))


def _precedence(mention: Mention) -> tuple[bool, int, bool]:
    return bool(mention.objection), mention.start - mention.end, mention.is_derived


def _check_distinct(spellings: list[tuple[int, Spelling]], brands: Sequence[Brand]) -> None:
    """Refuse a name that belongs to two brands."""
    typed = [(brand, spelling) for brand, spelling in spellings if not spelling.is_derived]
    for (brand, first), (other, second) in combinations(typed, 2):
        if brand == other or (first.pattern.key, first.accents) != (
            second.pattern.key,
            second.accents,
        ):
            continue
        if not (first.case_sensitive and second.case_sensitive) or first.letters == second.letters:
            raise InputError(
                f'"{second.name}" is a name of two brands, {brands[brand].label} and '
                f"{brands[other].label}, so a mention could be of either. "
                "Keep it for one of them, or make the two one brand with aliases."
            )
