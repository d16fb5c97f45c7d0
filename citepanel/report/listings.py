"""The report's own tables: outcomes, deviations, and the trials with their answers."""

import polars as pl

from citepanel.analysis.brands import BrandMatches
from citepanel.analysis.conditions import table_with_conditions
from citepanel.analysis.sample import ANSWERED, GROUP, Sample
from citepanel.tables.citation_numbers import by_position
from citepanel.tables.figures import TableLine
from citepanel.tables.table import Table, TableSpec
from citepanel.tables.traces import Count, tracers
from extractors.outcomes import MEANINGS, Outcome

OUTCOMES = TableSpec(
    "outcomes",
    "How the trials of each window, engine and profile ended.",
    {"trials": "Trials with a row"} | {str(name): meaning for name, meaning in MEANINGS.items()},
)
DEVIATIONS = TableSpec(
    "deviations",
    "The study's log of departures from its protocol, and its notes.",
    {
        "logged_at": "When the entry was logged",
        "topic": "What the entry is about",
        "text": "The entry's text",
    },
)
ANSWERS = TableSpec(
    "answers",
    "Each trial, with its answer and what it cites.",
    {
        "prompt_id": "The prompt's id",
        "prompt": "The prompt's text",
        "draw": "Which asking of the prompt in the window, from 1",
        "outcome": "How the trial ended",
        "reason": "Why the trial has no answer, if it has none",
        "mentioned": "The tracked brands that the answer names",
        "cited": "The tracked brands that the answer cites",
        "sites": "The sites that the answer cites",
        "urls": "The known addresses that the answer cites",
        "text": "The answer, if the trial has a whole one",
        "started_at": "When the prompt was asked",
        "attempt_id": "The attempt's id, as in `citepanel rows`",
        "page": "The trial's saved page",
        "undetermined": "The tracked brands that the answer may cite, but no known link shows",
        "mismatch": "Why the answer's sources may not all have been read",
    },
)


def outcome_table(sample: Sample) -> Table:
    counts = {"trials": Count()}
    counts |= {str(name): Count(among=pl.col("outcome") == name.value) for name in Outcome}
    sums = {name: count.least for name, count in counts.items()}
    frame = sample.trials.group_by(GROUP, maintain_order=True).agg(**sums)
    return table_with_conditions(sample, OUTCOMES, frame, tracers(sample.trials, GROUP, **counts))


def deviation_table(sample: Sample) -> Table:
    lines: list[TableLine] = [
        {"window": entry.window, "topic": entry.topic, "text": entry.text}
        | {"logged_at": entry.logged_at.isoformat(timespec="seconds")}
        for entry in sample.deviations()
    ]
    frame = pl.DataFrame(lines, dict.fromkeys(("window", *DEVIATIONS.own_columns), pl.String))
    return table_with_conditions(sample, DEVIATIONS, frame)


def answer_table(sample: Sample, matches: BrandMatches | None) -> Table:
    parts = [
        by_position(sample.citations)
        .group_by("trial")
        .agg(
            sites=pl.col("site").drop_nulls().unique(maintain_order=True),
            urls=pl.col("url").drop_nulls(),
        )
    ]
    frame = sample.trials.with_columns(text=pl.when(ANSWERED).then("text"))
    for name in ("mentioned", "cited", "undetermined"):
        if matches:
            parts.append(
                matches.lines.filter(name).group_by("trial").agg(pl.col("brand").alias(name))
            )
        else:
            frame = frame.with_columns(pl.lit(None, pl.List(pl.String)).alias(name))
    for part in parts:
        frame = frame.join(part, on="trial", how="left", maintain_order="left")
    return table_with_conditions(sample, ANSWERS, frame)
