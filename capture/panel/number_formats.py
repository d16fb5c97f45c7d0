"""A workbook's stored number as the text that its owner means by it."""

import re
from datetime import datetime, time

from openpyxl.utils.datetime import from_excel

_LITERAL = r'"[^"]*"|\\.'
_DIGIT_MASK = re.compile(rf"({_LITERAL}|[0\- ])+")
_DECIMALS = re.compile(r"0(?:\.(0+))?(%?)")


def number_text(stored: str, number_format: str) -> str:
    """Zeros and letters that a format adds are kept, since ids are made so. Nothing is rounded."""
    number = float(stored)
    mask = number_format.partition(";")[0]
    if number.is_integer() and number >= 0 and _DIGIT_MASK.fullmatch(mask):
        return _masked(_exact(number), mask)
    if fixed := _DECIMALS.fullmatch(mask):
        exact = _exact(number * 100 if fixed[2] else number)
        shown = f"{float(exact):.{len(fixed[1] or '')}f}"
        return (shown if float(shown) == float(exact) else exact) + fixed[2]
    return stored if stored.isdecimal() else _exact(number)


def date_text(stored: str, epoch: datetime) -> str:
    """In ISO form, since the form that Excel shows depends on the computer."""
    try:
        moment = from_excel(float(stored), epoch)
    except (OverflowError, ValueError):
        return "#VALUE!"
    if isinstance(moment, datetime) and moment.time() == time():
        return moment.date().isoformat()
    return str(moment)


def _exact(number: float) -> str:
    """Excel keeps 15 digits. Any more are noise from binary fractions."""
    rounded = float(f"{number:.15g}")
    return f"{rounded:.0f}" if rounded.is_integer() and abs(rounded) < 1e16 else f"{rounded:.15g}"


def _masked(digits: str, mask: str) -> str:
    parts = re.findall(rf"{_LITERAL}|.", mask)
    places = parts.count("0")
    digits = digits.zfill(places)
    # The first place takes all the digits for which the mask has no room.
    spare = len(digits) - places + 1
    filling = iter([digits[:spare], *digits[spare:]])
    return "".join(next(filling) if part == "0" else _literal(part) for part in parts)


def _literal(part: str) -> str:
    return part[1:-1] if part.startswith('"') else part[-1]
