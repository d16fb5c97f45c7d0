"""Which windows went far enough to speak for an engine, and which were cut short."""

from dataclasses import dataclass

import polars as pl

from citepanel.analysis.sample import GROUP, SEARCHED, SERIES, Sample
from citepanel.tables.traces import Unit

_ENOUGH, _HALF = 0.75, 0.5
_SMALLEST_PANEL = 10
"""This many prompts say something by themselves, however many more were planned."""
RULE = (
    f"A window is cut short on an engine if under {_ENOUGH:.0%} of its planned searches worked, or "
    f"if it has under {_ENOUGH:.0%} of the prompts of the last window used. The views leave it "
    f"out, unless it has {_ENOUGH:.0%} of that window's prompts and searches, and either half of "
    f"its plan or {_SMALLEST_PANEL} prompts. The rates in this appendix include it."
)


@dataclass(frozen=True, slots=True)
class Coverage:
    """How much of one window was searched, on one engine and profile."""

    window: str
    engine: str
    profile: str
    done: int
    expected: int
    unit: Unit
    """What `done` and `expected` count: its planned searches, or the usual number of prompts."""
    is_usable: bool

    @property
    def is_partial(self) -> bool:
        return self.done < _ENOUGH * self.expected


def coverages(sample: Sample) -> list[Coverage]:
    """Judges each window against its own plan, and against the last usable window before it."""
    groups = sample.trials.group_by(GROUP, maintain_order=True).agg(
        rows=pl.len(),
        searches=SEARCHED.sum(),
        prompts=pl.col("prompt_id").filter(SEARCHED).unique(),
    )
    found = []
    for series in groups.partition_by(SERIES, maintain_order=True):
        usual_prompts, usual_searches, previous = 0, 0, set[str]()
        for window, engine, profile, rows, searches, ids in series.rows():
            planned = rows + sample.not_asked.get((window, engine, profile), 0)
            is_panel = len(ids) >= _SMALLEST_PANEL
            if is_panel and set(ids) == previous and searches >= _ENOUGH * planned:
                usual_prompts = len(ids)  # The same prompts twice running are a smaller panel.
            has_prompts = len(ids) >= _ENOUGH * usual_prompts
            will_do = searches >= _ENOUGH * usual_searches and (
                is_panel or searches >= _HALF * planned
            )
            is_usable = has_prompts and (searches >= _ENOUGH * planned or will_do)
            extent: tuple[int, int, Unit] = searches, planned, "search"
            if not has_prompts and searches >= _ENOUGH * planned:
                extent = len(ids), usual_prompts, "prompt"
            found.append(Coverage(window, engine, profile, *extent, is_usable))
            if is_usable:
                usual_prompts, usual_searches = len(ids), searches
            previous = set(ids)
    return found


def without_short_windows(sample: Sample, covered: list[Coverage]) -> Sample:
    """Leaves out the windows that were cut short, except for an engine that has no other."""
    usable = {(part.engine, part.profile) for part in covered if part.is_usable}
    short = [
        (pl.col("window") == part.window)
        & (pl.col("engine") == part.engine)
        & (pl.col("profile") == part.profile)
        for part in covered
        if not part.is_usable and (part.engine, part.profile) in usable
    ]
    return sample.where(~pl.any_horizontal(short)) if short else sample
