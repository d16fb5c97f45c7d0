"""The one type for tables of data, and the result that is made of such tables.

A table's columns are defined once, in a `TableSpec`, for every format and for the reference.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Self

import polars as pl

from citepanel.tables.display import DisplayCell, DisplayTable
from citepanel.tables.figures import (
    ColumnFormatter,
    Formatter,
    TableLine,
    Value,
    amount,
    most_column,
    value_text,
)
from citepanel.tables.traces import Tracer

SCOPE = {
    "window": "The window, or the pooled windows joined by ` + `",
    "engine": "The engine, or the engines that are pooled or compared",
    "profile": "The profile's name",
}
"""The columns with which every table of trials starts."""
CONDITIONS = {
    "panel": "The start of the panel's hash",
    "language": "The language asked for (`hl`)",
    "market": "The country asked for (`gl`), with the profile's city and parameters",
    "rule": "The rule that read the pages",
    "rule_revision": "The rule's revision, which each correction raises",
}
"""The columns with which every table of trials ends."""
SPLIT = "split"
"""The first column of a table that `--by` has split."""
ALL = "all"
"""The cell of `SPLIT` in the lines that are about all prompts."""
BATCH = 2_000
"""Lines to put in a frame at a time. As Python objects they take many times the room."""


@dataclass(frozen=True)
class View:
    """A choice of a table's lines and columns for people to read."""

    title: str
    cells: Mapping[str, str | Formatter]
    """For each heading, the name of a column, or a formatter that is given the whole line."""
    only: pl.Expr | None = None
    """The condition that a line must meet to be shown."""
    capped_by: tuple[str, ...] | None = None
    """If this is set, only the first lines for each value of these columns are shown."""
    cap: int | None = None
    """The number of those first lines, where the user's `--top` does not decide it."""
    as_records: bool = False
    """Whether each cell needs a line of its own in the terminal, as whole sentences do."""

    def matching(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame if self.only is None or frame.is_empty() else frame.filter(self.only)

    def capped(self, frame: pl.DataFrame, top: int) -> pl.DataFrame:
        if self.capped_by is None or frame.is_empty():
            return frame
        place = pl.int_range(pl.len()).over(self.capped_by or pl.lit(0))
        return frame.filter(place < (self.cap or top))


@dataclass(frozen=True)
class TableSpec:
    """The definition of a table: its name, its columns with their meanings, and its views."""

    name: str
    meaning: str
    own_columns: dict[str, str]
    views: tuple[View, ...] = ()
    of_trials: bool = True
    """Whether it also has the columns `SCOPE` and `CONDITIONS`, which a table of a log lacks."""
    may_be_split: bool = True
    """Whether `--by` splits it. A list for the user to check or fill in is given only once."""
    has_changes: bool = False
    """Whether it gives changes in a rate over several prompts, which `--weight` weights."""
    split_by: str | None = None
    """The panel column that has split the table, whose cells are in the column `SPLIT`."""
    weighted_by: str | None = None
    """The panel column that has weighted the table's rates or prompts."""

    @property
    def columns(self) -> list[str]:
        own = [*SCOPE, *self.own_columns, *CONDITIONS] if self.of_trials else [*self.own_columns]
        return [*self.split_column, *own]

    @property
    def split_column(self) -> dict[str, str]:
        meaning = f"The prompts' cell in the panel's column {self.split_by}, or `{ALL}` for all"
        return {SPLIT: meaning} if self.split_by else {}

    def weighted(self, by: str, made: Container[str]) -> Self:
        """Adds the columns that say what is weighted. `made` has the columns of the lines."""
        own = {}
        for name, meaning in self.own_columns.items():
            own[name] = meaning
            if name.endswith("_rate") and (most := most_column(name)) in made:
                own[name] = f"{meaning}. It is weighted by {by}, unlike the counts"
                own[most] = f"The value of `{name}` if every undetermined case counts"
        if "prompt_id" in own:
            own.setdefault("weight", f"The prompt's {by}")
        if own == self.own_columns and "weight" not in own and not self.has_changes:
            return self
        own["weighted_by"] = "The panel column that gives each prompt its weight"
        return replace(self, own_columns=own, weighted_by=by)

    @property
    def rates(self) -> list[str]:
        """The columns that are defined as a rate, or as an end of a rate's interval."""
        defined = (name for name, meaning in self.own_columns.items() if meaning)
        stems = [name.removesuffix("_rate") for name in defined if name.endswith("_rate")]
        rates = [name for stem in stems for name in rate_columns(stem, "")]
        return [*rates, *(most for most in map(most_column, rates) if most in self.own_columns)]

    def table(self, lines: Iterable[TableLine]) -> "Table":
        """Makes a table from lines that have every column. Their other keys are left out."""
        names, frames = self.columns, []
        cells = ([line[name] for name in names] for line in lines)
        while batch := list(islice(cells, BATCH)):
            frames.append(pl.DataFrame(batch, names, orient="row", infer_schema_length=None))
        if not frames:
            return Table(self, pl.DataFrame(schema=dict.fromkeys(names, pl.String)))
        return Table(self, pl.concat(frames, how="vertical_relaxed"))


@dataclass(frozen=True)
class Table:
    """A table of data."""

    spec: TableSpec
    frame: pl.DataFrame
    tracers: Mapping[str, Tracer] = field(default_factory=dict)
    """For a column of figures, the function that finds what each counts."""
    notes: Sequence[str] = ()
    """What must be read with this table, where it is shown apart from any result."""

    def __len__(self) -> int:
        return self.frame.height

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def lines(self) -> list[TableLine]:
        return list(self.frame.to_dicts())

    def where(self, *conditions: pl.Expr | str, **values: object) -> Self:
        """Keeps the lines that meet the conditions. An empty table has no types to test them on."""
        return replace(self, frame=self.frame.filter(*conditions, **values)) if len(self) else self

    def cell(self, shown: str | Formatter, line: TableLine) -> DisplayCell:
        """Shows a column or a formatter's text for one line, with the trials behind it."""
        if isinstance(shown, str):
            text, tracer = value_text(line[shown]), self.tracers.get(shown)
        else:
            text = shown(line)
            tracer = self.tracers.get(shown.column) if isinstance(shown, ColumnFormatter) else None
        return DisplayCell(text, partial(tracer, line) if tracer else None)

    def display(
        self,
        view: View,
        top: int,
        labels: Mapping[str, Formatter] = {},
        *,
        has_markets: bool = False,
    ) -> DisplayTable:
        """Shows a view. A window or engine goes in the title if all lines share it.

        Otherwise it gets a column, as does the profile. `labels` may write them in other words.
        A shared profile is in the title only if the result `has_markets` besides.
        """
        is_split = self.spec.split_by and len(self)
        groups = self.frame.partition_by(SPLIT, maintain_order=True) if is_split else [self.frame]
        matching = [view.matching(group) for group in groups]
        frame = pl.concat(view.capped(group, top) for group in matching)
        lines = frame.to_dicts()
        scope = list(SCOPE) if lines and self.spec.of_trials else []
        varying = [name for name in scope if frame[name].n_unique() > 1]
        shared = ", ".join(
            self.cell(labels.get(name, name), lines[0]).text
            for name in scope
            if name not in varying and (has_markets or name != "profile") and lines[0][name]
        )
        cells = {**{name: labels.get(name, name) for name in varying}, **view.cells}
        cells = self._with_panel_columns(cells)
        return DisplayTable(
            f"{view.title} ({shared})" if shared else view.title,
            list(cells),
            [[self.cell(shown, line) for shown in cells.values()] for line in lines],
            [
                heading
                for heading, shown in cells.items()
                if not (isinstance(shown, str) and frame.schema[shown].is_numeric())
            ],
            sum(map(len, matching)) - frame.height,
        )

    def _with_panel_columns(self, cells: dict[str, str | Formatter]) -> dict[str, str | Formatter]:
        """Shows each line's group first and its weight last, under the panel's own headings."""

        def heading(name: str) -> str:
            return f"{name} (panel)" if name in cells else name

        spec = self.spec
        if spec.split_by:
            cells = {heading(spec.split_by): SPLIT, **cells}
        if spec.weighted_by and "weight" in spec.own_columns and "weight" not in cells.values():
            cells = {**cells, heading(spec.weighted_by): lambda line: amount(line["weight"])}
        return cells


def plain_table(name: str, header: Sequence[str], lines: Sequence[Sequence[Value]]) -> Table:
    """Makes a table whose columns are known only at run time. An empty text is a blank cell."""
    cells = zip(*lines, strict=True) if lines else [()] * len(header)
    frame = pl.DataFrame(dict(zip(header, cells, strict=True)), strict=False)
    spec = TableSpec(name, "", dict.fromkeys(header, ""), of_trials=False)
    return Table(spec, frame.with_columns(pl.col(pl.String).replace("", None)))


NO_CONDITIONS = TableSpec("conditions", "", {}, of_trials=False).table([])
"""The conditions of a result that is not made from trials. No format shows them."""


@dataclass(frozen=True)
class AnalysisResult:
    """All that a command found: its tables, and what must be read with them."""

    conditions: Table
    """The table of the trials that the others are made from."""
    tables: list[Table]
    """The other tables. CSV gives the first, unless another is asked for."""
    headline: dict[str, object] = field(default_factory=dict)
    """The figures at the top level of the JSON."""
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Sentences on how to read the figures."""
    warnings: list[str] = field(default_factory=list)
    """Sentences on why the figures may mislead."""
    front_sheets: Sequence[Table] = ()
    """Narrow tables in a reader's words, with which a workbook opens. No other format has them."""

    @property
    def every_table(self) -> list[Table]:
        return self.tables if self.conditions is NO_CONDITIONS else [*self.tables, self.conditions]

    @property
    def has_markets(self) -> bool:
        """Whether the trials come from more than one profile."""
        return self.conditions.spec.of_trials and self.conditions.frame["profile"].n_unique() > 1

    @property
    def by_name(self) -> dict[str, Table]:
        return {table.name: table for table in self.every_table}


def interval_columns(stem: str) -> dict[str, str]:
    return {
        f"{stem}_low": "The lower end of the 95% interval",
        f"{stem}_high": "The upper end of the 95% interval",
    }


def rate_columns(stem: str, meaning: str) -> dict[str, str]:
    return {f"{stem}_rate": meaning} | interval_columns(stem)
