"""What the answers, their sources and their Maps places show of each possible name."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import polars as pl
import regex

from citepanel.analysis.matching.ambiguous_names import is_english, is_listed
from citepanel.analysis.matching.domains import is_shared, web_host
from citepanel.analysis.matching.folding import FoldedText
from citepanel.analysis.matching.spellings import legal_suffix
from citepanel.analysis.names.capitals import (
    Capitalised,
    Language,
    Position,
    capitalised_in,
    language_of,
    lower_case_words,
)
from citepanel.analysis.sample import ANSWERED, Sample
from citepanel.analysis.site_types.classifier import listed_kind
from extractors.addresses import split
from extractors.normaliser import site_of

POSSESSIVE = regex.compile(r"['\u2019]s$")
_OWNER = regex.compile(r"(.+?)['\u2019]s (.+)")
_TITLE_PARTS = regex.compile(r" [-|\u2013\u2014\u00b7] |: |[|\uff5c]")
_AROUND_A_NAME = regex.compile(r"^(?:get|try|use|join|the)|(?:app|hq)$")
_DERIVED = regex.compile(r"\w{4}(?:ing|ment|[st]ion|ity|ities|ness|ized|able)s?$")
_FIRST_IN_SENTENCE = (Position.OPENING, Position.SUBJECT, Position.SELLER)
_AFTER_OPENER = {"The": Position.AFTER_ARTICLE, "In": Position.AFTER_PLACE_WORD}
_ANSWERS_FOR_WORDS = 2_000
"""This many answers are enough to tell which words are written in lower case."""
_CACHE_SIZE = 2**16


@dataclass(slots=True)
class Candidate:
    """The evidence for one name, over all its spellings."""

    spellings: Counter[str] = field(default_factory=Counter)
    positions: Counter[Position] = field(default_factory=Counter)
    languages: Counter[Language] = field(default_factory=Counter)
    initials: set[str] = field(default_factory=set)
    answers: int = 0
    prompts: set[str] = field(default_factory=set)
    domains: Counter[str] = field(default_factory=Counter)
    """The domains that are clearly its own, among the sources of the answers that name it."""
    is_echoed: bool = False
    """Whether such a source is titled with the name, or its site is the name's first word."""
    is_place: bool = False

    def note(self, seen: Capitalised, language: Language) -> None:
        self.spellings[seen.words] += 1
        self.positions[seen.position] += 1
        self.languages[language] += 1
        if seen.initials:
            self.initials.add(seen.initials)


