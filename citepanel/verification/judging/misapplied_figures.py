"""A figure that a page has, but not for what the claim says: it is outdated, or another thing's."""

import re

from citepanel.verification.judging.retrieval import LEANS_BACK, Hit
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.figure import Figure
from citepanel.verification.text.figure_parser import without
from citepanel.verification.text.words import GENERIC_STEMS, content_words

OUTDATED = re.compile(
    r"\b(?:(?:old|previous|former|archived) (?:pric|rate|fee|plan)\w*|no longer valid)\b", re.I
)
_PRESENT = re.compile(r"\b(?:is|are|costs|charges|starts|sells|now|currently)\b", re.I)
_PAST = re.compile(
    r"\b(?:was|were|had|previous\w*|former\w*|original\w*|regular\w*|old|used to|until"
    r"|(?:up|down) from)\b",
    re.IGNORECASE,
)
_FORMERLY = re.compile(
    r"\b(?:previously|formerly|originally|used to (?:be|cost)|(?:original|old) price(?: was)?"
    r"|(?:up|down) from)\W*$",
    re.IGNORECASE,
)
_WAS = re.compile(r"\b(?:was|were|until \d{4})\b", re.IGNORECASE)
_NOW = re.compile(r"\b(?:now|currently|current price)\b", re.IGNORECASE)
_CHANGED = re.compile(
    r"\b(?:raised|increased|rose|risen|reduced|cut|lowered|fell|fallen|dropped|changed)\b"
    r".{0,60}\bfrom $",
    re.IGNORECASE,
)


def is_outdated(claim: Statement, figure: Figure, hit: Hit) -> bool:
    """Whether the claim gives as today's an amount that the passage gives only as a former one."""
    is_dated = any(other.days for other in claim.figures) or _PAST.search(claim.text)
    if is_dated or not figure.units or not _PRESENT.search(claim.text):
        return False
    piece = hit.piece

    def is_former(stated: Figure) -> bool:
        before = piece.text[: stated.start]
        is_undone = (
            _WAS.search(before) and not _NOW.search(before) and _is_replaced(claim, stated, hit)
        )
        return bool(is_undone or _FORMERLY.search(before) or _CHANGED.search(before))

    matching = filter(figure.is_borne_out_by, piece.figures)
    return bool(OUTDATED.search(piece.section)) or all(map(is_former, matching))


def _is_replaced(claim: Statement, stated: Figure, hit: Hit) -> bool:
    """Whether the page goes on to give another such figure as "now", and names no other subject."""
    piece = hit.piece
    gaps = [(piece.text[stated.end : other.start], other) for other in piece.figures]
    for following in hit.source.pieces[piece.place + 1 :][:1]:
        rest = piece.text[stated.end :]
        gaps += [(f"{rest} {following.text[: other.start]}", other) for other in following.figures]
    known = claim.stems | GENERIC_STEMS | set(content_words(piece.text[: stated.start]))
    return any(
        _NOW.search(gap) and set(content_words(_NOW.sub("", gap))) <= known
        for gap, other in gaps
        if other.has_like_unit(stated) and not other.equals(stated)
    )


def is_of_another(claim: Statement, rival: Hit, bearing: Hit) -> bool:
    """Whether the claim's figure belongs to another subject on the page.

    It does if two passages are alike but for their subjects, and the claim's subject is the
    rival's.
    """
    mine, its, other = (
        stems - GENERIC_STEMS for stems in (claim.stems, rival.piece.scope, bearing.piece.scope)
    )
    if LEANS_BACK.match(bearing.piece.text) or not (its - other and other - its):
        return False
    # With no word in common, the two may be one thing by two names: tickets, and admission.
    is_parallel = bool(its & other) or _wording(rival) == _wording(bearing)
    return is_parallel and its - other <= mine and not (other - its) & mine


def _wording(hit: Hit) -> list[str]:
    """Returns the words of a passage that are neither its figures nor its subject."""
    words = without(hit.piece.figures, hit.piece.text, " ").casefold().split()
    return [word for word in words if set(content_words(word)) <= GENERIC_STEMS]
