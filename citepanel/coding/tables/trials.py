"""The tables that count trials: T1, T2 and T10a."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from citepanel.analysis.conditions import BY_STATUS
from citepanel.analysis.sample import ANSWERED, SERIES, Sample
from citepanel.coding.tables import specs
from citepanel.coding.tables.rounding import percent_of
from citepanel.coding.tables.scope import TableScope, groups, paper_table
from citepanel.tables.figures import TableLine
from citepanel.tables.table import Table, TableSpec
from citepanel.tables.traces import Count, tracers

_STATUSES = {
    "trials": Count(),
    "completed": BY_STATUS["completed"],
    "no_answer": BY_STATUS["no_answer"],
    "error": BY_STATUS["errors"],
}
_ATTEMPTS_NOTE = (
    "One attempt counts for each trial. Its other attempts that failed are in the last column."
)


def by_status(
    spec: TableSpec, sample: Sample, *first_keys: str, notes: Sequence[str] = ()
) -> Table:
    """Makes T1 or T10a, which count the trials of each status."""
    keys = ["split", *first_keys, *SERIES, "window"]
    sums = {name: count.least for name, count in _STATUSES.items()}
    sums["failed_attempts"] = pl.col("other_failures").sum()
    lines: list[TableLine] = [
        key | part.trials.select(**sums).row(0, named=True) for key, part in groups(sample, keys)
    ]
    traced = tracers(sample.trials, keys, **_STATUSES)
    return paper_table(spec, lines, sample, [_ATTEMPTS_NOTE] * bool(lines) + [*notes], traced)


def searches(scope: TableScope) -> Table:
    """Makes T2, which counts the answers for which the engine searched the web."""
    answered, keys = scope.main.where(ANSWERED), ["split", *SERIES, "intent"]
    searched = Count(pl.col("searched"))
    lines: list[TableLine] = []
    for key, part in groups(answered, keys):
        hits, known = part.trials.select(searched.least, known=pl.count("searched")).row(0)
        counts = {"searched": hits, "of": known, "percent": percent_of(hits, known)}
        lines.append(key | counts | {"not_known": part.trials.height - known})
    notes = scope.exploratory_notes()
    if any(line["not_known"] for line in lines):
        notes.append("Google's pages and imported tables do not say whether a search was made.")
    is_known = pl.col("searched").is_not_null()
    counted = {"searched": replace(searched, among=is_known), "not_known": Count(among=~is_known)}
    traced = tracers(answered.trials, keys, **counted)
    return paper_table(specs.T2, lines, answered, notes, traced)
