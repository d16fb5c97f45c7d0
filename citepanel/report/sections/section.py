"""What a section holds, and how it shows a table of data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from citepanel.analysis.sample import SERIES
from citepanel.report.charts import Chart
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name
from citepanel.tables.display import DisplayTable
from citepanel.tables.figures import Formatter, value_text
from citepanel.tables.table import Table, View

Columns = dict[str, str | Formatter]
"""For each heading, the name of a column or a formatter."""

_LABELS: Mapping[str, Formatter] = {"engine": lambda line: engine_name(value_text(line["engine"]))}


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    lead: str
    """The paragraph under the title."""
    tables: list[DisplayTable]
    charts: list[Chart] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def shown(title: str, table: Table, columns: Columns, top: int | None = None) -> list[DisplayTable]:
    """Shows a table unless it is empty, with at most `top` lines for each engine and profile."""
    view = View(title, columns, capped_by=tuple(SERIES) if top else None)
    return [table.display(view, top or 0, _LABELS)] if len(table) else []


def shown_by_engine(
    data: ReportData, title: str, table: Table, columns: Columns, top: int | None = None
) -> list[DisplayTable]:
    """Shows each engine's and profile's lines as a table of their own."""
    tables = []
    for part in table.frame.partition_by(SERIES, maintain_order=True):
        name = f"{title}, {part['profile'][0]}" if data.several_profiles else title
        tables += shown(name, replace(table, frame=part), columns, top)
    return tables
