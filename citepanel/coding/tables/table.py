"""One of the eleven tables: its lines for programs, and its grids for people."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl

from citepanel.analysis.conditions import with_conditions
from citepanel.analysis.sample import Sample
from citepanel.coding.tables.layouts import DECIMALS, WORDS
from citepanel.tables.columns import Filled, Layout, written
from citepanel.tables.figures import NOTHING, Cell, Line


class Entry(NamedTuple):
    text: str
    line: Line | None = None
    """The one that the figure is from."""


@dataclass(frozen=True, slots=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[Entry]]
    labels: int
    """How many of the first columns are words."""


@dataclass(frozen=True, slots=True)
class Listing:
    """A row for each line."""

    labels: Sequence[str]
    figures: Mapping[str, str | Cell]

    def grid(self, title: str, lines: list[Line], name: "Namer") -> Grid:
        rows = [
            [Entry(name(line, label)) for label in self.labels]
            + [Entry(written(cell, line), line) for cell in self.figures.values()]
            for line in lines
        ]
        return Grid(title, [*map(heading, self.labels), *self.figures], rows, len(self.labels))


@dataclass(frozen=True, slots=True)
class Pivot:
    down: str
    across: Sequence[str]
    cell: Cell

    def grid(self, title: str, lines: list[Line], name: "Namer") -> Grid:
        def column(line: Line) -> str:
            return ", ".join(name(line, key) for key in self.across) or "citations"

        cells = {(line[self.down], column(line)): Entry(self.cell(line), line) for line in lines}
        downs, columns = (list(dict.fromkeys(key[at] for key in cells)) for at in (0, 1))
        rows = [
            [Entry(down), *(cells.get((down, one), Entry(NOTHING)) for one in columns)]
            for down in downs
        ]
        return Grid(title, [heading(self.down), *columns], rows, 1)


Namer = Callable[[Line, str], str]


def heading(column: str) -> str:
    return column.replace("_", " ")


@dataclass(frozen=True)
class Table:
    layout: Layout
    lines: list[Line]
    shape: Listing | Pivot
    sample: Sample
    """The trials that it is made from."""
    notes: list[str] = field(default_factory=list)
    apart: Sequence[str] = ()
    """Beside `split`, the columns for each of whose values there is a grid."""
    hits: pl.DataFrame | None = None
    """Each `trial` that a figure counts, with the columns by which its line is known."""

    @property
    def title(self) -> str:
        return f"{self.layout.name}. {self.layout.meaning}"

    @cached_property
    def filled(self) -> Filled:
        schema = {name: column_type(self.layout, name) for name in self.layout.columns}
        if not self.lines:
            return Filled(self.layout, pl.DataFrame(schema=schema))
        frame = pl.DataFrame(self.lines, {name: schema[name] for name in self.lines[0]})
        return Filled(self.layout, with_conditions(self.sample, frame).select(self.layout.columns))

    def grids(self, name: Namer) -> Iterator[Grid]:
        parts: dict[tuple[str, ...], list[Line]] = {}
        for line in self.lines:
            keys = [key for key in ("split", *self.apart) if line[key] is not None]
            parts.setdefault(tuple(name(line, key) for key in keys), []).append(line)
        for values, lines in parts.items():
            yield self.shape.grid(", ".join(values), lines, name)


def column_type(layout: Layout, name: str) -> pl.DataType:
    if name in WORDS or name not in layout.own_columns:
        return pl.String()
    return pl.Float64() if name.endswith(DECIMALS) else pl.Int64()
