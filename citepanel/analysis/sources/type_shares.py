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
    "site": "The registrable domain",
    "type": "Its type",
    "basis": "What the type rests on",
    "cited": "Trials that cite it, on any engine",
    "example": "One of its cited addresses",
    "page": "The saved page of the latest trial that cites it",
}

TYPES = TableSpec(
    "types",
    "Each type of site over the whole panel.",
    {"type": "The type", "sites": "Its distinct sites"} | RATE_COLUMNS,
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
            "Of answers shown, where that differs",
            {"type": "type", "cited, of answers shown": OF_ANSWERS},
            site_rates.SOME_UNANSWERED,
        ),
    ),
)
CLASSIFIED = TableSpec("classified", "Each site that has a type, most cited first.", _SITE_COLUMNS)
LEFT_OVER = TableSpec(
    "unclassified",
    "Each site that has none. Fill in `type`, and hand the file back with `--types`.",
    _SITE_COLUMNS,
    (
        View(
            "Not classified",
            {"site": "site", "trials": "cited", "example": "example"},
            capped_by=(),
        ),
    ),
)


def type_shares(sample: Sample, typing: SampleSiteTypes) -> AnalysisResult:
    citations = typing.with_types(sample.citations)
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
    left_over = sites.filter(type=UNCLASSIFIED).with_columns(type=pl.lit(None, pl.String))
    tables = [
        type_table(sample, typing),
        table_with_conditions(sample, LEFT_OVER, left_over),
        table_with_conditions(sample, CLASSIFIED, sites.filter(pl.col("type") != UNCLASSIFIED)),
    ]
    notes = [*pooling_notes(sample), interval_note(sample.unit), *range_notes(sample)]
    if left_over.height:
        notes.append(
            f"{left_over.height:,} of {sites.height:,} sites are not classified, so each type's "
            "figures are a lower bound. Save them with `--table unclassified --out types.csv`, "
            "fill in the column `type`, and give the file to --types."
        )
    findings = empty_findings(sample)
    return result_of(sample, tables, findings=findings, notes=notes, warnings=typing.warnings)


def type_table(sample: Sample, typing: SampleSiteTypes) -> Table:
    citations = typing.with_types(sample.citations).with_columns(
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
