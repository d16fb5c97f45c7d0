"""Every table that the report draws on. Those that show one moment are of the latest window."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from capture.study.brands import Brand
from citepanel.analysis.audit import counts
from citepanel.analysis.brands import BrandMatches, brand_warnings, match_brands
from citepanel.analysis.changes.pairs import last_pairs
from citepanel.analysis.changes.prompts import change_table, comparisons, turnover_table
from citepanel.analysis.conditions import result_of
from citepanel.analysis.gaps import gap_table
from citepanel.analysis.inference.measures import measured
from citepanel.analysis.inference.overview import DEFAULT_CHANGE, design_table, rate_table
from citepanel.analysis.inference.trends import trend_tables
from citepanel.analysis.name_review import review_table
from citepanel.analysis.overlap.result import Pair, overlap_table
from citepanel.analysis.sample import GROUP, SEARCHED, Sample
from citepanel.analysis.site_types.sample_types import SampleSiteTypes
from citepanel.analysis.sources.result import site_table
from citepanel.analysis.sources.type_shares import type_table
from citepanel.coding.tables.build import PaperTables
from citepanel.report.listings import deviation_table, outcome_table
from citepanel.tables.table import AnalysisResult, Table
from citepanel.verification.summary import VerificationSummary


@dataclass(frozen=True)
class ReportData:
    sample: Sample
    latest: Sample
    """The trials of each engine's and profile's latest window."""
    brand_matches: BrandMatches | None
    """What each trial shows of each tracked brand, if any brand is tracked."""
    result: AnalysisResult
    coding: PaperTables | None
    verified: VerificationSummary | None

    def table(self, name: str) -> Table:
        return self.result.by_name[name]

    def latest_lines(self, name: str) -> Table:
        """Gives a table with only its lines for each engine's and profile's latest window."""
        table, groups = self.table(name), self.latest.trials.select(GROUP).unique()
        lines = table.frame.join(groups, on=GROUP, how="semi", maintain_order="left")
        return replace(table, frame=lines)

    @property
    def brands(self) -> list[Brand]:
        return self.brand_matches.brands if self.brand_matches else []

    @cached_property
    def several_profiles(self) -> bool:
        return self.sample.trials["profile"].n_unique() > 1


def gather(
    sample: Sample,
    brands: list[Brand],
    site_types: SampleSiteTypes,
    coding: PaperTables | None = None,
    verified: VerificationSummary | None = None,
) -> ReportData:
    """Runs every analysis that the report shows."""
    matches = match_brands(sample, brands) if brands else None
    measures, latest = measured(sample, matches), sample.latest()
    brand_tables, name_warnings = _brand_tables(sample, matches) if matches else ([], [])
    tables = [
        rate_table(sample, measures),
        outcome_table(sample),
        *brand_tables,
        site_table(latest, site_types),
        type_table(latest, site_types),
        *trend_tables(sample, measures),
        design_table(sample, measures, DEFAULT_CHANGE),
        overlap_table(sample, _pairs_to_compare(sample)),
        deviation_table(sample),
        *(coding.tables if coding else ()),
        *(verified.tables if verified else ()),
    ]
    warnings = [
        *brand_warnings(brands),
        *name_warnings,
        *(coding.coding_warnings() if coding else ()),
        *(verified.warnings if verified else ()),
        *site_types.warnings,
    ]
    result = result_of(sample, tables, warnings=warnings)
    return ReportData(sample, latest, matches, result, coding, verified)


def _brand_tables(sample: Sample, matches: BrandMatches) -> tuple[list[Table], list[str]]:
    """Makes the audit's tables, and gives the warnings about the brands' names with them."""
    review, warnings = review_table(sample, matches)
    compared = comparisons(last_pairs(sample, sample), matches)
    return [
        counts.brand_table(sample, matches),
        counts.branded_table(sample, matches),
        gap_table(sample, matches),
        turnover_table(sample, compared),
        change_table(sample, compared),
        review,
    ], warnings


def _pairs_to_compare(sample: Sample) -> Iterator[tuple[Sample, Pair]]:
    """Yields each two engines in their latest common window, then each one's last two windows."""
    searched = sample.where(SEARCHED)
    for profile in searched.values("profile"):
        market = searched.where(profile=profile)
        for engines in combinations(market.values("engine"), 2):
            first, second = (market.where(engine=engine).windows() for engine in engines)
            if common := [window for window in first if window in second]:
                yield market.in_windows(common[-1:]), Pair("engine", engines)
    for series in searched.series() if sample.may_show_change else ():
        if len(windows := series.windows()) > 1:
            yield series, Pair("window", (windows[-2], windows[-1]))
