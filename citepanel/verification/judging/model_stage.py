"""The last stage: the model reads the passages, and its scores become a verdict."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from capture.study.verdict_records import Judgement, Severity
from citepanel.verification.judging.cascade import (
    DENIED,
    ModelQuestion,
    contradiction,
    judged,
    with_doubt,
)
from citepanel.verification.model.catalogue import MODELS, Calibration, Features, Model, Scores
from citepanel.verification.model.files import model_folder
from citepanel.verification.text.words import length

if TYPE_CHECKING:
    from citepanel.verification.model.running import EntailmentModel

K = TypeVar("K")

_SURE = 0.9
_LIKELY = 0.5
_RULED_OUT = 0.005
"""The entailment that rules a claim out. One added detail leaves the alignment high."""
_RULED_OUT_IF_LONG, _LONG = 0.001, 15
"""The lower limit for a long claim, which has details that the passages leave to the page."""
_CERTAIN = 0.995
_READ_AS_ONE = 40
"""The most words that the model is trusted to read as one passage."""
_SAME_MATTER = 0.5
"""The least alignment of a passage that is about the same thing as the claim."""


@dataclass(frozen=True, slots=True)
class ModelJudge:
    """Runs the entailment models on the questions that the earlier stages left open."""

    own_models: Path | None
    """The user's own folder of models, or None to download them."""
    say: Callable[[str], None]

    def answered(self, questions: Mapping[K, ModelQuestion]) -> Iterator[tuple[K, Judgement]]:
        """Yields the judgement on each question, or raises `NoModelError`.

        The models are run one at a time, so that only one is in memory.
        """
        for model in MODELS:
            if for_model := {
                key: question for key, question in questions.items() if question.model is model
            }:
                yield from self._by(model, for_model)

    def _by(self, model: Model, questions: dict[K, ModelQuestion]) -> Iterator[tuple[K, Judgement]]:
        folder = model_folder(model, self.own_models, self.say)
        from citepanel.verification.model.running import EntailmentModel  # It needs the extra.

        scores = score_questions(EntailmentModel(folder), list(questions.values()))
        for (key, question), model_scores in zip(questions.items(), scores, strict=True):
            yield key, conclude(question, model_scores, model.calibration)


def score_questions(
    entailer: "EntailmentModel", questions: list[ModelQuestion]
) -> Iterator[Scores]:
    """Yields the model's scores for each question.

    Passages from all over a page often read as a contradiction, so a contradiction is checked
    against the nearest passage alone.
    """
    first = entailer.each((question.passages, question.claim) for question in questions)
    for question, scores in zip(questions, first, strict=True):
        denial = scores.contradiction if scores.contradiction >= _LIKELY else 0
        if denial and length(question.passages) > _READ_AS_ONE:
            denial = min(denial, entailer.scores(question.nearest, question.claim).contradiction)
        yield replace(scores, denial=denial)


def conclude(question: ModelQuestion, scores: Scores, calibration: Calibration) -> Judgement:
    """Turns the model's scores into a judgement."""
    support = calibration.support(features_of(question, scores))
    difference = question.difference
    if denial := _denial(question, scores):
        judgement = judged(Severity.MAJOR, "model", denial, question.quotes, difference)
    else:
        severity, reason = _degree(question, scores, support, calibration)
        difference = None if severity is Severity.EXACT else question.unsupported or difference
        judgement = judged(severity, "model", reason, question.quotes, difference)
        judgement = with_doubt(judgement, question.doubt)
    stamp = {"model": question.model.name, "support": round(support, 2)}
    return judgement.model_copy(update=stamp)


def features_of(question: ModelQuestion, scores: Scores) -> Features:
    """Returns the inputs of the calibrated measure of support."""
    difference = question.difference
    lacking = difference.field if difference and difference.is_absent else None
    return Features(
        scores.log_odds, scores.alignment, lacking not in (None, "name"), lacking == "name"
    )


def _denial(question: ModelQuestion, scores: Scores) -> str | None:
    """Returns a reason if a passage about the same thing contradicts the claim.

    The model calls much that is merely unrelated a contradiction.
    """
    if (difference := question.difference) and difference.stated:
        # A page tells of many years, so another date alone denies nothing.
        is_plain = (
            difference.is_plain and difference.field != "date" and scores.entailment < _LIKELY
        )
        if is_plain or scores.contradiction >= _SURE:
            return contradiction(difference)
    is_certain = scores.contradiction >= _CERTAIN and scores.alignment >= _SAME_MATTER
    if is_certain or (scores.denial >= _SURE and question.word_match == "much"):
        return DENIED
    return None


def _degree(
    question: ModelQuestion, scores: Scores, support: float, calibration: Calibration
) -> tuple[Severity, str]:
    """Returns the severity and the reason for a claim that no passage contradicts."""
    difference = question.unsupported or question.difference
    lacking = (
        f"the page does not give {difference.claimed}"
        if difference and difference.is_absent
        else None
    )
    if difference and difference.is_misquoted:
        lacking = contradiction(difference)
    is_long = length(question.claim) > _LONG
    is_ruled_out = scores.entailment <= (_RULED_OUT_IF_LONG if is_long else _RULED_OUT)
    is_supported = scores.entailment >= _SURE or (
        support >= 0 and not is_ruled_out and scores.denial < _LIKELY
    )
    if is_supported and not question.unsupported:
        return Severity.EXACT, "the passages support it"
    is_far = support < calibration.major_below or (question.word_match == "little" and is_ruled_out)
    if is_far and not is_supported and question.word_match != "much":
        return Severity.MAJOR, lacking or "the nearest passages do not support it"
    return Severity.MINOR, lacking or "the passages support only part of it"
