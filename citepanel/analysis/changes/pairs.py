"""The two windows to compare, and the searches of theirs that can be set side by side."""

from itertools import pairwise

import polars as pl

from capture.study.folder import Study
from capture.study.timeline import read_timeline
from citepanel.analysis.conditions import condition_warnings
from citepanel.analysis.sample import SEARCHED, Sample
from citepanel.analysis.selection import Choice, in_chosen_windows, loaded, named_windows

SIDES = ("before", "after")
LIKE_FOR_LIKE_NOTE = "Each prompt is compared on the same number of searches in both windows."


def last_pairs(chosen: Sample, whole: Sample) -> list[Sample]:
    """Returns the two windows to compare for each engine and profile.

    They are its last two chosen windows, or its only chosen window and the one before that. A
    window in which every trial failed is passed over.
    """
    pairs = []
    for series in chosen.series() if chosen.may_show_change else ():
        own = series.where(SEARCHED).windows()
        every = whole.same_series(series)
        if len(own) == 1:
            seen = every.where(SEARCHED).windows()
            own = seen[: seen.index(own[0]) + 1]
        if len(own) > 1:
            pairs.append(every.in_windows(own[-2:]))
    return pairs


def with_window_before(study: Study, choice: Choice) -> Sample:
    """Loads the chosen windows, and only those earlier ones that `last_pairs` needs."""
    if not (named := named_windows(study, choice)):
        return loaded(study, None, choice)
    timeline = read_timeline(study)
    every = timeline.in_order(study.windows())
    before = {later: earlier for earlier, later in pairwise(every)}
    likely = {*named, before.get(named[0])} if len(named) == 1 else set(named)
    whole = loaded(study, [name for name in every if name in likely], choice, timeline)
    reach = every[: max(map(every.index, named)) + 1]
    if len(reach) == len(likely - {None}):
        return whole
    for series in in_chosen_windows(whole, named).where(SEARCHED).series():
        own, seen = series.windows(), whole.same_series(series).where(SEARCHED).windows()
        if len(own) == 1 and before.get(own[0]) not in (*seen, None):
            return loaded(study, reach, choice, timeline)
    return whole


def with_sides(searches: pl.DataFrame, windows: list[str]) -> pl.DataFrame:
    """Keeps the searches of two windows, and gives each its `side`."""
    side = pl.when(window=windows[0]).then(pl.lit(SIDES[0])).otherwise(pl.lit(SIDES[1]))
    return searches.filter(pl.col("window").is_in(windows)).with_columns(side=side)


def like_for_like(searches: pl.DataFrame, windows: list[str]) -> pl.DataFrame:
    """Keeps as many searches of a prompt in one of two windows as in the other, with their `side`.

    With more draws, a window would have more chances to show a brand or a page.
    """
    of_side = ["prompt_id", "window"]
    lines = with_sides(searches, windows).with_columns(searches=pl.len().over(of_side))
    return lines.filter(
        pl.col("window").n_unique().over("prompt_id") == len(SIDES),
        pl.int_range(pl.len()).over(of_side) < pl.col("searches").min().over("prompt_id"),
    )


def side_counts(searches: pl.DataFrame, found: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """Counts the compared searches that have each thing, such as a site, `before` and `after`.

    `found` has a line for each `trial` that has the thing which the columns `by` name.
    """
    lines = found.select("trial", *by).unique().join(searches.select("trial", "side"), on="trial")
    return lines.group_by(by).agg((pl.col("side") == side).sum().alias(side) for side in SIDES)


def unlike_warnings(sample: Sample, pairs: list[Sample]) -> list[str]:
    """Warns of unlike conditions in the window before a chosen one, which is outside the sample."""
    outside = [pair for pair in pairs if not set(pair.windows()) <= set(sample.windows())]
    return [warning for pair in outside for warning in condition_warnings(pair)]


def no_pair_findings(sample: Sample, pairs: list[Sample]) -> list[str]:
    """Says why nothing is compared, if that is so."""
    if pairs:
        return []
    if not sample.may_show_change:
        return ["No change is given while a window is missing or the windows' order is in doubt."]
    return ["There is no earlier window to compare with."]
