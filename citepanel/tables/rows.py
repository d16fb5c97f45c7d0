"""Rows flattened into a table, with a line for each trial or for each citation."""

from collections.abc import Callable
from dataclasses import dataclass

from capture.study.records import Trial
from capture.study.rows import Row
from extractors.citations import Citation
from extractors.outcomes import Status

Cell = str | int | float | bool | None

_LEADING = [*Trial.model_fields, "outcome", "status", "reason"]
_NESTED = ["citations", "passages", "columns"]
_TRAILING = [name for name in Row.model_fields if name not in _LEADING + _NESTED]
_FOR_TRACING = ["requested_language", "requested_country", "page_language", "page_country"]
_FOR_TRACING += ["counted", "late", "imported", "lost_loads"]
_FOR_TRACING += ["started_at", "rule", "rule_revision", "attempt_id", "page_sha256", "rule_sha256"]
_FOR_TRACING += ["mismatch", "model_version", "searched", "location_control"]


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    header: list[str]
    lines: list[list[Cell]]
    shares: frozenset[str] = frozenset()
    """The columns that a workbook shows as percentages."""


def trial_table(rows: list[Row]) -> Table:
    def lines(row: Row) -> list[dict[str, object]]:
        citations = _counted_citations(row)
        completed = row.status is Status.COMPLETED
        # A count of 0 would say "cited nothing" of a trial that saw nothing.
        return [
            {
                "citation_count": None if row.status is Status.ERROR else len(citations),
                "sites": list(dict.fromkeys(c.site for c in citations if c.site)),
                "urls": [citation.key for citation in citations],
                "places": [place.name or "" for place in row.places if completed],
                "ads": [ad.url or ad.raw_url for ad in row.ads if completed],
            }
        ]

    names = [*_LEADING, "citation_count", "sites", "urls", "text"]
    names += [name for name in _TRAILING if name != "text"]
    return _table("trials", names, rows, lines)


def citation_table(rows: list[Row]) -> Table:
    """A trial with no citation keeps one line, so that denominators can be counted."""

    def lines(row: Row) -> list[dict[str, object]]:
        numbered = enumerate(_counted_citations(row), 1)
        return [{"citation": number, **dict(citation)} for number, citation in numbered] or [{}]

    names = [*_LEADING, "citation", *Citation.model_fields, *_FOR_TRACING]
    return _table("citations", names, rows, lines)


def _counted_citations(row: Row) -> list[Citation]:
    """Those of half an answer would be summed with the rest by the first pivot table."""
    return row.citations if row.status is Status.COMPLETED else []


def _table(
    title: str, names: list[str], rows: list[Row], lines: Callable[[Row], list[dict[str, object]]]
) -> Table:
    # A column that a later panel heads in another case is the same column.
    columns: dict[str, str] = {}
    for column in (column for row in rows for column in row.columns):
        columns.setdefault(column.lower(), column)
    header = names + [
        f"panel_{column}" if plain in names else column for plain, column in columns.items()
    ]
    cells = []
    for row in rows:
        fields = row.model_dump(mode="json", include=set(names))
        own = {column.lower(): cell for column, cell in row.columns.items()}
        panel_cells = [own.get(plain) for plain in columns]
        for line in lines(row):
            values = fields | line
            cells.append([*(_cell(values.get(name)) for name in names), *panel_cells])
    return Table(title, header, cells)


def _cell(value: object) -> Cell:
    if isinstance(value, list):
        # A spreadsheet could take "1, 2" or "1 2" for a number or a date.
        return (
            "; ".join(map(str, value)) if value and isinstance(value[0], int) else "\n".join(value)
        )
    return value if isinstance(value, str | int | float | None) else str(value)
