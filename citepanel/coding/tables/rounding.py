"""Figures as a paper gives them. Halves round up, as by hand or in a spreadsheet."""

import math
from fractions import Fraction

from citepanel.tables.figures import NOTHING, Cell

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


def share(part: str, whole: str) -> Cell:
    return lambda line: share_text(line[part], line[whole])


def two_places(name: str) -> Cell:
    return lambda line: UNDEFINED if line[name] is None else f"{line[name]:.2f}"
