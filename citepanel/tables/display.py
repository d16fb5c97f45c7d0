"""A table as people read it, whether in the terminal, in Markdown or in the report."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from citepanel.tables.traces import Trace


@dataclass(frozen=True, slots=True)
class DisplayCell:
    text: str
    trace: Callable[[], Trace] | None = None
    """Finds what the cell's figure counts, if its table knows that."""


@dataclass(frozen=True, slots=True)
class DisplayTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[DisplayCell]]
    text_columns: Collection[str] = ()
    """The headings of the columns that are set left, since they hold more than a number."""
    left_out: int = 0
    """The number of further lines that the data has."""
    notes: Sequence[str] = ()

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self.rows]


def text_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> DisplayTable:
    """Makes an untitled table that holds only words."""
    return DisplayTable("", header, [list(map(DisplayCell, row)) for row in rows], header)
