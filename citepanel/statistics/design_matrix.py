"""A regression's design matrix, and the checks that it has exactly one finite solution.

There is none if factors are collinear, or if they predict the outcome without exception, which is
called separation. Each check raises an error that names the factors and the remedy.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import linprog

from capture.errors import InputError
from citepanel.statistics.data_columns import DataColumn
from citepanel.statistics.units import Floats, floats

INTERCEPT = "(intercept)"
_MAX_LEVELS = 30

_TOLERANCE = 1e-7
_BATCH = 200
_WIDEN_UNIVERSE = (
    "The universe must not depend on the outcome: add the pairs that neither engine cited, from "
    "the sites seen in another window or from a list of your own."
)


@dataclass(frozen=True)
class TermLabel:
    """The factor, and the level of it, that one column of the matrix stands for."""

    factor: str
    level: str | None = None
    reference: str | None = None

    def __str__(self) -> str:
        return f"'{self.factor}'" if self.level is None else f"'{self.factor}' = '{self.level}'"


@dataclass(frozen=True)
class DesignMatrix:
    """The matrix of a regression, with one row for each distinct pattern of outcome and factors.

    The matrix is centred and scaled, so that tolerances mean the same for any unit of measurement.
    `unscale` turns its coefficients into those of the columns as given.
    """

    labels: list[TermLabel]
    matrix: Floats
    outcome: Floats
    counts: Floats
    """The number of the table's rows that have each pattern."""
    pattern_of_row: NDArray[np.intp]
    unscale: Floats


def build_design(outcome: DataColumn, factors: list[DataColumn]) -> DesignMatrix:
    """Build the matrix from columns that have no missing values."""
    table = pl.DataFrame({str(i): column.values for i, column in enumerate([outcome, *factors])})
    pattern_of_row = table.select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy()
    pattern_of_row = pattern_of_row.astype(np.intp) - 1
    counts = floats(np.bincount(pattern_of_row))
    example = np.empty(counts.size, dtype=np.intp)
    example[pattern_of_row] = np.arange(pattern_of_row.size)

    terms = [term for factor in factors for term in _terms(factor, example)]
    labels = [TermLabel(INTERCEPT), *(label for label, _ in terms)]
    matrix = np.ones((counts.size, len(labels)), order="F")
    unscale = np.eye(len(labels))
    for index, (_, values) in enumerate(terms, start=1):
        centre, scale = values.mean(), values.std()
        matrix[:, index] = (values - centre) / scale
        unscale[0, index], unscale[index, index] = -centre / scale, 1 / scale
    return DesignMatrix(labels, matrix, outcome.values[example], counts, pattern_of_row, unscale)


def check_rank(design: DesignMatrix) -> None:
    """Refuse factors of which one follows from the others."""
    products = design.matrix.T @ design.matrix / len(design.matrix)
    for index in range(2, len(design.labels)):
        weights = np.linalg.solve(products[:index, :index], products[:index, index])
        if 1 - weights @ products[:index, index] < 1e-9:
            others = {design.labels[i].factor for i in np.flatnonzero(np.abs(weights) > 1e-4)}
            others -= {INTERCEPT, design.labels[index].factor}
            names = " and ".join(f"'{name}'" for name in sorted(others))
            raise InputError(
                f"The factors are collinear: {design.labels[index]} follows from {names}, "
                "so their effects cannot be told apart. Leave one of them out."
            )


def check_universe(outcome: DataColumn, flags: list[DataColumn]) -> None:
    """Refuse a table whose rows were chosen for being cited.

    `flags` say what other engines cited.
    """
    flags = [flag for flag in flags if flag.is_binary]
    if not flags or not (outcome.values == 0).any():
        return
    by_no_other = np.all([flag.values == 0 for flag in flags], axis=0)
    outcomes = set(outcome.values[by_no_other].tolist())
    if 1 in outcomes and 0 not in outcomes:
        names = " or ".join(f"'{column.name}'" for column in (outcome, *flags))
        raise InputError(
            f"Every row is 1 for {names}, so the table seems to hold only pairs that were cited. "
            f"In such a universe the engines can only seem to avoid each other. {_WIDEN_UNIVERSE}"
        )


