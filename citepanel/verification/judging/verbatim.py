"""Whether a page has the claim's own sentences, with figures that may be spelt another way."""

import re
from collections.abc import Sequence

from citepanel.verification.judging.misquotes import misquote
from citepanel.verification.judging.misuses import OUTDATED
from citepanel.verification.judging.sources import Piece, Source
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.sentences import is_question, sentences

_DISOWNED = re.compile(
    r"\b(?:myths?|mitos|misconceptions?|rumou?rs?|false|untrue|not true)\b", re.I
)
_STANDS_ALONE = 6
"""With this many words, a list's item says the same without its label."""


def same_sentences(claim: Statement, sources: Sequence[Source]) -> list[tuple[Source, Piece]]:
    """One for each of the claim's, or none. A part of a sentence is not enough: the rest may
    deny it or set a condition."""
    found = [_same(Statement(text), sources) for text in sentences(claim.text)]
    return [one for one in found if one] if all(found) else []


def _same(said: Statement, sources: Sequence[Source]) -> tuple[Source, Piece] | None:
    label, rest = map(Statement, said.labelled)
    for source in sources:
        whole = _alike(said, source)
        bare = _alike(rest, source) if label.text and rest.length >= _STANDS_ALONE else []
        for piece in (*whole, *(one for one in bare if label.stems <= one.scope)):
            if is_question(piece.text) == is_question(said.text) and not _is_disowned(
                piece, source
            ):
                return source, piece
    return None


def _alike(said: Statement, source: Source) -> list[Piece]:
    return [
        piece
        for piece in source.by_frame.get(said.frame, ())
        if len(piece.figures) == len(said.figures)
        if all(
            mine.equals(theirs) for mine, theirs in zip(said.figures, piece.figures, strict=True)
        )
        if not any(misquote(said, at, source, piece) for at in range(len(said.figures)))
    ]


def _is_disowned(piece: Piece, source: Source) -> bool:
    beside = source.pieces[max(piece.place - 1, 0) : piece.place + 2]
    texts = [piece.section, *(one.text for one in beside if one is not piece)]
    return any(map(_DISOWNED.search, texts)) or bool(OUTDATED.search(piece.section))
