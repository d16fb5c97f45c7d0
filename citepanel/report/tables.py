"""The report's tables, with each figure tied to its trials."""

from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl

from citepanel.analysis.sample import SERIES
from citepanel.report.charts import Chart
from citepanel.report.findings import Findings
from citepanel.report.labels import engine_name
from citepanel.report.tracing import Behind, Tracer
from citepanel.tables.columns import SCOPE, Filled, View
from citepanel.tables.figures import NOTHING, Cell, Line

Traced = tuple[str | Cell, Callable[[Line], Behind]]
Columns = dict[str, str | Cell | Traced]


@dataclass(frozen=True, slots=True)
class Entry:
    text: str
    figure: int | None = None

    @property
    def parts(self) -> tuple[str, str]:
        """The figure, and its interval."""
        head, bracket, rest = self.text.partition(" (")
        return head, f"({rest}" if bracket else ""


@dataclass(frozen=True, slots=True)
class ReportTable:
    title: str
    header: list[str]
    rows: list[list[Entry]]
    left_out: int
    folded: bool = False
    """Whether it is closed until asked for, as where a chart shows the same."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    lead: str
    tables: list[ReportTable]
    charts: list[Chart] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Drawer:
    findings: Findings
    tracer: Tracer

    def table(
        self, title: str, filled: Filled, columns: Columns, top: int | None = None
    ) -> list[ReportTable]:
        """A list, which is empty if there is no line. `top` is for each engine and profile."""
        if not len(filled):
            return []
        cells = {name: one[0] if isinstance(one, tuple) else one for name, one in columns.items()}
        shown = filled.shown(View(title, cells, capped_by=tuple(SERIES) if top else None), top or 0)
        rows = [
            self._row(line, dict(zip(shown.header, texts, strict=True)), columns)
            for line, texts in zip(shown.lines, shown.cells, strict=True)
        ]
        first = shown.lines[0]
        shared = {"window": first["window"], "engine": engine_name(first["engine"] or "")}
        scope = ", ".join(
            text for name, text in shared.items() if text and name not in shown.header
        )
        heading = f"{title} ({scope})" if scope else title
        return [ReportTable(heading, shown.header, rows, shown.left_out)]

    def by_engine(
        self, title: str, filled: Filled, columns: Columns, top: int | None = None
    ) -> list[ReportTable]:
        """A table for each engine and profile."""
        tables = []
        for part in filled.frame.partition_by(SERIES, maintain_order=True):
            name = f"{title}, {part['profile'][0]}" if self.findings.several_profiles else title
            tables += self.table(name, Filled(filled.layout, part), columns, top)
        return tables

    def _row(self, line: Line, texts: dict[str, str], columns: Columns) -> list[Entry]:
        if "engine" in texts:
            texts["engine"] = engine_name(texts["engine"])
        plain = [
            text
            for name, text in texts.items()
            if name in columns and isinstance(columns[name], str)
        ]
        scope = [line["window"], engine_name(line["engine"] or ""), *plain[:2]]
        row = []
        for name, text in texts.items():
            column = None if name in SCOPE else columns[name]
            figure = None
            if isinstance(column, tuple) and text not in (NOTHING, "0", "undefined"):
                label = f"{' · '.join(filter(None, scope))} · {name}: {text}"
                figure = self.tracer.link(label, column[1](line))
            row.append(Entry(text, figure))
        return row


def kept(filled: Filled, *conditions: pl.Expr | str, **values: object) -> Filled:
    return (
        Filled(filled.layout, filled.frame.filter(*conditions, **values)) if len(filled) else filled
    )
