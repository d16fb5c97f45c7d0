"""How strongly the evidence says that a candidate is a business, in points.

The points were set on the answers that `benchmarks/suggestions.py` tunes on.
"""

from collections import defaultdict
from functools import cache
from importlib.resources import files
from math import fsum

import regex

from citepanel.analysis.matching.ambiguous_names import is_listed
from citepanel.analysis.matching.spellings import LEGAL_SUFFIX, legal_suffix
from citepanel.analysis.names.candidates import (
    POSSESSIVE,
    Candidate,
    Evidence,
    Vocabulary,
    key_of,
    words_of,
)
from citepanel.analysis.names.capitals import Language, Position
from citepanel.analysis.site_types.classifier import suffix_kind

LIKELY, POSSIBLE = 3.0, 2.0
"""The points that a name needs to be called likely, and to be suggested at all."""

_IN_SENTENCE = (Position.INSIDE, Position.AFTER_ARTICLE, Position.AFTER_PLACE_WORD)
_POSITION_POINTS = {
    **dict.fromkeys((*_IN_SENTENCE, Position.SELLER), 2.0),
    Position.LEAD: 1.5,
    Position.SUBJECT: 1.0,
    Position.OPENING: 0.5,
    Position.HEADING: 0.5,
}
_RARE = 0.1
"""A position in which a name has less than this share of its sightings is taken for chance."""
_VOUCHES = 2.5
"""The points with which a name vouches for the other items of its list."""
_MANY_PROMPTS = 3
_SHORT_FORM = regex.compile(r"(?=.{1,5}$)\p{Lu}+\p{Ll}{0,2}[\p{Lu}\d][\p{Lu}\d&-]*s?")
_AMOUNT = regex.compile(r"\p{L}{1,3}\d[\d.,]*(?:[kKmM]|bn)|(?:RM|Rp|Rs|USD|EUR|GBP)\d[\d.,]*")
"""A sum of money after its currency's letters, such as RM3k."""
_COINED = regex.compile(r"\p{Ll}\p{Lu}|\p{L}\.\p{L}{2}|\d\p{Lu}\p{Ll}|\p{Ll}\+")
_COMPASS = ("north", "south", "east", "west", "central", "greater", "downtown")


def spelling_of(candidate: Candidate) -> str:
    """Returns the commonest spelling. It keeps an `'s` that seems to be part of the name."""
    spellings = candidate.spellings
    if bare := [spelling for spelling in spellings if not POSSESSIVE.search(spelling)]:
        return max(bare, key=spellings.__getitem__)
    ((spelling, _),) = spellings.most_common(1)
    is_own = candidate.is_place or candidate.positions[Position.LEAD] or spellings.total() > 3
    is_own = is_own or any(f"{key_of(spelling)}s" in key_of(site) for site in candidate.domains)
    return spelling if is_own else POSSESSIVE.sub("", spelling)


def scores(evidence: Evidence) -> dict[str, float]:
    """Returns the points of each candidate, by its key."""
    own = {key: _own_points(candidate, evidence) for key, candidate in evidence.candidates.items()}
    shares = defaultdict(list)
    for peers in evidence.peers:
        vouching = [own.get(key, 0) >= _VOUCHES for key in peers]
        for key, vouches in zip(peers, vouching, strict=True):
            shares[key].append((sum(vouching) - vouches) / (len(peers) - 1))
    for key in shares.keys() & own.keys():
        # Among businesses a label is one too, and among other labels it is less likely to be.
        if share := fsum(shares[key]) / len(shares[key]):
            own[key] += min(3 * share, 2)
        elif not _in_sentence(evidence.candidates[key]):
            own[key] -= 0.5
    return own


def _own_points(candidate: Candidate, evidence: Evidence) -> float:
    name = spelling_of(candidate)
    if candidate.is_place:
        return 2 * LIKELY
    if _is_never_a_business(name, evidence) or any(map(suffix_kind, candidate.domains)):
        return -LIKELY
    sourced = 3 if candidate.domains else 1 if candidate.is_echoed else 0
    word_points = _word_points(name, candidate, evidence.vocabulary)
    return sourced + _position_points(candidate) + word_points


def _is_usual(candidate: Candidate, *positions: Position) -> bool:
    seen = sum(candidate.positions[position] for position in positions)
    return seen > 0 and seen >= _RARE * candidate.positions.total()


