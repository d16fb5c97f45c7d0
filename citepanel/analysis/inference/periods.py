"""The two periods that a date makes, and how their windows differ."""

from datetime import date
from itertools import pairwise

import polars as pl

from capture.errors import InputError
from citepanel.analysis.inference.pairing import LATER, WEIGHT, Paired, Rates, window_rates
from citepanel.analysis.sample import Sample
from citepanel.analysis.selection import spelling_in
from citepanel.statistics.changes import PairedChange, allowing_for_shifts, paired_change
from citepanel.tables.figures import TableLine, first_few

_PART = ["window", "after"]
_MOST_UNEVEN = 0.15
"""The largest share of a period that tests and controls may draw from different windows."""


def with_periods(sample: Sample, lines: pl.DataFrame, start: str) -> pl.DataFrame:
    """Adds the column `after`. `start` is the later period's first day or window."""
    sample.timeline.check_certain()
    lines = lines.with_columns(after=_is_after(sample, start))
    if lines["after"].n_unique() < 2:
        days = lines["started_at"].str.head(10).sort()
        windows = lines["window"].unique(maintain_order=True).to_list()
        raise InputError(
            f"There are no searches both before {start} and from then on. Those that did not fail "
            f"are in {first_few(windows, 10)}, from {days[0]} to {days[-1]}. Give another --date."
        )
    return lines


def _is_after(sample: Sample, start: str) -> pl.Expr:
    windows = sample.windows()
    if window := spelling_in(windows, start):
        return pl.col("window").is_in(windows[windows.index(window) :])
    try:
        day = date.fromisoformat(start.strip())
    except ValueError:
        raise InputError(
            f"--date {start} is neither a window nor a day. Write a day as 2027-01-31, "
            f"or choose from {first_few(windows, 10)}."
        ) from None
    _check_days_known(sample)
    return pl.col("started_at").str.head(10) >= day.isoformat()


def _check_days_known(sample: Sample) -> None:
    """Refuses to split by day if a window has no date, or the user has overruled the dates."""
    dates = [dated for name, dated in sample.timeline.windows.items() if name in sample.windows()]
    unknown = [dated.window for dated in dates if dated.day is None]
    unknown += [
        dated.window for pair in pairwise(dates) if pair[0].at > pair[1].at for dated in pair
    ]
    if unknown:
        raise InputError(
            f"The dates of {first_few(list(dict.fromkeys(unknown)))} are not known for certain, "
            "so the searches cannot be split by day. Give --date the first window after the "
            "change."
        )


def windows_of(searches: pl.DataFrame, *, after: bool) -> list[str]:
    return searches.filter(after=after)["window"].unique(maintain_order=True).to_list()


def with_both_groups(searches: pl.DataFrame, control: set[str]) -> pl.DataFrame:
    """Drops the windows that lack much of one group, as their shift would move only the other."""
    searches = searches.filter(pl.col("prompt_id").is_in(control).n_unique().over(_PART) == 2)
    while (period := _uneven_period(searches, control)) is not None:
        windows = searches.filter(after=period).group_by("window").agg(pl.n_unique("prompt_id"))
        thinnest = windows.sort("prompt_id", "window")["window"][0]
        searches = searches.filter((pl.col("window") != thinnest) | (pl.col("after") != period))
    return searches


def _uneven_period(searches: pl.DataFrame, control: set[str]) -> bool | None:
    """Finds a period that tests and controls draw from unlike windows, and gives its `after`."""
    searches = searches.filter(pl.col("after").n_unique().over("prompt_id") == 2)
    if searches["prompt_id"].is_in(control).n_unique() < 2:
        return None
    cells = searches.select(
        "prompt_id", *_PART, weight=WEIGHT, control=pl.col("prompt_id").is_in(control)
    )
    cells = cells.unique(maintain_order=True)
    weight, is_control = pl.col("weight"), pl.col("control")
    shares = cells.with_columns(weight=weight / pl.len().over("prompt_id", "after")).with_columns(
        weight / weight.sum().over("control", "after")
    )
    gaps = shares.group_by(_PART, maintain_order=True).agg(
        gap=pl.when(is_control).then(weight).otherwise(-weight).sum()
    )
    periods = gaps.group_by("after", maintain_order=True).agg(pl.col("gap").abs().sum() / 2)
    return min(periods.filter(pl.col("gap") > _MOST_UNEVEN)["after"].to_list(), default=None)


def with_shifts(common: Paired, searches: pl.DataFrame) -> TableLine:
    """Gives the interval and p-value that also allow for how one period's windows differ."""
    cells = window_rates(searches.filter(pl.col("prompt_id").is_in(common.prompt_ids)), "after")
    # Each prompt's own mean is taken off, so that a window does not move by lacking a prompt.
    deviation = pl.col("rate") - pl.col("rate").mean().over("prompt_id", "period")
    windows = (
        cells.with_columns(rate=deviation)
        .group_by("window", "period", maintain_order=True)
        .agg(rate=(pl.col("rate") * pl.col("weight")).sum() / pl.col("weight").sum())
    )
    before, after = (windows.filter(period=side)["rate"].to_list() for side in (False, True))

    def change(rates: Rates) -> PairedChange:
        plain = paired_change(rates[:, 0], rates[:, 1], common.units, common.weights)
        return allowing_for_shifts(plain, before, after)

    return common.tested(change, LATER, "shift")