def check_separation(outcome: DataColumn, factor: DataColumn) -> None:
    """Refuse a factor that separates the outcome by itself, naming the level or the value."""
    if factor.levels is None and not factor.is_binary:
        _check_threshold(outcome, factor)
        return
    level = factor.values.astype(np.intp)
    rows, events = np.bincount(level), np.bincount(level, weights=outcome.values)
    for index in np.flatnonzero((rows > 0) & ((events == 0) | (events == rows))):
        name = factor.levels[index] if factor.levels else index
        remedy = "Merge that level with another, remove its rows, or leave"
        only_cited = factor.levels is None and not index and events[index]
        hint = f" Does the table hold only cited pairs? {_WIDEN_UNIVERSE}" if only_cited else ""
        raise InputError(
            f"Separation: '{outcome.name}' is {int(events[index] > 0)} in every row where "
            f"'{factor.name}' is '{name}' ({rows[index]} in all), so no finite odds ratio exists. "
            f"{remedy if factor.levels else 'Collect more rows, or leave'} the factor out.{hint}"
        )


def check_joint_separation(outcome: DataColumn, design: DesignMatrix) -> None:
    """Refuse factors that separate the outcome in combination. The design must have full rank."""
    signed = design.matrix * (2 * design.outcome - 1)[:, None]
    direction = _separating_direction(signed)
    if direction is None:
        return
    # A separating direction may carry factors that it does not need.
    needed = list(range(len(design.labels)))
    for factor in dict.fromkeys(label.factor for label in design.labels[1:]):
        rest = [index for index in needed if design.labels[index].factor != factor]
        if (shorter := _separating_direction(signed[:, rest])) is not None:
            needed, direction = rest, shorter
    names = " and ".join(
        str(design.labels[index])
        for index, weight in zip(needed, direction, strict=True)
        if index and abs(weight) > _TOLERANCE
    )
    raise InputError(
        f"Separation: taken together, {names} predict '{outcome.name}' without exception in some "
        "rows, so no finite odds ratios exist. Leave one of them out, or merge rare levels."
    )


def _terms(
    factor: DataColumn, rows: NDArray[np.intp]
) -> list[tuple[TermLabel, Floats | NDArray[np.bool_]]]:
    if factor.values.min() == factor.values.max():
        raise InputError(
            f"Factor '{factor.name}' is constant: it has the same value in every row used. "
            "Leave it out."
        )
    values = factor.values[rows]
    if factor.levels is None:
        return [(TermLabel(factor.name), values)]

    names = factor.levels
    counts = np.bincount(factor.values.astype(np.intp))
    present = sorted(np.flatnonzero(counts).tolist(), key=lambda level: names[level].casefold())
    if len(present) > _MAX_LEVELS:
        raise InputError(
            f"Factor '{factor.name}' has too many levels: {len(present)}, such as "
            f"'{names[present[0]]}'. Group them into {_MAX_LEVELS} or fewer, or leave it out."
        )
    reference = max(present, key=lambda level: counts[level])
    return [
        (TermLabel(factor.name, names[level], names[reference]), values == level)
        for level in present
        if level != reference
    ]


def _check_threshold(outcome: DataColumn, factor: DataColumn) -> None:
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
    """Return coefficients that put no row on the wrong side and some on the right, if any exist.

    They are found by a linear programme. Only rows that an earlier solution got wrong become
    constraints, which keeps the programme small however many rows there are.
    """
    gain = signed.sum(axis=0)
    constrained = np.zeros(len(signed), dtype=bool)
    constrained[:: max(len(signed) // _BATCH, 1)] = True
    while True:
        solution = linprog(
            -gain, A_ub=-signed[constrained], b_ub=np.zeros(constrained.sum()), bounds=(-1, 1)
        )
        if solution.x is None:
            return None
        margins = signed @ solution.x
        wrong = np.flatnonzero((margins < -_TOLERANCE) & ~constrained)
        if not wrong.size:
            return floats(solution.x) if margins.max() > 100 * _TOLERANCE else None
        constrained[wrong[np.argsort(margins[wrong])[:_BATCH]]] = True
