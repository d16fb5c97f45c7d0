"""The few passages of the cited pages that together say most of a claim."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from citepanel.verification.judging.sources import Piece, Source
from citepanel.verification.judging.statements import Statement
from citepanel.verification.text.figure import Figure
from citepanel.verification.text.sentences import is_question

# JOINED: Chosen passages as the model is to read them.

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


WORDS = 130
"""What the model is given to read. More took longer, and was no more often right."""
_CANDIDATES = 60
_SAID_ALREADY = 0.3
"""What a word still counts for, once a chosen passage has it."""
_LEAST_GAIN = 0.15
_OTHER_FIGURE = 0.3
"""What a figure counts for that is of the claim's kind, and may be the one that it misquotes."""
_MUCH, _LITTLE = 0.6, 0.3

Term = str | int
"""A word's stem, or the number of one of the claim's figures."""
Said = Literal["much", "some", "little"]
"""How many of a claim's words and figures the pages have."""


@dataclass(frozen=True, slots=True)
class Hit:
    source: Source
    piece: Piece
    terms: dict[Term, float]
    """Those of the claim that it has, and how far."""


@dataclass(frozen=True, slots=True)
class Retrieved:
    ranked: list[Hit]
    """Best first, each by itself."""
    chosen: list[Hit]
    """In the order of choosing."""
    passages: str
    """What the model is to read, in the pages' own order."""
    nearest: str
    """The best passage alone, with what it needs to be understood."""
    coverage: float
    """The share of the claim's words and figures that the pages have anywhere."""
    said: Said
    is_whole: bool
    """Whether the passages are all that the pages say."""


def retrieve(claim: Statement, sources: Sequence[Source]) -> Retrieved:
    hits = [hit for source in sources for hit in _hits(claim, source)]
    counts = Counter(term for hit in hits for term, share in hit.terms.items() if share == 1)
    pieces = sum(len(source.pieces) for source in sources)
    terms: list[Term] = [*sorted(claim.stems), *range(len(claim.figures))]
    weights = {term: math.log(1 + pieces / (counts[term] + 0.5)) for term in terms}
    for at in range(len(claim.figures)):  # One that no page has must not outweigh the words.
        weights[at] = weights[at] if counts[at] else math.log(1 + pieces) / 2
    ranked = sorted(hits, key=lambda hit: -_gain(hit, weights))
    chosen = _covering(ranked[:_CANDIDATES], weights)
    is_whole = sum(piece.length for one in sources for piece in one.pieces[: WORDS + 1]) <= WORDS
    passages = as_prose(
        text
        for source in sources
        for text in (
            [respelt(piece, claim) for piece in source.pieces]
            if is_whole
            else with_context(claim, source, [one.piece for one in chosen if one.source is source])
        )
    )
    coverage = len(counts) / max(len(terms), 1)
    said = _said(claim, sources, hits)
    best = [text for one in chosen[:1] for text in with_context(claim, one.source, [one.piece])]
    return Retrieved(ranked, chosen, passages, as_prose(best), coverage, said, is_whole)


def _said(claim: Statement, sources: Sequence[Source], hits: list[Hit]) -> Said:
    """Much, if a passage has most of it or one of its amounts. Little, if only a title has any.

    A first line that is a whole sentence is no title.
    """
    amounts = {at for at, figure in enumerate(claim.figures) if figure.units}
    shared = [{term for term, share in hit.terms.items() if share == 1} for hit in hits]
    terms = claim.stems | set(range(len(claim.figures)))
    if any(len(own) >= _MUCH * len(terms) or (own & amounts and own - amounts) for own in shared):
        return "much"
    firsts = (source.title for source in sources if source.title)
    rest = terms.difference(*(one.stems for one in firsts if not is_ended(one.text)))
    return "little" if len(rest & set().union(*shared)) < _LITTLE * len(rest) else "some"


def _hits(claim: Statement, source: Source) -> list[Hit]:
    found: defaultdict[Piece, dict[Term, float]] = defaultdict(dict)
    for stem in sorted(claim.stems):
        for piece in source.by_stem.get(stem, ()):
            found[piece][stem] = 1
    for at, figure in enumerate(claim.figures):
        for piece in source.with_figures:
            if any(map(figure.is_borne_out_by, piece.figures)):
                found[piece][at] = 1
            elif any(
                one.kind is figure.kind and one.has_like_unit(figure) for one in piece.figures
            ):
                found[piece][at] = _OTHER_FIGURE
    return [Hit(source, piece, found[piece]) for piece in sorted(found, key=lambda one: one.place)]


def _gain(hit: Hit, weights: dict[Term, float]) -> float:
    total = sum(weights[term] * share for term, share in hit.terms.items())
    return total / math.sqrt(hit.piece.length + 25)


def _covering(candidates: list[Hit], weights: dict[Term, float]) -> list[Hit]:
    """Greedily, so that each adds what the earlier ones lack."""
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
