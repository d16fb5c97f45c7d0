"""Whether a page has the claim's own sentences, with figures that may be spelt another way."""

import re
from collections.abc import Sequence

from citepanel.analysis.sentences import is_question, sentences
from citepanel.verification.judging.misapplied_figures import OUTDATED
from citepanel.verification.judging.misquotes import misquote
from citepanel.verification.judging.sources import Piece, SourceText
from citepanel.verification.judging.statements import Statement

_DISOWNED = re.compile(
    r"\b(?:myths?|mitos|misconceptions?|rumou?rs?|false|untrue|not true)\b", re.I
)
_STANDS_ALONE = 6
"""The fewest words with which a list item says the same without its label."""


def same_sentences(
    claim: Statement, sources: Sequence[SourceText]
) -> list[tuple[SourceText, Piece]]:
    """Returns the page's sentence for each sentence of the claim, or nothing if one is missing.

    A part of a sentence is not enough, since the rest may deny it or set a condition.
    """
    found = [_same(Statement(text), sources) for text in sentences(claim.text)]
    return [match for match in found if match] if all(found) else []


def _same(sentence: Statement, sources: Sequence[SourceText]) -> tuple[SourceText, Piece] | None:
    label, rest = map(Statement, sentence.labelled)
    for source in sources:
        whole = _alike(sentence, source)
        bare = _alike(rest, source) if label.text and rest.length >= _STANDS_ALONE else []
        for piece in (*whole, *(piece for piece in bare if label.stems <= piece.scope)):
            if is_question(piece.text) == is_question(sentence.text) and not _is_disowned(
                piece, source
            ):
                return source, piece
    return None


def _alike(sentence: Statement, source: SourceText) -> list[Piece]:
    return [
        piece
        for piece in source.by_frame.get(sentence.frame, ())
        if len(piece.figures) == len(sentence.figures)
        if all(
            mine.equals(theirs)
            for mine, theirs in zip(sentence.figures, piece.figures, strict=True)
        )
        if not any(misquote(sentence, at, source, piece) for at in range(len(sentence.figures)))
    ]


def _is_disowned(piece: Piece, source: SourceText) -> bool:
    """Whether the page gives the sentence as a myth, or under a heading of outdated prices."""
    beside = source.pieces[max(piece.place - 1, 0) : piece.place + 2]
    texts = [piece.section, *(other.text for other in beside if other is not piece)]
    return any(map(_DISOWNED.search, texts)) or bool(OUTDATED.search(piece.section))
