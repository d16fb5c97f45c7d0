"""The pattern that finds one name in folded text, and where each script lets a name end."""

import re
from dataclasses import dataclass
from itertools import accumulate

import regex

from citepanel.analysis.matching.folding import LONG_DASH, TRADE_MARK, FoldedText

LETTERS = re.compile("[a-z]+")
_KATAKANA = r"[\p{Katakana}\u30fc]"
_UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u30fc\u3099\u309a]"
)
_HANGUL = r"\p{Hangul}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}]--{_UNSPACED}--{_HANGUL}]"
"""Matches a character that continues a word, in a script that puts spaces between words."""

_PARTICLES = (
    "은|는|이|가|을|를|의|에|에서|에게|한테|께|께서|와|과|도|만|로|으로|로서|으로서|로써|으로써|"
    "부터|까지|보다|처럼|같은|같이|마다|마저|조차|밖에|뿐|만큼|대로|나|이나|랑|이랑|하고|든|든지|"
    "라도|라는|라고|라면|란|며|다|야|요|예요|이에요|이고|이지만|인|인데|인가요|인지|일까요|"
    "입니다|입니까|였다|이었다|였습니다|이었습니다|등|들|측"
)

_DECORATION = rf"[*_{TRADE_MARK}]{{0,8}}"
_SPACE = r"(?:[ \t]*+(?:\r\n|[\n\v\f\r\x1c-\x1f])[ \t]*+|[ \t]++)"
"""Matches spaces with at most one line break, since a name does not run into the next paragraph."""
_DASH = f"[\\-{LONG_DASH}]"
_AMPERSAND = f"{_SPACE}?&(?:amp;)?{_SPACE}?"
_GAP = regex.compile(rf"(?!\G)(?<=\S)(\s*&\s*|\sand\s|\s*{_DASH}\s*|\s+)(?=\S)")
"""Matches a gap between words. A sign straight after a gap starts the next word."""
_CHANGE_OF_SCRIPT = regex.compile(
    rf"(?<={_UNSPACED})(?=[a-z0-9])|(?<=[a-z0-9])(?={_UNSPACED})", regex.V1
)
_DOMAIN = regex.compile(r"[\w\-]+(?:\.[\w\-]+)*\.\p{L}{2,}", regex.V1)
_CONTRACTIONS = ("s", "t", "d", "m", "re", "ve", "ll")


@dataclass(frozen=True, slots=True)
class NamePattern:
    """The compiled patterns that find one spelling of a name in folded text."""

    key: str
    """A text that is equal for two names that would be found in the same places."""
    head: str
    """The text that every match starts with, which is quick to look for."""
    starts: re.Pattern[str]
    """Finds the places worth trying. It cheaply passes over a head inside an English word."""
    any_spacing: "regex.Pattern[str]"
    """Matches the name, even with its words run together, or `&` and `and` swapped."""
    as_typed: "regex.Pattern[str]"
    """Matches the name only with the gaps between words that it was typed with."""
    words: tuple[str, ...]
    is_domain: bool

    @property
    def first_words(self) -> set[str]:
        """The runs of English letters that a match may start with, if it starts with one."""
        joined = (LETTERS.match(start) for start in accumulate(self.words))
        return {letters[0] for letters in joined if letters}


def pattern_of(name: str) -> NamePattern:
    plain = " ".join(re.sub(rf"{TRADE_MARK}(?!\w)", "", FoldedText(name).text).split())
    pieces = _GAP.split(_CHANGE_OF_SCRIPT.sub(" ", plain))
    words, gaps = pieces[::2], pieces[1::2]
    body = typed = regex.escape(words[0])
    for left, gap, right in zip(words, gaps, words[1:], strict=False):
        typed_gap, rest = _typed_gap(left, gap, right), _DECORATION + regex.escape(right)
        typed += _DECORATION + typed_gap + rest
        body += f"{_DECORATION}(?:{typed_gap}|{_other_gap(left, gap, right)}){rest}"
    is_domain = bool(_DOMAIN.fullmatch(plain))
    whole = _start_boundary(words[0], is_domain) + body + _end_boundary(plain, is_domain)
    key = "".join(
        (piece.strip() if _is_and(piece) else " ") if index % 2 else piece
        for index, piece in enumerate(pieces)
    )
    any_spacing, as_typed = regex.compile(whole, regex.V1), regex.compile(typed, regex.V1)
    return NamePattern(
        key, words[0], _starts(words), any_spacing, as_typed, tuple(words), is_domain
    )


