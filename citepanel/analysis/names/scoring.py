"""How strongly the evidence says that a candidate is a business, in points.

The points were set on the answers that `benchmarks/suggestions.py` tunes on.
"""

from collections import defaultdict
from functools import cache
from importlib.resources import files

import regex

from citepanel.analysis.matching.ambiguous_names import is_listed
from citepanel.analysis.matching.spellings import legal_suffix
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
    **dict.fromkeys(_IN_SENTENCE, 2.0),
    Position.LEAD: 1.5,
    Position.SUBJECT: 1.0,
    Position.OPENING: 0.5,
    Position.HEADING: 0.5,
}
_RARE = 0.1
"""A position in which a name has less than this share of its sightings is taken for chance."""
_PEER_POINTS = 2.0
_SHORT_FORM = regex.compile(r"(?=.{1,5}$)\p{Lu}\p{Ll}{0,2}[\p{Lu}\d][\p{Lu}\d&-]*s?")
_COINED = regex.compile(r"\p{Ll}\p{Lu}|\p{L}\.\p{Ll}|\d\p{Lu}\p{Ll}|\p{Ll}\+")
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
    own = {
        key: _own_points(candidate, evidence.vocabulary)
        for key, candidate in evidence.candidates.items()
    }
    shares = defaultdict(list)
    for peers in evidence.peers:
        likely = [own.get(key, 0) >= LIKELY for key in peers]
        for key, is_likely in zip(peers, likely, strict=True):
            shares[key].append((sum(likely) - is_likely) / (len(peers) - 1))
    # A list of businesses vouches for its other items.
    return {
        key: points + _PEER_POINTS * sum(shares[key]) / max(len(shares[key]), 1)
        for key, points in own.items()
    }


def _own_points(candidate: Candidate, vocabulary: Vocabulary) -> float:
    name = spelling_of(candidate)
    if candidate.is_place:
        return 2 * LIKELY
    if _is_never_a_business(name) or any(map(suffix_kind, candidate.domains)):
        return -LIKELY
    sourced = 3 if candidate.domains else 1 if candidate.is_echoed else 0
    return sourced + _position_points(candidate) + _word_points(name, candidate, vocabulary)


def _position_points(candidate: Candidate) -> float:
    positions = candidate.positions
    usual = [place for place, count in positions.items() if count >= _RARE * positions.total()]
    points = max(_POSITION_POINTS[place] for place in usual)
    if positions[Position.LEAD] and positions[Position.SUBJECT]:
        points += 1
    in_sentence = sum(positions[place] for place in _IN_SENTENCE)
    if 2 * positions[Position.AFTER_PLACE_WORD] >= max(in_sentence, 1):
        return points - 3.5
    return points - 1.5 * (2 * positions[Position.AFTER_ARTICLE] > in_sentence)


def _word_points(name: str, candidate: Candidate, vocabulary: Vocabulary) -> float:
    """Gives points for words that could hardly be anything but a name, and takes some off."""
    words = regex.findall(r"[^\s&-]+", POSSESSIVE.sub("", name))
    in_sentence = sum(candidate.positions[place] for place in _IN_SENTENCE)
    if " " in name and legal_suffix(name):
        return 2
    if any(is_listed("institution_words", word.lower()) for word in words):
        return -2
    if vocabulary.uses(name) > 2 * (in_sentence + candidate.domains.total()):
        return -3
    full = [word for word in words if not (_SHORT_FORM.fullmatch(word) or word.isdecimal())]
    if not full:
        return -1.5
    if any(map(_COINED.search, full)):
        return 1.5
    if all(map(vocabulary.is_ordinary, full)):
        return -0.5 if in_sentence >= _RARE * candidate.positions.total() else -1.5
    if candidate.languages.most_common(1)[0][0] is Language.ENGLISH:
        return 1 if name.lower() != name.upper() else 0
    # Most other languages give a capital only to the first word of a label.
    return 1.5 if len(words) > 1 and Position.LEAD in candidate.positions else -0.5


def _is_never_a_business(name: str) -> bool:
    words = words_of(name)
    if len(words) > 1 and (words[0] in _COMPASS or words[-1].isdecimal()):
        words = words[1:] if words[0] in _COMPASS else words[:-1]
    key = "".join(words)
    return key in _places() or any(
        is_listed(word_list, key) for word_list in ("capitalised_words", "place_words")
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
