"""Each measure's rate in each window, its trend, and how large a change the design can detect."""

from dataclasses import replace

import polars as pl

from citepanel.analysis.conditions import result_of, table_with_conditions
from citepanel.analysis.inference.measures import HITS, MEASURE_COLUMN, missing_data_warnings
from citepanel.analysis.inference.trends import SHIFT_NOTE, trend_tables
from citepanel.analysis.rates import interval_note, ranged_rate
from citepanel.analysis.sample import ANSWERED, GROUP, SERIES, Sample
from citepanel.statistics.power import correlation, sample_size_needed
from citepanel.tables.figures import NOTHING, ColumnFormatter, TableLine, decimal, points, rate
from citepanel.tables.table import AnalysisResult, Table, TableSpec, View, rate_columns
from citepanel.tables.traces import tracers

DEFAULT_CHANGE = 0.1
# Of the answers shown, every one was shown, so that measure has no such rate.
_AMONG_ANSWERS = replace(HITS, among=ANSWERED & (pl.col("measure") != "answered"))
_OUT_OF_REACH = "out of reach"
_DESIGN_NOTE = (
    "To detect the target change, use either the prompts needed or the draws needed. "
    f'"{_OUT_OF_REACH.capitalize()}" means that adding only prompts, or only draws, cannot do it.'
)
_INDEPENDENT_NOTE = "The prompts and draws needed are worked out as if prompts were independent."

OF_SEARCHES = rate("hits", "searches", "searches", most="hits_most")
_ANSWERS_RATE = rate("hits", "completed", "answers", most="hits_most")
OF_ANSWERS = ColumnFormatter(
    _ANSWERS_RATE.column,
    lambda line: NOTHING if line["measure"] == "answered" else _ANSWERS_RATE(line),
)

RATES = TableSpec(
    "rates",
    "The rate of each measure in each window.",
    MEASURE_COLUMN
    | {
        "hits": "Trials in which the measure holds",
        "hits_most": (
            "The most trials in which the measure could hold, given links of unknown site, "
            "unread sources and missing text"
        ),
        "searches": "Trials that did not fail",
        "completed": "Trials with an answer",
        "prompts": "Prompts with a search that did not fail",
        "units": "The independent units that the intervals rest on",
        **rate_columns("searches", "`hits` as a share of searches made"),
        **rate_columns("answers", "`hits` as a share of answers shown"),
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
    "The prompts or draws needed to detect a change from the latest window, with 80% power at "
    "the 5% level.",
    MEASURE_COLUMN
    | {
        "prompts": "Prompts searched in the latest window",
        "draws": "The mean number of searches for a prompt in the latest window",
        "correlation": "The correlation between two draws of one prompt",
        "correlation_assumed": (
            "Whether the correlation is assumed, because the data could not give it"
        ),
        "smallest_change": (
            "The smallest change in the rate that these prompts and draws would detect"
        ),
        "change": "The target change to detect, from `--change`",
        "prompts_needed": (
            "Prompts needed to detect the target change with the same draws. It is empty if more "
            "prompts alone cannot reach this"
        ),
        "draws_needed": (
            "Draws needed to detect the target change with the same prompts. It is empty if more "
            "draws alone cannot reach this"
        ),
    },
    (
        View(
            "Prompts or draws needed to detect a change",
            {
                "measure": "measure",
                "prompts x draws": lambda line: f"{line['prompts']:,} x {line['draws']:.3g}",
                "correlation": _correlation,
                "detects (points)": lambda line: points(line["smallest_change"]).lstrip("+"),
                "target (points)": lambda line: points(line["change"]).lstrip("+"),
                "prompts needed": lambda line: str(line["prompts_needed"] or _OUT_OF_REACH),
                "draws needed": lambda line: str(line["draws_needed"] or _OUT_OF_REACH),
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
    for group in latest.partition_by("measure", *GROUP, maintain_order=True):
        prompts = group.group_by("prompt_id", maintain_order=True).agg(
            hits=HITS.least, searches=pl.len()
        )
        draws = group.height / prompts.height
        need = sample_size_needed(
            rate=int(group["hit"].sum()) / group.height,
            change=change,
            prompts=prompts.height,
            draws=draws,
            correlation=correlation(prompts["hits"], prompts["searches"]),
        )
        found.append(
            group.select("measure", *GROUP).row(0, named=True)
            | {"prompts": prompts.height, "draws": draws, "change": abs(change)}
            | {"correlation": need.correlation, "correlation_assumed": need.assumed}
            | {"smallest_change": need.smallest_change}
            | {"prompts_needed": need.prompts, "draws_needed": need.draws}
        )
    return table_with_conditions(sample, DESIGN, found)


def overview(sample: Sample, lines: pl.DataFrame, change: float) -> AnalysisResult:
    tables = [rate_table(sample, lines), *trend_tables(sample, lines)]
    notes = [interval_note(sample.unit), *[SHIFT_NOTE] * (len(sample.windows()) > 1)]
    if sample.weighted_by:
        notes.append(
            "The prompts or draws needed to detect a change are given only without --weight."
        )
    else:
        tables.append(design_table(sample, lines, change))
        notes += [_DESIGN_NOTE, *[_INDEPENDENT_NOTE] * (sample.unit != "prompt")]
    return result_of(sample, tables, notes=notes, warnings=missing_data_warnings(sample, lines))
