"""`analyse types`: which kinds of site are cited, and which sites are of no known kind."""

import polars as pl

from citepanel.analysis.conditions import result_of, table_with_conditions
from citepanel.analysis.rates import interval_note
from citepanel.analysis.sample import SERIES, Sample
from citepanel.analysis.site_types.classifier import UNCLASSIFIED
from citepanel.analysis.site_types.sample_types import SampleSiteTypes
from citepanel.analysis.sources import site_rates
from citepanel.analysis.sources.result import empty_findings, pooling_notes, range_notes
from citepanel.analysis.sources.site_rates import (
    OF_ANSWERS,
    OF_ENTRIES,
    OF_SEARCHES,
    RATE_COLUMNS,
    UNKNOWN,
)
from citepanel.tables.figures import known_pages
from citepanel.tables.table import AnalysisResult, Table, TableSpec, View

_UNKNOWN_SITE = "site unknown"
_SITE_COLUMNS = {
    "site": "The site's registrable domain",
    "type": "The site's type",
    "basis": "The list or rule from which the type is taken",
    "cited": "Trials that cite the site, on any engine",
    "example": "One of the site's cited addresses",
    "page": "The saved page of the latest trial that cites the site",
}

TYPES = TableSpec(
    "types",
    "How often each type of site is cited over the whole panel.",
    {"type": "The type of site", "sites": "The number of distinct cited sites of this type"}
    | RATE_COLUMNS,
    (
        View(
            "Types of site",
            {
                "type": "type",
                "share of entries": OF_ENTRIES,
                "cited, of searches made": OF_SEARCHES,
                "sites": "sites",
                "pages": known_pages,
            },
        ),
        View(
            "Types of site, counting only searches that showed an answer",
            {"type": "type", "cited, of answers shown": OF_ANSWERS},
            site_rates.SOME_UNANSWERED,
        ),
    ),
)
CLASSIFIED_SITES = TableSpec(
    "classified", "Each site that has a type, most cited first.", _SITE_COLUMNS, may_be_split=False
)
UNCLASSIFIED_SITES = TableSpec(
    "unclassified",
    "Each site that has no type. Fill in `type`, and give the file to `--types`.",
    _SITE_COLUMNS,
    (
        View(
            "Sites that are not classified",
            {"site": "site", "trials": "cited", "example": "example"},
            capped_by=(),
        ),
    ),
    may_be_split=False,
)


def type_shares(sample: Sample, site_types: SampleSiteTypes) -> AnalysisResult:
    citations = site_types.with_types(sample.citations)
    sites = (
        sample.keyed(citations.drop_nulls("site").sort("trial", maintain_order=True), "page")
        .group_by("site", "type", "basis")
        .agg(
            pl.col("page").last(),
            cited=pl.col("trial").n_unique(),
            example=pl.col("url").first(ignore_nulls=True),
        )
        .sort("cited", "site", descending=[True, False])
    )
    if sample.weighted_by:
        sites = _heaviest_sites_first(sample, sites)
    unclassified = sites.filter(type=UNCLASSIFIED).with_columns(type=pl.lit(None, pl.String))
    tables = [
        type_table(sample, site_types),
        table_with_conditions(sample, UNCLASSIFIED_SITES, unclassified),
        table_with_conditions(
            sample, CLASSIFIED_SITES, sites.filter(pl.col("type") != UNCLASSIFIED)
        ),
    ]
    notes = [*pooling_notes(sample), interval_note(sample.unit), *range_notes(sample)]
    if unclassified.height:
        notes.append(
            f"{unclassified.height:,} of {sites.height:,} sites are not classified, so each type's "
            "figures are a lower bound. Save them with `--table unclassified --out types.csv`, "
            "fill in the column `type`, and give the file to --types."
        )
    findings = empty_findings(sample)
    return result_of(sample, tables, findings=findings, notes=notes, warnings=site_types.warnings)


def _heaviest_sites_first(sample: Sample, sites: pl.DataFrame) -> pl.DataFrame:
    """Sorts sites by their weighted rates of citation, summed over the engines and profiles."""
    rates = site_rates.panel_rates(sample, sample.citations, "site").group_by("site")
    summed = rates.agg(pl.col("cited_rate").sum().round(9))
    return sites.join(summed, on="site", maintain_order="left").sort(
        "cited_rate", descending=True, maintain_order=True
    )


def type_table(sample: Sample, site_types: SampleSiteTypes) -> Table:
    citations = site_types.with_types(sample.citations).with_columns(
        type=pl.when(UNKNOWN).then(pl.lit(_UNKNOWN_SITE)).otherwise("type")
    )
    sites = sample.keyed(citations, *SERIES).group_by(*SERIES, "type")
    frame = site_rates.panel_rates(sample, citations, "type").join(
        sites.agg(sites=pl.col("site").drop_nulls().n_unique()),
        on=[*SERIES, "type"],
        maintain_order="left",
        nulls_equal=True,
    )
    return table_with_conditions(sample, TYPES, frame)
