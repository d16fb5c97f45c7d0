"""Chosen passages as the model is to read them."""

from collections.abc import Iterable

import regex

from citepanel.verification.judging.sources import Piece, Source
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.figure import Figure
from citepanel.verification.text.sentences import is_question

LEANS_BACK = regex.compile(r"(?:It|Its|He|She|His|Her|They|Their|This|These|That|Those|Yes|No)\b")
_ENDED = regex.compile(r"[\p{Sentence_Terminal}:;][\p{Pe}\p{Pf}\"']*$")
_TWO_RATES = regex.compile(r"(?:/| per )\D*(?:/| per | a )")
_FRAGMENT = 6
"""With so few words and no full stop, it is an item that means little without its heading."""


def with_context(claim: Statement, source: Source, pieces: list[Piece]) -> list[str]:
    """With the title, what the best one leans on, each question's answer, and some headings."""
    if not pieces:
        return []
    best, before = pieces[0], source.pieces[max(pieces[0].place - 1, 0)]
    beside = [before] if LEANS_BACK.match(best.text) else []
    for piece in filter(lambda one: is_question(one.text), pieces):
        beside += source.pieces[piece.place + 1 : piece.place + 2]
    texts: list[str] = []
    for piece in sorted({*pieces, *beside, *filter(None, [source.title])}, key=lambda p: p.place):
        heading, text = piece.heading, respelt(piece, claim)
        if heading and piece.length <= _FRAGMENT and not is_ended(text):
            texts = [*(one for one in texts if one != heading.text), f"{heading.text}: {text}"]
        elif heading and claim.stems & (piece.scope - piece.stems):
            texts += [heading.text, text]
        else:
            texts.append(text)
    return list(dict.fromkeys(texts))


def respelt(piece: Piece, claim: Statement) -> str:
    """With its figures as the claim writes them: the model takes RM3k to deny RM 3,000."""
    text, claimed = piece.text, _single(claim)
    for stated in reversed(_single(piece)):
        if own := next((one for one in claimed if _is_same(one, stated)), None):
            text = text[: stated.start] + own.text + text[stated.end :]
    return text


def _single(statement: Statement) -> list[Figure]:
    """Not the ends of a range, which share their text."""
    ranges = {one.text for one in statement.figures if one.ends_range}
    return [
        one
        for one in statement.figures
        if len(one.text) == one.end - one.start and one.text not in ranges and not one.bound
    ]


def _is_same(own: Figure, stated: Figure) -> bool:
    if own.days:
        return own.days[0] in stated.days
    is_rated_alike = (own.period, own.per) == (stated.period, stated.per) and not _TWO_RATES.search(
        stated.text
    )
    return bool(own.units and stated.units) and is_rated_alike and own.is_borne_out_by(stated)


def is_ended(text: str) -> bool:
    return bool(_ENDED.search(text[-5:]))


def as_prose(texts: Iterable[str]) -> str:
    return " ".join(text if is_ended(text) else f"{text}." for text in texts)
