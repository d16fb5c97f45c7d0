"""Each prompt's rate in two or more periods, for the prompts that all of them have."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citepanel.statistics.changes import paired_change
from citepanel.tables.figures import (
    NOTHING,
    Formatter,
    TableLine,
    interval_text,
    p_value_text,
    percent,
    points,
    span,
)
from citepanel.tables.table import interval_columns
from citepanel.tables.traces import Trace

Rates = NDArray[np.float64]
LATER = np.array([False, True])
"""A mask of the two periods that picks the later."""

WEIGHT = pl.col("weight").fill_null(1)
"""The weight of a search's prompt in a change."""

TEST_COLUMNS = interval_columns("change") | {
    "p": "The two-sided p-value of the change",
    "change_least": "The least that the change may be, whatever the undetermined searches cite",
    "change_most": "The most that the change may be, whatever the undetermined searches cite",
}
CHANGE_COLUMNS = {
    "prompts": "The prompts with a search that did not fail in both periods",
    "not_paired": "Prompts left out because only one period has a search that did not fail",
    "before_searches": "Searches made for the paired prompts in the earlier period",
    "after_searches": "Searches made for the paired prompts in the later period",
    "before": (
        "The mean rate of the paired prompts in the earlier period. Each prompt counts the same, "
        "or by its weight if it has one. Each window counts the same"
    ),
    "after": "The mean rate of the paired prompts in the later period, weighted as `before` is",
    "undetermined": "Searches that may cite the brand unseen. The interval covers either case",
    "before_most": "The value of `before` if every undetermined search cites the brand",
    "after_most": "The value of `after` if every undetermined search cites the brand",
    "change": "The change in the rate: `after` minus `before`",
} | TEST_COLUMNS


def rate_range(line: TableLine, period: str) -> str:
    """Writes the rate `before` or `after`. Undetermined searches make it a range."""
    return span(percent(line[period]), percent(line[f"{period}_most"]))


def _period_cell(period: str) -> Formatter:
    def text(line: TableLine) -> str:
        rates, searches = rate_range(line, period), f"{line[f'{period}_searches']:,}"
        if line.get("weighted_by"):
            return f"weighted {rates} ({searches} searches)"
        return f"{rates} of {searches}"

    return text


def change_range(line: TableLine) -> str:
    """Writes the change in points, as the range that undetermined searches allow."""
    return span(points(line["change_least"]), points(line["change_most"]))


def change_with_interval(line: TableLine) -> str:
    if line["change"] is None:
        return NOTHING
    interval = interval_text(line["change_low"], line["change_high"], points)
    return f"{'weighted ' if line.get('weighted_by') else ''}{change_range(line)} {interval}"


CHANGE_CELLS: dict[str, str | Formatter] = {
    "prompts": "prompts",
    "before": _period_cell("before"),
    "after": _period_cell("after"),
    "change, in points": change_with_interval,
    "p": lambda line: p_value_text(line["p"]),
}


class Tested(Protocol):
    """The result of a statistical test: an estimate, its interval and its p-value."""

    @property
    def estimate(self) -> float: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...
    @property
    def p(self) -> float | None: ...


