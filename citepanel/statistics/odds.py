"""The odds ratio between two engines' citations, over prompt and site pairs."""

import math

import numpy as np
from numpy.typing import ArrayLike

from citepanel.statistics.rates import UNDEFINED, Interval
from citepanel.statistics.units import critical_t, effective_units, floats

FEWEST_UNITS = 5
_SIGNS = np.array([1.0, -1.0, -1.0, 1.0])


def odds_ratio(
    both: ArrayLike, only_a: ArrayLike, only_b: ArrayLike, neither: ArrayLike
) -> Interval:
    """Return the cross-product ratio of the summed table, with limits from leaving out each unit.

    An empty cell gives no ratio. There are no limits under five units, or where a single unit holds
    the whole of a cell.
    """
    tables = np.column_stack([floats(cell) for cell in (both, only_a, only_b, neither)])
    tables = tables[tables.sum(axis=1) > 0]
    table = tables.sum(axis=0)
    if not (table > 0).all():
        return UNDEFINED
    ratio = float(table[0] * table[3] / (table[1] * table[2]))
    units = len(tables)
    if units < FEWEST_UNITS or ((tables > 0).sum(axis=0) < 2).any():
        return Interval(ratio, None, None)

    without_each = np.log(table - tables) @ _SIGNS
    jackknife = (units - 1) * float(without_each.var())
    # Units that happen to agree must not give less error than independent pairs would.
    variance = max(jackknife, float((1 / table).sum()))
    df = max(effective_units(tables.sum(axis=1)) - 1, 1)
    factor = math.exp(critical_t(df) * math.sqrt(variance))
    return Interval(ratio, ratio / factor, ratio * factor)
