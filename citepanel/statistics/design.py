"""Turns the columns of a regression into a matrix that has one answer, or says why it has none."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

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
