"""The words of an answer that are written as a name would be, and where each of them stands."""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from citepanel.analysis.sentences import BULLET, plain_line


class Language(IntEnum):
    """What an answer's language lets capitals and the English dictionary show."""

    ENGLISH = auto()
    """It also stands for scripts without capitals, whose Latin words are English or names."""
    GERMAN = auto()
    OTHER = auto()


class Position(IntEnum):
    INSIDE = auto()
    """The words are inside a sentence, where only a name has capitals."""
    AFTER_ARTICLE = auto()
    AFTER_PLACE_WORD = auto()
    SELLER = auto()
    """The words open a sentence, and are said to offer, sell or charge."""
    SUBJECT = auto()
    """The words open a sentence, and a verb follows them."""
    OPENING = auto()
    LEAD = auto()
    """The words are the whole label of a list item or a table's row."""
    HEADING = auto()
    """The words are a heading or a quotation, or are a noun of a German sentence."""


class Capitalised(NamedTuple):
    words: str
    position: Position
    initials: str = ""
    """The short form that follows in brackets, if any."""


Peers = tuple[str, ...]
"""The items of one list or series. An item that is not written as a name is an empty string."""

_LETTER = r"[\p{Lu}\p{Ll}\p{M}\d]"
_WEB_ENDING = r"\.(?:com|net|io|ai|app|co|so|me|dev|in|de|fr|nl|it|es|pl)(?:\.[a-z]{2})?(?![\w/])"
_WORD = (
    rf"(?:(?:St|Dr|Mr|Mt)\. |(?:\p{{Lu}}\.){{2,3}} )?"
    rf"(?:(?:\p{{Lu}}|\p{{Ll}}{{1,3}}\p{{Lu}}|\d-?\p{{Lu}}(?=\p{{Ll}}{{3}})){_LETTER}*+"
    rf"(?:[-&|'\u2019](?=[\p{{Lu}}\d]){_LETTER}++)*+(?:(?i:{_WEB_ENDING}|\.js\b|\.org\b)|\+\+?)?+"
    rf"|[a-z][a-z\d-]++{_WEB_ENDING})"
)
_SELLS = r" (?:also )?(?:offers|sells|charges|speciali[sz]es)\b"
_VERBS = r" (?:is|has|was|can|also|provides|helps|gives|makes)\b"
_NEVER_LATER = r"(?:This|These|It|If|For|The|\p{Lu}{2,4}s)\b"
"""Matches the start of a sentence that has lost its line break, and a plural such as GPUs."""
_BETWEEN_WORDS = (
    r"(?<!\.\p{Ll}+)(?:['\u2019]s)? (?:(?:&|of|van|von) |\d{1,3} (?=\p{Lu}\p{Ll}))?"
    rf"(?!{_NEVER_LATER})"
)
_MODEL_NUMBER = rf" (?:\d{{3}}(?= \p{{Ll}})|\d{{1,3}}(?=[,.;:)](?!\d)|$| \(|{_VERBS}|{_SELLS}))"
_RUN = regex.compile(
    rf"(?<![\p{{Lu}}\p{{Ll}}\p{{M}}\d@]|\p{{Ll}}\.(?=\p{{Ll}})){_WORD}(?:{_BETWEEN_WORDS}{_WORD}){{0,7}}"
    rf"(?:{_MODEL_NUMBER})?(?:['\u2019]s\b)?"
)
_LEAD = regex.compile(
    rf"(?:[a-z]+ (?=\S+$))?{_WORD}(?:['\u2019]s)?"
    rf"(?:(?: (?:\p{{Ll}}{{1,3}}|&)){{0,2}} (?:{_WORD}(?:['\u2019]s)?|\d+)){{0,4}}!?"
    r"|[\p{Lo}\p{Lm}][\p{Lo}\p{Lm}\p{M} \u30fb]{1,20}"
)
_LABEL = regex.compile(
    r"(?:\| )?([^:\uff1a|]{1,80}?)(?:: |:$|\uff1a| [-|\u2013\u2014] |\u2014|(?<![.?\u3002])$)"
)
_LABEL_PARTS = regex.compile(r" ?[(\uff08][^()]*[)\uff09]| ?/ ?| vs\.? ")
_MARKER = regex.compile(r"\s*(?:#{1,6} )?")
_ADDRESS = regex.compile(r"(?:https?://|www\.)\S+")
_OPENS = regex.compile(r"(?r)(?:^|[.!?:|\u2013\u2014] )[^\p{L}\d]*")
_CONJUNCTIONS = r"and|or|vs\.?|und|oder|et|ou|y|o|e|i|czy|lub|oraz|ve|veya|dan|atau|en|и|или|/"
_SERIES_GAP = regex.compile(
    r"(?: ?\([^()]{1,40}\))?(?: for [\p{Ll} -]{1,60})?"
    rf"(?:[,;/\u3001\uff0c] ?|,? (?:{_CONJUNCTIONS}) )(?:the )?"
)
_INITIALS = regex.compile(r" \((\p{Lu}{2,6})\)")
_SELLER, _SUBJECT = regex.compile(_SELLS), regex.compile(_VERBS)
_STATE_CODE = regex.compile(r", (?!AI\b)\p{Lu}{2}(?:[.,)]| \d{5}|$)")
_ARTICLES = frozenset(["the", "a", "an", "your"])
_PLACE_WORDS = frozenset(["in", "near", "around", "across", "downtown", "à", "di", "em", "en", "w"])
_QUOTES = ('"', "\u201c", "\u201e", "\u00ab")
_LOWER_CASE = regex.compile(r"(?<![\w.'\u2019])\p{Ll}++(?:[ -]\p{Ll}++(?!\w|\.\w))*(?!\w|\.\w)")
_CASELESS = regex.compile(r"\p{Lo}{2}")
_COMMONEST = {
    Language.ENGLISH: (" the ", " and ", " with ", " your ", " that "),
    Language.GERMAN: (" und ", " der ", " die ", " für ", " mit ", " ist "),
}
_LETTERS_PER_COMMON_WORD = 400
_LONGEST_HEADING = 8
_ROW = "-|"
"""The marker of a table's row."""


