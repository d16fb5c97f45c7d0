"""The section with T1 to T11, for a study whose sources are being coded."""

import polars as pl

from citepanel.coding.tables import layouts
from citepanel.coding.tables.build import Tables
from citepanel.coding.tables.table import Entry as GridEntry
from citepanel.coding.tables.table import Grid, Table
from citepanel.report.labels import engine_name
from citepanel.report.tables import Drawer, Entry, ReportTable, Section
from citepanel.report.tracing import Behind
from citepanel.tables.figures import NOTHING, Line

_OF_TRIALS = ("window", "engine", "profile", "arm", "intent")
_OF_HITS = ("source_type", "group", "country", "page_type")
_UNTRACED = (layouts.T11, layouts.T11B)
_STATUSES = {"completed": "completed", "no answer": "no-answer", "error": "error"}


def coding(draw: Drawer) -> Section:
    made = draw.findings.coding
    assert made
    tables = [one for table in made.tables for one in _drawn(draw, made, table)]
    lead = (
        "What kind of publisher each citation has. A share is of (trial, URL) pairs, so a page "
        "counts in each answer that cites it. Its figure opens those trials."
    )
    return Section("coding", "Source coding", lead, tables)


def _drawn(draw: Drawer, made: Tables, table: Table) -> list[ReportTable]:
    grids = made.grids(table, engine_name)
    return [
        ReportTable(
            f"{table.title} ({grid.title})" if grid.title else table.title,
            grid.header,
            [_row(draw, table, grid, row) for row in grid.rows],
            0,
            folded=table.layout.name[-1].isalpha(),
            notes=table.notes,
        )
        for grid in grids
    ]


def _row(draw: Drawer, table: Table, grid: Grid, row: list[GridEntry]) -> list[Entry]:
    start = [table.layout.name, grid.title, *(one.text for one in row[: grid.labels])]
    entries = []
    for name, (text, line) in zip(grid.header, row, strict=True):
        figure = None
        is_figure = text not in (NOTHING, "0") and name not in ("failed attempts", "not known")
        if line and is_figure and table.layout not in _UNTRACED:
            label = f"{' · '.join(filter(None, start))} · {name}: {text}"
            figure = draw.tracer.link(label, _behind(table, line, name))
        entries.append(Entry(text, figure))
    return entries


def _behind(table: Table, line: Line, column: str) -> Behind:
    trials = table.sample.trials.filter(
        True, **{key: line[key] for key in _OF_TRIALS if key in line}
    )
    if table.hits is None:
        return Behind(trials.filter(status=_STATUSES[column]) if column in _STATUSES else trials)
    own = {key: line[key] for key in (*_OF_HITS, "site") if key in table.hits.columns}
    return Behind(trials, pl.col("trial").is_in(table.hits.filter(True, **own)["trial"].implode()))
