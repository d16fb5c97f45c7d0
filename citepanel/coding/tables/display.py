"""How each of T1 to T11 is laid out for people, as a paper would print it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from citepanel.coding.tables.rounding import share, two_places
from citepanel.coding.tables.specs import STATUS_COLUMNS
from citepanel.tables.display import DisplayCell, DisplayTable
from citepanel.tables.figures import NOTHING, ColumnFormatter, Formatter, TableLine
from citepanel.tables.table import Table

Labeller = Callable[[TableLine, str], str]
"""A function that writes a line's value in the named column as a label."""


@dataclass(frozen=True, slots=True)
class _ByLine:
    """A view with a row for each line."""

    labels: Sequence[str]
    figures: Mapping[str, str | Formatter]
    apart: Sequence[str] = ()
    """The columns for each of whose values there is a table of its own."""

    def display(
        self, title: str, table: Table, lines: list[TableLine], label: Labeller
    ) -> DisplayTable:
        headings = list(map(heading, self.labels))
        rows = [
            [DisplayCell(label(line, column)) for column in self.labels]
            + [table.cell(figure, line) for figure in self.figures.values()]
            for line in lines
        ]
        return DisplayTable(title, [*headings, *self.figures], rows, headings)


@dataclass(frozen=True, slots=True)
class _Pivot:
    """A view with a cell for each line."""

    down: str
    across: Sequence[str]
    figure: Formatter
    apart: Sequence[str] = ()
    """The columns for each of whose values there is a table of its own."""

    def display(
        self, title: str, table: Table, lines: list[TableLine], label: Labeller
    ) -> DisplayTable:
        def top(line: TableLine) -> str:
            return ", ".join(label(line, column) for column in self.across) or "citations"

        cells = {(line[self.down], top(line)): table.cell(self.figure, line) for line in lines}
        sides, tops = (list(dict.fromkeys(place[at] for place in cells)) for at in (0, 1))
        rows = [
            [DisplayCell(side), *(cells.get((side, name), DisplayCell(NOTHING)) for name in tops)]
            for side in sides
        ]
        return DisplayTable(title, [heading(self.down), *tops], rows, [heading(self.down)])


def heading(column: str) -> str:
    return column.replace("_", " ")


def displays(table: Table, label: Labeller) -> Iterator[DisplayTable]:
    """Yields a table for people for each value of `--by`, and of what the view keeps apart."""
    view = _VIEWS[table.name]
    parts: dict[tuple[str, ...], list[TableLine]] = {}
    for line in table.lines:
        columns = [column for column in ("split", *view.apart) if line[column] is not None]
        parts.setdefault(tuple(label(line, column) for column in columns), []).append(line)
    for values, lines in parts.items():
        yield replace(view.display(", ".join(values), table, lines, label), notes=table.notes)


def _counts(*columns: str) -> dict[str, str | Formatter]:
    return {heading(column): column for column in columns}


def _both_windows(name: str) -> ColumnFormatter:
    first, second = f"first_{name}", f"second_{name}"
    return ColumnFormatter(first, lambda line: f"{line[first]:,} and {line[second]:,}")


def _compared_prompts(line: TableLine) -> str:
    return f"{line['prompts']:,} of {line['prompts'] + line['left_out']:,}"


def _rows_and_units(line: TableLine) -> str:
    return f"{line['rows']:,} ({line['units']:,})" if line["rows"] else "0"


_SHARE = share("citations", "of")
_VIEWS: dict[str, _ByLine | _Pivot] = {
    "T1": _ByLine(["engine", "window"], _counts(*STATUS_COLUMNS)),
    "T2": _ByLine(
        ["engine", "intent"], {"searched": share("searched", "of"), **_counts("not_known")}
    ),
    "T3": _Pivot("source_type", ["engine"], _SHARE),
    "T4": _Pivot("group", ["engine"], _SHARE),
    "T5": _Pivot("country", ["engine"], _SHARE),
    "T6": _ByLine(
        ["rank", "site", "source_type"],
        {"(trial, site) pairs": share("pairs", "of"), "prompts": share("prompts", "of_prompts")},
    ),
    "T7": _ByLine(
        ["engine"],
        {
            "median Jaccard": two_places("median_jaccard"),
            "prompts": ColumnFormatter("prompts", _compared_prompts),
            "pairs kept": share("kept", "of"),
            "draws": _both_windows("draws"),
            "citations": _both_windows("citations"),
            "unresolved": "unresolved",
        },
    ),
    "T8": _Pivot("page_type", [], _SHARE),
    "T9": _ByLine(
        ["engine"],
        {"for 50%": "sites_for_50", "for 80%": "sites_for_80", "of sites": "sites"}
        | _counts("citations", "draws", "draws_per_prompt", "unresolved"),
    ),
    "T10a": _ByLine(["arm", "engine", "window"], _counts(*STATUS_COLUMNS)),
    "T10b": _Pivot("source_type", ["engine", "arm"], _SHARE),
    "T10c": _Pivot("group", ["engine", "arm"], _SHARE),
    "T10d": _Pivot("source_type", ["intent"], _SHARE, apart=["engine"]),
    "T11": _ByLine(
        ["round", "field"],
        {
            "rows agreed": share("rows_agreed", "rows"),
            "kappa of rows": two_places("rows_kappa"),
            "units agreed": share("units_agreed", "units"),
            "kappa of units": two_places("units_kappa"),
            "rows not compared": "not_compared",
        },
    ),
    "T11b": _Pivot("first", ["second"], _rows_and_units, apart=["round", "field"]),
}
