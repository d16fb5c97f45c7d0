"""The audit as a whole: its tables, its summary, and what of them fits a screen."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.audit import counts
from citepanel.analysis.brands import BrandMatches, brand_warnings, match_brands
from citepanel.analysis.changes.findings import change_findings
from citepanel.analysis.changes.pairs import LIKE_FOR_LIKE_NOTE, last_pairs, unlike_warnings
from citepanel.analysis.changes.prompts import CHANGES, change_table, comparisons, turnover_table
from citepanel.analysis.conditions import (
    pooled_in,
    result_of,
    table_with_conditions,
)
from citepanel.analysis.gaps import gap_table
from citepanel.analysis.matching.domains import link_match
from citepanel.analysis.name_review import review_table
from citepanel.analysis.rates import interval_note
from citepanel.analysis.sample import ANSWERED, GROUP, SERIES, WITHOUT_TEXT, Sample
from citepanel.analysis.site_types.sample_types import SampleSiteTypes
from citepanel.analysis.sources import site_rates
from citepanel.analysis.sources.tables import SITES
from citepanel.tables.figures import TableLine, counted, first_few, span, value_text
from citepanel.tables.table import AnalysisResult, Table, TableSpec, View

_CHANGES_SHOWN = 4
_BRAND_LINES_SHOWN = 8
_RANGE_NOTE = (
    "A range is given where an answer may cite a brand unseen. Either some of its sources were "
    "not read, or it has an unresolved link whose site is unknown or hosts a subdomain of the "
    "brand's."
)
_UNTRACKED = TableSpec(
    "untracked",
    "The sites that belong to no tracked brand, most cited first in each window and engine.",
    SITES.own_columns,
    (
        View(
            "Most-cited sites that belong to no tracked brand",
            {"site": "site", "type": "type", "of searches made": site_rates.OF_SEARCHES},
            capped_by=tuple(GROUP),
        ),
    ),
)
_TRIALS = TableSpec(
    "trials",
    "Each trial, with what was found in it.",
    {
        "prompt_id": "The prompt's id",
        "draw": "The number of this repeat of the prompt within its window",
        "status": "The trial's status: `completed`, `no-answer` or `error`",
        "branded": "Whether the prompt names a tracked brand",
        "mentioned": (
            "The tracked brands that the answer names, in order. It is null if the answer's "
            "text is not known"
        ),
        "cited": "The tracked brands that the answer cites",
        "undetermined": (
            "The tracked brands that the answer may cite, through a hidden link or an unread source"
        ),
        "listed": "The tracked brands that the answer lists as Maps places",
        "attempt_id": "The id of the attempt, as in `citepanel rows`",
        "page": "The trial's saved page, or its line in the file of answers",
    },
)


def audit(
    sample: Sample, whole: Sample, brands: list[Brand], site_types: SampleSiteTypes
) -> AnalysisResult:
    """Audits the brands. `whole` adds the windows not chosen, in which to find the one before."""
    pairs = last_pairs(sample, whole)
    needed = pl.concat([part.trials["trial"] for part in (sample, *pairs)])
    all_matches = match_brands(whole.where(pl.col("trial").is_in(needed.implode())), brands)
    matches = all_matches.within(sample)
    totals = counts.total_table(sample, matches)
    review, name_warnings = review_table(sample, matches)
    compared = comparisons(pairs, all_matches)
    turnover = turnover_table(sample, compared)
    tables = [
        counts.brand_table(sample, matches),
        totals,
        counts.branded_table(sample, matches),
        turnover,
        change_table(sample, compared),
        gap_table(sample, matches),
        _untracked(sample, brands, site_types),
        review,
        trial_table(sample, matches),
    ]
    own, pooled = totals.frame.row(0, named=True), pooled_in(sample)
    headline = own | {"names": brands[0].names, "domains": brands[0].domains, "pooled": pooled}
    headline["cited_range"] = [own["cited"], own["cited_most"]] if brands[0].domains else None
    notes = [interval_note(sample.unit), *[LIKE_FOR_LIKE_NOTE] * bool(pairs)]
    if pooled:
        notes.insert(0, f"The totals pool trials that differ in {', '.join(pooled)}.")
    if totals.frame["undetermined"].sum():
        notes.append(_RANGE_NOTE)
    unlike = unlike_warnings(sample, pairs)
    return result_of(
        sample,
        tables,
        headline=headline,
        findings=[*change_findings(sample, turnover, brands[0].label), _summary(own, pooled)],
        notes=[*notes, *_unmeasured(sample, brands)],
        warnings=[*brand_warnings(brands), *name_warnings, *site_types.warnings, *unlike],
    )


def overview(sample: Sample) -> dict[str, View]:
    """Returns the views that fit a screen together, by table."""
    series = max(sample.trials.select(SERIES).n_unique(), 1)
    window = pl.col("window")
    is_latest = window.eq_missing(window.filter(pl.col("searches") > 0).last().over(SERIES))
    return {
        "changes": replace(
            CHANGES.views[0], capped_by=tuple(SERIES), cap=max(_CHANGES_SHOWN // series, 1)
        ),
        "brands": replace(
            counts.BRANDS.views[0],
            only=is_latest,
            capped_by=tuple(SERIES),
            cap=max(_BRAND_LINES_SHOWN // series, 1),
        ),
    }


def _unmeasured(sample: Sample, brands: list[Brand]) -> Iterator[str]:
    if names := [brand.label for brand in brands if not brand.domains]:
        yield f"No domain is given for {first_few(names)}, so no citation was looked for."
    if names := [brand.label for brand in brands if not brand.name]:
        yield f"No name is given for {first_few(names)}, so no mention was looked for."
    rivalry = sum(bool(brand.name) for brand in brands) > 1
    if rivalry and sample.trials.filter(ANSWERED)["prompt"].has_nulls():
        yield (
            'For share of voice, an answer with no "prompt" is treated as if its prompt named no '
            "brand."
        )


def _summary(own: TableLine, pooled: list[str]) -> str:
    """States the brand's totals in words. A figure that was not measured is left out."""
    figures = [
        f"{name} in {span(value_text(own[name]), value_text(own[f'{name}_most']))}"
        for name in ("mentioned", "cited")
        if own[name] is not None
    ]
    if own["both"] is not None:
        figures.append(f"both in {own['both']:,}")
    listed = f"listed as a Maps place in {own['listed']:,}"
    over = f" (pooled over {', '.join(pooled)})" if pooled else ""
    summary = (
        f"Of {counted(own['completed'], 'answer')}{over}, {own['brand']} was "
        f"{' and '.join(filter(None, (', '.join(figures), listed)))}. "
        f"{counted(own['no_answer'], 'trial')} showed no answer, and {own['errors']:,} failed."
    )
    if own["mentioned"] is not None and own["text_completed"] < own["completed"]:
        summary += (
            f" Mentions are counted in only {counted(own['text_completed'], 'answer')}, "
            "since some windows have no text."
        )
    return summary


