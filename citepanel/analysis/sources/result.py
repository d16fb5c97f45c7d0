"""`analyse sources`: who is cited, for each prompt and over the whole panel."""

import polars as pl

from citepanel.analysis.conditions import result_of, table_with_conditions, with_conditions
from citepanel.analysis.rates import interval_note, run_rate
from citepanel.analysis.sample import ANSWERED, SEARCHED, SERIES, Sample
from citepanel.analysis.site_types.sample_types import SampleSiteTypes
from citepanel.analysis.sources import site_rates
from citepanel.analysis.sources.site_rates import OF_PROMPT, UNKNOWN, SiteCounts, site_counts
from citepanel.analysis.sources.tables import (
    COUNTS,
    PLACES,
    PROMPT_SITES,
    SITES,
    with_other_engines,
)
from citepanel.analysis.weights import heaviest_first
from citepanel.tables.figures import counted, first_few
from citepanel.tables.table import AnalysisResult, Table

_NOTES = (
    "An entry is one item in an answer's source list. A page may have several entries, or none "
    "if only the text links to it. A site counts once in a trial. Maps places are not citations.",
    "The interval for one prompt rests on that prompt's own runs. `last cited` gives the window "
    "and draw that last cited the site, for `citepanel debug WINDOW/ID --engine E --draw N`.",
)


def sources(sample: Sample, every_engine: Sample, site_types: SampleSiteTypes) -> AnalysisResult:
    """Counts the cited sites. `every_engine` adds the engines that the user did not choose."""
    counts = every = site_counts(sample, sample.citations, "site")
    if every_engine.trials.height > sample.trials.height:
        every = site_counts(every_engine, every_engine.citations, "site")
    tables = [
        _prompt_sites(sample, counts, every, site_types),
        _sites(sample, counts, site_types),
        _counts(sample, counts),
        _places(sample),
    ]
    notes = [*pooling_notes(sample), interval_note(sample.unit), *_NOTES, *range_notes(sample)]
    findings = empty_findings(sample)
    return result_of(sample, tables, findings=findings, notes=notes, warnings=site_types.warnings)


def empty_findings(sample: Sample) -> list[str]:
    """Says why nothing is cited, which empty tables alone would not tell."""
    if sample.citations.height:
        return []
    answers = sample.trials.filter(ANSWERED).height
    if unread := len(sample.open_ended):
        return [f"No citation was read, but {unread:,} of {answers:,} answers have unread sources."]
    return [
        f"Nothing is cited in {counted(answers, 'answer')}."
        if answers
        else "No trial has an answer."
    ]


def range_notes(sample: Sample) -> list[str]:
    note = "A range is given where links of unknown site, or unread sources, could add to a figure."
    return [note] if len(sample.open_ended) else []


def pooling_notes(sample: Sample) -> list[str]:
    windows = sample.values("window")
    pooled = (
        f"The figures pool the windows {first_few(windows)}. Use --window to choose among them."
    )
    return [pooled] if len(windows) > 1 else []


def site_table(sample: Sample, site_types: SampleSiteTypes) -> Table:
    return _sites(sample, site_counts(sample, sample.citations, "site"), site_types)


def _sites(sample: Sample, counts: SiteCounts, site_types: SampleSiteTypes) -> Table:
    frame = site_types.with_types(site_rates.rates_from(sample, counts))
    return table_with_conditions(sample, SITES, frame, site_rates.site_tracers(sample))


def _prompt_sites(
    sample: Sample, counts: SiteCounts, every: SiteCounts, site_types: SampleSiteTypes
) -> Table:
    cells = site_rates.ranked(sample, counts, counts.cells, "group")
    prompts = with_conditions(sample, sample.with_prompts(counts.prompts)).drop("group")
    types = site_types.with_types(counts.names.to_frame()).select("type")
    frame = site_rates.with_ranges(
        cells.hstack(prompts[cells["group"]]).hstack(types[cells["code"]])
    )
    frame = run_rate(frame, "cited", "searches", "cited", most="cited_most")
    frame = run_rate(frame, "cited", "completed", "answers", most="cited_most")
    frame = frame.with_columns(
        entries_per_run=pl.col("entries") / pl.col("completed"),
        entries_rate=(pl.col("entries") / pl.col("all_entries")).fill_nan(None),
    )
    # Each engine's prompts stay together, though a later window may have added some.
    if not frame["series"].is_sorted():
        frame = frame.sort("series", maintain_order=True)
    frame = heaviest_first(sample, frame, "series")
    return table_with_conditions(sample, PROMPT_SITES, with_other_engines(frame, counts, every))


def _counts(sample: Sample, counts: SiteCounts) -> Table:
    links = sample.citations.group_by("trial").agg(citations=pl.len(), unknown_site=UNKNOWN.sum())
    trials = (
        sample.trials.select("trial", *SERIES)
        .join(links, on="trial", how="left")
        .join(sample.places.group_by("trial").agg(places=pl.len()), on="trial", how="left")
        .group_by(SERIES)
        .agg(pl.col("citations", "unknown_site", "places").sum())
    )
    sites = counts.cells.select("code", series=counts.prompts["series"][counts.cells["group"]])
    frame = (
        counts.prompts.group_by("series", *SERIES)
        .agg(pl.col("completed").sum(), entries=pl.col("all_entries").sum())
        .join(trials, on=SERIES, nulls_equal=True)
        .join(counts.pages.group_by("series").agg(pl.col("pages").sum()), on="series", how="left")
        .join(sites.unique().group_by("series").len("sites"), on="series", how="left")
        .with_columns(pl.col("pages", "sites").fill_null(0))
    )
    return table_with_conditions(sample, COUNTS, frame.sort("series"))


def _places(sample: Sample) -> Table:
    runs = sample.trials.group_by(OF_PROMPT, maintain_order=True).agg(searches=SEARCHED.sum())
    frame = (
        sample.keyed(sample.places.sort("trial"), *OF_PROMPT, "page")
        .group_by(*OF_PROMPT, place=pl.coalesce("name", "website", pl.lit("(no name)")))
        .agg(
            pl.col("website", "page").last(ignore_nulls=True),
            pl.col("position").mean(),
            listed=pl.col("trial").n_unique(),
        )
        .join(runs.with_row_index("group"), on=OF_PROMPT, nulls_equal=True)
        .sort("group", "listed", "position", "place", descending=[False, True, False, False])
    )
    frame = heaviest_first(sample, frame, *SERIES)
    return table_with_conditions(
        sample, PLACES, sample.with_prompts(run_rate(frame, "listed", "searches", "listed"))
    )
