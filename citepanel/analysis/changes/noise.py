"""The panel's own noise, and which prompts were won or lost by more than it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from citepanel.analysis.changes.pairs import SIDES, like_for_like
from citepanel.analysis.changes.prompts import MEASURE, Comparison
from citepanel.analysis.conditions import scope_of
from citepanel.statistics.noise import turn_chance
from citepanel.statistics.rates import Interval, rate_interval
from citepanel.statistics.units import ALPHA
from citepanel.tables.figures import TableLine, estimate, percent
from citepanel.tables.table import TableSpec, View, rate_columns

NOISE_NOTE = (
    'A prompt\'s change is "beyond noise" if fewer than 1 unchanged prompt in 20 would show it, '
    "going by the panel's repeated draws and earlier windows."
)
UNKNOWN_NOISE_NOTE = (
    "With one draw and two windows, a prompt's change cannot be told from noise. A third window, "
    "or `run --draws 3`, measures the noise."
)
NOISE = TableSpec(
    "noise",
    "How much the brand's results vary from draw to draw, and from one earlier window to the next.",
    MEASURE
    | rate_columns("draws_differ", "The chance that two draws of a prompt in one window differ")
    | rate_columns(
        "earlier_turns",
        "The share of prompts that gained or lost the brand from one earlier window to the next",
    )
    | rate_columns("turns", "The same share between the last two windows")
    | {"beyond_noise": "Prompts whose change exceeds the noise. It is empty if that is not known"},
    (
        View(
            "The panel's own noise",
            {
                "measure": "measure",
                "two draws differ": estimate("draws_differ_rate", percent, "draws_differ"),
                "prompts that turned earlier": estimate(
                    "earlier_turns_rate", percent, "earlier_turns"
                ),
                "turned now": estimate("turns_rate", percent, "turns"),
                "beyond noise": "beyond_noise",
            },
            pl.any_horizontal(pl.col("draws_differ_rate", "earlier_turns_rate").is_not_null()),
        ),
    ),
    may_be_split=False,
)

_BEFORE, _AFTER = map(pl.col, SIDES)
_TURN = pl.when((_BEFORE == 0) | (_AFTER == 0)).then((_BEFORE + _AFTER) / pl.col("draws"))
"""The share of one window's draws that have the brand, if the other window has none."""


@dataclass(frozen=True)
class Noise:
    """The noise in one measure, on one engine and profile."""

    comparison: Comparison
    draws_differ: Interval
    earlier: pl.DataFrame
    """The `turn` of each prompt, from each earlier window to the next."""

    @cached_property
    def judged(self) -> pl.DataFrame:
        """The changed prompts, with `beyond_noise`. It is null where the noise is not known."""
        changed = self.comparison.changed
        hits = changed.select(pl.max_horizontal(SIDES).clip(1)).to_series().to_numpy()
        draws = changed["after_searches"].to_numpy()
        if (disagreement := self.draws_differ.high) is not None:
            chance = turn_chance(hits, draws, disagreement)
            if self.earlier.height:
                # The draws of one window can agree only because the engine keeps its answer.
                turns = self.earlier["turn"].sort().to_numpy()
                chance = np.maximum(chance, 1 - np.searchsorted(turns, hits / draws) / turns.size)
        else:
            chance = np.full(hits.shape, _turn_rate(self.earlier).high or np.nan)
        is_rare = pl.Series(chance, nan_to_null=True) < ALPHA
        return changed.with_columns(
            beyond_noise=pl.when(pl.col("change") != "undetermined").then(is_rare)
        )

    def line(self) -> TableLine:
        intervals = {
            "draws_differ": self.draws_differ,
            "earlier_turns": _turn_rate(self.earlier),
            "turns": _turn_rate(_turns(self.comparison.searches)),
        }
        is_known = self.draws_differ.high or intervals["earlier_turns"].high
        return {
            **scope_of(self.comparison.pair),
            **{
                f"{stem}_{end}": value
                for stem, rate in intervals.items()
                for end, value in (("rate", rate.estimate), ("low", rate.low), ("high", rate.high))
            },
            "measure": self.comparison.measure,
            "beyond_noise": self.judged["beyond_noise"].sum() if is_known else None,
        }


def noise_of(comparison: Comparison, history: pl.DataFrame) -> Noise:
    """Measures the noise. `history` has the measure's searches in every window of the series."""
    earlier, later = comparison.pair.windows()
    windows = history["window"].unique(maintain_order=True).to_list()
    until = windows[: windows.index(earlier) + 1] if earlier in windows else []
    steps = [_turns(like_for_like(history, list(both))) for both in pairwise(until)]
    hits, draws = pl.col("hit").sum().cast(pl.Int64), pl.len().cast(pl.Int64)
    repeats = (
        history.filter(pl.col("window").is_in([earlier, later]), pl.col("hit") | ~pl.col("maybe"))
        .group_by("unit", "prompt_id", "window")
        .agg(differing=hits * (draws - hits), pairs=draws * (draws - 1) // 2)
        .group_by("unit")
        .agg(pl.col("differing", "pairs").sum())
    )
    return Noise(
        comparison,
        rate_interval(repeats["differing"], repeats["pairs"]),
        pl.concat([_turns(comparison.searches.clear()), *steps]),
    )


def _turns(searches: pl.DataFrame) -> pl.DataFrame:
    """Gives the `turn` of each prompt that has no undetermined search. It is 0 for no change."""
    hit = pl.col("hit")
    return (
        searches.group_by("unit", "prompt_id")
        .agg(
            *(hit.filter(pl.col("side") == side).sum().alias(side) for side in SIDES),
            draws=pl.len() // len(SIDES),
            unsure=(pl.col("maybe") & ~hit).any(),
        )
        .filter(~pl.col("unsure"))
        .select("unit", turn=_TURN.fill_null(0))
    )


def _turn_rate(turns: pl.DataFrame) -> Interval:
    units = turns.group_by("unit").agg(turned=(pl.col("turn") > 0).sum(), prompts=pl.len())
    return rate_interval(units["turned"], units["prompts"])
