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
from citepanel.analysis.sample import WITHOUT_TEXT, Sample
from citepanel.analysis.site_types.sample_types import SampleSiteTypes
from citepanel.tables.table import AnalysisResult, Table

_NO_BRAND_NOTE = (
    "Give --brand NAME and --domain HOST, or [brand] in study.toml, to see a brand's changes."
)


def changes(
    sample: Sample,
    whole: Sample,
    brands: list[Brand],
    site_types: SampleSiteTypes,
    prompt_id: str | None = None,
) -> AnalysisResult:
    """Explains the last change. `whole` adds the windows not chosen, which show the usual noise.

    With `prompt_id`, the result is that prompt's history, and the noise is still the panel's.
    """
    pairs = last_pairs(sample, whole)
    matches = match_brands(whole, brands) if brands else None
    noises = _noises(whole, pairs, matches) if matches else []
    causes = cause_table(whole, noises)
    noise = table_with_conditions(whole, NOISE, [noise.line() for noise in noises])
    findings = no_pair_findings(sample, pairs)
    if prompt_id:
        sample = sample.where(prompt_id=prompt_id)
        tables = [history_table(sample, matches), causes.where(prompt_id=prompt_id), noise]
        findings.insert(0, f'The prompt {prompt_id} is "{sample.trials["prompt"][-1]}".')
    else:
        turnover = turnover_table(whole, [noise.comparison for noise in noises])
        sites = riser_table(
            RISING_SITES, whole, pairs, whole.citations, whole.is_open_ended, site_types.with_types
        )
        tables = [causes, turnover, sites, _rising_names(whole, pairs, matches), noise]
        findings += change_findings(sample, turnover, brands[0].label) if brands else []
    notes = [LIKE_FOR_LIKE_NOTE] * bool(pairs) + [_NO_BRAND_NOTE] * (not brands)
    notes += [
        UNKNOWN_NOISE_NOTE if line["beyond_noise"] is None else NOISE_NOTE for line in noise.lines
    ]
    warnings = [*brand_warnings(brands), *site_types.warnings, *unlike_warnings(sample, pairs)]
    return result_of(sample, tables, findings=findings, notes=notes, warnings=warnings)


def _noises(whole: Sample, pairs: list[Sample], matches: BrandMatches) -> list[Noise]:
    noises = []
    for comparison in comparisons(pairs, matches):
        history = measured(whole.same_series(comparison.pair), matches, [comparison.measure])
        noises.append(noise_of(comparison, history))
    return noises


def _rising_names(whole: Sample, pairs: list[Sample], matches: BrandMatches | None) -> Table:
    brands = matches.brands if matches else []
    compared = pl.concat([whole.trials["trial"].clear(), *(pair.trials["trial"] for pair in pairs)])
    is_compared = pl.col("trial").is_in(compared.implode())
    found = (
        untracked_names(whole.where(is_compared), brands).filter("likely").select("trial", "name")
    )
    # Finding names is slow, so the other windows are only searched for those that were found.
    spelt = pl.col("text").str.extract_many(
        pl.lit(found["name"].unique()).implode(), overlapping=True
    )
    names = [found, whole.trials.filter(~is_compared).select("trial", name=spelt).explode("name")]
    if matches:
        names.append(
            matches.lines.filter("mentioned", ~pl.col("own")).select("trial", name="brand")
        )
    tracked = pl.col("name").is_in([brand.label for brand in brands]).alias("tracked")
    return riser_table(
        RISING_NAMES,
        whole,
        pairs,
        pl.concat(names),
        WITHOUT_TEXT,
        lambda lines: lines.with_columns(tracked),
    )
