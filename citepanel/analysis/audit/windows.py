"""Which two windows are compared, and reading no more of a study than that takes."""

from itertools import pairwise

from capture.study.folder import Study
from capture.study.timeline import read_timeline
from citepanel.analysis.choosing import Choice, in_chosen_windows, loaded, named_windows
from citepanel.analysis.sample import SEARCHED, Sample


def last_pairs(chosen: Sample, whole: Sample) -> list[Sample]:
    """For each engine and profile, its last two chosen windows, or the one and that before it.

    A window in which every trial failed is passed over.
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
    """The chosen windows, and any earlier one that `last_pairs` needs."""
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
