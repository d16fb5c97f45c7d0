"""The names that must not be published, and finding them in a text or an address."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cache
from importlib import resources
from itertools import accumulate

from citepanel.coding.publishing.spellings import (
    decoded,
    folded,
    in_unicode,
    readings,
    squashed,
    unpacked,
    words,
)

_HOST = re.compile(r"(?<![\w-])[\w-]+(?:\.[\w-]+)+")
_SHORTEST = 3
"""Letters. In a text, anything shorter is no name."""
_SURE_IN_ADDRESS, _SURE_IN_WORD = 4, 6
"""From this length on, a name counts even where it is joined to other letters."""
_MAX_LABELS = 6


class Names:
    def __init__(
        self,
        sites: Iterable[str],
        names: Iterable[str] = (),
        *,
        domains_only: Iterable[str] = (),
        trade_words: Iterable[str] = (),
        ordinary: Iterable[str] = (),
    ) -> None:
        """A site is known by its domain and by that domain's first label."""
        sites, excused = list(sites), set(map(squashed, ordinary))
        self._domains = {form: site for site in (*domains_only, *sites) for form in _forms(site)}
        labels = {squashed(form.partition(".")[0]): site for site in sites for form in _forms(site)}
        given = {squashed(name): name for name in names}
        trade = "|".join(filter(None, map(squashed, trade_words))) or "(?!)"
        is_trade = re.compile(rf"(?:{trade}|\d)+").fullmatch
        telling = {
            label: site
            for label, site in labels.items()
            if not (label in own_words() or is_trade(label) or _is_short(label))
        }
        self._in_text = _Index({k: v for k, v in (telling | given).items() if k not in excused})
        self._in_address = _Index(labels | given)
        sought = {site for label, site in labels.items() if label in self._in_text.owners}
        self.ordinary = sorted(set(labels.values()) - sought)
        """The sites whose names are ordinary words, so that only their domains are looked for."""

    def in_text(self, text: str, allowed: Container[str] = ()) -> str | None:
        """Whose name it holds, outside those of the `allowed` sites."""

        def without_site(match: re.Match[str]) -> str:
            host = match[0].rstrip("_-")
            own = next((run for run in _runs(host) if host.endswith(run) and run in allowed), "")
            return host.removesuffix(own)

        for reading in (_HOST.sub(without_site, one) for one in readings(text)):
            if found := self._domain_in(reading) or self._in_text.find(reading, _in_word):
                return found
        return None

    def in_site(self, site: str, *, is_well_known: bool) -> str | None:
        """By name alone: seo.com.my starts like seo.com, but is another site.

        A well-known one must have the very name, since linkedin.com does not give linked.my away.
        """
        if is_well_known:
            return self._in_text.owners.get(squashed(site.partition(".")[0]))
        found = (self._in_text.find(one, _in_word) for one in readings(site))
        return next(filter(None, found), None)

    def in_address(self, part: str) -> str | None:
        """Any doubt counts here, since all that it costs is a path."""
        for reading in (one for text in (part, *unpacked(part)) for one in readings(text)):
            if found := self._domain_in(reading) or self._in_address.find(reading, _anywhere):
                return found
        return None

    def _domain_in(self, text: str) -> str | None:
        runs = (run for host in _HOST.findall(text) for run in _runs(host))
        return next(filter(None, map(self._domains.get, runs)), None)


def _forms(site: str) -> set[str]:
    plain = folded(decoded(site))
    return {site.lower(), plain, folded(".".join(map(in_unicode, plain.split("."))))}


def _runs(host: str) -> Iterator[str]:
    labels = host.strip("_-").split(".")
    for start in range(len(labels)):
        for end in range(start + 2, min(start + _MAX_LABELS, len(labels)) + 1):
            yield ".".join(labels[start:end])


def _is_short(name: str) -> bool:
    return len(name) < (_SHORTEST if name.isascii() else 2)


def _in_word(name: str, word: str | None) -> bool:
    """`word` is the one that it lies within, if it lies within one."""
    if not name.isascii():
        return True
    return len(name) >= _SURE_IN_WORD and word is not None and word not in own_words()


def _anywhere(name: str, _: str | None) -> bool:
    return len(name) >= _SURE_IN_ADDRESS or not name.isascii()


class _Index:
    """Squashed names by their first letters: a study may withhold thousands."""

    def __init__(self, owners: Mapping[str, str]) -> None:
        self.owners = {name: owner for name, owner in owners.items() if name}
        starts = defaultdict(list)
        for name in self.owners:
            starts[name[:2]].append(name)
        self._starts = {start: tuple(names) for start, names in starts.items()}

    def find(self, text: str, counts_within: Callable[[str, str | None], bool]) -> str | None:
        parts = words(text)
        if whole := next(filter(None, map(self.owners.get, parts)), None):
            return whole
        joined, ends = "".join(parts), [0, *accumulate(map(len, parts))]
        for at in range(len(joined) - 1):
            names = self._starts.get(joined[at : at + 2], ())
            for name in names if joined.startswith(names, at) else ():
                if not joined.startswith(name, at):
                    continue
                index, end = bisect_right(ends, at) - 1, at + len(name)
                word = parts[index] if end <= ends[index + 1] else None
                if (at == ends[index] and end in ends) or counts_within(name, word):
                    return self.owners[name]
        return None


@cache
def own_words() -> frozenset[str]:
    """Those of a package's own headings and sentences."""
    return frozenset(
        resources.files(__package__).joinpath("own_words.txt").read_text("utf-8").split()
    )