@dataclass(frozen=True)
class Paired:
    """The prompts that were searched in every period. Each `Rates` array is prompts by periods."""

    prompt_ids: list[str]
    units: NDArray[np.int64]
    weights: NDArray[np.float64]
    """Each prompt's weight, which is 1 unless the user chose a column."""
    rates: Rates
    headroom: Rates
    """How much higher the rates would be if every undetermined search were a hit."""
    maybes: Rates
    """The numbers of undetermined searches."""
    searches: Rates
    unpaired_ids: frozenset[str]
    records: pl.LazyFrame
    """The searches that the rates are made from."""

    @property
    def not_paired(self) -> int:
        return len(self.unpaired_ids)

    def only(self, prompt_ids: Set[str]) -> "Paired":
        chosen = np.array([prompt_id in prompt_ids for prompt_id in self.prompt_ids])
        return Paired(
            [prompt_id for prompt_id in self.prompt_ids if prompt_id in prompt_ids],
            self.units[chosen],
            self.weights[chosen],
            self.rates[chosen],
            self.headroom[chosen],
            self.maybes[chosen],
            self.searches[chosen],
            self.unpaired_ids.intersection(prompt_ids),
            self.records.filter(pl.col("prompt_id").is_in(list(prompt_ids))),
        )

    def tested(
        self, test: Callable[[Rates], Tested], raising: NDArray[np.bool_], stem: str = "change"
    ) -> TableLine:
        """Gives the interval and p-value that hold whatever the undetermined searches cite.

        `raising` is true for the rates that raise the estimate when they rise.
        """
        extremes = (self.rates + self.headroom * side for side in (~raising, raising))
        cases = [test(self.rates), *(map(test, extremes) if self.headroom.any() else ())]
        names = (f"{stem}_low", f"{stem}_high", "p" if stem == "change" else f"{stem}_p")
        results = np.array([(case.low, case.high, case.p) for case in cases], dtype=float)
        estimates = [round(case.estimate, 12) for case in cases]
        ends = {"change_least": min(estimates), "change_most": max(estimates)}
        if stem != "change":
            ends = {}
        if np.isnan(results).any():
            return dict.fromkeys(names) | ends
        lows, highs, ps = results.T.tolist()
        # Between a fall and a rise lies a case with no change at all.
        p = 1.0 if min(estimates) <= 0 <= max(estimates) else max(ps)
        return dict(zip(names, (min(lows), max(highs), p), strict=True)) | ends

    def trace(self, pulls: Rates) -> Trace:
        """Traces a mean in points, in which a prompt's value is its rates times `pulls`."""
        factors = 100 * pulls
        known = self.rates @ factors
        prompts = pl.DataFrame(
            {
                "prompt_id": self.prompt_ids,
                "value": known + self.headroom @ factors.clip(max=0),
                "most": known + self.headroom @ factors.clip(min=0),
                "weight": self.weights,
            }
        )
        trials = self.records.group_by("prompt_id").agg("trial").collect()
        return Trace(prompts.join(trials, on="prompt_id", maintain_order="left"), "prompt")

    def change(self) -> TableLine:
        """Gives the `CHANGE_COLUMNS` from the first period to the second."""
        before, after = np.average(self.rates, 0, self.weights).tolist()
        before_room, after_room = (
            float(np.average(room, 0, self.weights)) for room in self.headroom.T
        )
        searches = [int(total) for total in self.searches.sum(axis=0)]
        test = self.tested(
            lambda rates: paired_change(rates[:, 0], rates[:, 1], self.units, self.weights),
            LATER,
        )
        return {
            "prompts": len(self.prompt_ids),
            "not_paired": self.not_paired,
            "before_searches": searches[0],
            "after_searches": searches[1],
            "before": before,
            "after": after,
            "undetermined": int(self.maybes.sum()),
            "before_most": before + before_room,
            "after_most": after + after_room,
            "change": round(after - before, 12),
            **test,
        }


def window_rates(lines: pl.DataFrame, column: str) -> pl.DataFrame:
    """Gives each prompt's `rate` in each window, or in each part that `column` makes of one."""
    return lines.group_by("prompt_id", "unit", "window", period=column, maintain_order=True).agg(
        weight=WEIGHT.first(),
        rate=pl.col("hit").mean(),
        headroom=pl.col("maybe").mean(),
        maybes=pl.col("maybe").sum(),
        searches=pl.len(),
    )


def paired(lines: pl.DataFrame, column: str, periods: Sequence[object]) -> Paired | None:
    """Pairs the prompts that were searched in every period, or returns None if none was.

    A period's windows count the same, or one with more draws of some prompts would pass its own
    shift on to those alone. Prompts whose weight is zero are left out altogether.
    """
    lines = lines.filter(pl.col(column).is_in(periods), WEIGHT > 0)
    cells = (
        window_rates(lines, column)
        .group_by(
            "prompt_id",
            "unit",
            pl.col("period").replace_strict(periods, range(len(periods))),
            maintain_order=True,
        )
        .agg(
            pl.first("weight"),
            pl.col("rate", "headroom").mean(),
            pl.col("maybes", "searches").sum(),
        )
    )
    common = cells.filter(pl.len().over("prompt_id") == len(periods)).sort("prompt_id", "period")
    if common.is_empty():
        return None
    prompts = common.gather_every(len(periods))
    rates, headroom, maybes, searches = (
        common[name].cast(pl.Float64).to_numpy().reshape(-1, len(periods))
        for name in ("rate", "headroom", "maybes", "searches")
    )
    ids = prompts["prompt_id"].to_list()
    units = prompts["unit"].rank("dense").cast(pl.Int64).to_numpy()
    unpaired = frozenset(cells["prompt_id"]) - {*ids}
    records = lines.lazy().filter(pl.col("prompt_id").is_in(prompts["prompt_id"].implode()))
    weights = prompts["weight"].to_numpy()
    return Paired(ids, units, weights, rates, headroom, maybes, searches, unpaired, records)


def is_clear(line: TableLine, stem: str = "change") -> bool:
    """Says whether the change's interval excludes zero."""
    low, high = line[f"{stem}_low"], line[f"{stem}_high"]
    return low is not None and high is not None and (low > 0 or high < 0)
