"""The last stage: the model reads the passages, and its scores become a verdict."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from capture.study.verdict_records import Judgement, Severity
from citepanel.verification.judging.cascade import (
    DENIED,
    Question,
    contradiction,
    judged,
    with_doubt,
)
from citepanel.verification.model.catalogue import MODELS, Calibration, Model, Scores, Signs
from citepanel.verification.model.files import model_folder
from citepanel.verification.text.words import length

if TYPE_CHECKING:
    from citepanel.verification.model.running import Entailer

K = TypeVar("K")

_SURE = 0.9
_LIKELY = 0.5
_RULED_OUT = 0.005
"""One added detail leaves a claim well aligned, and only its entailment falls, to below this."""
_RULED_OUT_IF_LONG, _LONG = 0.001, 15
"""A claim of more words has details that the passages leave to the rest of the page."""
_CERTAIN = 0.995
_READ_AS_ONE = 40
"""Words."""
_SAME_MATTER = 0.5
"""The least alignment of a passage that is about the same thing as the claim."""


@dataclass(frozen=True, slots=True)
class Asking:
    own_models: Path | None
    say: Callable[[str], None]

    def answered(self, questions: Mapping[K, Question]) -> Iterator[tuple[K, Judgement]]:
        """One model at a time, so that only one is in memory. Raises `NoModelError`."""
        for model in MODELS:
            if own := {key: one for key, one in questions.items() if one.model is model}:
                yield from self._by(model, own)

    def _by(self, model: Model, questions: dict[K, Question]) -> Iterator[tuple[K, Judgement]]:
        folder = model_folder(model, self.own_models, self.say)
        from citepanel.verification.model.running import Entailer  # It needs the extra.

        scores = scored(Entailer(folder), list(questions.values()))
        for (key, question), said in zip(questions.items(), scores, strict=True):
            yield key, conclude(question, said, model.calibration)


def scored(entailer: "Entailer", questions: list[Question]) -> Iterator[Scores]:
    """Passages from all over a page often read as a contradiction, so one is asked about again."""
    first = entailer.each((one.passages, one.claim) for one in questions)
    for question, scores in zip(questions, first, strict=True):
        denial = scores.contradiction if scores.contradiction >= _LIKELY else 0
        if denial and length(question.passages) > _READ_AS_ONE:
            denial = min(denial, entailer.scores(question.nearest, question.claim).contradiction)
        yield replace(scores, denial=denial)


def conclude(question: Question, scores: Scores, calibration: Calibration) -> Judgement:
    support = calibration.support(signs(question, scores))
    unlike = question.difference
    if denial := _denial(question, scores):
        judgement = judged(Severity.MAJOR, "model", denial, question.quotes, unlike)
    else:
        severity, reason = _degree(question, scores, support, calibration)
        unlike = None if severity is Severity.EXACT else question.unsupported or unlike
        judgement = judged(severity, "model", reason, question.quotes, unlike)
        judgement = with_doubt(judgement, question.doubt)
    stamp = {"model": question.model.name, "support": round(support, 2)}
    return judgement.model_copy(update=stamp)


def signs(question: Question, scores: Scores) -> Signs:
    unlike = question.difference
    lacking = unlike.field if unlike and unlike.is_absent else None
    return Signs(
        scores.log_odds, scores.alignment, lacking not in (None, "name"), lacking == "name"
    )


def _denial(question: Question, scores: Scores) -> str | None:
    """Of a passage about the same thing. The model calls much that is unrelated a contradiction."""
    if (unlike := question.difference) and unlike.stated:
        # A page tells of many years, so another date alone denies nothing.
        is_plain = unlike.is_plain and unlike.field != "date" and scores.entailment < _LIKELY
        if is_plain or scores.contradiction >= _SURE:
            return contradiction(unlike)
    is_certain = scores.contradiction >= _CERTAIN and scores.alignment >= _SAME_MATTER
    if is_certain or (scores.denial >= _SURE and question.said == "much"):
        return DENIED
    return None


def _degree(
    question: Question, scores: Scores, support: float, calibration: Calibration
) -> tuple[Severity, str]:
    unlike = question.unsupported or question.difference
    lacking = f"the page does not give {unlike.claimed}" if unlike and unlike.is_absent else None
    if unlike and unlike.is_misquoted:
        lacking = contradiction(unlike)
    is_long = length(question.claim) > _LONG
    is_ruled_out = scores.entailment <= (_RULED_OUT_IF_LONG if is_long else _RULED_OUT)
    is_supported = scores.entailment >= _SURE or (
        support >= 0 and not is_ruled_out and scores.denial < _LIKELY
    )
    if is_supported and not question.unsupported:
        return Severity.EXACT, "the passages support it"
    is_far = support < calibration.major_below or (question.said == "little" and is_ruled_out)
    if is_far and not is_supported and question.said != "much":
        return Severity.MAJOR, lacking or "the nearest passages do not support it"
    return Severity.MINOR, lacking or "the passages support only part of it"
