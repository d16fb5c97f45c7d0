"""The geometry of a line chart. Places are shares of its box, so that it fits any width.

Names are not drawn in the chart, where they would have to be cut, but in a legend beside it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

MAX_LINES = 8
_TOPS = (0.04, 0.12, 0.2, 0.4, 0.6, 0.8, 1.0)
"""The tops of the axis that give whole percentages at each quarter."""

Range = tuple[float, float]
"""The least and the most that a rate could be."""


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    y_most: float


@dataclass(frozen=True, slots=True)
class Line:
    name: str
    style: int
    """The number of its colour and dashes, which a name keeps in every chart."""
    points: list[Point]

    @property
    def segments(self) -> list[tuple[Point, Point]]:
        return list(pairwise(self.points))


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    lines: list[Line]
    levels: list[tuple[float, str]]
    """The place and text of each level of the vertical axis."""
    labels: list[tuple[float, Sequence[str]]]
    """The place of each labelled window, and the lines of its label."""


def line_chart(
    title: str,
    windows: Mapping[str, Sequence[str]],
    rates: Mapping[str, Mapping[str, Range]],
    names: Sequence[str],
) -> Chart:
    """Draws each name's rate by window. `names` has every name that any chart may show."""
    shown = {name: rates[name] for name in names[:MAX_LINES] if name in rates}
    highest = max(most for own in shown.values() for _, most in own.values())
    top = next(top for top in _TOPS if top >= highest)
    places = {window: round(100 * at / (len(windows) - 1), 2) for at, window in enumerate(windows)}

    def height(rate: float) -> float:
        return round(100 * (1 - rate / top), 2)

    lines = [
        Line(name, names.index(name), [Point(places[at], *map(height, own[at])) for at in own])
        for name, own in shown.items()
    ]
    in_order = list(windows)
    # More labels than these would run together on a phone.
    labelled = dict.fromkeys([in_order[0], in_order[len(in_order) // 2], in_order[-1]])
    return Chart(
        title,
        lines,
        [(25.0 * at, f"{top * (1 - at / 4):.0%}") for at in range(5)],
        [(places[window], windows[window]) for window in labelled],
    )
