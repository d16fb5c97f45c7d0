"""The businesses that answers name and the study does not track, and the trials that name each.

They are counted by the finder that `audit` uses, so that a name keeps its count once it is tracked.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from capture.garbage import collection_paused
from capture.study.brands import Brand, plain_domain
from citepanel.analysis.matching.ambiguous_names import is_english
from citepanel.analysis.matching.domains import link_match
from citepanel.analysis.matching.folding import FoldedText, cased_letters
from citepanel.analysis.matching.names import NameFinder
from citepanel.analysis.names.candidates import Candidate, gather_evidence, key_of, words_of
from citepanel.analysis.names.scoring import LIKELY, POSSIBLE, scores, spelling_of
from citepanel.analysis.sample import ANSWERED, Sample
from citepanel.tables.table import BATCH

MOST_NAMES = 1_000
_OWN_NAME_SHARE = 1 / 3
"""A longer name needs this share of a shorter one's answers, or it is a variant of that one."""
_LINES = pl.Schema(
    {"trial": pl.UInt32, "name": pl.String, "likely": pl.Boolean}
    | {"start": pl.Int64, "end": pl.Int64, "listed": pl.Boolean}
)


@dataclass(frozen=True)
class Suggestion:
    brand: Brand
    """The business as it would be tracked."""
    points: float
    answers: int
    """The answers that write it as a name. The finder may count it in more."""
    is_place: bool

    @property
    def is_likely(self) -> bool:
        return self.points >= LIKELY


def untracked_names(sample: Sample, brands: Sequence[Brand]) -> pl.DataFrame:
    """Returns the lines of `named_in` for the likeliest untracked businesses of a sample."""
    return named_in(sample, brands, suggestions_for(sample, brands)[:MOST_NAMES])


@collection_paused()
def suggestions_for(sample: Sample, brands: Sequence[Brand]) -> list[Suggestion]:
    """Returns the names that seem to be businesses, the likely and frequent ones first."""
    evidence = gather_evidence(sample)
    points = scores(evidence)
    tracked = _Tracked(brands)
    found = [
        Suggestion(brand, points[key], candidate.answers, candidate.is_place)
        for key, candidate in evidence.candidates.items()
        if points[key] >= POSSIBLE
        if not tracked.holds(brand := _brand(candidate, points[key] >= LIKELY))
    ]
    found.sort(key=lambda one: (not one.is_likely, -one.answers, -one.points, one.brand.name))
    return list(_distinct(_without_variants(found), brands))


@collection_paused()
def named_in(sample: Sample, brands: Sequence[Brand], found: list[Suggestion]) -> pl.DataFrame:
    """Returns a line for each trial and each suggestion that it names or lists as a Maps place.

    `start` and `end` give the first mention in the text, and are null if there is none.
    """
    finder = NameFinder([*(suggestion.brand for suggestion in found), *brands])
    places = sample.places.drop_nulls("name").group_by("trial").agg(places="name")
    answers = sample.trials.filter(ANSWERED).select("trial", pl.col("text").fill_null(""))
    answers = answers.join(places, on="trial", how="left", maintain_order="left")
    frames = [_LINES.to_frame()]
    for batch in answers.iter_slices(BATCH):
        lines = []
        for trial, text, names in batch.iter_rows():
            spans = {seen.brand: (seen.start, seen.end) for seen in reversed(finder.find(text))}
            listed = {seen.brand for name in names or () for seen in finder.find(name)}
            for at in sorted(at for at in {*spans, *listed} if at < len(found)):
                span, one = spans.get(at, (None, None)), found[at]
                lines.append((trial, one.brand.name, one.is_likely, *span, at in listed))
        frames.append(pl.DataFrame(lines, _LINES, orient="row"))
    return pl.concat(frames)


def shorter_names(name: str) -> Iterator[str]:
    """Yields the key of each shorter name that this one could hold."""
    words = words_of(name)
    for length in range(1, len(words)):
        for start in range(len(words) - length + 1):
            yield "".join(words[start : start + length])


