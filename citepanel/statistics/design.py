"""Turns the columns of a regression into a matrix that has one answer, or says why it has none."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import linprog

from capture.errors import InputError
from citepanel.statistics.columns import Column
from citepanel.statistics.units import Floats, floats

INTERCEPT = "(intercept)"
MOST_LEVELS = 30


@dataclass(frozen=True)
class Label:
    """What one column of the matrix stands for."""

    factor: str
    level: str | None = None
    reference: str | None = None

    def __str__(self) -> str:
        return f"'{self.factor}'" if self.level is None else f"'{self.factor}' = '{self.level}'"


@dataclass(frozen=True)
class Design:
    """Rows that are alike in outcome and factors share one line of the matrix.

    The matrix is centred and scaled, so that tolerances mean the same for any unit of
    measurement. `unscale` turns its coefficients into those of the columns as given.
    """

    labels: list[Label]
    matrix: Floats
    outcome: Floats
    counts: Floats
    line_of_row: NDArray[np.intp]
    unscale: Floats


def build_design(outcome: Column, factors: list[Column]) -> Design:
    """The columns must have no missing values."""
    table = pl.DataFrame({str(i): each.values for i, each in enumerate([outcome, *factors])})
    line_of_row = table.select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy()
    line_of_row = line_of_row.astype(np.intp) - 1
    counts = floats(np.bincount(line_of_row))
    example = np.empty(counts.size, dtype=np.intp)
    example[line_of_row] = np.arange(line_of_row.size)

    terms = [term for factor in factors for term in _terms(factor, example)]
    labels = [Label(INTERCEPT), *(label for label, _ in terms)]
    matrix = np.ones((counts.size, len(labels)), order="F")
    unscale = np.eye(len(labels))
    for place, (_, values) in enumerate(terms, start=1):
        centre, scale = values.mean(), values.std()
        matrix[:, place] = (values - centre) / scale
        unscale[0, place], unscale[place, place] = -centre / scale, 1 / scale
    return Design(labels, matrix, outcome.values[example], counts, line_of_row, unscale)


def check_rank(design: Design) -> None:
    products = design.matrix.T @ design.matrix / len(design.matrix)
    for place in range(2, len(design.labels)):
        weights = np.linalg.solve(products[:place, :place], products[:place, place])
        if 1 - weights @ products[:place, place] < 1e-9:
            others = {design.labels[i].factor for i in np.flatnonzero(np.abs(weights) > 1e-4)}
            others -= {INTERCEPT, design.labels[place].factor}
            names = " and ".join(f"'{name}'" for name in sorted(others))
            raise InputError(
                f"The factors are collinear: {design.labels[place]} follows from {names}, "
                "so their effects cannot be told apart. Leave one of them out."
            )


def _terms(
    factor: Column, rows: NDArray[np.intp]
) -> list[tuple[Label, Floats | NDArray[np.bool_]]]:
    if factor.values.min() == factor.values.max():
        raise InputError(
            f"Factor '{factor.name}' is constant: it has the same value in every row used. "
            "Leave it out."
        )
    values = factor.values[rows]
    if factor.levels is None:
        return [(Label(factor.name), values)]

    names = factor.levels
    counts = np.bincount(factor.values.astype(np.intp))
    present = sorted(np.flatnonzero(counts).tolist(), key=lambda level: names[level].casefold())
    if len(present) > MOST_LEVELS:
        raise InputError(
            f"Factor '{factor.name}' has too many levels: {len(present)}, such as "
            f"'{names[present[0]]}'. Group them into {MOST_LEVELS} or fewer, or leave it out."
        )
    reference = max(present, key=lambda level: counts[level])
    return [
        (Label(factor.name, names[level], names[reference]), values == level)
        for level in present
        if level != reference
    ]


# JOINED: Finds factors that predict the outcome without exception, for which no odds ratio
# JOINED: exists.

_TOLERANCE = 1e-7
_BATCH = 200
_WIDER = (
    "The universe must not depend on the outcome: add the pairs that neither engine cited, from "
    "the sites seen in another window or from a list of your own."
)


def check_universe(outcome: Column, flags: list[Column]) -> None:
    """Refuses rows that were chosen for being cited. `flags` say what other engines cited."""
    flags = [one for one in flags if one.is_binary]
    if not flags or not (outcome.values == 0).any():
        return
    by_no_other = np.all([one.values == 0 for one in flags], axis=0)
    outcomes = set(outcome.values[by_no_other].tolist())
    if 1 in outcomes and 0 not in outcomes:
        names = " or ".join(f"'{one.name}'" for one in (outcome, *flags))
        raise InputError(
            f"Every row is 1 for {names}, so the table seems to hold only pairs that were cited. "
            f"In such a universe the engines can only seem to avoid each other. {_WIDER}"
        )


def check_factor(outcome: Column, factor: Column) -> None:
    """Refuses a factor that separates the outcome by itself, naming the level or the value."""
    if factor.levels is None and not factor.is_binary:
        _check_threshold(outcome, factor)
        return
    level = factor.values.astype(np.intp)
    rows, events = np.bincount(level), np.bincount(level, weights=outcome.values)
    for place in np.flatnonzero((rows > 0) & ((events == 0) | (events == rows))):
        name = factor.levels[place] if factor.levels else place
        remedy = "Merge that level with another, remove its rows, or leave"
        only_cited = factor.levels is None and not place and events[place]
        doubt = f" Does the table hold only cited pairs? {_WIDER}" if only_cited else ""
        raise InputError(
            f"Separation: '{outcome.name}' is {int(events[place] > 0)} in every row where "
            f"'{factor.name}' is '{name}' ({rows[place]} in all), so no finite odds ratio exists. "
            f"{remedy if factor.levels else 'Collect more rows, or leave'} the factor out.{doubt}"
        )


def check_together(outcome: Column, design: Design) -> None:
    """Refuses factors that separate the outcome in combination. The design must have full rank."""
    signed = design.matrix * (2 * design.outcome - 1)[:, None]
    direction = _separating_direction(signed)
    if direction is None:
        return
    # A separating direction may carry factors that it does not need.
    needed = list(range(len(design.labels)))
    for factor in dict.fromkeys(label.factor for label in design.labels[1:]):
        rest = [place for place in needed if design.labels[place].factor != factor]
        if (shorter := _separating_direction(signed[:, rest])) is not None:
            needed, direction = rest, shorter
    names = " and ".join(
        str(design.labels[place])
        for place, weight in zip(needed, direction, strict=True)
        if place and abs(weight) > _TOLERANCE
    )
    raise InputError(
        f"Separation: taken together, {names} predict '{outcome.name}' without exception in some "
        "rows, so no finite odds ratios exist. Leave one of them out, or merge rare levels."
    )


def _check_threshold(outcome: Column, factor: Column) -> None:
    for above in (1, 0):
        upper = factor.values[outcome.values == above]
        lower = factor.values[outcome.values != above]
        if lower.max() <= upper.min():
            raise InputError(
                f"Separation: '{outcome.name}' is never {above} where '{factor.name}' is below "
                f"{upper.min():g}, and always {above} where it is above {lower.max():g}, so no "
                "finite odds ratio exists. Collect more rows, or leave the factor out."
            )


def _separating_direction(signed: Floats) -> Floats | None:
    """Coefficients that put no row on the wrong side and some on the right, by linear programme.

    Only rows that an earlier answer got wrong become constraints, which keeps the programme small
    however many rows there are.
    """
    gain = signed.sum(axis=0)
    held = np.zeros(len(signed), dtype=bool)
    held[:: max(len(signed) // _BATCH, 1)] = True
    while True:
        answer = linprog(-gain, A_ub=-signed[held], b_ub=np.zeros(held.sum()), bounds=(-1, 1))
        if answer.x is None:
            return None
        margins = signed @ answer.x
        wrong = np.flatnonzero((margins < -_TOLERANCE) & ~held)
        if not wrong.size:
            return floats(answer.x) if margins.max() > 100 * _TOLERANCE else None
        held[wrong[np.argsort(margins[wrong])[:_BATCH]]] = True
