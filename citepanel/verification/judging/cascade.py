"""The stages of judging that need no model, and the question that is left for the model.

They look for the claim's own sentences, then for a figure that plainly differs, and then for a
denial in the page's layout. A judgement's reason is stored, so its wording is data.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from capture.study.verdict_records import Judgement, Quote, Severity, Stage
from citepanel.verification.judging import fields, verbatim
from citepanel.verification.judging.fields import Difference
from citepanel.verification.judging.retrieval import Hit, Retrieved, WordMatch, retrieve
from citepanel.verification.judging.sources import Piece, SourceText
from citepanel.verification.judging.statements import Statement
from citepanel.verification.model.catalogue import Model, model_for
from citepanel.verification.text.languages import ENGLISH, language_of
from citepanel.verification.text.words import content_words

METHOD = "cascade-v3"
"""The version of the method, which must change with anything that changes a verdict.

Verdicts of another version are not used again.
"""
DENIED = "the page says otherwise"
LONGEST_CLAIM = 1_500
_LEAST_COVERAGE = 0.2
_QUOTED = 3
_HAS = re.compile(r"\b(?:includes?|included|comes? with|has|have|offers?|provides?)\b", re.I)
_HEDGED = re.compile(
    r"\b(?:no|not|never|without|only|extra|add-on|optional\w*|separate\w*)\b|n.t\b", re.I
)
_LEFT_OUT = re.compile(r"(?:what.{1,3} )?(?:not included|excluded|exclusions)\W*", re.IGNORECASE)
_CELL = re.compile(r"(.+) (Yes|No)")


@dataclass(frozen=True, slots=True)
class ModelQuestion:
    """All that is needed to finish a verdict, once the model has read the passages."""

    claim: str
    passages: str
    nearest: str
    model: Model
    quotes: list[Quote]
    difference: Difference | None
    """The most serious difference between the claim and the pages."""
    unsupported: Difference | None
    """The first of the claim's figures that no page bears out, which rules out `exact`."""
    doubt: str | None
    """The reason why support may be in a part of the pages that was not read."""
    word_match: WordMatch


def examine(claim: Statement, sources: Sequence[SourceText]) -> Judgement | ModelQuestion:
    """Returns a claim's judgement if no model is needed, and otherwise the question to ask it."""
    read = [source for source in sources if source.blocks]
    doubt = _doubt(sources)
    if not read:
        return _unverifiable(doubt or "it has no source")
    if not claim.frame or len(claim.text) > LONGEST_CLAIM:
        return _unverifiable(f"a claim must have words, in {LONGEST_CLAIM:,} characters at most")
    if same := verbatim.same_sentences(claim, read):
        spelt = all(figure.text in claim.text for _, piece in same for figure in piece.figures)
        stage: Stage = "verbatim" if spelt else "fields"
        reason = "the page has the same words" + ("" if spelt else ", and equal figures")
        return Judgement(severity=Severity.EXACT, stage=stage, reason=reason, quotes=_quotes(same))
    found = retrieve(claim, read)
    differences = fields.figure_differences(claim, read, found)
    unsupported = next((difference for difference in differences if difference.is_absent), None)
    differences += fields.name_differences(claim, read, found)
    difference = next(iter(differences), None)
    quotes = _nearest(found, difference, read)
    if difference and difference.is_plain and difference.is_absent:
        return judged(Severity.MAJOR, "fields", contradiction(difference), quotes, difference)
    if denial := _denying_passage(claim, found):
        return judged(
            Severity.MAJOR, "fields", DENIED, _quotes([(denial.source, denial.piece)]), None
        )
    languages, unmatched = _languages(claim, read, found)
    if (model := model_for(languages)) is None:
        unread = ", ".join(sorted(language for language in languages if not model_for({language})))
        return _unverifiable(f"the model does not read its language ({unread})")
    if not found.is_whole:
        doubt = doubt or unmatched
        if not found.chosen or (found.coverage < _LEAST_COVERAGE and not unmatched):
            absent = judged(
                Severity.MAJOR, "retrieval", "no passage is about it", quotes, difference
            )
            return with_doubt(absent, doubt)
    # The hits are dropped, since they would keep the whole page in memory.
    gravest, lacking = (each and replace(each, hit=None) for each in (difference, unsupported))
    return ModelQuestion(
        claim.text,
        found.passages,
        found.nearest,
        model,
        quotes,
        gravest,
        lacking,
        doubt,
        found.word_match,
    )


