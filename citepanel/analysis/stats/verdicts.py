"""A change across a date in words, which claim an association and never a cause."""

from citepanel.analysis.stats.measures import MEASURES
from citepanel.analysis.stats.pairing import (
    change_range,
    change_with_interval,
    is_clear,
    rate_range,
)
from citepanel.results.figures import Line, limits, points

_ON = {"all": "", "test": " on the test prompts", "control": " on the control prompts"}


def where(line: Line) -> str:
    return f"On {line['engine']} ({line['profile']})"


def without_controls(change: Line, earlier: list[Line]) -> str:
    parts = (f"{_opening(change)}: {_verdict(change)}", _shifts(change), _beside(earlier))
    return " ".join(filter(None, parts))


def with_controls(test: Line, control: Line, difference: Line, *, unlike: bool) -> str:
    causes = "chance or the groups' unlike starting rates" if unlike else "chance"
    return (
        f"{_opening(test)}, and in {rate_range(control, 'before')} and "
        f"{rate_range(control, 'after')} on the controls. "
        f"The difference between the two changes is {_verdict(difference, causes)}"
    )


def _opening(line: Line) -> str:
    return (
        f"{where(line)}, {MEASURES[line['measure']]} in {rate_range(line, 'before')} of searches "
        f"before and {rate_range(line, 'after')} after{_ON[line['group']]}"
    )


def _verdict(line: Line, causes: str = "chance") -> str:
    if line["change_low"] is None:
        return f"{change_range(line)} points, from too few prompts to judge."
    if is_clear(line):
        return (
            f"{change_with_interval(line)} points, more than chance in prompts and draws explains."
        )
    return f"{change_with_interval(line)} points, which {causes} could explain."


def _shifts(line: Line) -> str | None:
    if not is_clear(line):
        return None
    if line["shift_low"] is None:
        return "Two windows cannot tell it from a shift of one whole window."
    wider = limits(line["shift_low"], line["shift_high"], points)
    if is_clear(line, "shift"):
        return f"It also stands out from how the windows of one period differ {wider}."
    return f"But shifts of whole windows could explain it {wider}."


def _beside(earlier: list[Line]) -> str:
    if not earlier:
        return "There are no controls, and no earlier change between windows to set beside it."
    changes = sorted(line["change"] for line in earlier)
    if len(changes) == 1:
        return f"The one earlier change between windows was {points(changes[0])}."
    span = f"{points(changes[0])} to {points(changes[-1])}"
    return f"The {len(changes)} earlier changes between windows ran from {span}."
