"""A number, amount, measure or date in a sentence, and whether another says the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

Day = tuple[int | None, int | None, int | None]
"""Year, month and day, as far as they are given."""

_CONVERTED = 0.03
"""The tolerance for a converted value. It is rounded, and a month has no one length."""


class FigureKind(StrEnum):
    NUMBER = "number"
    MONEY = "money"
    MEASURE = "measure"
    DATE = "date"
    CODE = "code"
    """A time of day, version or telephone number, which is either the same or different."""


@dataclass(frozen=True, slots=True)
class Figure:
    """A figure as it was found in a text, with its value and its unit."""

    kind: FigureKind
    text: str
    start: int
    end: int
    values: tuple[float, ...] = ()
    """The value as written, times its scale. There are two for 1.500, which may be 1,500."""
    units: frozenset[str] = frozenset()
    """The currencies that the figure may be in, what it measures, or what sort of code it is."""
    size: float = 1
    """The size of the figure's unit, in the usual unit of what it measures."""
    zero: float = 0
    """The reading of the figure's unit where the usual unit reads 0."""
    period: float | None = None
    """The period in seconds, for an amount a month or a year."""
    per: float | None = None
    """The size of the unit, for an amount per kilogram or per square foot."""
    below: float = 0
    above: float = 0
    """How far below and above the figure, as shares of it, the true value may lie."""
    days: tuple[Day, ...] = ()
    """The days that a date may mean. There are two for 03/04/2026."""
    code: str = ""
    noun: str = ""
    """The word after a plain number, which is what it counts."""
    in_words: bool = False
    bound: int = 0
    """The side on which the value lies: 1 for "over 100", -1 for "under 100", and otherwise 0."""
    ends_range: bool = False

    def equals(self, other: "Figure") -> bool:
        """Whether the two are one figure in two spellings."""
        if self.days or other.days or self.code or other.code:
            return (self.days, self.code) == (other.days, other.code)
        is_rated_alike = (self.period, self.per) == (other.period, other.per)
        alike = self.kind is other.kind and is_rated_alike and self.has_like_unit(other)
        pairs = ((mine, theirs) for mine in self.usual for theirs in other.usual)
        return alike and any(math.isclose(*pair) for pair in pairs)

    def is_borne_out_by(self, stated: "Figure") -> bool:
        """Whether a page that gives `stated` gives this, perhaps rounded or in another unit."""
        if self.days and stated.days:
            return any(_within(mine, theirs) for mine in self.days for theirs in stated.days)
        if self.code or stated.code:
            return self.code == stated.code
        if not (self.units and stated.units):
            # A table gives its unit once, in the heading. But 5,000 clients are not RM 5,000.
            is_other = bool(self.units and (stated.noun or stated.days))
            return not is_other and self._near(self.values, stated.values, 0)
        if not self.has_like_unit(stated):
            return False
        often = self.period / stated.period if self.period and stated.period else 1
        often *= self.per / stated.per if self.per and stated.per else 1
        converted = often != 1 or self.size != stated.size
        theirs = [value * often for value in stated.usual]
        return self._near(self.usual, theirs, _CONVERTED * converted)

    def has_digits_of(self, other: "Figure") -> bool:
        return any(math.isclose(mine, theirs) for mine in self.values for theirs in other.values)

    def has_like_unit(self, other: "Figure") -> bool:
        return self.units == other.units or bool(self.units & other.units)

    @property
    def usual(self) -> tuple[float, ...]:
        """The values in the usual unit of what the figure measures."""
        return tuple((value - self.zero) * self.size for value in self.values)

    def _near(self, mine: Sequence[float], theirs: Sequence[float], least: float) -> bool:
        below, above = (max(room, least) + 1e-9 for room in (self.below, self.above))
        return any(
            -below * abs(value) <= stated - value <= above * abs(value)
            for value in mine
            for stated in theirs
        )


def _within(claimed: Day, stated: Day) -> bool:
    """Whether the stated day agrees with the claimed one. A page need not repeat the year."""
    same_year = claimed[0] in (None, stated[0]) or (stated[0] is None and claimed[1] is not None)
    return same_year and all(claimed[at] in (None, stated[at]) for at in (1, 2))
