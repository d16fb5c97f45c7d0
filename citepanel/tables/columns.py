"""A table's columns, defined once for the terminal, JSON, CSV, the report and the reference."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import polars as pl

from citepanel.tables.figures import Cell, Line, plain

SCOPE = {
    "window": "The window, or those that are pooled, joined by ` + `",
    "engine": "The engine, or those that are pooled or compared",
    "profile": "The profile's name",
}
CONDITIONS = {
    "panel": "The start of the panel's hash",
    "language": "The language asked for (`hl`)",
    "market": "The country asked for (`gl`), with the profile's city and parameters",
    "rule": "The rule that read the pages",
    "rule_revision": "That rule's revision, which each correction raises",
}
# On their way into a table, lines take many times the room that they take in it.
_BATCH = 2_000


@dataclass(frozen=True)
class View:
    """A table as people read it. Each cell is a column's name, or is made from the whole line."""

    title: str
    cells: dict[str, str | Cell]
    only: pl.Expr | None = None
    capped_by: tuple[str, ...] | None = None
    """If set, only the first lines for each value of these columns are shown."""
    cap: int | None = None
    """How many, where the user has no say."""


@dataclass(frozen=True)
class Layout:
    name: str
    meaning: str
    own_columns: dict[str, str]
    views: tuple[View, ...] = ()
    of_trials: bool = True
    """False for a table that has no window, engine or conditions, such as one of a log."""

    @property
    def columns(self) -> list[str]:
        return [*SCOPE, *self.own_columns, *CONDITIONS] if self.of_trials else [*self.own_columns]

    def filled(self, lines: Iterable[Line]) -> "Filled":
        """Each line has every column. What else it has is left out."""
        names, frames = self.columns, []
        cells = ([line[name] for name in names] for line in lines)
        while batch := list(islice(cells, _BATCH)):
            frames.append(pl.DataFrame(batch, names, orient="row", infer_schema_length=None))
        if not frames:
            return Filled(self, pl.DataFrame(schema=dict.fromkeys(names, pl.String)))
        return Filled(self, pl.concat(frames, how="vertical_relaxed"))


@dataclass(frozen=True)
class Shown:
    title: str
    header: list[str]
    lines: list[Line]
    cells: list[list[str]]
    left_out: int
    words: set[str]
    """The headings of the columns that are not figures."""


@dataclass(frozen=True)
class Filled:
    layout: Layout
    frame: pl.DataFrame

    def shown(self, view: View, top: int) -> Shown:
        """A window, engine or profile that all lines share goes in the title."""
        frame = self.frame if view.only is None or not len(self) else self.frame.filter(view.only)
        total = frame.height
        if view.capped_by is not None and total:
            place = pl.int_range(pl.len()).over(view.capped_by or pl.lit(0))
            frame = frame.filter(place < (view.cap or top))
        scope = list(SCOPE) if total and self.layout.of_trials else []
        varying = [name for name in scope if frame[name].n_unique() > 1]
        shared = [frame[name][0] for name in scope if name not in (*varying, "profile")]
        cells = {name: name for name in varying} | view.cells
        lines: list[Line] = list(frame.to_dicts())
        words = {
            heading
            for heading, cell in cells.items()
            if not isinstance(cell, str) or not frame.schema[cell].is_numeric()
        }
        return Shown(
            f"{view.title} ({', '.join(filter(None, shared))})" if any(shared) else view.title,
            list(cells),
            lines,
            [[written(cell, line) for cell in cells.values()] for line in lines],
            total - frame.height,
            words,
        )

    def __len__(self) -> int:
        return self.frame.height


def written(cell: str | Cell, line: Line) -> str:
    return plain(line[cell]) if isinstance(cell, str) else cell(line)


NO_CONDITIONS = Layout("conditions", "", {}, of_trials=False).filled([])
"""For a result that is not made from trials. No form of the result shows it."""


@dataclass(frozen=True)
class Result:
    conditions: Filled
    tables: list[Filled]
    """The first is what CSV gives, unless another is asked for."""
    headline: dict[str, object] = field(default_factory=dict)
    """The top level of the JSON."""
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """How to read the figures."""
    warnings: list[str] = field(default_factory=list)
    """Why they may mislead."""

    @property
    def every_table(self) -> list[Filled]:
        return self.tables if self.conditions is NO_CONDITIONS else [*self.tables, self.conditions]

    @property
    def by_name(self) -> dict[str, Filled]:
        return {table.layout.name: table for table in self.every_table}


def interval_columns(stem: str) -> dict[str, str]:
    return {f"{stem}_low": "Its 95% interval's lower end", f"{stem}_high": "And the upper end"}


def rate_columns(stem: str, meaning: str) -> dict[str, str]:
    return {f"{stem}_rate": meaning} | interval_columns(stem)
