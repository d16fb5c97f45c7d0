"""Whether words that look like a name are the brand, or only ordinary words."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import regex

from citepanel.analysis.matching.ambiguous_names import (
    is_english,
    is_frequent,
    is_listed,
    is_short,
    is_written_as_a_word,
)
from citepanel.analysis.matching.folding import FoldedText, accents_of, cased_letters
from citepanel.analysis.matching.patterns import pattern_of
from citepanel.analysis.matching.spellings import LEGAL_SUFFIX, legal_suffix

_LONG_NAME_LETTERS = 12
"""The length from which words that are run together are the name, even in lower case."""
_SHORT_WORD_LETTERS = 4
"""The length up to which a word without its accents is often another word of its language."""
_CONTEXT_LENGTH = 60

_AND = regex.compile(r"&amp;|\band\b", regex.IGNORECASE)
_VIETNAMESE = regex.compile("[\u01a0\u01a1\u01af\u01b0\u1ea0-\u1ef9\u0309\u031b\u0323]")
_DOMAIN_ENDING = regex.compile(r"\.[a-z]{2,}\b")
_IN_SENTENCE = regex.compile(
    r"(?r)(?:\b(?:\p{Ll}[\p{L}']*|Try|Use|Choose|Consider|At|With)|[\p{L}*)],)[ \xa0][*_\[]*$"
)
_IN_TITLE = regex.compile(r"[*_]*(?:[ \xa0][*_]*(?:(?:of (?:the )?)?\p{Lu}|\p{Sc}?\d)|-\p{L})")
_AFTER_ARTICLE = regex.compile(r"(?r)\b(?:the|an?|your|my|our|this|each|per) [*_]*$")
_AFTER_CAPITAL = regex.compile(r"(?r)[\p{L},] \p{Lu}\p{L}*[ \xa0-][*_]*$")
"""Matches backwards where the word before has a capital, but does not start its sentence."""
_PROSE_FOLLOWS = regex.compile(r"[*_]*(?:['\u2019]s)?[ \xa0]\p{Ll}")
_ACTS_AS_A_FIRM = regex.compile(
    r"[*_]* (?:also )?(?:sells|offers|charges|owns|operates|manufactures|speciali[sz]es|launched"
    r"|announced|acquired|was founded)\b"
)
_WEEKDAY = regex.compile(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?\b")
_BEFORE_A_DAY = regex.compile(r"(?ri)\b(?:every|next|last|this|each|until|cyber) $")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\p{Ll}*\.?"
_AFTER_A_DAY = regex.compile(
    rf" (?:morning|afternoon|evening|night|\d[\d:.]* ?[ap]\.?m)|,? (?:{_MONTH} \d|\d\d? {_MONTH})"
)
_BEFORE_A_PLACE = regex.compile(r"(?ri)\b(?:in|near|around|across|outside|downtown|di) [*_]*$")

_A_PLACE = "it may be a place"
_A_DAY = "it is the day of the week"
_LOWER_CASE = "it is in lower case, as an ordinary word would be"
_ORDINARY = "it may be an ordinary word or phrase"
_OTHER_ACCENTS = "it has other marks, which make another word in Vietnamese"


class _Risk(Enum):
    """How easily a spelling could be something other than the brand."""

    NONE = auto()
    IN_LOWER_CASE = auto()
    UNLESS_SET_APART = auto()
    ALWAYS = auto()


class _MatchTraits(NamedTuple):
    """What can be told of a match from its own letters, without the text around it."""

    is_derived: bool
    risk: _Risk
    has_other_accents: bool
    is_phrase: bool
    keeps_capitals: bool
    """Whether the match has the name's capitals. A phrase with only its first capital does not."""


