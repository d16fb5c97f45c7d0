"""Text with its typographic differences removed, and the way back to the original offsets."""

import re
import unicodedata
from bisect import bisect_right
from functools import cache
from typing import NamedTuple

import regex

TRADE_MARK = "\u00ae"
LONG_DASH = "\u2014"

_REPLACED = {
    **dict.fromkeys("\u2018\u2019\u201b\u02bc\u02b9\u00b4\u2032\uff07", "'"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d", "-"),
    **dict.fromkeys("\u2015\ufe58", LONG_DASH),
    **dict.fromkeys("\u2122\u2120\u00a9", TRADE_MARK),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    "\u0130": "I",
    "\u0131": "i",
}
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_ASCII = bytes(range(128))
_MAY_CHANGE = re.compile("[^\u3041-\u3096\u30a1-\u30fa\u4e00-\u9fff\uac00-\ud7a3]")
"""Matches all but kana, Chinese characters and Korean syllables, which never fold."""
_DOTTED_I = "i\u0307"
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])[\u0300-\u036f]+|(?<=[\u0415\u0435])\u0308")
"""Matches the accents that writers leave out.

In other scripts than Latin and Greek, an accent makes another letter, except in Russian yo.
"""
_STROKED = str.maketrans(
    dict(zip("øØłŁđĐðÐħĦ", "oOlLdDdDhH", strict=True))
    | {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
)


class _Rewrite(NamedTuple):
    """A stretch whose length may have changed, with its offsets before and after folding."""

    folded_start: int
    folded_end: int
    start: int
    end: int


class FoldedText:
    """A text in composed Unicode, with no capitals or accents.

    Its length may differ from the original's, so `original_span` maps its offsets back.
    """

    __slots__ = ("_rewrites", "text")

    def __init__(self, original: str) -> None:
        self._rewrites: list[_Rewrite] = []
        if original.isascii():
            self.text = original.lower()
            return
        # Few distinct characters need changing, and bytes are the quickest way to find them.
        data = original.encode(errors="surrogatepass")
        text = data.lower().decode(errors="surrogatepass")
        length_changing = []
        non_ascii = data.translate(None, _ASCII).decode(errors="surrogatepass")
        for character in set(_MAY_CHANGE.findall(non_ascii)):
            folded = _fold_character(character)
            if len(folded) != 1:
                length_changing.append(character)
            elif folded != character:
                text = text.replace(character, folded)
        stretches = [f"[{''.join(sorted(length_changing))}]"] if length_changing else []
        if _DOTTED_I in text or not unicodedata.is_normalized("NFC", text):
            joining = "".join(sorted(filter(_joins_previous, set(text))))
            stretches[:0] = [f".?[{joining}]+"] if joining else []
        self.text = self._rewritten(text, "|".join(stretches)) if stretches else text

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        if not self._rewrites:
            return start, end
        return self._origin(start)[0], self._origin(end - 1)[1]

    def _rewritten(self, text: str, stretches: str) -> str:
        growth = 0

        def rewrite(match: re.Match[str]) -> str:
            nonlocal growth
            folded = "".join(map(_fold_character, match[0])).replace(_DOTTED_I, "i")
            folded = without_accents(folded)
            start = match.start() + growth
            self._rewrites.append(_Rewrite(start, start + len(folded), *match.span()))
            growth += len(folded) - len(match[0])
            return folded

        return re.sub(stretches, rewrite, text)

    def _origin(self, offset: int) -> tuple[int, int]:
        """Return the span of the original that a folded character came from."""
        if index := bisect_right(self._rewrites, offset, key=lambda rewrite: rewrite.folded_start):
            rewrite = self._rewrites[index - 1]
            if offset < rewrite.folded_end:
                return rewrite.start, rewrite.end
            offset += rewrite.end - rewrite.folded_end
        return offset, offset + 1


def without_accents(text: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text)).translate(_STROKED)
    return unicodedata.normalize("NFC", bare)


def accents_of(text: str) -> tuple[str, ...]:
    """Return the letters of a text that have accents, in lower case."""
    plain = "".join(map(_plain_character, text)).casefold().replace(_DOTTED_I, "i")
    letters = regex.findall(r"\X", unicodedata.normalize("NFC", plain))
    return tuple(letter for letter in letters if without_accents(letter) != letter)


def cased_letters(text: str) -> str:
    """Return the letters and digits alone, with their capitals, for comparing case."""
    plain = unicodedata.normalize("NFD", without_accents("".join(map(_plain_character, text))))
    return "".join(filter(str.isalnum, plain))


@cache
def _fold_character(character: str) -> str:
    folded = _plain_character(character).casefold()
    return without_accents("".join(_REPLACED.get(part, part) for part in folded))


@cache
def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    if character in _REPLACED:
        return _REPLACED[character]
    if category == "Cf" or _VARIATION_SELECTOR.match(character):
        return ""
    if category == "Zs":
        return " "
    # Spelling out a symbol or a footnote's raised digit would join it to the word before it.
    is_width = unicodedata.decomposition(character).startswith(("<wide>", "<narrow>", "<small>"))
    is_letter = category[0] in "LM" or category in ("Nd", "Nl")
    return unicodedata.normalize("NFKC" if is_width or is_letter else "NFC", character)


def _joins_previous(character: str) -> bool:
    """Return whether this is an accent, or a later part of a decomposed Korean syllable."""
    return unicodedata.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff"