def _in_sentence(candidate: Candidate) -> int:
    return sum(candidate.positions[position] for position in _IN_SENTENCE)


def _seems_a_place(candidate: Candidate) -> bool:
    placed = 3 * candidate.positions[Position.AFTER_PLACE_WORD] >= max(_in_sentence(candidate), 1)
    return placed and not _is_usual(candidate, Position.LEAD, Position.SELLER)


def _position_points(candidate: Candidate) -> float:
    points = max(_POSITION_POINTS[at] for at in candidate.positions if _is_usual(candidate, at))
    if _seems_a_place(candidate):
        return points - 3.5
    is_subject = _is_usual(candidate, Position.SUBJECT, Position.SELLER)
    if is_subject and _is_usual(candidate, Position.LEAD):
        points += 1
    if len(candidate.prompts) >= _MANY_PROMPTS and _is_usual(candidate, *_IN_SENTENCE):
        points += 1
    return points - (2 * candidate.positions[Position.AFTER_ARTICLE] > _in_sentence(candidate))


def _word_points(name: str, candidate: Candidate, vocabulary: Vocabulary) -> float:
    """Gives points for words that could hardly be anything but a name, and takes some off."""
    words = regex.findall(r"[^\s&-]+", POSSESSIVE.sub("", name))
    if " " in name and legal_suffix(name):
        return 2
    if any(is_listed("institution_words", word.lower()) for word in words):
        return -2
    if penalty := _lower_case_penalty(name, candidate, vocabulary):
        return -penalty
    full = [word for word in words if not (_SHORT_FORM.fullmatch(word) or word.isdecimal())]
    if not full:
        return 0 if _is_usual(candidate, Position.SELLER) and name[-1] != "s" else -1.5
    if any(map(_COINED.search, full)):
        return 1.5
    return _dictionary_points(full, len(words), candidate, vocabulary)


def _dictionary_points(
    words: list[str], length: int, candidate: Candidate, vocabulary: Vocabulary
) -> float:
    """Gives points for words that are not ordinary, as far as the language lets that be told."""
    ((language, _),) = candidate.languages.most_common(1)
    is_in_prose = _is_usual(candidate, *_IN_SENTENCE, Position.SELLER)
    # An English label has capitals whatever its words, and a business's own word comes first.
    is_label = language is Language.ENGLISH and not is_in_prose
    if all(map(vocabulary.is_ordinary, words[:1] if is_label else words)):
        return 0 if is_in_prose else -1
    if words[0].lower() == words[0].upper():
        return -0.5
    if language is Language.ENGLISH:
        return 1
    if Position.LEAD not in candidate.positions:
        return 0.5 if is_in_prose else -0.5
    # Other languages but German give a capital only to the first word of a label.
    return 1.5 if length > 1 and language is Language.OTHER else 0


def _lower_case_penalty(name: str, candidate: Candidate, vocabulary: Vocabulary) -> float:
    """Returns the points to take off for words that the answers also write in lower case."""
    as_name = _in_sentence(candidate) + candidate.domains.total()
    as_words = 0 if name.islower() else vocabulary.uses(name)
    if as_words > (10 if as_name > 2 else 2) * as_name:
        return 3
    return 1 if 2 * as_words > as_name else 0


def _is_never_a_business(name: str, evidence: Evidence) -> bool:
    if LEGAL_SUFFIX.fullmatch(f" {name}") or _AMOUNT.fullmatch(name):
        return True
    words = words_of(name)
    if len(words) > 1 and words[-1].isdecimal():
        words = words[:-1]
    elif len(words) > 1 and words[0] in _COMPASS:
        words = words[1:]
        if (rest := evidence.candidates.get("".join(words))) and _seems_a_place(rest):
            return True
    key = "".join(words)
    return key in _places() or any(
        is_listed(word_list, key) for word_list in ("capitalised_words", "never_businesses")
    )


@cache
def _places() -> frozenset[str]:
    """Returns the keys of the countries and cities of the time zone database."""
    tables = (files("tzdata.zoneinfo").joinpath(name) for name in ("iso3166.tab", "zone.tab"))
    countries, zones = (
        [line.split("\t") for line in table.read_text("utf-8").splitlines() if line[0] != "#"]
        for table in tables
    )
    names = [row[1].partition(" (")[0] for row in countries]
    names += [part.replace("_", " ") for row in zones for part in row[2].split("/")]
    return frozenset(map(key_of, names))
