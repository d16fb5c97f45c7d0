"""What a view is made of: text with figures and links in it, tables, charts and cards."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from citepanel.analysis.matching.domains import web_host
from citepanel.report.charts import Chart
from citepanel.tables.figures import counted, percent
from citepanel.tables.traces import Trace

MAX_ROWS = 50
"""The most rows in a list. The workbook has the rest."""
_CELLS_IN_A_NAME = 3


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of text that is set apart, or that opens something."""

    text: str
    style: Literal["", "strong", "small", "mark"] = ""
    trace: Callable[[], Trace] | None = None
    about: str = ""
    """The heading of what a figure opens, if its sentence or its cell would not do."""
    href: str | None = None
    prompt: tuple[str, str, str] | None = None
    """The id, profile and engine of the prompt whose answers it opens."""
    bar: float | None = None
    """The share that a bar beneath it shows."""


Text = Sequence[str | Piece]


@dataclass(frozen=True, slots=True)
class TableBlock:
    title: str
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    lead: str = ""
    notes: Sequence[str] = ()
    left_out: int = 0
    """The number of further rows that the workbook has."""
    is_list: bool = False
    """Whether its first rows matter most, so that the rest are shown only when asked for."""
    is_folded: bool = False
    anchor: str = ""
    is_printed: bool = True
    """Whether it is in the summary on paper, which has room for only a few tables."""

    def row_name(self, row: Sequence[Text]) -> str:
        """Names a row by its first cells that have no figure."""
        names = takewhile(_has_no_figure, row[:_CELLS_IN_A_NAME])
        return " · ".join(
            filter(None, (plain(cell if isinstance(cell, str) else cell[:1]) for cell in names))
        )


@dataclass(frozen=True, slots=True)
class Trend:
    """The charts for one choice of engines, with the tables of their figures."""

    name: str
    charts: list[Chart]
    tables: list[TableBlock]


@dataclass(frozen=True, slots=True)
class TrendBlock:
    title: str
    choices: list[Trend]
    notes: Sequence[str] = ()
    is_printed: bool = True


@dataclass(frozen=True, slots=True)
class Card:
    """A heading, and a few labelled things to know."""

    title: str
    parts: Sequence[tuple[str, Text]]
    is_printed: bool = True


Block = TableBlock | TrendBlock | Card


@dataclass(frozen=True, slots=True)
class Section:
    blocks: Sequence[Block]
    title: str = ""
    lead: Sequence[Text] = ()
    """The paragraphs before the blocks."""
    profile: str | None = None
    """The market that it is about, if the reader can choose among several."""

    @property
    def is_printed(self) -> bool:
        return not self.blocks or any(block.is_printed for block in self.blocks)


@dataclass(frozen=True, slots=True)
class View:
    anchor: str
    name: str
    """Its word in the navigation."""
    title: str
    sections: Sequence[Section]
    notes: Sequence[str] = ()


def _has_no_figure(text: Text) -> bool:
    return isinstance(text, str) or not any(isinstance(part, Piece) and part.trace for part in text)


def plain(text: Text) -> str:
    if isinstance(text, str):
        return text
    words = (
        piece
        if isinstance(piece, str)
        else f" {piece.text}"
        if piece.style == "small"
        else piece.text
        for piece in text
    )
    return "".join(words).strip()


def strong(text: str) -> Piece:
    return Piece(text, "strong")


def small(text: str) -> Piece:
    """Sets text on a line of its own, in small type."""
    return Piece(text, "small")


def address(url: str | None, text: str | None = None) -> Piece:
    """Links to a page on the web. Any other address stays text."""
    return Piece(text or url or "", href=url if url and web_host(url) else None)


def joined(texts: Iterable[Text], separator: str) -> Text:
    return [piece for text in texts for piece in (separator, *text)][1:]


def least_to_most(trace: Trace, write: Callable[[int], str] = "{:,}".format) -> str:
    """Writes a count. A range has a dash, since "6 to 8" is how a change is written."""
    return "\u2013".join(dict.fromkeys(map(write, trace.counts[:2])))


def count(trace: Trace) -> Piece:
    """Writes a figure as "8". Its text comes from the things that it opens."""
    return Piece(least_to_most(trace), trace=lambda: trace)


def count_in_words(trace: Trace) -> Piece:
    """Writes a figure as "8 answers"."""
    unit = counted(trace.counts.most, trace.unit).partition(" ")[2]
    return Piece(f"{least_to_most(trace)} {unit}", trace=lambda: trace)


def count_of(trace: Trace, *, with_unit: bool = False) -> Piece:
    """Writes a figure as "8 of 12", or as "8 of 12 searches"."""
    whole = counted(trace.counts.whole, trace.unit) if with_unit else f"{trace.counts.whole:,}"
    return Piece(f"{least_to_most(trace)} of {whole}", trace=lambda: trace)


def share(trace: Trace) -> str:
    return least_to_most(trace, lambda hits: percent(hits / trace.counts.whole))


def rate(trace: Trace) -> Text:
    """Writes a table's cell as "8 of 12", with its percentage and a bar."""
    least, _, whole = trace.counts
    return [count_of(trace), Piece(share(trace), "small", bar=least / whole)] if whole else "none"
