"""`analyse ranks` as a whole: its tables, and what they say in words."""

from collections.abc import Iterator

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.brands import brand_warnings, match_brands
from citepanel.analysis.conditions import on_series, result_of
from citepanel.analysis.ranks.brands import brand_rank_tables
from citepanel.analysis.ranks.shares import rank_table, share_table
from citepanel.analysis.rates import interval_note
from citepanel.analysis.sample import ANSWERED, HAS_RESULTS, Sample
from citepanel.analysis.sources.result import pooling_notes
from citepanel.tables.figures import TableLine, counted, most_column, percent, span
from citepanel.tables.table import AnalysisResult, Table
from extractors.outcomes import SURFACES, Engine

_NOTE = (
    "To rank is to be among the ordinary results of the first page. An AI Mode answer is set "
    "against the results page of the same prompt, window and profile. That ranking pages are "
    "cited more does not show that ranking causes it."
)
_RANGE_NOTE = (
    "A range is given where an opaque link or an unread source may be the same page as a result."
)


def ranks(sample: Sample, brands: list[Brand]) -> AnalysisResult:
    """Sets the citations of Google's two surfaces beside the ordinary results."""
    google = google_trials(sample)
    matches = match_brands(google, brands) if brands and google.trials.height else None
    shares, by_rank = share_table(google), rank_table(google)
    not_cited, not_ranking, by_brand = brand_rank_tables(google, matches)
    findings = [_share_finding(line) for line in shares.lines if line["by_page_rate"] is not None]
    if findings and brands and brands[0].domains:
        findings.append(_brand_finding(brands[0], not_cited, not_ranking, by_brand))
    is_ranged = any(line["cited_most"] > line["cited"] for line in by_rank.lines)
    notes = [*pooling_notes(sample), _NOTE, interval_note(sample.unit), *[_RANGE_NOTE] * is_ranged]
    if not (brands and brands[0].domains):
        notes.append("Give --domain HOST, or [brand] in study.toml, to list a brand's own prompts.")
    return result_of(
        sample,
        [shares, by_rank, by_brand, not_cited, not_ranking],
        findings=findings or ["No citation in the figures can be set against a list of results."],
        notes=notes,
        warnings=[*brand_warnings(brands), *_left_out_warnings(sample, google)],
    )


def google_trials(sample: Sample) -> Sample:
    """Keeps Google's two surfaces, which alone have ordinary results."""
    return sample.where(pl.col("engine").is_in([engine.value for engine in SURFACES]))


def _share_finding(line: TableLine) -> str:
    def share(stem: str) -> str:
        most = line.get(most_column(f"{stem}_rate"), line[f"{stem}_most"] / line["citations"])
        return span(percent(line[f"{stem}_rate"]), percent(most))

    weighted = f" weighted by {line['weighted_by']}" if "weighted_by" in line else ""
    return (
        f"{on_series(line)}, of {counted(line['citations'], 'citation')}{weighted}, "
        f"{share('by_page')} are pages that rank, and {share('by_site')} are on a site that ranks."
    )


def _brand_finding(brand: Brand, not_cited: Table, not_ranking: Table, by_brand: Table) -> str:
    first, second = (table.frame["prompt_id"].n_unique() for table in (not_cited, not_ranking))
    unsure = sum(line["undetermined"] for line in by_brand.lines if line["own"])
    least = "at least " * bool(unsure)
    return (
        f"{brand.label} ranks but is not cited for {least}{counted(first, 'prompt')}, and is cited "
        f"but does not rank for {least}{second:,}."
    ) + f" Hidden links or unread sources leave {counted(unsure, 'answer')} open." * bool(unsure)


def _left_out_warnings(sample: Sample, google: Sample) -> Iterator[str]:
    if google.trials.height < sample.trials.height:
        yield "Only Google's two surfaces have ordinary results, so other engines are left out."
    remedies = {
        Engine.AIO: "If an older rule read their pages, `citepanel reextract` fills the lists in.",
        Engine.AI_MODE: "Each needs the list of an aio trial of its prompt, window and profile.",
    }
    for engine, remedy in remedies.items():
        answers = google.trials.filter(ANSWERED, engine=engine.value)
        if lacking := answers.filter(~HAS_RESULTS).height:
            yield (
                f"On {engine}, the figures leave out {lacking:,} of "
                f"{counted(answers.height, 'answer')}, for lack of a list of ordinary results. "
                f"{remedy}"
            )
