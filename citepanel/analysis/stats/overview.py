"""Rates, their movement over the windows, and what it takes to see a change."""

import polars as pl

from citepanel.analysis.conditions import result_of
from citepanel.analysis.rates import interval_note
from citepanel.analysis.sample import Sample
from citepanel.analysis.stats.gaps import gaps
from citepanel.analysis.stats.levels import design_table, rate_table
from citepanel.analysis.stats.trends import SHIFT_NOTE, trend_tables
from citepanel.results.layouts import Result


def overview(sample: Sample, lines: pl.DataFrame, change: float) -> Result:
    tables = [
        rate_table(sample, lines),
        *trend_tables(sample, lines),
        design_table(sample, lines, change),
    ]
    notes = [interval_note(sample.unit), *[SHIFT_NOTE] * (len(sample.windows()) > 1)]
    if sample.unit != "prompt":
        notes.append("What it takes to see a change is worked out for independent prompts.")
    return result_of(sample, tables, notes=notes, warnings=gaps(sample, lines))
