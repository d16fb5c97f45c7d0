"""Chooses the few passages that together say most of a claim, and words them for the model."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from citepanel.analysis.sentences import is_question
from citepanel.verification.judging.sources import Piece, SourceText
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.figure import Figure

LEANS_BACK = regex.compile(r"(?:It|Its|He|She|His|Her|They|Their|This|These|That|Those|Yes|No)\b")
"""The opening of a sentence that needs the sentence before it to be understood."""
_ENDED = regex.compile(r"[\p{Sentence_Terminal}:;][\p{Pe}\p{Pf}\"']*$")
_TWO_RATES = regex.compile(r"(?:/| per )\D*(?:/| per | a )")
_FRAGMENT = 6
"""The most words of a list item, with no full stop, that means little without its heading."""
WORDS = 130
"""The most words that the model is given. More took longer, and were no more often right."""
_CANDIDATES = 60
_SAID_ALREADY = 0.3
"""The share of its weight that a word keeps once a chosen passage has it."""
_LEAST_GAIN = 0.15
_OTHER_FIGURE = 0.3
"""The weight of another figure of the same kind, which may be the one that is misquoted."""
_MUCH, _LITTLE = 0.6, 0.3

Term = str | int
"""A word's stem, or the number of one of the claim's figures."""
WordMatch = Literal["much", "some", "little"]
"""How many of a claim's words and figures the pages have."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage that shares words or figures with the claim."""

    source: SourceText
    piece: Piece
    terms: dict[Term, float]
    """The claim's terms that the passage has, each with a share from 0 to 1."""


@dataclass(frozen=True, slots=True)
class Retrieved:
    """The passages that were found for a claim."""

    ranked: list[Hit]
    """Every hit, best first, each scored by itself."""
    chosen: list[Hit]
    """The hits that the model is to read, in the order in which they were chosen."""
    passages: str
    """The text that the model is to read, in the pages' own order."""
    nearest: str
    """The best passage alone, with what it needs to be understood."""
    coverage: float
    """The share of the claim's words and figures that the pages have anywhere."""
    word_match: WordMatch
    is_whole: bool
    """Whether the passages are all that the pages say."""


def retrieve(claim: Statement, sources: Sequence[SourceText]) -> Retrieved:
    """Finds the passages of the sources that bear on a claim."""
    hits = [hit for source in sources for hit in _hits(claim, source)]
    counts = Counter(term for hit in hits for term, share in hit.terms.items() if share == 1)
    pieces = sum(len(source.pieces) for source in sources)
    terms: list[Term] = [*sorted(claim.stems), *range(len(claim.figures))]
    weights = {term: math.log(1 + pieces / (counts[term] + 0.5)) for term in terms}
    for at in range(len(claim.figures)):  # A figure that no page has must not outweigh the words.
        weights[at] = weights[at] if counts[at] else math.log(1 + pieces) / 2
    ranked = sorted(hits, key=lambda hit: -_gain(hit, weights))
    chosen = _covering(ranked[:_CANDIDATES], weights)
    is_whole = (
        sum(piece.length for source in sources for piece in source.pieces[: WORDS + 1]) <= WORDS
    )
    passages = _as_prose(
        text
        for source in sources
        for text in (
            [_respelt(piece, claim) for piece in source.pieces]
            if is_whole
            else _with_context(claim, source, [hit.piece for hit in chosen if hit.source is source])
        )
    )
    coverage = len(counts) / max(len(terms), 1)
    word_match = _word_match(claim, sources, hits)
    best = [text for hit in chosen[:1] for text in _with_context(claim, hit.source, [hit.piece])]
    return Retrieved(ranked, chosen, passages, _as_prose(best), coverage, word_match, is_whole)


def _word_match(claim: Statement, sources: Sequence[SourceText], hits: list[Hit]) -> WordMatch:
    """Returns how much of the claim the pages have.

    It is "much" if one passage has most of the claim or one of its amounts, and "little" if
    hardly more than a title has any. A first line that is a whole sentence is not a title.
    """
    amounts = {at for at, figure in enumerate(claim.figures) if figure.units}
    shared = [{term for term, share in hit.terms.items() if share == 1} for hit in hits]
    terms = claim.stems | set(range(len(claim.figures)))
    if any(
        len(held) >= _MUCH * len(terms) or (held & amounts and held - amounts) for held in shared
    ):
        return "much"
    firsts = (source.title for source in sources if source.title)
    rest = terms.difference(*(title.stems for title in firsts if not _is_ended(title.text)))
    return "little" if len(rest & set().union(*shared)) < _LITTLE * len(rest) else "some"


