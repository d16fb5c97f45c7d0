"""Reads a column of amounts, such as search volumes, as spreadsheets and keyword tools save them.

A point or a comma may mark decimals or thousands. Where a cell alone cannot say which, the rest of
its column does.
"""

import re
from collections.abc import Iterable
from decimal import Decimal

_MARKS = {".": "point", ",": "comma"}
_OTHER = {".": ",", ",": "."}
_PLAIN = str.maketrans("\uff0c\uff0e\uff05\u2019\u02bc\u2212", ",.%''-", "\u200b\u200e\u200f\ufeff")
_SCALES = {"": 0, "%": -2, "k": 3, "m": 6, "b": 9}
_AMOUNT = re.compile(r"(?P<digits>[\d.,' ]*\d)(?:e(?P<power>[+-]?\d{1,2})| ?(?P<scale>[%kmb]))?")
_RANGE = re.compile(r"[<>\u2264\u2265~].*\d.*|\d.*\+|\d[^a-jln-z]*([-\u2013\u2014~]|to) ?\d.*")
_NEGATIVE = re.compile(r"- ?[\d.,].*|\([\d., ]+\)")
_THREE_DECIMALS = re.compile(r"\d+[.,]\d{3}")
_LONGEST = 40


class AmountError(ValueError):
    """A cell cannot be read. The message follows "which", and ends with the remedy."""

    def __init__(self, cell: str, fault: str) -> None:
        super().__init__(fault)
        self.cell = cell


def read_amounts(cells: Iterable[str]) -> dict[str, float]:
    """Gives the number in each of a column's cells, none of which may be negative."""
    readings = {cell: _readings(cell) for cell in cells}
    _check_percentages(readings)
    # A cell such as 0,5 or 1.200.000 can be read in only one way, and so shows the decimal mark.
    shown = {mark: cell for cell, own in readings.items() if len(own) == 1 for mark in own}
    texts = list(map(_plain, readings))
    amounts = {}
    for (cell, own), text in zip(readings.items(), texts, strict=True):
        if len(set(own.values())) == 1:
            amounts[cell] = next(iter(own.values()))
        elif mark := _decimal_mark(text, set(shown), texts):
            amounts[cell] = own[mark]
        else:
            small, large = (f"{number:.15g}" for number in sorted(own.values()))
            raise AmountError(
                cell,
                f"could mean {small} or {large}. Write the column's numbers with no mark for "
                f"thousands, and if this one is {small}, as {small}{'0' * ('.' in small)}",
            )
    return amounts


def _plain(cell: str) -> str:
    return " ".join(cell.translate(_PLAIN).lower().split()).removeprefix("'").removeprefix("+")


def _readings(cell: str) -> dict[str, float]:
    """Gives the cell's number under each decimal mark with which it can be read."""
    text, readings = _plain(cell), {}
    if len(text) <= _LONGEST and (parts := _AMOUNT.fullmatch(text)):
        power = int(parts["power"] or _SCALES[parts["scale"] or ""])
        readings = {
            mark: float(number.scaleb(power))
            for mark in _MARKS
            if (number := _number(parts["digits"], mark)) is not None
        }
    if readings:
        return readings
    if _NEGATIVE.fullmatch(text):
        raise AmountError(cell, "is negative. Write a number of 0 or more")
    if _RANGE.fullmatch(text):
        raise AmountError(cell, "is a range. Write one number in its place")
    raise AmountError(cell, "is not a number. Write one such as 48000, 48,000 or 1.2K")


def _number(digits: str, decimal_mark: str) -> Decimal | None:
    whole, _, decimals = digits.partition(decimal_mark)
    # India groups all but the last three digits in twos.
    grouped = rf"(?!0)\d{{1,3}}([{_OTHER[decimal_mark]}' ])((\d{{3}}\1)*|(\d\d\1)*)\d{{3}}"
    if re.fullmatch(rf"\d*|{grouped}", whole) and re.fullmatch(r"\d*", decimals):
        return Decimal(f"0{''.join(filter(str.isdecimal, whole))}.{decimals}")
    return None


def _decimal_mark(text: str, shown: set[str], column: list[str]) -> str | None:
    """Decides the decimal mark for a cell such as 48,000 or 48.000, or gives None if it cannot."""
    own = "." if "." in text else ","
    if own in shown:
        # Decimals end in 0 only where the whole column is padded to that many.
        padded = all(map(_THREE_DECIMALS.fullmatch, column))
        return own if len(shown) == 1 and (padded or not text.endswith("0")) else None
    if shown or own == ",":
        return _OTHER[own]
    # If 1.300 were padded decimals, 880 would have been saved as 880.000.
    bare = [len(other) for other in column if other.isdecimal() and int(other)]
    has_zero = any(_THREE_DECIMALS.fullmatch(other) and other.endswith("0") for other in column)
    return "," if has_zero and bare and max(bare) <= 3 else None


def _check_percentages(readings: dict[str, dict[str, float]]) -> None:
    kinds = {"%" in _plain(cell): cell for cell, own in readings.items() if any(own.values())}
    if len(kinds) > 1:
        raise AmountError(
            kinds[True],
            f'is a percentage, though "{kinds[False]}" in the same column is not. Write them alike',
        )