def is_unspaced(character: str) -> bool:
    """Return whether a character is of a script that puts no spaces between words."""
    return _in_class(_UNSPACED, character)


def _starts(words: list[str]) -> re.Pattern[str]:
    head = words[0]
    if head.isascii() and head.isalpha():
        joined = f"|{re.escape(words[1])}" if words[1:] else ""
        return re.compile(f"{head}(?<![a-z]{head})(?=[^a-z]|${joined})")
    return re.compile(f"{re.escape(head[0])}(?={re.escape(head[1:])})")


def _is_and(gap: str) -> bool:
    return gap.strip() in ("&", "and")


def _other_gap(left: str, gap: str, right: str) -> str:
    """Return the pattern for what a text may put in place of a gap that the name has."""
    if _is_and(gap):
        return f"{_AMPERSAND}|{_SPACE}and{_SPACE}"
    # Two numbers that are run together make another number.
    return "(?!)" if left[-1].isdecimal() and right[0].isdecimal() else ""


def _typed_gap(left: str, gap: str, right: str) -> str:
    if "&" in gap:
        return _AMPERSAND
    if _is_and(gap):
        return f"(?:{_SPACE}|-){_DECORATION}and{_DECORATION}(?:{_SPACE}|-)"
    if not gap.isspace():
        # A dash between spaces parts two phrases, unless the name itself has one.
        return f"(?: *{_DASH} *|{_SPACE})" if " " in gap else f"(?:{_DASH}|{_SPACE})"
    touches = any(
        _in_class(_UNSPACED, edge) or _in_class(_HANGUL, edge) for edge in (left[-1], right[0])
    )
    return f"(?:{_SPACE}|[\\-\u30fb])" + ("?" if touches else "")


def _start_boundary(word: str, is_domain: bool) -> str:
    if _in_class(_KATAKANA, word[0]):
        return rf"(?<!{_KATAKANA}\p{{M}}?)"
    if _in_class(_UNSPACED, word[0]):
        return ""
    if _in_class(_HANGUL, word[0]):
        return f"(?<!{_HANGUL}|{_LETTER})"
    joiners = ["_*", "&", "&amp;"]
    joiners += ["-"] if is_domain else []
    joiners += ["'"] if word in _CONTRACTIONS else []
    amount = r"(?<!\d[.,]|\p{Sc})" if word[0].isdecimal() else ""
    return f"(?<!{_LETTER}(?:{'|'.join(joiners)})){amount}"


def _end_boundary(name: str, is_domain: bool) -> str:
    last = regex.sub(r"\p{M}+$", "", name)[-1:]
    if _in_class(_KATAKANA, last):
        return rf"(?!{_KATAKANA}|\p{{M}})"
    if _in_class(_UNSPACED, last):
        return r"(?!\p{M})"
    if _in_class(_HANGUL, last):
        return f"(?!{_LETTER})(?=(?:{_PARTICLES}){{0,3}}(?!{_HANGUL}))"
    if not last.isalnum():
        return ""
    joiners = "_*|&|\\." if is_domain else "_*|&"
    # "Don" is not in "don't", nor "C" in "C++" or "C#".
    signs = r"|\+\+|#" if len(name) == 1 else ""
    decimals = r"|[.,]\d" if name.isdecimal() else ""
    return f"(?!(?:{joiners}){_LETTER}|'t(?!{_LETTER}){signs}{decimals})"


def _in_class(letters: str, character: str) -> bool:
    return bool(regex.match(letters, character, regex.V1))
