"""`analyse changes` as a whole."""

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.brands import BrandMatches, brand_warnings, match_brands
from citepanel.analysis.changes.causes import cause_table
from citepanel.analysis.changes.findings import change_findings
from citepanel.analysis.changes.history import history_table
from citepanel.analysis.changes.noise import NOISE, NOISE_NOTE, UNKNOWN_NOISE_NOTE, Noise, noise_of
from citepanel.analysis.changes.pairs import (
    LIKE_FOR_LIKE_NOTE,
    last_pairs,
    no_pair_findings,
    unlike_warnings,
)
from citepanel.analysis.changes.prompts import comparisons, turnover_table
from citepanel.analysis.changes.risers import RISING_NAMES, RISING_SITES, riser_table
from citepanel.analysis.conditions import result_of, table_with_conditions
from citepanel.analysis.inference.measures import measured
from citepanel.analysis.names.untracked import untracked_names
from citepanel.analysis.sample import SEARCHED, WITHOUT_TEXT, Sample
from citepanel.analysis.site_types.sample_types import SampleSiteTypes
from citepanel.analysis.splits import split_by
from citepanel.tables.table import AnalysisResult

_NO_BRAND_NOTE = (
    "Give --brand NAME and --domain HOST, or [brand] in study.toml, to see a brand's changes."
)


def changes(
    sample: Sample,
    whole: Sample,
    brands: list[Brand],
    site_types: SampleSiteTypes,
    prompt_id: str | None = None,
    by: str | None = None,
) -> AnalysisResult:
    """Explains the last change. `whole` adds the windows not chosen, which show the usual noise.

    `prompt_id` asks for one prompt's history, and `by` for a split. The noise stays the panel's.
    """
    pairs = last_pairs(sample, whole)
    matches = match_brands(whole, brands) if brands else None
    noises = _noises(whole, pairs, matches) if matches else []
    causes = cause_table(whole, noises)
    noise = table_with_conditions(whole, NOISE, [noise.line() for noise in noises])
    notes = [LIKE_FOR_LIKE_NOTE] * bool(pairs) + [_NO_BRAND_NOTE] * (not brands)
    notes += [
        UNKNOWN_NOISE_NOTE if line["beyond_noise"] is None else NOISE_NOTE for line in noise.lines
    ]
    warnings = [*brand_warnings(brands), *site_types.warnings, *unlike_warnings(sample, pairs)]
    if prompt_id:
        own = sample.where(prompt_id=prompt_id)
        tables = [history_table(own, matches), causes.where(prompt_id=prompt_id), noise]
        wording = f'The prompt {prompt_id} is "{own.trials["prompt"][-1]}".'
        findings = [wording, *no_pair_findings(sample, pairs)]
        return result_of(own, tables, findings=findings, notes=notes, warnings=warnings)
    names = _names(whole, pairs, matches)
    tracked = pl.col("name").is_in([brand.label for brand in brands]).alias("tracked")

    def of_prompts(part: Sample, every: Sample) -> AnalysisResult:
        chosen = pl.col("prompt_id").is_in(every.values("prompt_id"))
        own = [pair.where(chosen) for pair in pairs]
        own = [pair for pair in own if len(pair.where(SEARCHED).windows()) > 1]
        compared = [noise.comparison for noise in noises]
        if matches and every is not whole:
            compared = comparisons(own, matches)
        turnover = turnover_table(every, compared)
        tables = [
            causes.where(chosen),
            turnover,
            riser_table(
                RISING_SITES,
                every,
                own,
                whole.citations,
                whole.is_open_ended,
                site_types.with_types,
            ),
            riser_table(
                RISING_NAMES,
                every,
                own,
                names,
                WITHOUT_TEXT,
                lambda lines: lines.with_columns(tracked),
            ),
            noise,
        ]
        findings = change_findings(part, turnover, brands[0].label) if brands else []
        findings += no_pair_findings(part, own)
        return result_of(part, tables, findings=findings, notes=notes, warnings=warnings)

    return split_by(by, of_prompts, sample, whole)


def _noises(whole: Sample, pairs: list[Sample], matches: BrandMatches) -> list[Noise]:
    noises = []
    for comparison in comparisons(pairs, matches):
        history = measured(whole.same_series(comparison.pair), matches, [comparison.measure])
        noises.append(noise_of(comparison, history))
    return noises


def _names(whole: Sample, pairs: list[Sample], matches: BrandMatches | None) -> pl.DataFrame:
    """Gives each `trial` with each rival's `name`, tracked or not, in its text or places."""
    compared = pl.concat([whole.trials["trial"].clear(), *(pair.trials["trial"] for pair in pairs)])
    is_compared = pl.col("trial").is_in(compared.implode())
    found = untracked_names(whole.where(is_compared), matches.brands if matches else [])
    names = [found.filter("likely").select("trial", "name")]
    # Finding names is slow, so the other windows are only searched for those that were found.
    known = pl.lit(names[0]["name"].unique()).implode()
    spelt = pl.col("text").str.extract_many(known, overlapping=True)
    for texts in (whole.trials, whole.places.rename({"name": "text"})):
        names.append(texts.filter(~is_compared).select("trial", name=spelt).explode("name"))
    if matches:
        rivals = matches.lines.filter(~pl.col("own"), pl.col("mentioned") | pl.col("listed"))
        names.append(rivals.select("trial", name="brand"))
    return pl.concat(names)