def _hits(claim: Statement, source: SourceText) -> list[Hit]:
    found: defaultdict[Piece, dict[Term, float]] = defaultdict(dict)
    for stem in sorted(claim.stems):
        for piece in source.by_stem.get(stem, ()):
            found[piece][stem] = 1
    for at, figure in enumerate(claim.figures):
        for piece in source.with_figures:
            if any(map(figure.is_borne_out_by, piece.figures)):
                found[piece][at] = 1
            elif any(
                stated.kind is figure.kind and stated.has_like_unit(figure)
                for stated in piece.figures
            ):
                found[piece][at] = _OTHER_FIGURE
    return [
        Hit(source, piece, found[piece]) for piece in sorted(found, key=lambda piece: piece.place)
    ]


def _gain(hit: Hit, weights: dict[Term, float]) -> float:
    total = sum(weights[term] * share for term, share in hit.terms.items())
    return total / math.sqrt(hit.piece.length + 25)


def _covering(candidates: list[Hit], weights: dict[Term, float]) -> list[Hit]:
    """Chooses passages greedily, so that each adds what the earlier ones lack."""
    chosen: list[Hit] = []
    left, room = dict(weights), WORDS
    least = _LEAST_GAIN * _gain(candidates[0], weights) if candidates else 0
    while candidates:
        best = max(candidates, key=lambda hit: _gain(hit, left))
        if _gain(best, left) < least:
            break
        chosen.append(best)
        room -= best.piece.length
        left |= {
            term: left[term] * _SAID_ALREADY for term, share in best.terms.items() if share == 1
        }
        candidates = [
            hit
            for hit in candidates
            if hit.piece.length <= room and hit.piece.text != best.piece.text
        ]
    return chosen


def _with_context(claim: Statement, source: SourceText, pieces: list[Piece]) -> list[str]:
    """Returns the texts of the pieces, with what is needed to understand them.

    That is the title, the sentence that the best piece leans on, the answer to each question, and
    some headings.
    """
    if not pieces:
        return []
    best, before = pieces[0], source.pieces[max(pieces[0].place - 1, 0)]
    beside = [before] if LEANS_BACK.match(best.text) else []
    for piece in filter(lambda piece: is_question(piece.text), pieces):
        beside += source.pieces[piece.place + 1 : piece.place + 2]
    texts: list[str] = []
    for piece in sorted({*pieces, *beside, *filter(None, [source.title])}, key=lambda p: p.place):
        heading, text = piece.heading, _respelt(piece, claim)
        if heading and piece.length <= _FRAGMENT and not _is_ended(text):
            texts = [
                *(earlier for earlier in texts if earlier != heading.text),
                f"{heading.text}: {text}",
            ]
        elif heading and claim.stems & (piece.scope - piece.stems):
            texts += [heading.text, text]
        else:
            texts.append(text)
    return list(dict.fromkeys(texts))


def _respelt(piece: Piece, claim: Statement) -> str:
    """Returns a piece's text with its figures as the claim writes them.

    The model takes RM3k to deny RM 3,000.
    """
    text, claimed = piece.text, _single(claim)
    for stated in reversed(_single(piece)):
        if same := next((figure for figure in claimed if _is_same(figure, stated)), None):
            text = text[: stated.start] + same.text + text[stated.end :]
    return text


def _single(statement: Statement) -> list[Figure]:
    """Returns the figures that stand alone. The two ends of a range share their text."""
    ranges = {figure.text for figure in statement.figures if figure.ends_range}
    return [
        figure
        for figure in statement.figures
        if len(figure.text) == figure.end - figure.start
        and figure.text not in ranges
        and not figure.bound
    ]


def _is_same(claimed: Figure, stated: Figure) -> bool:
    if claimed.days:
        return claimed.days[0] in stated.days
    if (claimed.period, claimed.per) != (stated.period, stated.per):
        return False
    has_units = bool(claimed.units and stated.units)
    return has_units and not _TWO_RATES.search(stated.text) and claimed.is_borne_out_by(stated)


def _is_ended(text: str) -> bool:
    return bool(_ENDED.search(text[-5:]))


def _as_prose(texts: Iterable[str]) -> str:
    return " ".join(text if _is_ended(text) else f"{text}." for text in texts)