class _Tracked:
    """The names and domains of the tracked brands, which no suggestion may take from them."""

    def __init__(self, brands: Sequence[Brand]) -> None:
        self._finder = NameFinder(brands)
        names = [name for brand in brands for name in brand.names]
        self._domains = [domain for brand in brands for domain in brand.domains]
        labels = [domain.partition(".")[0] for domain in self._domains if domain.count(".") == 1]
        self._keys = {*map(key_of, [*names, *self._domains, *labels])}
        self._keys.update(key for name in names for key in shorter_names(name))

    def holds(self, other: Brand) -> bool:
        return any(link_match(None, domain, self._domains) for domain in other.domains) or any(
            key_of(name) in self._keys or self._finder.find(name, is_prompt=True)
            for name in other.names
        )


def _brand(candidate: Candidate, is_likely: bool) -> Brand:
    name = spelling_of(candidate)
    initials = "".join(word[0] for word in name.split() if word[0].isupper())
    aliases = [initials] if initials in candidate.initials and len(initials) > 2 else []
    aliases = [alias for alias in aliases if not is_english(alias.lower())]
    try:
        domains = [plain_domain(domain) for domain, _ in candidate.domains.most_common(is_likely)]
    except ValueError:
        domains = []
    return Brand(name=name, aliases=aliases, domains=domains)


def _without_variants(found: list[Suggestion]) -> list[Suggestion]:
    """Leaves out a name that another stands for: Acme Pro beside a far more frequent Acme."""
    by_key = {key_of(one.brand.name): one for one in found}
    variants = {key_of(alias) for one in found for alias in one.brand.aliases}
    for key, longer in by_key.items():
        held = filter(None, map(by_key.get, shorter_names(longer.brand.name)))
        if any(_is_variant(longer, shorter, by_key.keys()) for shorter in held):
            variants.add(key)
    return [one for key, one in by_key.items() if key not in variants]


def _is_variant(longer: Suggestion, shorter: Suggestion, keys: Container[str]) -> bool:
    if longer.is_likely != shorter.is_likely:
        return shorter.is_likely
    if longer.answers < _OWN_NAME_SHARE * shorter.answers and not longer.is_place:
        return True
    name, (first, *rest) = shorter.brand.name, words_of(longer.brand.name)
    if longer.brand.name.casefold().startswith(f"{name.casefold()}."):
        return not is_english(name.lower())  # It is the name's web address.
    # A maker may stand before its product, as in Microsoft OneDrive.
    is_coined = not (name.istitle() or any(map(is_english, rest)))
    return is_coined and first in keys and tuple(rest) == words_of(name)


def _distinct(found: list[Suggestion], brands: Sequence[Brand]) -> Iterator[Suggestion]:
    """Gives each name, alias and domain to one suggestion only, as `audit` requires."""
    labels = {one.brand.label.casefold() for one in found}
    domains = {domain for brand in brands for domain in brand.domains}
    names = {_letters(name) for brand in brands for name in brand.names}
    for one in found:
        brand = one.brand
        if _letters(brand.name) in names:
            continue
        aliases = [alias for alias in brand.aliases if _letters(alias) not in names]
        own = [
            domain
            for domain in brand.domains
            if domain not in domains and (domain not in labels or domain == brand.name.casefold())
        ]
        names.update(map(_letters, [brand.name, *aliases]))
        domains.update(own)
        yield replace(one, brand=brand.model_copy(update={"aliases": aliases, "domains": own}))


def _letters(name: str) -> str:
    return cased_letters(FoldedText(name).text)


def longer_first(names: list[str]) -> list[str]:
    """Moves each name behind the longer ones that hold it, and otherwise keeps the order.

    The longest tracked name takes a mention, so the first names of this order have the same
    counts whether or not the later ones are tracked too.
    """
    holders = defaultdict(list)
    for at, name in enumerate(names):
        for key in shorter_names(name):
            holders[key].append(at)
    places = {name: max([at, *holders[key_of(name)]]) for at, name in enumerate(names)}
    return sorted(names, key=lambda name: (places[name], -len(words_of(name))))
