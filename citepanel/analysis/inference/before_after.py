"""A measure before and after a date, beside control prompts or beside earlier changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from capture.errors import InputError
from citepanel.analysis.conditions import JOINER, result_of, scope_of, table_with_conditions
from citepanel.analysis.inference import periods, trends
from citepanel.analysis.inference.measures import MEASURE_COLUMN, MEASURES, gaps
from citepanel.analysis.inference.pairing import (
    CHANGE_CELLS,
    CHANGE_COLUMNS,
    TEST_COLUMNS,
    Paired,
    Rates,
    change_range,
    change_with_interval,
    is_clear,
    paired,
    rate_range,
)
from citepanel.analysis.panel_columns import prompts_matching
from citepanel.analysis.rates import interval_note
from citepanel.analysis.sample import Sample
from citepanel.statistics.changes import Contrast, difference_in_differences
from citepanel.tables.figures import (
    TableLine,
    estimate,
    first_few,
    interval_text,
    p_value_text,
    points,
)
from citepanel.tables.table import AnalysisResult, TableSpec, View

# JOINED: The columns of a change across a date.

_NAMED = {"measure": "measure", "prompts of": "group"}

BEFORE_AFTER = TableSpec(
    "before_after",
    "The change across the date, on the prompts that both periods have.",
    MEASURE_COLUMN
    | {"group": "`all`, `test` or `control`"}
    | {"before_windows": "The windows with a search before", "after_windows": "And after"}
    | CHANGE_COLUMNS
    | {
        "shift_low": "The lower end if whole windows also shift. It needs three, and no controls",
        "shift_high": "And the upper end",
        "shift_p": "And the p-value",
    },
    (
        View("Before and after", {**_NAMED, **CHANGE_CELLS}),
        View(
            "Allowing for shifts of whole windows",
            {
                **_NAMED,
                "change, in points": estimate("change", points, "shift"),
                "p": lambda line: p_value_text(line["shift_p"]),
            },
            pl.col("shift_p").is_not_null(),
        ),
    ),
)
DIFFERENCE = TableSpec(
    "difference",
    "The difference in differences, if there are control prompts.",
    MEASURE_COLUMN
    | {"test_prompts": "Paired test prompts", "control_prompts": "Paired control prompts"}
    | {"test_before": "The test prompts' rate before", "test_after": "And after"}
    | {"control_before": "The controls' rate before", "control_after": "And after"}
    | {"change": "The test prompts' change, less the controls'"}
    | TEST_COLUMNS,
    (
        View(
            "Test against control prompts",
            {"measure": "measure", "test": "test_prompts", "control": "control_prompts"}
            | {
                "difference, in points": change_with_interval,
                "p": lambda line: p_value_text(line["p"]),
            },
        ),
    ),
)
EARLIER = TableSpec(
    "earlier",
    "The changes from window to window before the date, for the same prompts.",
    trends.STEPS.own_columns | {"group": "`all`, `test` or `control`"},
    (View("Earlier changes, for comparison", {**_NAMED, **CHANGE_CELLS}),),
)


# JOINED: A change across a date in words, which claim an association and never a cause.

_ON = {"all": "", "test": " on the test prompts", "control": " on the control prompts"}


def _place(line: TableLine) -> str:
    return f"On {line['engine']} ({line['profile']})"


def without_controls(change: TableLine, earlier: list[TableLine]) -> str:
    parts = (f"{_opening(change)}: {_verdict(change)}", _shifts(change), _beside(earlier))
    return " ".join(filter(None, parts))


def with_controls(
    test: TableLine, control: TableLine, difference: TableLine, *, unlike: bool
) -> str:
    causes = "chance or the groups' unlike starting rates" if unlike else "chance"
    return (
        f"{_opening(test)}, and in {rate_range(control, 'before')} and "
        f"{rate_range(control, 'after')} on the controls. "
        f"The difference between the two changes is {_verdict(difference, causes)}"
    )


def _opening(line: TableLine) -> str:
    return (
        f"{_place(line)}, {MEASURES[line['measure']]} in {rate_range(line, 'before')} of searches "
        f"before and {rate_range(line, 'after')} after{_ON[line['group']]}"
    )


def _verdict(line: TableLine, causes: str = "chance") -> str:
    if line["change_low"] is None:
        return f"{change_range(line)} points, from too few prompts to judge."
    if is_clear(line):
        return (
            f"{change_with_interval(line)} points, more than chance in prompts and draws explains."
        )
    return f"{change_with_interval(line)} points, which {causes} could explain."


def _shifts(line: TableLine) -> str | None:
    if not is_clear(line):
        return None
    if line["shift_low"] is None:
        return "Two windows cannot tell it from a shift of one whole window."
    wider = interval_text(line["shift_low"], line["shift_high"], points)
    if is_clear(line, "shift"):
        return f"It also stands out from how the windows of one period differ {wider}."
    return f"But shifts of whole windows could explain it {wider}."


def _beside(earlier: list[TableLine]) -> str:
    if not earlier:
        return "There are no controls, and no earlier change between windows to set beside it."
    changes = sorted(line["change"] for line in earlier)
    if len(changes) == 1:
        return f"The one earlier change between windows was {points(changes[0])}."
    span = f"{points(changes[0])} to {points(changes[-1])}"
    return f"The {len(changes)} earlier changes between windows ran from {span}."


_Groups = dict[str, set[str]]
_PERIODS = (False, True)
_NO_SHIFTS = dict.fromkeys(("shift_low", "shift_high", "shift_p"))
_SHIFT_NOTE = (
    "A whole window can shift for reasons of the engine's own. Only the interval that says so "
    "allows for that, and none can for a shift that lasts. A change is an association in this "
    "panel, and says nothing of its cause."
)
_CONTROL_NOTE = (
    "The difference takes out a shift that test and control prompts share. It is an association "
    "in this panel, and says nothing of its cause."
)


@dataclass
class _Found:
    changes: list[TableLine] = field(default_factory=list)
    differences: list[TableLine] = field(default_factory=list)
    earlier: list[TableLine] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def before_after(
    sample: Sample,
    lines: pl.DataFrame,
    start: str | None,
    tests: Sequence[str],
    controls: Sequence[str],
) -> AnalysisResult:
    """`start` is the first day or window of "after"; without it, the last window."""
    searched = set(lines["window"].unique())
    start = start or [one for one in sample.windows() if one in searched][-1]
    lines = periods.with_periods(sample, lines, start)
    found = _Found()
    groups = _groups(sample, tests, controls, found.warnings)
    lines = lines.filter(pl.col("prompt_id").is_in(set().union(*groups.values())))
    for series, measure, own in trends.each_measure(sample, lines):
        if not _against_controls(series, measure, own, groups, found):
            _alone(series, measure, own, groups, found)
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
        [table_with_conditions(sample, layout, own) for layout, own in tables],
        headline={"date": start},
        findings=[f"After means from {start} on.", *found.findings],
        notes=[interval_note(sample.unit), *found.notes],
        warnings=[*gaps(sample, lines), *found.warnings],
    )


def _groups(
    sample: Sample, tests: Sequence[str], controls: Sequence[str], warnings: list[str]
) -> _Groups:
    every = set(sample.values("prompt_id"))
    control = prompts_matching(sample, controls, "--control", warnings)
    test = prompts_matching(sample, tests, "--test", warnings) or every - control
    if both := sorted(test & control):
        raise InputError(f"--test and --control both choose {first_few(both)}. Keep them apart.")
    if not test:
        raise InputError("--control chooses every prompt, which leaves none to test. Choose fewer.")
    if control:
        return {"test": test, "control": control}
    return {"test" if tests else "all": test}


def _scope(series: Sample, measure: str, own: pl.DataFrame, found: _Found) -> TableLine:
    before, after = (periods.windows_of(own, after=side) for side in (False, True))
    if cut := [window for window in before if window in after]:
        found.warnings.append(
            f"The date falls within {first_few(cut)}, whose trials are split by their day in UTC."
        )
    return scope_of(series.in_windows([*before, *after])) | {
        "measure": measure,
        "before_windows": JOINER.join(before),
        "after_windows": JOINER.join(after),
    }


def _alone(series: Sample, measure: str, own: pl.DataFrame, groups: _Groups, found: _Found) -> None:
    where = _place(scope_of(series))
    if (every := paired(own, "after", _PERIODS)) is None:
        found.warnings.append(f"{where}, no prompt was searched in both periods.")
        return
    if "control" in groups:
        found.warnings.append(
            f"{where}, tests and controls were not both searched in a window before and in one "
            "after, so there is no difference in differences."
        )
    for name, ids in groups.items():
        if not (common := every.only(ids)).prompt_ids:
            continue
        same = own.filter(pl.col("prompt_id").is_in(common.prompt_ids))
        change = {**_scope(series, measure, same, found), "group": name, **common.change()}
        found.changes.append({**change, **periods.with_shifts(common, same)})
        wholly_before = ~pl.col("window").is_in(periods.windows_of(same, after=True))
        earlier = trends.steps(series, measure, same.filter(wholly_before))
        found.earlier += [{**line, "group": name} for line in earlier]
        found.findings.append(without_controls(found.changes[-1], earlier))
    found.notes.append(_SHIFT_NOTE)


def _against_controls(
    series: Sample, measure: str, own: pl.DataFrame, groups: _Groups, found: _Found
) -> bool:
    """False if there are not both tests and controls to pair."""
    control = groups.get("control", set())
    shared = periods.with_both_groups(own, control)
    common = None if shared.is_empty() else paired(shared, "after", _PERIODS)
    if common is None or len({one in control for one in common.prompt_ids}) < 2:
        return False
    same = shared.filter(pl.col("prompt_id").is_in(common.prompt_ids))
    scope = _scope(series, measure, same, found)
    changes = [
        {**scope, "group": name, **common.only(ids).change(), **_NO_SHIFTS}
        for name, ids in groups.items()
    ]
    line, unlike = _difference(common, control)
    found.changes += changes
    found.differences.append({**scope, **line})
    found.findings.append(with_controls(changes[0], changes[1], line, unlike=unlike))
    found.notes.append(_CONTROL_NOTE)
    dropped = own.join(shared, on=["window", "after"], how="anti")["window"]
    doubts = {
        f"searches of {first_few(dropped.unique(maintain_order=True).to_list())} are left out, "
        "since tests or controls have few or none beside them.": len(dropped) > 0,
        f"test and control prompts start apart for {measure}, so the interval allows for a shift "
        "that moves them unequally. Controls with rates nearer the tests' would narrow it.": unlike,
    }
    found.warnings += [f"{_place(scope)}, {text}" for text, holds in doubts.items() if holds]
    return True


def _difference(common: Paired, control: set[str]) -> tuple[TableLine, bool]:
    is_test = np.array([one not in control for one in common.prompt_ids])

    def contrast(rates: Rates) -> Contrast:
        return difference_in_differences(rates[:, 0], rates[:, 1], common.units, is_test)

    plain = contrast(common.rates)
    line = {
        f"{name}_{part}": getattr(group, part)
        for name, group in (("test", plain.test), ("control", plain.control))
        for part in ("prompts", "before", "after")
    }
    tested = common.tested(contrast, np.column_stack([~is_test, is_test]))
    return {**line, "change": plain.difference, **tested}, plain.unlike_baselines