class Vocabulary:
    """The words that the answers write in lower case, which are ordinary words of any language."""

    def __init__(self, texts: pl.Series) -> None:
        self._step = len(texts) // _ANSWERS_FOR_WORDS + 1
        self._counts: Counter[str] = Counter()
        for text in texts.sample(len(texts) // self._step, seed=0):
            self._counts.update(lower_case_words(text))

    def uses(self, phrase: str) -> int:
        """Estimates how often the answers have these words in lower case."""
        words = phrase.lower().replace("-", " ").split()
        pairs = list(map(" ".join, pairwise(words)))
        return self._step * min(self._counts[part] for part in pairs or words)

    def is_ordinary(self, words: str) -> bool:
        return all(word in self._counts or _seems_english(word) for word in words.lower().split())


@lru_cache(maxsize=_CACHE_SIZE)
def _seems_english(word: str) -> bool:
    return is_english(word) or is_english(word.removesuffix("ly")) or bool(_DERIVED.search(word))


@dataclass(frozen=True)
class Evidence:
    candidates: dict[str, Candidate]
    """The candidates, by `key_of` their names."""
    peers: set[tuple[str, ...]]
    """The keys of the items of each list and series."""
    vocabulary: Vocabulary


@lru_cache(maxsize=_CACHE_SIZE)
def words_of(name: str) -> tuple[str, ...]:
    """Returns the words that a name's spellings share, folded."""
    name = POSSESSIVE.sub("", name.removesuffix(legal_suffix(name) if " " in name else ""))
    words = [word for word in regex.findall(r"\w+\+*", FoldedText(name).text) if word != "and"]
    return tuple(words[1:] if words[1:] and words[0] == "the" else words)


@lru_cache(maxsize=_CACHE_SIZE)
def key_of(name: str) -> str:
    return "".join(words_of(name))


def gather_evidence(sample: Sample) -> Evidence:
    answers = sample.trials.filter(ANSWERED).select(
        "trial", "prompt_id", pl.col("text").fill_null("")
    )
    evidence = Evidence(defaultdict(Candidate), set(), Vocabulary(answers["text"]))
    for parts in (
        sample.citations.select("trial", link=pl.struct("url", "site", "title")),
        sample.places.drop_nulls("name").select("trial", place=pl.struct("name", "website")),
    ):
        grouped = parts.group_by("trial").agg(pl.all())
        answers = answers.join(grouped, on="trial", how="left", maintain_order="left")
    for _, prompt_id, text, links, places in answers.iter_rows():
        sources = _Sources(links or [])
        named = _note_text(evidence, text, sources)
        for place in places or ():
            _note_place(evidence, named, place["name"], place["website"])
        for key, name in named.items():
            candidate = evidence.candidates[key]
            candidate.answers += 1
            candidate.prompts.add(prompt_id)
            sources.back(candidate, name)
    return evidence


class _Sources:
    """The names that one answer's cited sites and titles stand for."""

    def __init__(self, links: list[dict[str, str | None]]) -> None:
        self._domains: dict[str, str] = {}
        self._titled: defaultdict[str, set[str | None]] = defaultdict(set)
        for link in links:
            host = _host(link["url"]) if link["url"] else link["site"]
            if host and link["site"]:
                self._domains.update(_names_of_host(host, link["site"]))
            for key in _title_keys(link["title"] or ""):
                self._titled[key].add(host)

    def know(self, name: str) -> bool:
        return key_of(name) in self._domains or key_of(name) in self._titled

    def back(self, candidate: Candidate, name: str) -> None:
        key, first = key_of(name), words_of(name)[0]
        own = self._domains.get(key.rstrip("+"))
        own = own or (self._domains.get(f"{key}s") if POSSESSIVE.search(name) else None)
        of_first = self._domains.get(first)
        # A well-known site, such as microsoft.com, has many products and belongs to none of them.
        if of_first and of_first in self._titled.get(key, ()) and not listed_kind(of_first):
            own = own or of_first
        if own:
            candidate.domains[own] += 1
        if key in self._titled or (of_first and not is_english(first)):
            candidate.is_echoed = True


@lru_cache(maxsize=_CACHE_SIZE)
def _host(url: str) -> str | None:
    host = web_host(url)
    return host and host.removeprefix("www.")


@lru_cache(maxsize=_CACHE_SIZE)
def _names_of_host(host: str, site: str) -> dict[str, str]:
    """Returns the domain that each key would own: `googledrive` owns drive.google.com."""
    label = key_of(site.partition(".")[0])
    names = dict.fromkeys((_AROUND_A_NAME.sub("", label), label, key_of(site)), site)
    if host.endswith(f".{site}"):
        names[label + key_of(host.removesuffix(site))] = host
    return names


@lru_cache(maxsize=_CACHE_SIZE)
def _title_keys(title: str) -> list[str]:
    """Returns the keys of a title's first and last parts, where a site puts its name."""
    parts = _TITLE_PARTS.split(title)
    return [key_of(part) for part in {parts[0], parts[-1]} if len(part.split()) <= 5]


def _note_text(evidence: Evidence, text: str, sources: _Sources) -> dict[str, str]:
    """Notes one answer's candidates, and returns a spelling of each by its key."""
    language = language_of(text)
    found, peers = capitalised_in(text, language)
    named = {}
    found = list(_without_openers(found, evidence.vocabulary, sources))
    for seen in _without_owners(found, evidence.vocabulary, sources):
        if len(key := key_of(seen.words)) > 1:
            evidence.candidates[key].note(seen, language)
            named[key] = seen.words
    evidence.peers.update(tuple(map(key_of, items)) for items in peers)
    return named


def _without_openers(
    found: list[Capitalised], vocabulary: Vocabulary, sources: _Sources
) -> Iterator[Capitalised]:
    """Takes off the ordinary word that opens a sentence before a name, as in "Try Acme"."""
    elsewhere = {seen.words for seen in found if seen.position not in _FIRST_IN_SENTENCE}
    for seen in found:
        first, _, rest = seen.words.partition(" ")
        if not (rest[:1].isalpha() and seen.position in _FIRST_IN_SENTENCE):
            yield seen
            continue
        is_opener = is_listed("opening_words", first.lower()) or (
            seen.position is Position.OPENING and vocabulary.is_ordinary(first)
        )
        is_known = seen.words in elsewhere or sources.know(seen.words)
        if is_opener and first.istitle() and not is_known:
            position = _AFTER_OPENER.get(first, Position.INSIDE)
            yield Capitalised(rest.removeprefix("of "), position, seen.initials)
        elif rest.isupper() and not is_known:
            yield seen
        else:  # The later words have capitals that the sentence's start does not explain.
            yield seen._replace(position=Position.INSIDE)


def _without_owners(
    found: list[Capitalised], vocabulary: Vocabulary, sources: _Sources
) -> Iterator[Capitalised]:
    """Parts Google's Gemini into two names, and leaves Joe's Pizza whole."""
    every = {seen.words for seen in found}
    for seen in found:
        parts = _OWNER.fullmatch(seen.words)
        if not parts or seen.position is Position.LEAD or sources.know(seen.words):
            yield seen
        elif parts[1] in every or sources.know(parts[1]) or not vocabulary.is_ordinary(parts[2]):
            yield Capitalised(parts[1], seen.position)
            yield Capitalised(parts[2], Position.INSIDE)
        else:
            yield seen


def _note_place(evidence: Evidence, named: dict[str, str], listed: str, site: str | None) -> None:
    """Credits a Maps place to the name that the answer gives it, or else makes it a candidate."""
    name = " ".join("".join(filter(str.isprintable, " ".join(listed.split()))).split())
    name = _TITLE_PARTS.split(name)[0].strip()
    words = words_of(name)
    if not any(map(str.isalpha, key_of(name))):
        return
    # One word alone may be the town or the trade.
    openings = ("".join(words[:end]) for end in range(len(words), min(len(words), 2) - 1, -1))
    key = next((key for key in openings if key in named), key_of(name))
    candidate = evidence.candidates[key]
    if key not in named:
        candidate.spellings[name] += 1
        named[key] = name
    candidate.is_place = True
    if site and (host := _host(site)) and _is_own_website(site, host, words):
        candidate.domains[host] += 1


def _is_own_website(url: str, host: str, words: tuple[str, ...]) -> bool:
    """Returns whether a place's website is its own, and not its page on another's site."""
    if key_of(host).startswith("".join(words[:2])):
        return True
    is_home_page = not split(url).path.strip("/")
    return is_home_page and not is_shared(host) and not listed_kind(site_of(url) or "")