def _untracked(sample: Sample, brands: list[Brand], site_types: SampleSiteTypes) -> Table:
    domains = [domain for brand in brands for domain in brand.domains]
    windows = (sample.where(pl.col("window").eq_missing(name)) for name in sample.values("window"))
    rates = pl.concat(
        site_rates.panel_rates(part, part.citations, "site").with_columns(
            window=pl.lit(part.trials["window"][0], pl.String)
        )
        for part in windows
    )
    tracked = [site for site in rates["site"].unique() if link_match(None, site, domains)]
    return table_with_conditions(
        sample, _UNTRACKED, site_types.with_types(rates.filter(~pl.col("site").is_in(tracked)))
    )


def trial_table(sample: Sample, matches: BrandMatches) -> Table:
    lines = sample.trials.join(
        matches.own.select("trial", "branded"), on="trial", maintain_order="left"
    )
    for name in ("mentioned", "cited", "undetermined", "listed"):
        found = matches.lines.filter(name).sort("rank", nulls_last=True, maintain_order=True)
        lists = found.group_by("trial").agg(pl.col("brand").alias(name))
        lines = lines.join(lists, on="trial", how="left", maintain_order="left")
        lines = lines.with_columns(pl.col(name).fill_null([]))
    return table_with_conditions(
        sample, _TRIALS, lines.with_columns(mentioned=pl.when(~WITHOUT_TEXT).then("mentioned"))
    )