def language_of(text: str) -> Language:
    counts = {language: sum(map(text.count, words)) for language, words in _COMMONEST.items()}
    language = max(counts, key=counts.__getitem__)
    if counts[language] >= len(text) // _LETTERS_PER_COMMON_WORD + (not text.isascii()):
        return language
    return Language.ENGLISH if _CASELESS.search(text) else Language.OTHER


def capitalised_in(text: str, language: Language) -> tuple[list[Capitalised], list[Peers]]:
    """Returns what may be names in an answer, and those that stand side by side."""
    found: list[Capitalised] = []
    peers: list[Peers] = []
    lists: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
    section = 0
    for line in filter(str.strip, text.splitlines()):
        read = _read_line(line, language is Language.GERMAN)
        found += read.found
        peers += read.series
        if read.marker:
            # Numbered items and headings are one list, whatever stands between them.
            lists[read.marker, section * ("-" in read.marker)] += read.leads
        elif not line[0].isspace():
            section += 1
    return found, [*peers, *(tuple(leads) for leads in lists.values() if len(leads) > 1)]


class _Line(NamedTuple):
    marker: str
    """The indent and the kind of bullet, which the items of one list share."""
    leads: list[str]
    found: list[Capitalised]
    series: list[Peers]


@lru_cache(maxsize=2**14)
def _read_line(line: str, is_german: bool) -> _Line:
    marker, text = _marker_and_text(line)
    label = _LABEL.match(text)
    leads: list[str] = []
    found: list[Capitalised] = []
    if label and (marker or len(label[1].split()) <= _LONGEST_HEADING):
        parts = [part.strip() for part in _LABEL_PARTS.split(label[1]) if part.strip()]
        leads = [part if _LEAD.fullmatch(part) else "" for part in parts]
        is_item = bool(marker) and (label.end() < len(text) or "-" in marker or len(parts) == 1)
        position = Position.LEAD if is_item else Position.HEADING
        initials = _INITIALS.search(label[1])
        short = initials[1] if initials and len(parts) == 1 else ""
        found = [Capitalised(lead, position, short) for lead in leads if lead]
        if all(leads) or _is_title(label[1]):
            text = ": " + text[label.end() :]
    series: list[Peers] = []
    for cell in text.split(" | "):
        if marker == _ROW and _is_title(cell) and "," not in cell:
            words = cell.strip(":| ")
            found += [Capitalised(words, Position.HEADING)] * bool(_LEAD.fullmatch(words))
        else:
            in_prose, own_series = _in_prose(cell, is_german)
            found, series = found + in_prose, series + own_series
    return _Line(marker, leads, found, series)


