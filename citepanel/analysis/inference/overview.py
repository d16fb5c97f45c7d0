"""Rates, their movement over the windows, and what it takes to see a change."""

from dataclasses import replace

import polars as pl

from citepanel.analysis.conditions import result_of, table_with_conditions
from citepanel.analysis.inference.measures import HITS, MEASURE_COLUMN, gaps
from citepanel.analysis.inference.trends import SHIFT_NOTE, trend_tables
from citepanel.analysis.rates import interval_note, ranged_rate
from citepanel.analysis.sample import ANSWERED, GROUP, SERIES, Sample
from citepanel.statistics.power import correlation, sample_size_needed
from citepanel.tables.figures import NOTHING, Figure, TableLine, decimal, points, rate
from citepanel.tables.table import AnalysisResult, Table, TableSpec, View, rate_columns
from citepanel.tables.traces import tracers

# JOINED: Each measure's rate in each window, and how large a change the design could see.

USUAL_CHANGE = 0.1
# Of the answers shown, every one was shown, so that measure has no such rate.
_AMONG_ANSWERS = replace(HITS, among=ANSWERED & (pl.col("measure") != "answered"))
_NO_NUMBER = "none is enough"

OF_SEARCHES = rate("hits", "searches", "searches", most="hits_most")
_OF_ANSWERS = rate("hits", "completed", "answers", most="hits_most")
OF_ANSWERS = Figure(
    _OF_ANSWERS.column, lambda line: NOTHING if line["measure"] == "answered" else _OF_ANSWERS(line)
)

RATES = TableSpec(
    "rates",
    "Each measure in each window.",
    MEASURE_COLUMN
    | {
        "hits": "Trials in which it holds",
        "hits_most": "With those in which a link of unknown site or an unread source could count",
        "searches": "Trials that did not fail",
        "completed": "Of these, trials with an answer",
        "prompts": "The prompts of those searches",
        "units": "The independent units that the intervals rest on",
        **rate_columns("searches", "`hits` of searches made"),
        **rate_columns("answers", "`hits` of answers shown"),
    },
    (
        View(
            "Rates",
            {
                "measure": "measure",
                "of searches made": OF_SEARCHES,
                "of answers shown": OF_ANSWERS,
                "units": "units",
            },
        ),
    ),
)


def _correlation(line: TableLine) -> str:
    return decimal(line["correlation"]) + (" (assumed)" if line["correlation_assumed"] else "")


DESIGN = TableSpec(
    "design",
    "What it takes to see a change from the latest window, with 80% power at the 5% level.",
    MEASURE_COLUMN
    | {
        "prompts": "The window's prompts",
        "draws": "Its mean number of searches for each",
        "correlation": "Between two draws of one prompt",
        "correlation_assumed": "Whether the data could not give it",
        "smallest_change": "The least change in the rate that this design would see",
        "change": "The change asked about, from `--change`",
        "prompts_needed": "To see it with the same draws",
        "draws_needed": "To see it with the same prompts. Empty if no number is enough",
    },
    (
        View(
            "What it takes to see a change",
            {
                "measure": "measure",
                "now": lambda line: f"{line['prompts']:,} prompts x {line['draws']:.3g}",
                "correlation": _correlation,
                "sees (points)": lambda line: points(line["smallest_change"]).lstrip("+"),
                "to see": lambda line: points(line["change"]).lstrip("+"),
                "needs prompts": lambda line: str(line["prompts_needed"] or _NO_NUMBER),
                "or draws": lambda line: str(line["draws_needed"] or _NO_NUMBER),
            },
        ),
    ),
)


def rate_table(sample: Sample, lines: pl.DataFrame) -> Table:
    by = ["measure", *GROUP]
    frame = lines.group_by(by, maintain_order=True).agg(
        hits=HITS.least,
        hits_most=HITS.most,
        searches=pl.len(),
        completed=ANSWERED.sum(),
        prompts=pl.col("prompt_id").n_unique(),
        units=pl.col("unit").n_unique(),
    )
    for stem, count in (("searches", HITS), ("answers", _AMONG_ANSWERS)):
        frame = frame.with_columns(ranged_rate(lines, by, stem, count).drop(by))
    traced = tracers(lines, by, searches_rate=HITS, answers_rate=_AMONG_ANSWERS)
    series = pl.int_range(pl.len()).min().over("measure", *SERIES)
    return table_with_conditions(sample, RATES, frame.sort(series, maintain_order=True), traced)


def design_table(sample: Sample, lines: pl.DataFrame, change: float) -> Table:
    latest = lines.filter(pl.col("trial").is_in(sample.latest().trials["trial"].implode()))
    found: list[TableLine] = []
    for own in latest.partition_by("measure", *GROUP, maintain_order=True):
        prompts = own.group_by("prompt_id", maintain_order=True).agg(
            hits=HITS.least, searches=pl.len()
        )
        draws = own.height / prompts.height
        need = sample_size_needed(
            rate=int(own["hit"].sum()) / own.height,
            change=change,
            prompts=prompts.height,
            draws=draws,
            correlation=correlation(prompts["hits"], prompts["searches"]),
        )
        found.append(
            own.select("measure", *GROUP).row(0, named=True)
            | {"prompts": prompts.height, "draws": draws, "change": abs(change)}
            | {"correlation": need.correlation, "correlation_assumed": need.assumed}
            | {"smallest_change": need.smallest_change}
            | {"prompts_needed": need.prompts, "draws_needed": need.draws}
        )
    return table_with_conditions(sample, DESIGN, found)


def overview(sample: Sample, lines: pl.DataFrame, change: float) -> AnalysisResult:
    tables = [
        rate_table(sample, lines),
        *trend_tables(sample, lines),
        design_table(sample, lines, change),
    ]
    notes = [interval_note(sample.unit), *[SHIFT_NOTE] * (len(sample.windows()) > 1)]
    if sample.unit != "prompt":
        notes.append("What it takes to see a change is worked out for independent prompts.")
    return result_of(sample, tables, notes=notes, warnings=gaps(sample, lines))
