"""The columns of a change across a date."""

import polars as pl

from citepanel.analysis.stats import trends
from citepanel.analysis.stats.measures import MEASURE_COLUMN
from citepanel.analysis.stats.pairing import (
    CHANGE_CELLS,
    CHANGE_COLUMNS,
    TEST_COLUMNS,
    change_with_interval,
)
from citepanel.results.figures import chance, estimate, points
from citepanel.results.layouts import Layout, View

_NAMED = {"measure": "measure", "prompts of": "group"}

BEFORE_AFTER = Layout(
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
                "p": lambda line: chance(line["shift_p"]),
            },
            pl.col("shift_p").is_not_null(),
        ),
    ),
)
DIFFERENCE = Layout(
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
            | {"difference, in points": change_with_interval, "p": lambda line: chance(line["p"])},
        ),
    ),
)
EARLIER = Layout(
    "earlier",
    "The changes from window to window before the date, for the same prompts.",
    trends.STEPS.own_columns | {"group": "`all`, `test` or `control`"},
    (View("Earlier changes, for comparison", {**_NAMED, **CHANGE_CELLS}),),
)