def _marker_and_text(line: str) -> tuple[str, str]:
    opening = _MARKER.match(line)
    indent = opening[0] if opening else ""
    rest = line[len(indent) :]
    text = plain_line(rest)
    # A number may be inside the emphasis of a heading.
    bullet = BULLET.match(rest) or BULLET.match(text)
    text = _ADDRESS.sub("", BULLET.sub("", text))
    if bullet:
        return indent + ("1" if bullet[0][0].isdecimal() else "-"), text
    if " | " in text:
        return _ROW, text
    return indent + "*" if "#" in indent or rest.startswith("**") else "", text


def _is_title(words: str) -> bool:
    """Returns whether all the longer words have capitals, which then show no name."""
    return not any(word.islower() and len(word) > 4 for word in words.split())


def _in_prose(text: str, is_german: bool) -> tuple[list[Capitalised], list[Peers]]:
    found: list[Capitalised] = []
    series: list[list[str]] = []
    last_end = 0
    for run in _RUN.finditer(text):
        start, end = run.span()
        position = _position(text, start, end)
        if found and _SERIES_GAP.fullmatch(text, last_end, start):
            series[-1].append(run[0])
            if found[-1].position is Position.AFTER_PLACE_WORD:
                position = Position.AFTER_PLACE_WORD
        else:
            series.append([run[0]])
        if found and text[last_end:start] == " ":
            position = Position.HEADING  # It is the rest of a title, or opens another sentence.
        # Any noun has a capital, and the word before it has one at the start of a sentence.
        if is_german and run[0].istitle() and (" " not in run[0] or position is Position.OPENING):
            position = Position.LEAD if position is Position.LEAD else Position.HEADING
        initials = _INITIALS.match(text, end)
        found.append(Capitalised(run[0], position, initials[1] if initials else ""))
        last_end = end
    return found, [tuple(items) for items in series if len(items) > 1]


def _position(text: str, start: int, end: int) -> Position:
    if text.endswith(_QUOTES, 0, start):
        return Position.HEADING
    if _OPENS.match(text, 0, start):
        if text.endswith(": ", 0, start) and _ends_item(text, end):
            return Position.INSIDE if " " in text[start:end] else Position.LEAD
        if _SELLER.match(text, end):
            return Position.SELLER
        return Position.SUBJECT if _SUBJECT.match(text, end) else Position.OPENING
    before = text[text.rfind(" ", 0, start - 1) + 1 : start - 1].lower()
    if before in _PLACE_WORDS or _STATE_CODE.match(text, end):
        return Position.AFTER_PLACE_WORD
    return Position.AFTER_ARTICLE if before in _ARTICLES else Position.INSIDE


def _ends_item(text: str, end: int) -> bool:
    return end >= len(text) - 1 or text.startswith((". ", " (", " - ", " \u2013 "), end)


def lower_case_words(text: str) -> Iterator[str]:
    """Yields each word that is in lower case, and each two such words in a row."""
    for phrase in _LOWER_CASE.findall(_ADDRESS.sub("", text)):
        words = phrase.replace("-", " ").split()
        yield from words
        yield from map(" ".join, pairwise(words))
