"""A study's rows flattened into a table, with a line for each trial or for each citation."""

import marshal
import tempfile
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import polars as pl

from capture.study.records import Trial
from capture.study.rows import Row
from citepanel.tables.citation_numbers import in_list_order, number_of
from citepanel.tables.figures import Value
from citepanel.tables.json_lines import json_line
from citepanel.tables.spreadsheets import csv_pieces, xlsx_pieces
from citepanel.tables.table import BATCH, Table, plain_table
from extractors.citations import Citation
from extractors.outcomes import Status

_LEADING = [*Trial.model_fields, "outcome", "status", "reason"]
_NESTED = ["citations", "organic", "passages", "columns"]
_TRIAL_COLUMNS = [
    *(*_LEADING, "citation_count", "sites", "urls", "text"),
    *("organic_count", "organic_sites", "organic_urls", "ranked_against"),
]
_TRIAL_COLUMNS += [name for name in Row.model_fields if name not in _TRIAL_COLUMNS + _NESTED]
_CITATION_COLUMNS = [
    *(*_LEADING, "citation", *Citation.model_fields, "ranked_against"),
    *("requested_language", "requested_country", "page_language", "page_country"),
    *("counted", "late", "imported", "lost_loads", "started_at"),
    *("rule", "rule_revision", "attempt_id", "page_sha256", "rule_sha256"),
    *("mismatch", "model_version", "searched", "location_control"),
]


class LongTable(ABC):
    """A table that may be far too long for memory. Going through it gives it in parts."""

    def __init__(self, name: str, columns: Iterable[str]) -> None:
        self.name, self.header = name, list(columns)

    @abstractmethod
    def lines(self) -> Iterator[Sequence[Value]]:
        """Yields every line, as often as it is called."""

    def add_panel_heading(self, heading: str) -> None:
        taken = {name.lower() for name in self.header}
        while heading.lower() in taken:
            heading = f"panel_{heading}"
        self.header.append(heading)

    def __iter__(self) -> Iterator[Table]:
        lines = self.lines()
        yield plain_table(self.name, self.header, list(islice(lines, BATCH)))
        while batch := list(islice(lines, BATCH)):
            yield plain_table(self.name, self.header, batch)

    def as_json_lines(self) -> Iterator[bytes]:
        return (json_line(dict(zip(self.header, line, strict=True))) for line in self.lines())

    def as_csv(self) -> Iterator[bytes]:
        """Yields the CSV file, in which yes and no are `True` and `False`."""
        capitalised = pl.col(pl.Boolean).cast(pl.String).str.to_titlecase()
        return csv_pieces(
            replace(part, frame=part.frame.with_columns(capitalised)) for part in self
        )

    def as_xlsx(self) -> Iterator[bytes]:
        return xlsx_pieces(self)


class FlatRows(LongTable):
    """The lines of a study's rows.

    The header ends with the panel's own columns, and those are known only after the last row. So
    the lines wait in a temporary file.
    """

    def __init__(
        self,
        name: str,
        columns: list[str],
        rows: Iterable[Row],
        lines_of: Callable[[Row], list[dict[str, object]]],
    ) -> None:
        """Reads the rows. `lines_of` gives the cells in which each line differs from its row."""
        super().__init__(name, columns)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._sizes: list[int] = []
        places: dict[str, int] = {}
        wanted = set(columns)
        for row in rows:
            fields = row.model_dump(mode="json", include=wanted)
            shared = [_value(fields.get(column)) for column in columns]
            shared += [None] * len(places)
            for heading, cell in row.columns.items():
                # A column that a later panel heads in another case is the same column.
                if heading.lower() not in places:
                    places[heading.lower()] = len(self.header)
                    self.add_panel_heading(heading)
                    shared.append(None)
                shared[places[heading.lower()]] = cell
            own = [{key: _value(cell) for key, cell in line.items()} for line in lines_of(row)]
            self._sizes.append(self._file.write(marshal.dumps((shared, own))))

    def lines(self) -> Iterator[list[Value]]:
        places = {name: at for at, name in enumerate(self.header)}
        self._file.seek(0)
        for size in self._sizes:
            shared, own = marshal.loads(self._file.read(size))
            for cells in own:
                line = shared + [None] * (len(self.header) - len(shared))
                for name, cell in cells.items():
                    line[places[name]] = cell
                yield line


def rows_by_trial(rows: Iterable[Row]) -> FlatRows:
    """Flattens the rows to a line for each."""
    return FlatRows("trials", _TRIAL_COLUMNS, rows, _trial_line)


def rows_by_citation(rows: Iterable[Row]) -> FlatRows:
    """Flattens the rows to a line for each citation.

    A trial with no citation keeps one line, so that denominators can be counted.
    """
    return FlatRows("citations", _CITATION_COLUMNS, rows, _citation_lines)


def _trial_line(row: Row) -> list[dict[str, object]]:
    citations = _counted_citations(row)
    completed = row.status is Status.COMPLETED
    organic = None if row.status is Status.ERROR else row.organic
    return [
        {
            # A count of 0 would say "cited nothing" of a trial that saw nothing.
            "citation_count": None if row.status is Status.ERROR else len(citations),
            "sites": list(dict.fromkeys(citation.site for citation in citations if citation.site)),
            "urls": [citation.key for citation in citations],
            "organic_count": None if organic is None else len(organic),
            # Each result keeps its line, so that the lines can be counted to its rank.
            "organic_sites": [result.site or "unknown site" for result in organic or ()],
            "organic_urls": [result.url or result.raw_url for result in organic or ()],
            "places": [place.name or "" for place in row.places if completed],
            "ads": [ad.url or ad.raw_url for ad in row.ads if completed],
        }
    ]


def _citation_lines(row: Row) -> list[dict[str, object]]:
    citations = _counted_citations(row)
    return [{"citation": number_of(citation), **dict(citation)} for citation in citations] or [{}]


def _counted_citations(row: Row) -> list[Citation]:
    """Leaves out the citations of half an answer, which a pivot table would sum with the rest."""
    return in_list_order(row.citations) if row.status is Status.COMPLETED else []


def _value(field: object) -> Value:
    if isinstance(field, list):
        # A spreadsheet could take "1, 2" or "1 2" for a number or a date.
        of_numbers = field and isinstance(field[0], int)
        return "; ".join(map(str, field)) if of_numbers else "\n".join(field)
    return field if isinstance(field, int | float | None) else str(field)
