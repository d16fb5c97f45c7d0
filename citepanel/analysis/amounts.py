"""Reads a column of amounts, such as search volumes, as spreadsheets and keyword tools save them.

A point or a comma may mark decimals or thousands. Where a cell alone cannot say which, the rest of
its column does.
"""

import re
from collections.abc import Iterable
from decimal import Decimal

_THOUSANDS = {".": ",", ",": "."}
"""The mark for thousands that goes with each decimal mark."""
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
    doubtful = {cell: _plain(cell) for cell, own in readings.items() if len({*own.values()}) > 1}
    mark = _decimal_mark(readings, list(doubtful.values()))
    padded = all(_THREE_DECIMALS.fullmatch(_plain(cell)) for cell in readings)
    for cell, text in doubtful.items():
        # Decimals end in 0 only where the whole column is padded to as many.
        if mark is None or (mark in text and text.endswith("0") and not padded):
            small, large = (f"{number:.15g}" for number in sorted(readings[cell].values()))
            raise AmountError(
                cell,
                f"could mean {small} or {large}. Write the column's numbers with no mark for "
                "thousands, and with more or fewer than three decimals",
            )
    return {cell: own.get(mark or ".", max(own.values())) for cell, own in readings.items()}


def _plain(cell: str) -> str:
    return " ".join(cell.translate(_PLAIN).lower().split()).removeprefix("'").removeprefix("+")


def _readings(cell: str) -> dict[str, float]:
    """Gives the cell's number under each decimal mark with which it can be read."""
    text, readings = _plain(cell), {}
    if len(text) <= _LONGEST and (parts := _AMOUNT.fullmatch(text)):
        power = int(parts["power"] or _SCALES[parts["scale"] or ""])
        readings = {
            mark: float(number.scaleb(power))
            for mark in _THOUSANDS
            if (number := _number(parts["digits"], mark)) is not None
            and not (parts["power"] and _THOUSANDS[mark] in text)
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
    grouped = rf"(?!0)\d{{1,3}}([{_THOUSANDS[decimal_mark]}' ])((\d{{3}}\1)*|(\d\d\1)*)\d{{3}}"
    if re.fullmatch(rf"\d*|{grouped}", whole) and re.fullmatch(r"\d*", decimals):
        return Decimal(f"0{''.join(filter(str.isdecimal, whole))}.{decimals}")
    return None


def _decimal_mark(readings: dict[str, dict[str, float]], doubtful: list[str]) -> str | None:
    """Finds a column's decimal mark, or gives None. `doubtful` has its cells such as 48.000."""
    # A cell such as 0,5 or 1.200.000 can be read in only one way, and so shows the mark.
    if shown := {mark for own in readings.values() if len(own) == 1 for mark in own}:
        return shown.pop() if len(shown) == 1 else None
    if not all(map(_THREE_DECIMALS.fullmatch, doubtful)):
        return None
    if all("," in text for text in doubtful):
        return "."
    # If 1.300 were padded decimals, 880 would have been saved as 880.000.
    bare = [int(text) for text in map(_plain, readings) if text.isdecimal()]
    has_zero = any(text.endswith("0") for text in doubtful)
    is_european = has_zero and 0 < max(bare, default=0) < 1000
    return "," if is_european and all("." in text for text in doubtful) else None


def _check_percentages(readings: dict[str, dict[str, float]]) -> None:
    kinds = {"%" in _plain(cell): cell for cell, own in readings.items() if any(own.values())}
    if len(kinds) > 1:
        raise AmountError(
            kinds[True],
            f'is a percentage, though "{kinds[False]}" in the same column is not. Write them alike',
        )