class Spelling:
    """One spelling of a name. The name as typed counts more readily than one derived from it."""

    def __init__(self, name: str, text: str, is_derived: bool, case_sensitive: bool) -> None:
        self.name, self.is_derived, self.case_sensitive = name, is_derived, case_sensitive
        self.pattern, self.accents, self.letters = (
            pattern_of(text),
            accents_of(text),
            _letters(text),
        )
        self._text = text
        self._is_weekday = bool(_WEEKDAY.fullmatch(text.title()))
        self._suffix = _letters(legal_suffix(name)).lower()
        self._is_shortened = bool(self._suffix) and not legal_suffix(text)
        self._cached_traits = lru_cache(maxsize=1024)(self._traits_of)

    def judge(
        self, text: str, start: int, end: int, is_prompt: bool
    ) -> tuple[int, bool, str | None] | None:
        """Return a match's end, whether its spelling is derived, and any reason not to count it.

        Returns None if the match is another word altogether.
        """
        matched = text[start:end]
        if (traits := self._cached_traits(matched, is_prompt)) is None:
            return None
        if traits.has_other_accents and self._is_other_vietnamese(text, start, end, traits):
            return end, True, _OTHER_ACCENTS
        if self._is_shortened and (suffix := LEGAL_SUFFIX.match(text, end)):
            is_named = is_prompt or not matched.islower()
            if is_named and _letters(suffix[0]).lower() == self._suffix:
                return suffix.end(), True, None
        if self._is_weekday and _is_a_day(text, start, end):
            return end, traits.is_derived, _A_DAY
        if self._is_shortened and _BEFORE_A_PLACE.search(
            text, max(start - _CONTEXT_LENGTH, 0), start
        ):
            return end, True, _A_PLACE
        return end, traits.is_derived, _objection(traits, text, start, end)

    def _traits_of(self, matched: str, is_prompt: bool) -> _MatchTraits | None:
        if self.case_sensitive and _letters(matched) != self.letters:
            return None
        accents = accents_of(matched)
        if set(accents) - set(self.accents) and set(self.accents) - set(accents):
            return None
        plain = FoldedText(matched).text
        words = regex.findall(r"[\w']+", _AND.sub(" ", plain).replace("_", " "))
        has_own_gaps = bool(self.pattern.as_typed.fullmatch(plain))
        is_respelt = self.is_derived or not has_own_gaps
        is_derived = is_respelt or accents != self.accents
        if not is_derived:
            is_word = is_written_as_a_word(self._text, matched) and _are_ordinary(words)
            risk = _Risk.IN_LOWER_CASE if is_word and not is_prompt else _Risk.NONE
        elif len(words) < len(self.pattern.words):
            risk = self._risk_of_joining(matched, words, is_prompt)
        else:
            risk = self._risk(matched, words, is_respelt, is_prompt)
        # `&amp;` is as sure as `&`, but is still a spelling for the user to see.
        is_derived |= "&amp;" in plain and "&amp;" not in self.name
        is_phrase = len(words) > 1
        is_prose = is_phrase and matched[1:].islower() and not self._text[1:].islower()
        return _MatchTraits(is_derived, risk, accents != self.accents, is_phrase, not is_prose)

    def _risk_of_joining(self, matched: str, words: list[str], is_prompt: bool) -> _Risk:
        if len(self.letters) < 3:
            return _Risk.ALWAYS
        if _letters(matched) == self.letters and regex.search(r"\p{Ll}\p{Lu}", matched):
            return _Risk.NONE
        joined = [word for word in words if word not in self.pattern.words]
        if any(map(is_english, joined)) or is_short(matched):
            return _Risk.ALWAYS
        if _are_ordinary(self.pattern.words):
            return (
                _Risk.UNLESS_SET_APART if len(self.letters) > _SHORT_WORD_LETTERS else _Risk.ALWAYS
            )
        return (
            _Risk.NONE
            if is_prompt or len(self.letters) >= _LONG_NAME_LETTERS
            else _Risk.IN_LOWER_CASE
        )

    def _risk(self, matched: str, words: list[str], is_respelt: bool, is_prompt: bool) -> _Risk:
        if is_short(_AND.sub("", matched)):
            return self._risk_of_short(matched) if is_respelt else _Risk.ALWAYS
        needs_capitals = not (is_prompt or self._text.islower())
        if len(words) > 1:
            swaps_and = ("&" in matched) != ("&" in self._text)
            if _are_ordinary(words) or (swaps_and and all(map(is_frequent, words))):
                return _Risk.UNLESS_SET_APART
            needs_capitals &= is_respelt or all(map(is_english, words))
        elif is_listed("capitalised_words", word := "".join(words)):
            return _Risk.ALWAYS
        elif accents_of(matched) != self.accents:
            # The whole dictionary would refuse Nestle.
            if is_frequent(word):
                return _Risk.ALWAYS
            if len(word) <= _SHORT_WORD_LETTERS:
                return _Risk.UNLESS_SET_APART
        elif is_english(word):
            # In a prompt, a rarer word that is often a brand, such as stripe, is taken for it.
            is_brand = is_listed("common_words", word) and not is_listed("frequent_words", word)
            return _Risk.NONE if is_prompt and is_brand else _Risk.UNLESS_SET_APART
        return _Risk.IN_LOWER_CASE if needs_capitals else _Risk.NONE

    def _risk_of_short(self, matched: str) -> _Risk:
        letters = _letters(matched)
        if len(letters) < 3 or letters != self.letters or letters == "The":
            return _Risk.ALWAYS
        if letters.isdecimal() or is_listed("capitalised_words", letters.lower()):
            return _Risk.ALWAYS
        is_initials = letters.isupper() and not is_english(letters.lower())
        return _Risk.NONE if is_initials else _Risk.UNLESS_SET_APART

    def _is_other_vietnamese(self, text: str, start: int, end: int, traits: _MatchTraits) -> bool:
        """Return whether a match with other accents is a different word of a Vietnamese text.

        Among Vietnamese words, only a whole name with its capitals may differ in its accents.
        """
        if not _VIETNAMESE.search(text, max(start - _CONTEXT_LENGTH, 0), end + _CONTEXT_LENGTH):
            return False
        matched = text[start:end]
        is_partly_accented = bool(self.accents and accents_of(matched))
        return is_partly_accented or not traits.is_phrase or not matched.istitle()


