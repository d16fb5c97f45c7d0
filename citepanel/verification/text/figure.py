"""A number, amount, measure or date in a sentence, and whether another says the same."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

Day = tuple[int | None, int | None, int | None]
"""Year, month and day, as far as they are given."""

_CONVERTED = 0.03
"""A conversion is rounded, and neither a month nor a gigabyte has one size."""


class Kind(StrEnum):
    NUMBER = "number"
    MONEY = "money"
    MEASURE = "measure"
    DATE = "date"
    CODE = "code"
    """A time of day, version or telephone number, which is the same or not."""


@dataclass(frozen=True, slots=True)
class Figure:
    kind: Kind
    text: str
    start: int
    end: int
    values: tuple[float, ...] = ()
    """As written, with its scale. There are two for 1.500, whose point may mark thousands."""
    units: frozenset[str] = frozenset()
    """The currencies that it may be in, what it measures, or what sort of code it is."""
    size: float = 1
    zero: float = 0
    """What its unit reads where the usual unit reads 0."""
    period: float | None = None
    """In seconds, of so much a month or a year."""
    per: float | None = None
    """The size of the unit, of so much a kilogram or a square foot."""
    below: float = 0
    above: float = 0
    """How far, as a share of it, the true value may lie either way if it is to be right."""
    days: tuple[Day, ...] = ()
    """There are two for 03/04/2026."""
    code: str = ""
    noun: str = ""
    """The word after a plain number, which is what it counts."""
    in_words: bool = False
    bound: int = 0
    """1 for "over 100", and -1 for "under 100"."""
    ends_range: bool = False

    def equals(self, other: "Figure") -> bool:
        """Whether they are one figure in two spellings."""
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
        """Its values in the usual unit of what it measures."""
        return tuple((value - self.zero) * self.size for value in self.values)

    def _near(self, mine: Sequence[float], theirs: Sequence[float], least: float) -> bool:
        below, above = (max(room, least) + 1e-9 for room in (self.below, self.above))
        return any(
            -below * abs(value) <= stated - value <= above * abs(value)
            for value in mine
            for stated in theirs
        )


def _within(claimed: Day, stated: Day) -> bool:
    """A page need not repeat the year beside a day."""
    same_year = claimed[0] in (None, stated[0]) or (stated[0] is None and claimed[1] is not None)
    return same_year and all(claimed[at] in (None, stated[at]) for at in (1, 2))
