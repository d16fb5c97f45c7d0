"""The report's own tables: outcomes, deviations, and the trials with their answers."""

import polars as pl

from citepanel.analysis.brands import Marks
from citepanel.analysis.conditions import stated
from citepanel.analysis.sample import ANSWERED, GROUP, Sample
from citepanel.tables.columns import Filled, Layout
from citepanel.tables.figures import Line
from extractors.outcomes import MEANINGS, Outcome

OUTCOMES = Layout(
    "outcomes",
    "How the trials of each window, engine and profile ended.",
    {"trials": "Trials with a row"} | {str(name): meaning for name, meaning in MEANINGS.items()},
)
DEVIATIONS = Layout(
    "deviations",
    "The study's log of departures from its protocol, and its notes.",
    {"logged_at": "When", "topic": "What about", "text": "The entry"},
)
ANSWERS = Layout(
    "answers",
    "Each trial, with its answer and what it cites.",
    {
        "prompt_id": "The prompt's id",
        "prompt": "Its text",
        "draw": "Which asking of it",
        "outcome": "How it ended",
        "reason": "Why, if it has no answer",
        "mentioned": "The tracked brands that it names",
        "cited": "Those that it cites",
        "sites": "The sites that it cites",
        "urls": "The known addresses that it cites",
        "text": "The answer, if the trial has a whole one",
        "started_at": "When it was asked",
        "attempt_id": "As in `citepanel rows`",
        "page": "Its saved page",
        "undetermined": "The tracked brands that it may cite, though no known link shows it",
        "mismatch": "Why its sources may not all have been read",
    },
)


def outcome_table(sample: Sample) -> Filled:
    counts = {str(name): (pl.col("outcome") == name.value).sum() for name in Outcome}
    frame = sample.trials.group_by(GROUP, maintain_order=True).agg(trials=pl.len(), **counts)
    return stated(sample, OUTCOMES, frame)


def deviation_table(sample: Sample) -> Filled:
    lines: list[Line] = [
        {"window": one.window, "topic": one.topic, "text": one.text}
        | {"logged_at": one.logged_at.isoformat(timespec="seconds")}
        for one in sample.deviations()
    ]
    frame = pl.DataFrame(lines, dict.fromkeys(("window", *DEVIATIONS.own_columns), pl.String))
    return stated(sample, DEVIATIONS, frame)


def answer_table(sample: Sample, marks: Marks | None) -> Filled:
    parts = [
        sample.citations.group_by("trial").agg(
            sites=pl.col("site").drop_nulls().unique(maintain_order=True),
            urls=pl.col("url").drop_nulls(),
        )
    ]
    frame = sample.trials.with_columns(text=pl.when(ANSWERED).then("text"))
    for name in ("mentioned", "cited", "undetermined"):
        if marks:
            parts.append(
                marks.lines.filter(name).group_by("trial").agg(pl.col("brand").alias(name))
            )
        else:
            frame = frame.with_columns(pl.lit(None, pl.List(pl.String)).alias(name))
    for part in parts:
        frame = frame.join(part, on="trial", how="left", maintain_order="left")
    return stated(sample, ANSWERS, frame)
