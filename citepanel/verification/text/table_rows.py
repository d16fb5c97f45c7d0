"""A table's row as a statement, worded alike for an answer's tables and a page's."""

import re
from collections.abc import Sequence

from citepanel.verification.text.figure import FigureKind
from citepanel.verification.text.figure_parser import figures_in

_IN_BRACKETS = re.compile(r"\(([^(),]{1,12})[,)]")
_BITS_OR_BYTES = re.compile(r"\b[kKMGT][Bb](?:ps|/s)?(?!\w)")
_PERIOD = re.compile(r"(?:\bper |/ ?)(month|year)\b|\b(month|year)ly\b", re.IGNORECASE)
_TICKS = dict.fromkeys("\u2713\u2714\u2705", "Yes") | dict.fromkeys(
    "\u2715\u2717\u2718\u274c", "No"
)


def row_text(header: Sequence[str], cells: Sequence[str]) -> str:
    """Returns a row as one statement, such as `Basic: Price RM 3,000; Pages 5`.

    A cell means little without its heading.
    """
    if len(header) != len(cells) or len(cells) < 2:
        return ": ".join(filter(None, cells)) if len(cells) == 2 else "; ".join(filter(None, cells))
    pairs = zip(header[1:], cells[1:], strict=True)
    rest = "; ".join(
        f"{name} {_in_full(cell, f'{name} {cells[0]}')}".strip() for name, cell in pairs if cell
    )
    return ": ".join(filter(None, (cells[0], rest)))


def _in_full(cell: str, headings: str) -> str:
    """Returns a cell with the unit and period that its heading gives: `Price per month (RM)`."""
    if [figure.kind for figure in figures_in(cell) if figure.text == cell] == [FigureKind.NUMBER]:
        units = _IN_BRACKETS.findall(headings) + _BITS_OR_BYTES.findall(headings)
        tried = (f"{cell} {unit}" for unit in units)
        cell = next((text for text in tried if figures_in(text)[0].units), cell)
    figures, period = figures_in(cell), _PERIOD.search(headings)
    if period and [(figure.kind, figure.period, figure.text) for figure in figures] == [
        (FigureKind.MONEY, None, cell)
    ]:
        return f"{cell} a {(period[1] or period[2]).lower()}"
    return _TICKS.get(cell.rstrip("\ufe0f"), cell)
