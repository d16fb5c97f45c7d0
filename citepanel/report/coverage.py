"""Which windows went far enough to speak for an engine, and which were cut short."""

from dataclasses import dataclass

import polars as pl

from citepanel.analysis.sample import GROUP, SEARCHED, SERIES, Sample
from citepanel.tables.traces import Unit

_ENOUGH = 0.75
_SMALLEST_PANEL = 5
"""This many prompts, imported or asked twice running, are a smaller panel and not a cut one."""
RULE = (
    f"A window is cut short on an engine if searches worked for under {_ENOUGH:.0%} of its planned "
    "prompts, or of the prompts of the last window used. It then gives no headline, trend or "
    "change, but the rates in this appendix include it."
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


def coverages(sample: Sample) -> list[Coverage]:
    """Judges each window against its own plan, and against the last usable window before it."""
    groups = sample.trials.group_by(GROUP, maintain_order=True).agg(
        rows=pl.len(),
        asked=pl.col("prompt_id").unique(),
        is_imported=pl.col("imported").all(),
        searches=SEARCHED.sum(),
        prompts=pl.col("prompt_id").filter(SEARCHED).unique(),
    )
    found = []
    for series in groups.partition_by(SERIES, maintain_order=True):
        usual, previous = 0, set[str]()
        for window, engine, profile, rows, asked, is_imported, searches, ids in series.rows():
            waiting = sample.not_asked.get((window, engine, profile), [])
            if is_imported and len(ids) >= _SMALLEST_PANEL:
                waiting = []  # An import is all that there was, and nothing stopped it.
            planned = rows + len(waiting)
            is_as_planned = len(ids) >= _ENOUGH * len({*asked, *waiting})
            is_new_panel = set(ids) == previous and len(ids) >= _SMALLEST_PANEL
            is_usable = is_as_planned and (is_new_panel or len(ids) >= _ENOUGH * usual)
            extent: tuple[int, int, Unit] = (
                (len(ids), usual, "prompt")
                if is_as_planned and not is_usable
                else (searches, planned, "search")
            )
            found.append(Coverage(window, engine, profile, *extent, is_usable))
            usual, previous = len(ids) if is_usable else usual, set(ids)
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
