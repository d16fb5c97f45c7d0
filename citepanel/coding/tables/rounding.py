"""Figures as a paper gives them. Halves round up, as they do by hand or in a spreadsheet."""

import math
from fractions import Fraction

from citepanel.tables.figures import NOTHING, ColumnFormatter

UNDEFINED = "undefined"


def rounded(number: Fraction | None, places: int) -> float | None:
    if number is None:
        return None
    steps = math.floor(abs(number) * 10**places + Fraction(1, 2))
    return float(Fraction(steps if number > 0 else -steps, 10**places))


def percent_of(part: int, whole: int) -> float | None:
    return rounded(Fraction(100 * part, whole), 1) if whole else None


def share_text(part: int, whole: int) -> str:
    return f"{part:,}/{whole:,} = {percent_of(part, whole):.1f}%" if whole else NOTHING


def share(part: str, whole: str) -> ColumnFormatter:
    """Shows the column `part` as a share of the column `whole`: "1/8 = 12.5%"."""
    return ColumnFormatter(part, lambda line: share_text(line[part], line[whole]))


def two_places(column: str) -> ColumnFormatter:
    """Shows a column to two decimals."""
    return ColumnFormatter(
        column, lambda line: UNDEFINED if line[column] is None else f"{line[column]:.2f}"
    )
