"""The windows of an answers file, put in order as a study's are."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl

from capture.study.records import now
from capture.study.timeline import Basis, Dated, dated, middle, timeline_of
from citepanel.analysis.sample import Sample


def in_window_order(sample: Sample, stated: Sequence[str]) -> Sample:
    """`stated` is the setting `window_order`."""
    windows = sample.trials.drop_nulls("window").group_by("window", maintain_order=True)
    lines, start = windows.agg(pl.col("started_at").drop_nulls()).rows(), now()
    dates = [
        _dated(window, times, start + timedelta(microseconds=place))
        for place, (window, times) in enumerate(lines)
    ]
    timeline = timeline_of(dates, stated)
    sample = replace(sample, timeline=timeline, warnings=(*sample.warnings, *timeline.warnings))
    if sample.windows() == list(timeline.windows):
        return sample
    places = {window: timeline.place(window) for window in timeline.windows}
    trials = sample.trials.sort(pl.col("window").replace_strict(places), maintain_order=True)
    # Tables take a higher trial number for a later answer.
    numbers = pl.col("trial").replace(trials["trial"], trials["trial"].sort())
    return replace(
        sample,
        trials=trials.with_columns(numbers),
        every_citation=sample.every_citation.with_columns(numbers).sort(
            "trial", maintain_order=True
        ),
        every_place=sample.every_place.with_columns(numbers).sort("trial", maintain_order=True),
    )


def _dated(window: str, times: list[str], arrived_at: datetime) -> Dated:
    if not times:
        return dated(window, arrived_at, Basis.ARRIVAL, arrived_at)
    moments = [at.replace(tzinfo=at.tzinfo or UTC) for at in map(datetime.fromisoformat, times)]
    return dated(window, middle(moments), Basis.ANSWERS, arrived_at)
