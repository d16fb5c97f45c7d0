"""Chooses which of the four analyses of `analyse stats` the options ask for, and runs it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path

from capture.errors import InputError
from capture.study.folder import open_study
from citepanel.analysis.brands import BrandFlags, brand_warnings, match_brands, tracked_brands
from citepanel.analysis.inference.before_after import before_after, last_window
from citepanel.analysis.inference.between_engines import between
from citepanel.analysis.inference.measures import measured
from citepanel.analysis.inference.models import Formula, file_data, regression, study_data
from citepanel.analysis.inference.overview import DEFAULT_CHANGE, overview
from citepanel.analysis.inference.site_pairs import split_off_universe
from citepanel.analysis.name_review import review_table
from citepanel.analysis.sample import SEARCHED, Sample
from citepanel.analysis.selection import Choice, study_sample
from citepanel.analysis.site_types.sample_types import study_site_types
from citepanel.analysis.splits import split_by
from citepanel.tables.table import AnalysisResult


@dataclass(frozen=True, slots=True)
class StatsOptions:
    """The options of `analyse stats`, each in a field of the same name."""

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
    by: str | None = None
    weight: str | None = None

    def check_only(self, what: str, *names: str) -> None:
        """Refuses all but the named options, since an ignored one would seem to have worked."""
        for option in fields(self):
            if option.name not in names and getattr(self, option.name) != getattr(
                StatsOptions(), option.name
            ):
                raise InputError(f"--{option.name} does not apply to {what}. Leave it out.")


def run_stats(options: StatsOptions, folder: Path, choice: Choice) -> AnalysisResult:
    if options.file:
        options.check_only("a model of a file", "file", "outcome", "factors")
        if choice != Choice(cluster=choice.cluster):
            raise InputError(
                "A model of a file uses every row. Leave out --window, --engine and --profile."
            )
        formula = _formula(options, choice)
        return regression(file_data(options.file, formula), formula)
    if options.outcome or options.factors:
        options.check_only("a model", "outcome", "factors", "universe", "types")
        formula = _formula(options, choice)
        whole = study_sample(folder, replace(choice, cluster=None), every_window=True)
        sample, universe = split_off_universe(whole, choice.windows, options.universe)
        site_types = study_site_types(sample, options.types)
        return regression(study_data(sample, formula, universe, site_types), formula)
    if options.between:
        options.check_only("--between", "between", "universe", "types", "by")
        whole = study_sample(folder, choice, every_window=True)
        sample, universe = split_off_universe(whole, choice.windows, options.universe)
        site_types = study_site_types(sample, options.types)
        analyse = partial(between, names=options.between, universe=universe, site_types=site_types)
        return split_by(options.by, analyse, sample)
    return _over_time(options, folder, replace(choice, weight=options.weight))


def _over_time(options: StatsOptions, folder: Path, choice: Choice) -> AnalysisResult:
    has_date = options.date or options.control or options.test
    shared = ("brand", "measure", "by", "weight")
    if has_date:
        options.check_only("a change across a date", *shared, "date", "control", "test")
    else:
        options.check_only("plain rates, only to --between or --outcome", *shared, "change")
    if options.change and options.weight:
        raise InputError(
            "The prompts needed to detect a change cannot be worked out for weighted rates. "
            "Leave out --change or --weight."
        )
    change = _share(options.change) if options.change else DEFAULT_CHANGE
    brands = tracked_brands(open_study(folder).settings(), options.brand)
    sample = study_sample(folder, choice)
    _check_searched(sample)
    matches = match_brands(sample, brands) if brands else None
    lines = measured(sample, matches, options.measure)
    start = options.date or last_window(sample, lines)

    def analyse(part: Sample) -> AnalysisResult:
        _check_searched(part)
        own = lines if part is sample else measured(part, matches, options.measure)
        if has_date:
            return before_after(part, own, start, options.test, options.control)
        return overview(part, own, change)

    result = split_by(options.by, analyse, sample)
    if matches is None:
        hint = "Give --brand NAME and --domain HOST to rate a brand's mentions and citations."
        return replace(result, notes=[*result.notes, hint])
    _, name_warnings = review_table(sample, replace(matches, brands=brands[:1]))
    return replace(
        result,
        headline=result.headline | {"brand": brands[0].label, "domains": brands[0].domains},
        findings=[f"The brand is {brands[0].label}.", *result.findings],
        warnings=[*result.warnings, *brand_warnings(brands[:1]), *name_warnings],
    )


def _check_searched(sample: Sample) -> None:
    if sample.where(SEARCHED).trials.is_empty():
        raise InputError("Every trial failed, so there is no rate. See `citepanel status`.")


def _formula(options: StatsOptions, choice: Choice) -> Formula:
    factors = [name.strip() for text in options.factors for name in re.split("[,+]", text)]
    if not (options.outcome and any(factors)):
        raise InputError(
            "A model needs both --outcome and --factors, as in "
            "--outcome ai_mode --factors aio_cited,source_type."
        )
    return Formula(options.outcome.strip(), list(filter(None, factors)), choice.cluster or "prompt")


def _share(text: str) -> float:
    number = re.fullmatch(r"\s*[+-]?(\d*[.,]?\d+)\s*(%?)\s*", text)
    share = float(number[1].replace(",", ".")) / (100 if number[2] else 1) if number else 0
    if not 0 < share < 1:
        raise InputError(
            f"--change {text} is not a share between 0 and 1. For ten points, give 0.1 or 10%."
        )
    return share
