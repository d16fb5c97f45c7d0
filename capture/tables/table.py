"""What every format is read into: named columns and numbered rows of text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from capture.errors import InputError, listed

MAX_COLUMNS = 1000
ERROR_VALUES = frozenset(
    {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
    | {"#ERROR!", "#NV", "#BEZUG!", "#WERT!", "#NOM?", "#VALEUR!", "#N/D", "#¿NOMBRE?", "#¡REF!"}
)
"""What a spreadsheet shows for a failed formula, and so writes to CSV."""

_PADDING = re.compile(r"^[\s\u200b]+|(?<![\s\u200b])[\s\u200b]+$")
_MARKDOWN_RULE = re.compile(r"(:?-{3,}:?)+")

Line = tuple[int, list[str]]
"""A row's number in the file, and its cells."""


@dataclass(slots=True)
class Table:
    names: list[str]
    lines: Iterable[Line]
    unit: str = "line"
    """What the user's own program calls the thing that is numbered."""
    has_header: bool = True
    notes: list[str] = field(default_factory=list)
    """What the user should check. It is complete once the rows have been read."""
    short_rows: list[int] = field(default_factory=list)
    """The rows that ended early, and were filled out with empty cells."""

    def __post_init__(self) -> None:
        if len(self.names) > MAX_COLUMNS:
            raise InputError(f"there are more than {MAX_COLUMNS:,} columns. Delete some")
        self.names = _cleaned(self.names)

    @property
    def units(self) -> str:
        return "entries" if self.unit == "entry" else f"{self.unit}s"

    def rows(self) -> Iterator[Line]:
        """Each row as wide as the header, without blank rows or repeats of the header."""
        width, header = len(self.names), [name.lower() for name in self.names]
        named = max(at for at, name in enumerate(self.names) if name) + 1
        repeats = []
        for number, cells in self.lines:
            cells = _cleaned(cells)
            if not any(cells):
                continue
            if len(cells) != width:
                if any(cells[named:]):
                    raise InputError(
                        f"{self.unit} {number} has more cells than the header has names. Put "
                        "quotes around a cell that holds the separator, or name the extra column"
                    )
                if len(cells) < named:
                    self.short_rows.append(number)
                cells = cells[:width] + [""] * (width - len(cells))
            last = cells[named - 1].lower()
            if self.has_header and last == header[named - 1] and _lowered(cells) == header:
                repeats.append(number)
            elif not ("---" in last and _MARKDOWN_RULE.fullmatch("".join(cells))):
                yield number, cells
        if repeats:
            self.notes.append(
                f"{self.units} that repeat the header were skipped: {listed(repeats)}"
            )


def _lowered(cells: list[str]) -> list[str]:
    return list(map(str.lower, cells))


def _cleaned(cells: list[str]) -> list[str]:
    """The cells' text, made the same whichever program saved it."""
    # Nearly every row is printable throughout, and so needs none of the slower patterns.
    if "".join(cells).isprintable():
        return list(map(str.strip, cells))
    plain = (cell.replace("\ufeff", "").replace("\xa0", " ") for cell in cells)
    return [_PADDING.sub("", re.sub(r"\r+\n?", "\n", cell)) for cell in plain]
