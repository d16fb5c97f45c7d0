"""How each measure moves from window to window."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from operator import itemgetter

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citepanel.analysis.conditions import scope_of, table_with_conditions
from citepanel.analysis.inference.measures import MEASURE_COLUMN
from citepanel.analysis.inference.pairing import (
    CHANGE_CELLS,
    CHANGE_COLUMNS,
    TEST_COLUMNS,
    Paired,
    Rates,
    change_with_interval,
    paired,
)
from citepanel.analysis.sample import GROUP, SERIES, Sample
from citepanel.statistics.changes import Slope, slope_pulls, trend
from citepanel.tables.figures import TableLine, p_value_text
from citepanel.tables.table import Table, TableSpec, View
from citepanel.tables.traces import Trace

SHIFT_NOTE = (
    "A whole window can shift for reasons of the engine's own, and no interval here allows for "
    "that. A change is an association in this panel, and says nothing of its cause."
)
_MIN_TREND_WINDOWS = 3
_STEP_PULLS = {"before": np.array([1, 0]), "after": np.array([0, 1]), "change": np.array([-1, 1])}
_Traced = tuple[TableLine, Paired, dict[str, Rates]]
"""A line, its prompts, and for each column what each window's rate is multiplied by."""

STEPS = TableSpec(
    "steps",
    "Each window against the one before, on the prompts that both have.",
    MEASURE_COLUMN
    | {
        "from_window": "The earlier of the two windows",
        "to_window": ("The later of the two windows"),
    }
    | CHANGE_COLUMNS,
    (View("From window to window", {"measure": "measure"} | CHANGE_CELLS),),
    has_changes=True,
)
TREND = TableSpec(
    "trend",
    "The slope over three or more windows, on the prompts that all of them have.",
    MEASURE_COLUMN
    | {
        "windows": "The number of windows in the trend",
        "prompts": "The prompts with a search that did not fail in every window",
        "not_paired": "Prompts left out because they were not searched, or failed, in some window",
        "change": "The mean change in the rate from one window to the next",
    }
    | TEST_COLUMNS,
    (
        View(
            "Trend",
            {
                "measure": "measure",
                "prompts": "prompts",
                "points per window": change_with_interval,
                "p": lambda line: p_value_text(line["p"]),
            },
        ),
    ),
    has_changes=True,
)


def each_measure(sample: Sample, lines: pl.DataFrame) -> Iterator[tuple[Sample, str, pl.DataFrame]]:
    """Yields each engine's and profile's sample with each measure and its searches."""
    for searches in lines.partition_by("measure", *SERIES, maintain_order=True):
        series = sample.where(**{name: searches[name][0] for name in SERIES})
        yield series, searches["measure"][0], searches


def steps(series: Sample, measure: str, searches: pl.DataFrame) -> list[TableLine]:
    """Compares each window of one measure's searches with the window before."""
    return [line for line, _ in _steps(series, measure, searches)]


def _steps(
    series: Sample, measure: str, searches: pl.DataFrame
) -> Iterator[tuple[TableLine, Paired]]:
    for both in pairwise(searches.partition_by("window", maintain_order=True)):
        names = [window["window"][0] for window in both]
        if common := paired(pl.concat(both), "window", names):
            ends = {"measure": measure, "from_window": names[0], "to_window": names[1]}
            yield {**scope_of(series.in_windows(names)), **ends, **common.change()}, common


def trend_tables(sample: Sample, lines: pl.DataFrame) -> list[Table]:
    changes: list[_Traced] = []
    slopes: list[_Traced] = []
    for series, measure, searches in each_measure(sample, lines) if sample.may_show_change else ():
        changes += [(*step, _STEP_PULLS) for step in _steps(series, measure, searches)]
        windows = searches["window"].unique(maintain_order=True).to_list()
        if len(windows) >= _MIN_TREND_WINDOWS and (common := paired(searches, "window", windows)):
            scope = scope_of(series.in_windows(windows))
            # A window that failed wholly still took its turn.
            places = np.flatnonzero(np.isin(series.windows(), windows))
            line = {**scope, "measure": measure, **_slope(common, places)}
            slopes.append((line, common, {"change": slope_pulls(places)}))
    return [_table(sample, STEPS, changes), _table(sample, TREND, slopes)]


def _table(sample: Sample, spec: TableSpec, changes: list[_Traced]) -> Table:
    """Makes a table in which each mean opens the paired prompts that it is the mean of."""
    key = itemgetter("measure", *GROUP)
    by_key = {key(line): (common, pulls) for line, common, pulls in changes}

    def trace(column: str, line: TableLine) -> Trace:
        common, pulls = by_key[key(line)]
        return common.trace(pulls[column])

    traced = {column: partial(trace, column) for *_, pulls in changes[:1] for column in pulls}
    return table_with_conditions(sample, spec, [line for line, *_ in changes], traced)


def _slope(common: Paired, places: NDArray[np.intp]) -> TableLine:
    def slope(rates: Rates) -> Slope:
        return trend(rates, common.units, places, common.weights)

    return {
        "windows": len(places),
        "prompts": len(common.prompt_ids),
        "not_paired": common.not_paired,
        "change": slope(common.rates).slope,
        **common.tested(slope, places > places.mean()),
    }
