"""A page that says no by its layout, which the model does not read: a cell, or a heading."""

import re

from citepanel.verification.judging.retrieval import Hit, Retrieved
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.words import content_words

_HAS = re.compile(r"\b(?:includes?|included|comes? with|has|have|offers?|provides?)\b", re.I)
_HEDGED = re.compile(
    r"\b(?:no|not|never|without|only|extra|add-on|optional\w*|separate\w*)\b|n.t\b", re.I
)
_LEFT_OUT = re.compile(r"(?:what.{1,3} )?(?:not included|excluded|exclusions)\W*", re.IGNORECASE)
_CELL = re.compile(r"(.+) (Yes|No)")


def denied_by(claim: Statement, found: Retrieved) -> Hit | None:
    """Of a claim that something has a feature, where no other passage names that feature."""
    if not _HAS.search(claim.text) or _HEDGED.search(claim.text):
        return None
    for hit in found.chosen:
        feature = _lacking(claim, hit)
        others = (one for one in found.ranked if one is not hit)
        if feature and not any(feature <= one.piece.stems for one in others):
            return hit
    return None


def _lacking(claim: Statement, hit: Hit) -> frozenset[str]:
    """The words of the claim that name what the passage says is not there."""
    piece = hit.piece
    if piece.heading and _LEFT_OUT.fullmatch(piece.heading.text):
        return piece.stems if piece.stems <= claim.stems else frozenset()
    label, rest = piece.labelled
    cells = filter(None, map(_CELL.fullmatch, rest.split("; ")))
    answers = {cell[2] for cell in cells if _is_named(cell[1], claim)}
    is_denied = answers == {"No"} and _is_named(label, claim)
    return frozenset(content_words(label) if is_denied else ())


def _is_named(text: str, claim: Statement) -> bool:
    words = set(content_words(text))
    return bool(words) and words <= claim.stems
