"""The things that a figure counts, in its own unit, each with the trials that show it.

The code that counts a figure also gives its table a tracer for that column. A tracer does no work
until a figure is opened, so that output which links to no trial pays nothing for it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import polars as pl

from citepanel.tables.figures import TableLine

Unit = Literal["search", "answer", "prompt", "mention", "citation", "page", "site", "claim"]
Records = pl.DataFrame | pl.LazyFrame


class Counts(NamedTuple):
    least: int
    most: int
    whole: int


@dataclass(frozen=True)
class Trace:
    """What one figure is made from."""

    things: pl.DataFrame
    """A line for each thing. `trial` is the number of its trial in the sample, or a list of them.

    A search, an answer or a prompt needs no other name, and anything else has a `label`. `quote`
    has words to mark in the answer. Where the figure counts only some of the things, these have
    `hit`, and those that might count have `maybe`. Where it is an average, each thing has a
    `value`, and may have a `weight` and the `most` that its value could be.
    """
    unit: Unit = "search"
    average: Literal["mean", "median"] = "mean"

    @property
    def counts(self) -> Counts:
        things = self.things
        if "hit" not in things.columns:
            return Counts(*[things.height] * 3)
        hits = int(things["hit"].sum())
        return Counts(hits, hits + int(things["maybe"].sum()), things.height)

    def only_hits(self, unit: Unit) -> "Trace":
        """Traces the numerator alone, which may be of a narrower kind than the denominator."""
        return Trace(self.things.filter("hit").drop("hit", "maybe"), unit)


Tracer = Callable[[TableLine], Trace]
"""A function that finds the things behind one column's figure in a line."""


def pooled(traces: Iterable[Trace]) -> Trace:
    """Adds up figures that count the same kind of thing in different trials."""
    first, *others = traces
    return replace(first, things=pl.concat(trace.things for trace in (first, *others)))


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
    unit: Unit = "search"
    label: pl.Expr | None = None
    """The name of a record, if it is neither a search nor a prompt."""
    each: Sequence[str] = ()
    """The columns that tell one thing from another, if several records may show the same thing.

    Such a figure is not a sum of records, so only its trace applies.
    """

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

    def trace(self, records: Records) -> Trace:
        """Finds the things among one figure's records, which have the column `trial`."""
        columns = {"trial": pl.col("trial")}
        if self.label is not None:
            columns["label"] = self.label
        if self.hit is not None:
            maybe = pl.lit(False) if self.maybe is None else self.maybe
            columns |= {"hit": self.hit.fill_null(False), "maybe": maybe.fill_null(False)}
        things = records.lazy().filter(self.among)
        if self.each:
            things = _grouped(things.select(**columns, thing=pl.struct(self.each)))
        else:
            things = things.select(**columns)
        if self.hit is not None:
            things = things.with_columns(maybe=pl.col("maybe") & ~pl.col("hit"))
        return Trace(things.collect(), self.unit)


def _grouped(records: pl.LazyFrame) -> pl.LazyFrame:
    """Makes one line of each thing's records. A thing that counts keeps the trials that make it."""
    if "hit" in records.collect_schema():
        records = records.filter(pl.col("hit") | ~pl.col("hit").any().over("thing"))
    return (
        records.group_by("thing", maintain_order=True)
        .agg(
            pl.col("trial").unique(maintain_order=True),
            pl.col("^label$").first(),
            pl.col("^(hit|maybe)$").any(),
        )
        .drop("thing")
    )


def tracer(
    records: Records,
    keys: Sequence[str],
    count: Count | None = None,
    *,
    hits: Records | None = None,
    share_of: str | None = None,
) -> Tracer:
    """Traces a figure that was counted over `records`, grouped by the columns `keys`.

    Where each line is about one of many things, such as sites, one of two arguments stands in for
    `count.hit`. `hits` has a record for each `trial` that counts, with the columns that name the
    thing in the line. Or a record counts if it has the line's value in the column `share_of`.
    """

    def trace(line: TableLine) -> Trace:
        counting = count or Count()
        if hits is not None:
            names = [name for name in hits.collect_schema() if name != "trial"]
            found = of_line(hits, names, line).select("trial").collect()["trial"]
            counting = replace(counting, hit=pl.col("trial").is_in(found.implode()))
        if share_of:
            counting = replace(counting, hit=pl.col(share_of).eq_missing(line[share_of]))
        return counting.trace(of_line(records, keys, line))

    return trace


def tracers(records: Records, keys: Sequence[str], **counts: Count) -> dict[str, Tracer]:
    """Makes a tracer for each named column, where all were counted over the same groups."""
    return {column: tracer(records, keys, count) for column, count in counts.items()}


def of_line(records: Records, keys: Sequence[str], line: TableLine) -> pl.LazyFrame:
    """Keeps the records that have the line's values in these columns."""
    return records.lazy().filter(True, *(pl.col(key).eq_missing(line[key]) for key in keys))
