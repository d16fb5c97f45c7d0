"""The statements of a page that cannot stand alone when an answer quotes them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from citepanel.analysis.sentences import is_question, sentences
from citepanel.cited_pages.text import Block
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.figure import Figure, FigureKind
from citepanel.verification.text.words import GENERIC_STEMS, content_words

REMEDIES = {
    "opens with a pronoun": "Name what it stands for.",
    "no subject": "Say what the figure is of, in the same sentence.",
    "no unit": "Give the currency, the unit, or what is counted.",
    "no date": "Say when it holds, as in \u201cin March 2027\u201d.",
    "relative date": "Give the month or the year.",
}
_PRONOUN = re.compile(
    r"[\W\d]*(?:(?:and|but|so|also|ya|yes|no|here),? |(?:\w+ )?\w+, (?=it |they |this |these ))?"
    r"(it|its|this|these|that|those|they|their|he|she|his|her|such|the (?:former|latter|above|same)"
    r"|as (?:mentioned|noted|shown) (?:above|earlier|below)|ia|ianya|ini|itu|mereka)"
    r"\b(?!-| said,| who | (?:week|month|quarter|year)\b)",
    re.IGNORECASE,
)
_STANDS_FOR_NOTHING = re.compile(
    r"It(?:(?: is|['\u2019]s| was)(?: \w+ly| not)? (?:\w+ )?"
    r"(?:easy|hard|important|possible|best|wise|common|usual|essential|difficult|clear|true|likely"
    r"|better|cheaper|necessary) (?:to|that|for)\b"
    r"|(?: is|['\u2019]s) worth \w+ing\b|(?: \w+)? (?:takes?|costs?)\b.{1,40}? to [a-z]{2})"
)
_RELATIVE = re.compile(
    r"\b(?:(?:last|this|next) (?:week|month|quarter|year)|(?:weeks?|months?|years?) ago|yesterday"
    r"|tomorrow|tahun (?:lepas|lalu|ini|depan))\b",
    re.IGNORECASE,
)
_NAMED_NUMBER = re.compile(r"(?:[A-Z][\w.]*[\s-]?|#|\d ?(?:/|out of) ?|[a-z]|\u00a9 ?)$")
_OF_A_SCALE = re.compile(r" ?(?:/|out of|[x\u00d7]) ?\d|[.)] [A-Z]|[A-Za-z]")
_ORDINAL = re.compile(r"\d(?:st|nd|rd|th)$")
_CHANGES_FROM = 100
"""A count this large is taken to change over time, as a count of clients does."""


@dataclass(frozen=True, slots=True)
class StatementFault:
    """One reason why a statement cannot stand alone."""

    section: str
    statement: str
    fault: str
    words: str
    """The words that have the fault."""


def statements_of(blocks: Iterable[Block]) -> list[tuple[str, str]]:
    """Returns the section and text of each sentence that is not a heading, code or a question."""
    return [
        (block.section, text)
        for block in blocks
        if not (block.is_heading or block.is_code)
        for text in sentences(block.text)
        if not is_question(text)
    ]


def flags_of(section: str, text: str) -> Iterator[StatementFault]:
    for fault, words in _faults(Statement(text)):
        if words:
            yield StatementFault(section, text, fault, ", ".join(dict.fromkeys(words)))


def _faults(statement: Statement) -> Iterator[tuple[str, list[str]]]:
    """Yields each kind of fault with the words that have it, which may be none."""
    amounts = [figure for figure in statement.figures if _is_amount(figure, statement.text)]
    is_dated = any(year for figure in statement.figures for year, _, _ in figure.days)
    relative = [] if is_dated else _RELATIVE.findall(statement.text)
    pronoun = _PRONOUN.match(statement.text)
    is_leaning = pronoun and not _STANDS_FOR_NOTHING.match(statement.text) and pronoun[1] != "IT"
    has_subject = statement.stems - GENERIC_STEMS - set(content_words(" ".join(relative)))
    bare = [
        figure
        for figure in amounts
        if not (figure.units or figure.noun) or figure.noun in GENERIC_STEMS
    ]
    yield "opens with a pronoun", [pronoun[1]] if pronoun and is_leaning else []
    yield "no subject", [] if has_subject else [figure.text for figure in amounts]
    yield "no unit", [statement.text[figure.start : figure.end] for figure in bare]
    yield (
        "no date",
        [] if is_dated or relative else [figure.text for figure in amounts if _changes(figure)],
    )
    yield "relative date", relative


def _is_amount(figure: Figure, text: str) -> bool:
    """Whether a figure is an amount.

    A date, a code, a rating, a list's number and a part of a name such as Windows 11 are not.
    """
    if figure.kind is not FigureKind.NUMBER:
        return figure.kind in (FigureKind.MONEY, FigureKind.MEASURE)
    before, after = text[: figure.start], text[figure.end :]
    is_first_word = len(before.split()) == 1 and before.endswith(" ")
    is_named = _NAMED_NUMBER.search(before[-30:]) and not (is_first_word and _is_common(before))
    is_ordinal = _ORDINAL.search(text, figure.start, figure.end)
    return not (figure.in_words or is_named or is_ordinal or _OF_A_SCALE.match(after))


def _is_common(word: str) -> bool:
    return GENERIC_STEMS.issuperset(content_words(word))


def _changes(figure: Figure) -> bool:
    """Whether a figure is likely to go out of date, as a price, a share or a large count is."""
    is_count = figure.kind is FigureKind.NUMBER and figure.values[0] >= _CHANGES_FROM
    is_code = figure.text[:5].isdecimal() and len(figure.text.split()[0]) >= 5  # As a postcode is.
    is_share = "percent" in figure.units and figure.values != (100,)
    return figure.kind is FigureKind.MONEY or is_share or (is_count and not is_code)
