"""Which of its four questions `analyse stats` is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from capture.errors import InputError
from capture.study.folder import open_study
from citepanel.analysis.audit.spellings import review_table
from citepanel.analysis.brands import BrandFlags, brand_doubts, mark, tracked_brands
from citepanel.analysis.inference.before_after import before_after
from citepanel.analysis.inference.between_engines import between
from citepanel.analysis.inference.measures import measured
from citepanel.analysis.inference.models import Formula, file_cells, regression, study_cells
from citepanel.analysis.inference.overview import USUAL_CHANGE, overview
from citepanel.analysis.inference.site_pairs import split_off_universe
from citepanel.analysis.sample import SEARCHED
from citepanel.analysis.selection import Choice, study_sample
from citepanel.analysis.site_types.sample_types import study_site_types
from citepanel.tables.table import AnalysisResult


@dataclass(frozen=True, slots=True)
class Question:
    """Its fields are named as the options are."""

    file: Path | None = None
    brand: BrandFlags = field(default_factory=BrandFlags)
    measure: Sequence[str] = ()
    change: str | None = None
    date: str | None = None
    control: Sequence[str] = ()
    test: Sequence[str] = ()
    between: tuple[str, str] | None = None
    universe: Sequence[str] = ()
    outcome: str | None = None
    factors: Sequence[str] = ()
    types: Path | None = None

    def check_only(self, what: str, *names: str) -> None:
        """An option that is passed over would seem to have had its effect."""
        for one in fields(self):
            if one.name not in names and getattr(self, one.name) != getattr(Question(), one.name):
                raise InputError(f"--{one.name} does not apply to {what}. Leave it out.")


def answer(question: Question, folder: Path, choice: Choice) -> AnalysisResult:
    if question.file:
        question.check_only("a model of a file", "file", "outcome", "factors")
        if choice != Choice(cluster=choice.cluster):
            raise InputError(
                "A model of a file uses every row. Leave out --window, --engine and --profile."
            )
        formula = _formula(question, choice)
        return regression(file_cells(question.file, formula), formula)
    if question.outcome or question.factors:
        question.check_only("a model", "outcome", "factors", "universe", "types")
        formula = _formula(question, choice)
        whole = study_sample(folder, replace(choice, cluster=None), every_window=True)
        sample, universe = split_off_universe(whole, choice.windows, question.universe)
        typing = study_site_types(sample, question.types)
        return regression(study_cells(sample, formula, universe, typing), formula)
    if question.between:
        question.check_only("--between", "between", "universe", "types")
        whole = study_sample(folder, choice, every_window=True)
        sample, universe = split_off_universe(whole, choice.windows, question.universe)
        return between(sample, question.between, universe, study_site_types(sample, question.types))
    return _over_time(question, folder, choice)


def _over_time(question: Question, folder: Path, choice: Choice) -> AnalysisResult:
    has_date = question.date or question.control or question.test
    if has_date:
        question.check_only("a change across a date", "brand", "measure", "date", "control", "test")
    else:
        question.check_only("rates, but to --between or --outcome", "brand", "measure", "change")
    change = _share(question.change) if question.change else USUAL_CHANGE
    brands = tracked_brands(open_study(folder).settings(), question.brand)
    sample = study_sample(folder, choice)
    if sample.where(SEARCHED).trials.is_empty():
        raise InputError("Every trial failed, so there is no rate. See `citepanel status`.")
    marks = mark(sample, brands) if brands else None
    lines = measured(sample, marks, question.measure)
    if has_date:
        result = before_after(sample, lines, question.date, question.test, question.control)
    else:
        result = overview(sample, lines, change)
    if marks is None:
        hint = "Give --brand NAME and --domain HOST to rate a brand's mentions and citations."
        return replace(result, notes=[*result.notes, hint])
    _, doubts = review_table(sample, replace(marks, brands=brands[:1]))
    return replace(
        result,
        headline=result.headline | {"brand": brands[0].label, "domains": brands[0].domains},
        findings=[f"The brand is {brands[0].label}.", *result.findings],
        warnings=[*result.warnings, *brand_doubts(brands[:1]), *doubts],
    )


def _formula(question: Question, choice: Choice) -> Formula:
    factors = [name.strip() for text in question.factors for name in re.split("[,+]", text)]
    if not (question.outcome and any(factors)):
        raise InputError(
            "A model needs both --outcome and --factors, as in "
            "--outcome ai_mode --factors aio_cited,source_type."
        )
    return Formula(
        question.outcome.strip(), list(filter(None, factors)), choice.cluster or "prompt"
    )


def _share(text: str) -> float:
    number = re.fullmatch(r"\s*[+-]?(\d*[.,]?\d+)\s*(%?)\s*", text)
    share = float(number[1].replace(",", ".")) / (100 if number[2] else 1) if number else 0
    if not 0 < share < 1:
        raise InputError(
            f"--change {text} is no share between 0 and 1. For ten points, give 0.1 or 10%."
        )
    return share