def _denying_passage(claim: Statement, found: Retrieved) -> Hit | None:
    """Returns the passage whose table cell or heading denies a feature that the claim asserts.

    The model does not read a layout. The denial counts only if no other passage names the feature.
    """
    if not _HAS.search(claim.text) or _HEDGED.search(claim.text):
        return None
    for hit in found.chosen:
        feature = _lacking(claim, hit)
        others = (other for other in found.ranked if other is not hit)
        if feature and not any(feature <= other.piece.stems for other in others):
            return hit
    return None


def _lacking(claim: Statement, hit: Hit) -> frozenset[str]:
    """Returns the stems of the claim that name what the passage says is not there."""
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


def judged(
    severity: Severity,
    stage: Stage,
    reason: str,
    quotes: list[Quote],
    difference: Difference | None,
) -> Judgement:
    """Returns a judgement that names the differing detail, if there is one."""
    named = (
        {"field": difference.field, "claimed": difference.claimed, "stated": difference.stated}
        if difference
        else {}
    )
    return Judgement(severity=severity, stage=stage, reason=reason, quotes=quotes, **named)


def contradiction(difference: Difference) -> str:
    """Returns the reason to give when the claim and the page state different values."""
    return f"the answer has {difference.claimed} where the page has {difference.stated}"


def with_doubt(judgement: Judgement, doubt: str | None) -> Judgement:
    """Makes a failing judgement unverifiable if an unread part may hold the missing support."""
    if doubt is None or judgement.severity is Severity.EXACT:
        return judgement
    reason = f"{doubt}; in what was read, {judgement.reason}"
    return judgement.model_copy(update={"severity": Severity.UNVERIFIABLE, "reason": reason})


def _unverifiable(reason: str) -> Judgement:
    return Judgement(severity=Severity.UNVERIFIABLE, stage="page", reason=reason)


def _doubt(sources: Sequence[SourceText]) -> str | None:
    reasons = [(source.name, source.doubt) for source in sources if source.doubt]
    if len(sources) == 1 or not reasons:
        return reasons[0][1] if reasons else None
    return "; ".join(f"{name}: {doubt}" for name, doubt in reasons)


def _languages(
    claim: Statement, read: list[SourceText], found: Retrieved
) -> tuple[set[str], str | None]:
    """Returns the languages that the model must read, and why retrieval may miss the passage."""
    of_pages = {source.language for source in read}
    of_claim, is_sure = language_of(claim.text)
    # A lone sentence often passes for a kindred language, or for none.
    of_claim = of_claim if is_sure or of_claim in of_pages or not any(of_pages) else None
    used = {_language(hit) for hit in found.chosen} or of_pages
    languages = {language for language in (of_claim, *used) if language} or {ENGLISH}
    if not is_sure and not any(of_pages) and model_for(languages) is None:
        languages = {ENGLISH}
    others = (
        sorted(language for language in of_pages if language and language != of_claim)
        if of_claim
        else []
    )
    unmatched = (
        f"the claim is in {of_claim} and a page in {', '.join(others)}, "
        "so its passage may be missed"
    )
    return languages, unmatched if others else None


def _language(hit: Hit) -> str | None:
    """Returns a passage's language. A page that no model reads may have parts in another."""
    if model_for({hit.source.language or ENGLISH}):
        return hit.source.language
    of_passage, is_sure = language_of(hit.piece.text)
    return of_passage if is_sure else hit.source.language


def _nearest(
    found: Retrieved, difference: Difference | None, read: list[SourceText]
) -> list[Quote]:
    """Returns the passages to quote: some of every page, so that a ticket can show its own."""
    first = [difference.hit] if difference and difference.hit and difference.stated else []
    hits = first or found.chosen[:_QUOTED]
    for hit in found.ranked:
        if not any(quoted.source is hit.source for quoted in hits):
            hits.append(hit)
    pieces = [(hit.source, hit.piece) for hit in hits]
    if found.is_whole and not pieces:
        pieces = [(source, piece) for source in read for piece in source.pieces[:_QUOTED]]
    return _quotes(pieces)


def _quotes(pieces: Iterable[tuple[SourceText, Piece]]) -> list[Quote]:
    by_page: dict[SourceText, list[Piece]] = {}
    for source, piece in pieces:
        by_page.setdefault(source, []).append(piece)
    return [
        Quote(url=source.name, section=of_page[0].section, passage=_joined(of_page))
        for source, of_page in by_page.items()
    ]


def _joined(pieces: list[Piece]) -> str:
    ordered = sorted(set(pieces), key=lambda piece: piece.place)
    gaps = (" " if b.place == a.place + 1 else " \u2026 " for a, b in pairwise(ordered))
    return ordered[0].text + "".join(
        gap + piece.text for gap, piece in zip(gaps, ordered[1:], strict=True)
    )
