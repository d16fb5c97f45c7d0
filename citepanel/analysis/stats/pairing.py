"""Each prompt's rate in two or more periods, for the prompts that all of them have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citepanel.results.figures import Cell, Line, chance, estimate, percent, points
from citepanel.results.layouts import interval_columns
from citepanel.statistics.changes import paired_change

Rates = NDArray[np.float64]

TEST_COLUMNS = interval_columns("change") | {"p": "Its two-sided p-value"}
CHANGE_COLUMNS = {
    "prompts": "The prompts with a search that did not fail in both periods",
    "not_paired": "Those with one in only one of them, which are left out",
    "before_searches": "The paired prompts' searches before",
    "after_searches": "And after",
    "before": "The mean of their rates before",
    "after": "And after",
    "undetermined": "Searches with a link of unknown site. The interval covers either case",
    "change": "`after` - `before`",
} | TEST_COLUMNS
CHANGE = estimate("change", points)
CHANGE_CELLS: dict[str, str | Cell] = {
    "prompts": "prompts",
    "before": lambda line: f"{percent(line['before'])} of {line['before_searches']:,}",
    "after": lambda line: f"{percent(line['after'])} of {line['after_searches']:,}",
    "change, in points": CHANGE,
    "p": lambda line: chance(line["p"]),
}


class Tested(Protocol):
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...
    @property
    def p(self) -> float | None: ...


@dataclass(frozen=True)
class Paired:
    prompt_ids: list[str]
    units: NDArray[np.int64]
    hits: Rates
    """Prompts by periods, as are the next two."""
    maybes: Rates
    searches: Rates
    not_paired: int

    @property
    def rates(self) -> Rates:
        return self.hits / self.searches

    def only(self, chosen: NDArray[np.bool_]) -> "Paired":
        ids = [one for one, kept in zip(self.prompt_ids, chosen, strict=True) if kept]
        parts = (self.hits[chosen], self.maybes[chosen], self.searches[chosen])
        return Paired(ids, self.units[chosen], *parts, self.not_paired)

    def tested(self, test: Callable[[Rates], Tested], raising: NDArray[np.bool_]) -> Line:
        """The interval and p that hold wherever the hidden links lead.

        `raising` marks the rates that raise the estimate when they rise.
        """
        doubt = self.maybes / self.searches
        cases = [self.rates + doubt * ~raising, self.rates + doubt * raising]
        least, most = test(cases[0]), test(cases[1]) if doubt.any() else None
        if most is None or least.low is None or most.high is None:
            return {"change_low": least.low, "change_high": least.high, "p": least.p}
        p = least.p if least.low > 0 else most.p if most.high < 0 else None
        return {"change_low": least.low, "change_high": most.high, "p": p}

    def change(self) -> Line:
        """From the first period to the second."""
        before, after = (float(mean) for mean in self.rates.mean(axis=0))
        searches = [int(total) for total in self.searches.sum(axis=0)]
        test = self.tested(
            lambda rates: paired_change(rates[:, 0], rates[:, 1], self.units),
            np.array([False, True]),
        )
        return {
            "prompts": len(self.prompt_ids),
            "not_paired": self.not_paired,
            "before_searches": searches[0],
            "after_searches": searches[1],
            "before": before,
            "after": after,
            "undetermined": int(self.maybes.sum()),
            "change": round(after - before, 12),
            **test,
        }


def paired(lines: pl.DataFrame, column: str, periods: Sequence[object]) -> Paired | None:
    """None if no prompt was searched in every period."""
    cells = (
        lines.filter(pl.col(column).is_in(periods))
        .group_by(
            "prompt_id", "unit", period=pl.col(column).replace_strict(periods, range(len(periods)))
        )
        .agg(pl.col("hit", "maybe").sum(), searches=pl.len())
    )
    common = cells.filter(pl.len().over("prompt_id") == len(periods)).sort("prompt_id", "period")
    if common.is_empty():
        return None
    prompts = common.gather_every(len(periods))
    hits, maybes, searches = (
        common[name].cast(pl.Float64).to_numpy().reshape(-1, len(periods))
        for name in ("hit", "maybe", "searches")
    )
    units = prompts["unit"].rank("dense").cast(pl.Int64).to_numpy()
    left_out = cells["prompt_id"].n_unique() - prompts.height
    return Paired(prompts["prompt_id"].to_list(), units, hits, maybes, searches, left_out)


def is_clear(line: Line) -> bool:
    """Whether the interval leaves out no change."""
    low, high = line["change_low"], line["change_high"]
    return low is not None and high is not None and (low > 0 or high < 0)
