"""The trials behind a figure.

The code that counts a figure also gives its table a tracer for that column. A tracer does no work
until a figure is opened, so that output which links to no trial pays nothing for it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from citepanel.tables.figures import TableLine


@dataclass(frozen=True)
class Trace:
    """The trials behind one figure, each by its number in the sample's column `trial`."""

    trials: pl.Series
    """The figure's denominator, or simply the trials that it is made from."""
    hits: pl.Series | None = None
    """The trials that its numerator counts, if it has one."""
    undetermined: pl.Series | None = None
    """The further trials that its numerator would count if more were known of them."""


Tracer = Callable[[TableLine], Trace]
"""A function that finds the trials behind one column's figure in a line."""


@dataclass(frozen=True)
class Count:
    """How a figure is counted from records, such as trials or (trial, brand) pairs.

    One definition gives both the sums and the trace, so that they cannot drift apart.
    """

    hit: pl.Expr | None = None
    """Whether a record counts. Without it, the figure is made from all of its records alike."""
    maybe: pl.Expr | None = None
    """Whether a record might count, since a link, a source or its text is not known."""
    among: pl.Expr = field(default_factory=pl.col("trial").is_not_null)
    """Whether a record is in the denominator. By default, every record is."""

    @property
    def least(self) -> pl.Expr:
        """The number of hits in a group."""
        return (self.among if self.hit is None else self.among & self.hit).sum()

    @property
    def most(self) -> pl.Expr:
        """The number of hits in a group, if every record that might count does."""
        if self.hit is None or self.maybe is None:
            return self.least
        return (self.among & (self.hit | self.maybe)).sum()

    @property
    def total(self) -> pl.Expr:
        """The size of a group's denominator."""
        return self.among.sum()

    def trace(self, records: pl.DataFrame | pl.LazyFrame) -> Trace:
        """Finds the trials among one figure's records, which have the column `trial`."""
        found = records.lazy().filter(self.among).collect()
        if self.hit is None:
            return Trace(found["trial"])
        open_cases = None if self.maybe is None else found.filter(self.maybe & ~self.hit)["trial"]
        return Trace(found["trial"], found.filter(self.hit)["trial"], open_cases)


def tracer(
    records: pl.DataFrame | pl.LazyFrame,
    keys: Sequence[str],
    count: Count | None = None,
    hits: pl.DataFrame | pl.LazyFrame | None = None,
) -> Tracer:
    """Traces a figure that was counted over `records`, grouped by the columns `keys`.

    Where each line is about one of many things, such as sites, `hits` stands in for `count.hit`.
    It has a record for each `trial` that counts, and the columns that name the thing in the line.
    """

    def trace(line: TableLine) -> Trace:
        counting = count or Count()
        if hits is not None:
            names = [name for name in hits.collect_schema() if name != "trial"]
            found = _of_line(hits, names, line).select("trial").collect()["trial"]
            counting = replace(counting, hit=pl.col("trial").is_in(found.implode()))
        return counting.trace(_of_line(records, keys, line))

    return trace


def tracers(
    records: pl.DataFrame | pl.LazyFrame, keys: Sequence[str], **counts: Count
) -> dict[str, Tracer]:
    """Makes a tracer for each named column, where all were counted over the same groups."""
    return {column: tracer(records, keys, count) for column, count in counts.items()}


def _of_line(
    records: pl.DataFrame | pl.LazyFrame, keys: Sequence[str], line: TableLine
) -> pl.LazyFrame:
    return records.lazy().filter(True, *(pl.col(key).eq_missing(line[key]) for key in keys))
