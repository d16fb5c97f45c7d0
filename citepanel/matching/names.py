"""Where an answer names the tracked brands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from operator import attrgetter

from capture.errors import InputError
from capture.study.brands import Brand
from citepanel.matching.folding import Folded, cased_letters
from citepanel.matching.patterns import NamePattern, pattern_of

_ADDRESS = re.compile(r"https?://(?:www\.)?([\w\-.~:/?#@!$&+,;=%]*)", re.ASCII)


@dataclass(frozen=True, slots=True)
class Mention:
    brand: int
    """Its index among the finder's brands."""
    name: str
    """The name or alias as the user typed it."""
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class _Name:
    brand: int
    typed: str
    form: NamePattern
    letters: str | None
    """What a match must spell, capitals included, if the name is case-sensitive."""


class NameFinder:
    def __init__(self, brands: Sequence[Brand]) -> None:
        self._names = [
            _Name(index, name, pattern_of(name), cased_letters(name) if exact else None)
            for index, brand in enumerate(brands)
            for name in brand.names
            for exact in [brand.is_case_sensitive(name)]
        ]
        _check_distinct(self._names, brands)

    def find(self, text: str) -> list[Mention]:
        """In the order of the text. Of two names that overlap, only the longer is given."""
        folded = Folded(text)
        plain = folded.text
        mentions = [
            mention
            for name in self._names
            if name.form.head in plain
            for mention in _mentions(name, folded, text)
        ]
        return _without_overlaps(mentions) if len(mentions) > 1 else mentions


def _mentions(name: _Name, folded: Folded, text: str) -> Iterator[Mention]:
    plain, form = folded.text, name.form
    for place in form.starts.finditer(plain, plain.find(form.head)):
        if match := form.pattern.match(plain, place.start()):
            start, end = folded.original_span(*match.span())
            is_as_typed = name.letters is None or cased_letters(text[start:end]) == name.letters
            if is_as_typed and not _is_in_address(text, start, form.is_domain):
                yield Mention(name.brand, name.typed, start, end)


def _is_in_address(text: str, at: int, is_domain: bool) -> bool:
    """A link is a citation, not a mention, unless it is on show and its host is the name."""
    start = text.rfind("http", text.rfind(" ", 0, at) + 1, at)
    address = _ADDRESS.match(text, start) if start >= 0 else None
    if not address or at >= address.end():
        return False
    return not is_domain or at != address.start(1) or text.endswith("](", 0, start)


def _without_overlaps(mentions: list[Mention]) -> list[Mention]:
    mentions.sort(key=attrgetter("start"))
    if all(first.end <= second.start for first, second in pairwise(mentions)):
        return mentions
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(mentions, key=lambda mention: mention.start - mention.end):
        if taken.isdisjoint(span := range(mention.start, mention.end)):
            taken.update(span)
            kept.append(mention)
    return sorted(kept, key=attrgetter("start"))


def _check_distinct(names: list[_Name], brands: Sequence[Brand]) -> None:
    for first, second in combinations(names, 2):
        if first.brand == second.brand or first.form.key != second.form.key:
            continue
        if first.letters is None or second.letters is None or first.letters == second.letters:
            raise InputError(
                f'"{second.typed}" is a name of two brands, {brands[first.brand].label} and '
                f"{brands[second.brand].label}, so a mention could be of either. "
                "Keep it for one of them, or make the two one brand with aliases."
            )
