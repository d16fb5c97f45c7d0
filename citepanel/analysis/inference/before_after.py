"""A measure before and after a date, beside control prompts or beside earlier changes.

The findings claim an association, and never a cause.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from capture.errors import InputError
from citepanel.analysis.conditions import (
    JOINER,
    on_series,
    result_of,
    scope_of,
    table_with_conditions,
)
from citepanel.analysis.inference import periods, trends
from citepanel.analysis.inference.measures import MEASURE_COLUMN, MEASURES, missing_data_warnings
from citepanel.analysis.inference.pairing import (
    CHANGE_CELLS,
    CHANGE_COLUMNS,
    TEST_COLUMNS,
    WEIGHT,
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
    p_value_text,
    points,
)
from citepanel.tables.table import AnalysisResult, TableSpec, View

_Groups = dict[str, set[str]]
_PERIODS = (False, True)
_NO_SHIFTS = dict.fromkeys(("shift_low", "shift_high", "shift_p"))
_GROUP_PHRASES = {"all": "", "test": " on the test prompts", "control": " on the control prompts"}
_SHIFT_NOTE = (
    "A whole window can shift for reasons of the engine's own. Only the interval for shifts of "
    "whole windows allows for that, and no interval can allow for a shift that lasts. A change "
    "is an association in this panel, and says nothing of its cause."
)
_CONTROL_NOTE = (
    "The difference takes out a shift that test and control prompts share. It is an association "
    "in this panel, and says nothing of its cause."
)
_KEY_CELLS = {"measure": "measure", "prompt group": "group"}

BEFORE_AFTER = TableSpec(
    "before_after",
    "The change across the date, on the prompts that both periods have.",
    MEASURE_COLUMN
    | {"group": "The group of prompts: `all`, `test` or `control`"}
    | {
        "before_windows": "The windows with a search before the date",
        "after_windows": "The windows with a search from the date on",
    }
    | CHANGE_COLUMNS
    | {
        "shift_low": (
            "The lower end of the 95% interval that allows for shifts of whole windows. It needs "
            "three windows, and no controls"
        ),
        "shift_high": "The upper end of the 95% interval that allows for shifts of whole windows",
        "shift_p": "The p-value that allows for shifts of whole windows",
    },
    (
        View("Before and after", {**_KEY_CELLS, **CHANGE_CELLS}),
        View(
            "Allowing for shifts of whole windows",
            {
                **_KEY_CELLS,
                "change, in points": estimate("change", points, "shift"),
                "p": lambda line: p_value_text(line["shift_p"]),
            },
            pl.col("shift_p").is_not_null(),
        ),
    ),
    has_changes=True,
)
DIFFERENCE = TableSpec(
    "difference",
    "The difference in differences, if there are control prompts.",
    MEASURE_COLUMN
    | {
        "test_prompts": "Test prompts searched in both periods",
        "control_prompts": ("Control prompts searched in both periods"),
    }
    | {
        "test_before": "The test prompts' rate before the date",
        "test_after": "The test prompts' rate from the date on",
    }
    | {
        "control_before": "The control prompts' rate before the date",
        "control_after": ("The control prompts' rate from the date on"),
    }
    | {"change": "The test prompts' change minus the control prompts' change"}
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
    has_changes=True,
)
EARLIER = TableSpec(
    "earlier",
    "The changes from window to window before the date, for the same prompts.",
    trends.STEPS.own_columns | {"group": "The group of prompts: `all`, `test` or `control`"},
    (View("Earlier changes, for comparison", {**_KEY_CELLS, **CHANGE_CELLS}),),
    has_changes=True,
)


@dataclass
class _ResultParts:
    changes: list[TableLine] = field(default_factory=list)
    differences: list[TableLine] = field(default_factory=list)
    earlier: list[TableLine] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def last_window(sample: Sample, lines: pl.DataFrame) -> str:
    """Returns the last window that has one of these searches."""
    searched = set(lines["window"].unique())
    return [window for window in sample.windows() if window in searched][-1]


def before_after(
    sample: Sample,
    lines: pl.DataFrame,
    start: str,
    tests: Sequence[str],
    controls: Sequence[str],
) -> AnalysisResult:
    """Compares two periods. The later starts at the day or window `start`."""
    lines = periods.with_periods(sample, lines, start)
    parts = _ResultParts()
    groups = _groups(sample, tests, controls, parts.warnings)
    lines = lines.filter(pl.col("prompt_id").is_in(set().union(*groups.values())), WEIGHT > 0)
    for series, measure, searches in trends.each_measure(sample, lines):
        if not _add_with_controls(series, measure, searches, groups, parts):
            _add_without_controls(series, measure, searches, groups, parts)
    if not parts.changes:
        raise InputError(
            f"No prompt{' with a weight above 0' if sample.weighted_by else ''} was searched on "
            f"one engine both before {start} and from then on. "
            "Give another --date, or see `citepanel status`."
        )
    tables = [
        (BEFORE_AFTER, parts.changes),
        (DIFFERENCE, parts.differences),
        (EARLIER, parts.earlier),
    ]
    return result_of(
        sample,
        [table_with_conditions(sample, spec, table_lines) for spec, table_lines in tables],
        headline={"date": start},
        findings=[f"The period called after runs from {start} on.", *parts.findings],
        notes=[interval_note(sample.unit), *parts.notes],
        warnings=[*missing_data_warnings(sample, lines), *parts.warnings],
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


def _scope(series: Sample, measure: str, searches: pl.DataFrame, parts: _ResultParts) -> TableLine:
    before, after = (periods.windows_of(searches, after=side) for side in (False, True))
    if cut := [window for window in before if window in after]:
        parts.warnings.append(
            f"The date falls within {first_few(cut)}, whose trials are split by their day in UTC."
        )
    return scope_of(series.in_windows([*before, *after])) | {
        "measure": measure,
        "weighted_by": series.weighted_by,
        "before_windows": JOINER.join(before),
        "after_windows": JOINER.join(after),
    }


def _add_without_controls(
    series: Sample, measure: str, searches: pl.DataFrame, groups: _Groups, parts: _ResultParts
) -> None:
    where = on_series(scope_of(series))
    if (every := paired(searches, "after", _PERIODS)) is None:
        parts.warnings.append(f"{where}, no prompt was searched in both periods.")
        return
    if "control" in groups:
        parts.warnings.append(
            f"{where}, tests and controls were not both searched in a window before and in one "
            "after, so there is no difference in differences."
        )
    for name, ids in groups.items():
        if not (common := every.only(ids)).prompt_ids:
            continue
        same = searches.filter(pl.col("prompt_id").is_in(common.prompt_ids))
        change = {**_scope(series, measure, same, parts), "group": name, **common.change()}
        parts.changes.append({**change, **periods.with_shifts(common, same)})
        wholly_before = ~pl.col("window").is_in(periods.windows_of(same, after=True))
        earlier = trends.steps(series, measure, same.filter(wholly_before))
        parts.earlier += [{**line, "group": name} for line in earlier]
        parts.findings.append(_finding_without_controls(parts.changes[-1], earlier))
    parts.notes.append(_SHIFT_NOTE)


def _add_with_controls(
    series: Sample, measure: str, searches: pl.DataFrame, groups: _Groups, parts: _ResultParts
) -> bool:
    """Adds the difference in differences. Returns False if tests or controls cannot be paired."""
    control = groups.get("control", set())
    shared = periods.with_both_groups(searches, control)
    common = None if shared.is_empty() else paired(shared, "after", _PERIODS)
    if common is None or len({prompt_id in control for prompt_id in common.prompt_ids}) < 2:
        return False
    same = shared.filter(pl.col("prompt_id").is_in(common.prompt_ids))
    scope = _scope(series, measure, same, parts)
    changes = [
        {**scope, "group": name, **common.only(ids).change(), **_NO_SHIFTS}
        for name, ids in groups.items()
    ]
    line, unlike = _difference(common, control)
    parts.changes += changes
    parts.differences.append({**scope, **line})
    parts.findings.append(_finding_with_controls(changes[0], changes[1], line, unlike=unlike))
    parts.notes.append(_CONTROL_NOTE)
    dropped = searches.join(shared, on=["window", "after"], how="anti")["window"]
    conditional_warnings = {
        (
            f"the searches of {first_few(dropped.unique(maintain_order=True).to_list())} are left "
            "out, since the test or the control prompts have few or no searches there."
        ): len(dropped) > 0,
        (
            f"test and control prompts start at different rates for the measure {measure}, so the "
            "interval allows for a shift that moves them unequally. Controls with rates nearer "
            "those of the test prompts would narrow it."
        ): unlike,
    }
    parts.warnings += [
        f"{on_series(scope)}, {text}" for text, holds in conditional_warnings.items() if holds
    ]
    return True


def _difference(common: Paired, control: set[str]) -> tuple[TableLine, bool]:
    is_test = np.array([prompt_id not in control for prompt_id in common.prompt_ids])

    def contrast(rates: Rates) -> Contrast:
        return difference_in_differences(
            rates[:, 0], rates[:, 1], common.units, is_test, common.weights
        )

    plain = contrast(common.rates)
    line = {
        f"{name}_{part}": getattr(group, part)
        for name, group in (("test", plain.test), ("control", plain.control))
        for part in ("prompts", "before", "after")
    }
    tested = common.tested(contrast, np.column_stack([~is_test, is_test]))
    return {**line, "change": plain.difference, **tested}, plain.unlike_baselines


def _finding_without_controls(change: TableLine, earlier: list[TableLine]) -> str:
    size = f"{_opening(change)}. The change is {_change_sentences(change)}"
    return " ".join(filter(None, (size, _shift_sentence(change), _earlier_sentence(earlier))))


def _finding_with_controls(
    test: TableLine, control: TableLine, difference: TableLine, *, unlike: bool
) -> str:
    causes = "chance or the groups' different starting rates" if unlike else "chance"
    return (
        f"{_opening(test)}. On the control prompts, the rate was {rate_range(control, 'before')} "
        f"before and {rate_range(control, 'after')} after. The difference between the two changes "
        f"is {_change_sentences(difference, causes)}"
    )


def _opening(line: TableLine) -> str:
    weighted = f", weighted by {line['weighted_by']}" if line["weighted_by"] else ""
    return (
        f"{on_series(line)}, {MEASURES[line['measure']]} in {rate_range(line, 'before')} of "
        f"searches before and {rate_range(line, 'after')} after{_GROUP_PHRASES[line['group']]}"
        f"{weighted}"
    )


def _change_sentences(line: TableLine, causes: str = "chance") -> str:
    """Finishes "The change is" with its size, and says whether chance could explain it."""
    if line["change_low"] is None:
        return f"{change_range(line)} points, but there are too few prompts to judge it."
    low, high = points(line["change_low"]), points(line["change_high"])
    size = f"{change_range(line)} points, with a 95% interval of {low} to {high}."
    if is_clear(line):
        return f"{size} That is more than chance in the prompts and draws would explain."
    return f"{size} The interval includes zero, so this may be only {causes}."


def _shift_sentence(line: TableLine) -> str | None:
    if not is_clear(line):
        return None
    if line["shift_low"] is None:
        return "With only two windows, the change cannot be told from a shift of one whole window."
    wider = f"{points(line['shift_low'])} to {points(line['shift_high'])}"
    if is_clear(line, "shift"):
        return (
            "The change also stands out from how the windows of one period differ: allowing for "
            f"that, the interval is {wider}."
        )
    return (
        f"But shifts of whole windows could explain it: allowing for them, the interval is {wider}."
    )


def _earlier_sentence(earlier: list[TableLine]) -> str:
    if not earlier:
        return (
            "There are no control prompts, and no earlier change between windows to compare it "
            "with."
        )
    changes = sorted(line["change"] for line in earlier)
    if len(changes) == 1:
        return f"The one earlier change between windows was {points(changes[0])} points."
    span = f"{points(changes[0])} to {points(changes[-1])}"
    return f"The {len(changes)} earlier changes between windows ran from {span} points."
