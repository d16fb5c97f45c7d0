"""A table's row as a statement."""

import re
from collections.abc import Sequence

from citepanel.verification.text.figure import Kind
from citepanel.verification.text.figures import figures_in

_IN_BRACKETS = re.compile(r"\(([^(),]{1,12})[,)]")
_BITS_OR_BYTES = re.compile(r"\b[kKMGT][Bb](?:ps|/s)?(?!\w)")
_PERIOD = re.compile(r"(?:\bper |/ ?)(month|year)\b|\b(month|year)ly\b", re.IGNORECASE)
_TICKS = dict.fromkeys("\u2713\u2714\u2705", "Yes") | dict.fromkeys(
    "\u2715\u2717\u2718\u274c", "No"
)
_RULE = re.compile(r"(?=.*-)(?=.*\|)[\s|:-]+")


def row_text(header: Sequence[str], cells: Sequence[str]) -> str:
    """`Basic: Price RM 3,000; Pages 5`, as a cell means little without its heading."""
    if len(header) != len(cells) or len(cells) < 2:
        return ": ".join(filter(None, cells)) if len(cells) == 2 else "; ".join(filter(None, cells))
    pairs = zip(header[1:], cells[1:], strict=True)
    rest = "; ".join(
        f"{name} {_in_full(cell, f'{name} {cells[0]}')}".strip() for name, cell in pairs if cell
    )
    return ": ".join(filter(None, (cells[0], rest)))


def _in_full(cell: str, headings: str) -> str:
    """With the unit and the period that a table gives once, as in `Price per month (RM)`."""
    if [one.kind for one in figures_in(cell) if one.text == cell] == [Kind.NUMBER]:
        units = _IN_BRACKETS.findall(headings) + _BITS_OR_BYTES.findall(headings)
        tried = (f"{cell} {unit}" for unit in units)
        cell = next((one for one in tried if figures_in(one)[0].units), cell)
    figures, period = figures_in(cell), _PERIOD.search(headings)
    if period and [(one.kind, one.period, one.text) for one in figures] == [
        (Kind.MONEY, None, cell)
    ]:
        return f"{cell} a {(period[1] or period[2]).lower()}"
    return _TICKS.get(cell.rstrip("\ufe0f"), cell)


def with_rows_joined(lines: Sequence[str]) -> list[str]:
    """The lines of a text, in which each row of a Markdown table is a statement."""
    found: list[str] = []
    header: list[str] = []
    for line in lines:
        if _RULE.fullmatch(line) and found and "|" in found[-1]:
            header = cells_of(found.pop())
        elif header and "|" in line:
            found += [row_text(header, cells_of(line)), ""]
        else:
            header = []
            found.append(line)
    return found


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