def _objection(traits: _MatchTraits, text: str, start: int, end: int) -> str | None:
    """Return the reason why a match does not count where it stands, or None if it counts."""
    if traits.risk is _Risk.NONE:
        return None
    if traits.risk is _Risk.ALWAYS:
        return _ORDINARY
    if _DOMAIN_ENDING.match(text, end):
        return None
    if text[start:end].islower():
        return _LOWER_CASE
    if not traits.is_derived:
        return None
    if not traits.keeps_capitals:
        return _ORDINARY
    if traits.risk is _Risk.UNLESS_SET_APART:
        return None if _is_set_apart(text, start, end, traits.is_phrase) else _ORDINARY
    is_in_title = _AFTER_CAPITAL.search(text, max(start - _CONTEXT_LENGTH, 0), start)
    return _ORDINARY if is_in_title and not traits.is_phrase else None


def _is_set_apart(text: str, start: int, end: int, is_phrase: bool) -> bool:
    """Return whether capitals show a name, and not a sentence's start, heading or longer name."""
    if not text[:start].strip() and not text[end:].strip():
        return True
    context_start, word = max(start - _CONTEXT_LENGTH, 0), text[start:end].lower()
    if _IN_TITLE.match(text, end) or _AFTER_CAPITAL.search(text, context_start, start):
        return False
    if is_phrase:
        return bool(
            _IN_SENTENCE.search(text, context_start, start) or _PROSE_FOLLOWS.match(text, end)
        )
    if _IN_SENTENCE.search(text, context_start, start):
        is_shouted = text[start:end].isupper() and len(word) > 3
        return not (is_shouted or _AFTER_ARTICLE.search(text, context_start, start))
    is_likely_name = is_listed("common_words", word) and not is_listed("phrase_words", word)
    return is_likely_name and bool(_ACTS_AS_A_FIRM.match(text, end))


def _is_a_day(text: str, start: int, end: int) -> bool:
    if _DOMAIN_ENDING.match(text, end):
        return False
    context_start = max(start - _CONTEXT_LENGTH, 0)
    days = set(_WEEKDAY.findall(text, context_start, end + _CONTEXT_LENGTH)) - {text[start:end]}
    return bool(
        days or _BEFORE_A_DAY.search(text, context_start, start) or _AFTER_A_DAY.match(text, end)
    )


def _are_ordinary(words: list[str] | tuple[str, ...]) -> bool:
    """Return whether the words could be ordinary English.

    Two rarer words seldom meet by chance, so a phrase is judged by a shorter list.
    """
    if len(words) == 1:
        return is_english(words[0])
    return all(is_listed("phrase_words", word) for word in words)


def _letters(text: str) -> str:
    return cased_letters(_AND.sub("", text))
