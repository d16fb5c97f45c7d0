"""The tables that count trials: T1, T2 and the first of T10."""

import polars as pl

from citepanel.analysis.conditions import COUNTING
from citepanel.analysis.sample import ANSWERED, Sample
from citepanel.coding.tables import layouts
from citepanel.coding.tables.rounding import percent_of, share
from citepanel.coding.tables.scope import Scope, groups
from citepanel.coding.tables.table import Listing, Table, heading
from citepanel.tables.columns import Layout
from citepanel.tables.figures import Line

_STATUSES = {
    "trials": pl.len(),
    "completed": COUNTING["completed"],
    "no_answer": COUNTING["no_answer"],
    "error": COUNTING["errors"],
    "failed_attempts": pl.col("other_failures").sum(),
}


def by_status(layout: Layout, sample: Sample, *first: str) -> Table:
    keys = ["split", *first, "engine", "profile", "window"]
    lines: list[Line] = [
        key | part.trials.select(**_STATUSES).row(0, named=True)
        for key, part in groups(sample, keys)
    ]
    shape = Listing([*first, "engine", "window"], {heading(name): name for name in _STATUSES})
    note = (
        "One attempt counts for each trial. Its other attempts that failed are in the last column."
    )
    return Table(layout, lines, shape, sample, [note] if lines else [])


def searches(scope: Scope) -> Table:
    answered, lines = scope.main.where(ANSWERED), list[Line]()
    for key, part in groups(answered, ["split", "engine", "profile", "intent"]):
        known = part.trials["searched"].drop_nulls()
        hits = int(known.sum())
        counts = {"searched": hits, "of": len(known), "percent": percent_of(hits, len(known))}
        lines.append(key | counts | {"not_known": part.trials.height - len(known)})
    figures = {
        "searched": share("searched", "of"),
        "not known": lambda line: f"{line['not_known']:,}",
    }
    notes = scope.kept_out()
    if any(line["not_known"] for line in lines):
        notes.append("Google's pages and imported tables do not say whether a search was made.")
    hits_of_lines = answered.trials.filter("searched").select(
        "trial", "engine", "profile", "intent"
    )
    shape = Listing(["engine", "intent"], figures)
    return Table(layouts.T2, lines, shape, answered, notes, hits=hits_of_lines)
