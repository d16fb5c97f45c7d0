"""A measure before and after a date, beside control prompts or beside earlier changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from capture.errors import InputError
from citepanel.analysis.choosing import spelling_in
from citepanel.analysis.conditions import JOINER, result_of, scope_of, stated
from citepanel.analysis.panel_columns import prompts_matching
from citepanel.analysis.rates import interval_note
from citepanel.analysis.sample import Sample
from citepanel.analysis.stats import trends
from citepanel.analysis.stats.measures import MEASURE_COLUMN, MEASURES
from citepanel.analysis.stats.pairing import (
    CHANGE,
    CHANGE_CELLS,
    CHANGE_COLUMNS,
    TEST_COLUMNS,
    Paired,
    Rates,
    is_clear,
    paired,
)
from citepanel.results.figures import Line, chance, percent, points, some
from citepanel.results.layouts import Layout, Result, View
from citepanel.statistics.changes import Contrast, difference_in_differences

BEFORE_AFTER = Layout(
    "before_after",
    "The change across the date, on the prompts that both periods have.",
    MEASURE_COLUMN
    | {"group": "`all`, `test` or `control`"}
    | {"before_windows": "The windows with a search before", "after_windows": "And after"}
    | CHANGE_COLUMNS,
    (View("Before and after", {"measure": "measure", "prompts of": "group"} | CHANGE_CELLS),),
)
DIFFERENCE = Layout(
    "difference",
    "The difference in differences, if there are control prompts.",
    MEASURE_COLUMN
    | {"test_prompts": "Paired test prompts", "control_prompts": "Paired control prompts"}
    | {"change": "The test prompts' change, less the controls'"}
    | TEST_COLUMNS,
    (
        View(
            "Test against control prompts",
            {"measure": "measure", "test": "test_prompts", "control": "control_prompts"}
            | {"difference, in points": CHANGE, "p": lambda line: chance(line["p"])},
        ),
    ),
)
EARLIER = Layout(
    "earlier",
    "The changes from window to window before the date, for the same prompts.",
    trends.STEPS.own_columns,
    (View("Earlier changes, for comparison", trends.STEPS.views[0].cells),),
)
_CONTROL_NOTE = (
    "The difference takes out a shift that test and control prompts share. It is an association "
    "in this panel, and says nothing of its cause."
)


@dataclass
class _Found:
    changes: list[Line] = field(default_factory=list)
    differences: list[Line] = field(default_factory=list)
    earlier: list[Line] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def before_after(
    sample: Sample,
    lines: pl.DataFrame,
    start: str | None,
    tests: Sequence[str],
    controls: Sequence[str],
) -> Result:
    """`start` is the first day or window of "after"; without it, the last window."""
    start = start or sample.windows()[-1]
    lines = lines.with_columns(after=_is_after(sample, start))
    if lines["after"].n_unique() < 2:
        days = sample.trials["started_at"].str.head(10).sort()
        raise InputError(
            f"There are no searches both before {start} and from then on. The windows are "
            f"{some(sample.windows(), 10)}, from {days[0]} to {days[-1]}. Give another --date."
        )
    found = _Found()
    control = prompts_matching(sample, controls, "--control", found.warnings)
    test = prompts_matching(sample, tests, "--test", found.warnings)
    if both := sorted(test & control):
        raise InputError(f"--test and --control both choose {some(both)}. Keep them apart.")
    if tests:
        lines = lines.filter(pl.col("prompt_id").is_in(test | control))
    for series, measure, own in trends.each_measure(sample, lines):
        _compare(series, measure, own, control, found)
    if not found.changes:
        raise InputError(
            f"No prompt was searched on one engine both before {start} and from then on. "
            "Give another --date, or see `citepanel status`."
        )
    tables = [
        (BEFORE_AFTER, found.changes),
        (DIFFERENCE, found.differences),
        (EARLIER, found.earlier),
    ]
    return result_of(
        sample,
        [stated(sample, layout, own) for layout, own in tables],
        headline={"date": start},
        findings=[f"After means from {start} on.", *found.findings],
        notes=[interval_note(sample.unit), _CONTROL_NOTE if controls else trends.SHIFT_NOTE],
        warnings=found.warnings,
    )


def _is_after(sample: Sample, start: str) -> pl.Expr:
    windows = sample.windows()
    if window := spelling_in(windows, start):
        return pl.col("window").is_in(windows[windows.index(window) :])
    try:
        day = date.fromisoformat(start.strip())
    except ValueError:
        raise InputError(
            f"--date {start} is neither a window nor a day. Write a day as 2027-01-31, "
            f"or choose from {some(windows, 10)}."
        ) from None
    return pl.col("started_at").str.head(10) >= day.isoformat()


def _compare(
    series: Sample, measure: str, own: pl.DataFrame, control: set[str], found: _Found
) -> None:
    scope = scope_of(series) | {"measure": measure}
    where = f"On {scope['engine']} ({scope['profile']})"
    if (common := paired(own, "after", [False, True])) is None:
        found.warnings.append(f"{where}, no prompt was searched in both periods.")
        return
    before, after = (
        own.filter(after=side)["window"].unique(maintain_order=True) for side in (False, True)
    )
    periods = {"before_windows": JOINER.join(before), "after_windows": JOINER.join(after)}
    if cut := [window for window in before if window in after]:
        found.warnings.append(f"The date falls within {some(cut)}, whose trials are split by day.")
    is_test = np.array([one not in control for one in common.prompt_ids])
    has_controls = is_test.any() and not is_test.all()
    if control and not has_controls:
        found.warnings.append(f"{where}, the paired prompts are not both tests and controls.")
    groups = (
        {"test": common.only(is_test), "control": common.only(~is_test)}
        if has_controls
        else {"all": common}
    )
    changes = [{**scope, **periods, "group": name, **one.change()} for name, one in groups.items()]
    found.changes += changes
    was, now = (percent(changes[0][side]) for side in ("before", "after"))
    opening = f"{where}, {MEASURES[measure]} in {was} of searches before and {now} after"
    if has_controls:
        line, unlike = _difference(common, is_test)
        found.differences.append({**scope, **line})
        found.findings.append(
            f"{opening}, on the test prompts. Against the controls: {_verdict(line)}"
        )
        if unlike:
            found.warnings.append(
                f"{where}, test and control prompts start far apart for {measure}, so one shift "
                "could move them unequally. Choose controls with rates nearer the tests'."
            )
        return
    wholly_before = own.filter(~pl.col("window").is_in(after.implode()))
    same = wholly_before.filter(pl.col("prompt_id").is_in(common.prompt_ids))
    earlier = trends.steps(series, measure, same)
    found.earlier += earlier
    found.findings.append(f"{opening}: {_verdict(changes[0])} {_beside(earlier)}")


def _difference(common: Paired, is_test: NDArray[np.bool_]) -> tuple[Line, bool]:
    def contrast(rates: Rates) -> Contrast:
        return difference_in_differences(rates[:, 0], rates[:, 1], common.units, is_test)

    plain = contrast(common.rates)
    line = {"test_prompts": plain.test.prompts, "control_prompts": plain.control.prompts}
    tested = common.tested(contrast, np.column_stack([~is_test, is_test]))
    return {**line, "change": plain.difference, **tested}, plain.unlike_baselines


def _verdict(line: Line) -> str:
    if line["change_low"] is None:
        return f"{points(line['change'])} points, from too few prompts to judge."
    clear = "more than chance explains" if is_clear(line) else "which chance could explain"
    return f"{CHANGE(line)} points, {clear}."


def _beside(earlier: list[Line]) -> str:
    if not earlier:
        return (
            "With no controls and no earlier change, it cannot be told from a shift of the window."
        )
    changes = sorted(line["change"] for line in earlier)
    if len(changes) == 1:
        return f"The one earlier change between windows was {points(changes[0])}."
    span = f"{points(changes[0])} to {points(changes[-1])}"
    return f"The {len(changes)} earlier changes between windows ran from {span}."
