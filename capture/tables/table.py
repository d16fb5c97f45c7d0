"""The table that every format is read into: named columns and numbered rows of text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from capture.errors import InputError, listed

_MAX_COLUMNS = 1000
ERROR_VALUES = frozenset(
    {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
    | {"#ERROR!", "#NV", "#BEZUG!", "#WERT!", "#NOM?", "#VALEUR!", "#N/D", "#¿NOMBRE?", "#¡REF!"}
)
"""The texts that a spreadsheet shows for a failed formula, and so writes to CSV."""

_PADDING = re.compile(r"^[\s\u200b]+|(?<![\s\u200b])[\s\u200b]+$")
_MARKDOWN_RULE = re.compile(r"(:?-{3,}:?)+")

NumberedRow = tuple[int, list[str]]
"""A row's number in the file, and its cells."""


@dataclass(slots=True)
class InputTable:
    names: list[str]
    raw_rows: Iterable[NumberedRow]
    """The rows below the header, as the file has them. They may be read only once."""
    unit: str = "line"
    """The word for a numbered row in the user's own program: "line", "row" or "entry"."""
    has_header: bool = True
    notes: list[str] = field(default_factory=list)
    """Clauses that say what the user should check. The list is complete once the rows are read."""
    short_rows: list[int] = field(default_factory=list)
    """The numbers of the rows that ended early, and were filled out with empty cells."""

    def __post_init__(self) -> None:
        if len(self.names) > _MAX_COLUMNS:
            raise InputError(f"there are more than {_MAX_COLUMNS:,} columns. Delete some")
        self.names = _cleaned(self.names)

    @property
    def units(self) -> str:
        return "entries" if self.unit == "entry" else f"{self.unit}s"

    def rows(self) -> Iterator[NumberedRow]:
        """Yield each row at the header's width, without blank rows or repeats of the header."""
        width, header = len(self.names), [name.lower() for name in self.names]
        named_width = max(at for at, name in enumerate(self.names) if name) + 1
        repeats = []
        for number, cells in self.raw_rows:
            cells = _cleaned(cells)
            if not any(cells):
                continue
            if len(cells) != width:
                if any(cells[named_width:]):
                    raise InputError(
                        f"{self.unit} {number} has more cells than the header has names. Put "
                        "quotes around a cell that holds the separator, or name the extra column"
                    )
                if len(cells) < named_width:
                    self.short_rows.append(number)
                cells = cells[:width] + [""] * (width - len(cells))
            last = cells[named_width - 1].lower()
            if self.has_header and last == header[named_width - 1] and _lowered(cells) == header:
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
    """Return the cells' text without the padding and line ends that differ between programs."""
    # Nearly every row is printable throughout, and so needs none of the slower patterns.
    if "".join(cells).isprintable():
        return list(map(str.strip, cells))
    plain = (cell.replace("\ufeff", "").replace("\xa0", " ") for cell in cells)
    return [_PADDING.sub("", re.sub(r"\r+\n?", "\n", cell)) for cell in plain]
