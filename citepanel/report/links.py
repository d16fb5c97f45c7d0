"""The links from the page's figures to their trials, in the form that the page's script reads."""

import base64
from itertools import takewhile

import numpy as np
import polars as pl

from citepanel.tables.display import DisplayCell, DisplayTable
from citepanel.tables.figures import NOTHING

_NOTHING_TO_OPEN = (NOTHING, "0", "undefined")
_CELLS_IN_A_LABEL = 3


class FigureLinks:
    """Numbers each figure as the page is written, and keeps the sets of trials that it opens."""

    def __init__(self) -> None:
        self._figures: list[dict[str, object]] = []
        self._sets: dict[tuple[int, bytes], int] = {}

    def link(self, cell: DisplayCell, label: str) -> int | None:
        """Gives the figure's number, or None if it has no trials to open."""
        if cell.trace is None or cell.text in _NOTHING_TO_OPEN:
            return None
        trace = cell.trace()
        parts = {"all": trace.trials, "hit": trace.hits, "maybe": trace.undetermined}
        sets = {name: self._set(trials) for name, trials in parts.items() if trials is not None}
        self._figures.append({"label": label, **sets})
        return len(self._figures) - 1

    def link_in_table(self, table: DisplayTable, row: list[DisplayCell], at: int) -> int | None:
        """Links the cell at a place in a row, and labels it by its table, row and column."""
        leading = takewhile(lambda cell: cell.trace is None, row[:_CELLS_IN_A_LABEL])
        parts = [table.title, *(cell.text for cell in leading), table.header[at]]
        return self.link(row[at], f"{' · '.join(parts)}: {row[at].text}")

    def data(self) -> dict[str, object]:
        """Gives the figures and their sets. A set is its first trial, then a bit for each."""
        sets = [[first, base64.b64encode(bits).decode()] for first, bits in self._sets]
        return {"figures": self._figures, "sets": sets}

    def _set(self, trials: pl.Series) -> int:
        numbers = trials.to_numpy()
        first = int(numbers.min()) if numbers.size else 0
        bits = np.bincount(numbers - first).astype(bool)
        return self._sets.setdefault((first, np.packbits(bits).tobytes()), len(self._sets))
