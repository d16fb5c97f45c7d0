"""The stages that need no model, and the question that is left for it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from capture.study.verdict_records import Judgement, Quote, Severity, Stage
from citepanel.verification.judging import fields, verbatim
from citepanel.verification.judging.fields import Difference
from citepanel.verification.judging.retrieval import Hit, Retrieved, Said, retrieve
from citepanel.verification.judging.sources import Piece, Source
from citepanel.verification.judging.statements import Statement
from citepanel.verification.model.catalogue import Model, model_for
from citepanel.verification.text.languages import ENGLISH, language_of
from citepanel.verification.text.words import content_words

# JOINED: A page that says no by its layout, which the model does not read: a cell, or a heading.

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


METHOD = "cascade-v3"
"""Change it with anything that changes a verdict: those of another method are not used again."""
DENIED = "the page says otherwise"
LONGEST_CLAIM = 1_500
_LEAST_COVERAGE = 0.2
_QUOTED = 3


@dataclass(frozen=True, slots=True)
class Question:
    """All that is needed to finish a verdict, once the model has read the passages."""

    claim: str
    passages: str
    nearest: str
    model: Model
    quotes: list[Quote]
    difference: Difference | None
    unsupported: Difference | None
    """The first of the claim's figures that no page bears out, which rules out `exact`."""
    doubt: str | None
    """Why support may be there, and not have been seen."""
    said: Said


def examine(claim: Statement, sources: Sequence[Source]) -> Judgement | Question:
    read = [source for source in sources if source.blocks]
    doubt = _doubt(sources)
    if not read:
        return _unverifiable(doubt or "it has no source")
    if not claim.frame or len(claim.text) > LONGEST_CLAIM:
        return _unverifiable(f"a claim must have words, in {LONGEST_CLAIM:,} characters at most")
    if same := verbatim.same_sentences(claim, read):
        spelt = all(one.text in claim.text for _, piece in same for one in piece.figures)
        stage: Stage = "verbatim" if spelt else "fields"
        reason = "the page has the same words" + ("" if spelt else ", and equal figures")
        return Judgement(severity=Severity.EXACT, stage=stage, reason=reason, quotes=_quotes(same))
    found = retrieve(claim, read)
    differences = fields.figure_differences(claim, read, found)
    unsupported = next((one for one in differences if one.is_absent), None)
    differences += fields.name_differences(claim, read, found)
    difference = next(iter(differences), None)
    quotes = _nearest(found, difference, read)
    if difference and difference.is_plain and difference.is_absent:
        return judged(Severity.MAJOR, "fields", contradiction(difference), quotes, difference)
    if denial := denied_by(claim, found):
        return judged(
            Severity.MAJOR, "fields", DENIED, _quotes([(denial.source, denial.piece)]), None
        )
    languages, unmatched = _languages(claim, read, found)
    if (model := model_for(languages)) is None:
        unread = ", ".join(sorted(one for one in languages if not model_for({one})))
        return _unverifiable(f"the model does not read its language ({unread})")
    if not found.is_whole:
        doubt = doubt or unmatched
        if not found.chosen or (found.coverage < _LEAST_COVERAGE and not unmatched):
            absent = judged(
                Severity.MAJOR, "retrieval", "no passage is about it", quotes, difference
            )
            return with_doubt(absent, doubt)
    # Without their hits, which would keep the whole page in memory.
    gravest, lacking = (one and replace(one, hit=None) for one in (difference, unsupported))
    return Question(
        claim.text,
        found.passages,
        found.nearest,
        model,
        quotes,
        gravest,
        lacking,
        doubt,
        found.said,
    )


def judged(
    severity: Severity, stage: Stage, reason: str, quotes: list[Quote], unlike: Difference | None
) -> Judgement:
    named = (
        {"field": unlike.field, "claimed": unlike.claimed, "stated": unlike.stated}
        if unlike
        else {}
    )
    return Judgement(severity=severity, stage=stage, reason=reason, quotes=quotes, **named)


def contradiction(difference: Difference) -> str:
    return f"the answer has {difference.claimed} where the page has {difference.stated}"


def with_doubt(judgement: Judgement, doubt: str | None) -> Judgement:
    """What was not read may hold the support that the rest lacks."""
    if doubt is None or judgement.severity is Severity.EXACT:
        return judgement
    reason = f"{doubt}; in what was read, {judgement.reason}"
    return judgement.model_copy(update={"severity": Severity.UNVERIFIABLE, "reason": reason})


def _unverifiable(reason: str) -> Judgement:
    return Judgement(severity=Severity.UNVERIFIABLE, stage="page", reason=reason)


def _doubt(sources: Sequence[Source]) -> str | None:
    doubts = [(one.name, one.doubt) for one in sources if one.doubt]
    if len(sources) == 1 or not doubts:
        return doubts[0][1] if doubts else None
    return "; ".join(f"{name}: {doubt}" for name, doubt in doubts)


def _languages(
    claim: Statement, read: list[Source], found: Retrieved
) -> tuple[set[str], str | None]:
    """Those that the model must read, and why words may fail to find the passage."""
    of_pages = {source.language for source in read}
    own, is_sure = language_of(claim.text)
    # A lone sentence often passes for a kindred language, or for none.
    own = own if is_sure or own in of_pages or not any(of_pages) else None
    used = {_language(hit) for hit in found.chosen} or of_pages
    languages = {one for one in (own, *used) if one} or {ENGLISH}
    if not is_sure and not any(of_pages) and model_for(languages) is None:
        languages = {ENGLISH}
    others = sorted(one for one in of_pages if one and one != own) if own else []
    unmatched = (
        f"the claim is in {own} and a page in {', '.join(others)}, so its passage may be missed"
    )
    return languages, unmatched if others else None


def _language(hit: Hit) -> str | None:
    """A page in a language that no model reads may have parts in another."""
    if model_for({hit.source.language or ENGLISH}):
        return hit.source.language
    own, is_sure = language_of(hit.piece.text)
    return own if is_sure else hit.source.language


def _nearest(found: Retrieved, difference: Difference | None, read: list[Source]) -> list[Quote]:
    """Something of every page, so that a ticket can show what its own page says."""
    first = [difference.hit] if difference and difference.hit and difference.stated else []
    hits = first or found.chosen[:_QUOTED]
    for hit in found.ranked:
        if not any(one.source is hit.source for one in hits):
            hits.append(hit)
    pieces = [(hit.source, hit.piece) for hit in hits]
    if found.is_whole and not pieces:
        pieces = [(source, piece) for source in read for piece in source.pieces[:_QUOTED]]
    return _quotes(pieces)


def _quotes(pieces: Iterable[tuple[Source, Piece]]) -> list[Quote]:
    by_page: dict[Source, list[Piece]] = {}
    for source, piece in pieces:
        by_page.setdefault(source, []).append(piece)
    return [
        Quote(url=source.name, section=own[0].section, passage=_joined(own))
        for source, own in by_page.items()
    ]


def _joined(pieces: list[Piece]) -> str:
    ordered = sorted(set(pieces), key=lambda piece: piece.place)
    gaps = (" " if b.place == a.place + 1 else " \u2026 " for a, b in pairwise(ordered))
    return ordered[0].text + "".join(
        gap + one.text for gap, one in zip(gaps, ordered[1:], strict=True)
    )
