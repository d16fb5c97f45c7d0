"""Finds the figures of a sentence: RM 3,000, RM3k and 3,000 ringgit are one amount."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import pairwise

from citepanel.verification.text import units
from citepanel.verification.text.dates import dates_and_codes
from citepanel.verification.text.figure import Figure, FigureKind
from citepanel.verification.text.units import CURRENCIES, LETTER_SCALES, SCALES, UNITS, either
from citepanel.verification.text.words import content_words

_LETTER = r"[a-z\u00c0-\u024f]"
_DIGITS = (
    r"[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3}){1,6}(?:\.\d{1,9})?|(?:[.'\u2019]\d{3}){1,6}(?:,\d{1,9})?"
    r"|(?: \d{3}){0,5} \d\d0(?:[.,]\d\d)?)|\d{1,18}(?:[.,]\d{1,18})?|(?<![\w.])\.\d{1,9}"
)
_TENS = either(word for word, number in units.NUMBER_WORDS.items() if number >= 20)
_SPELT = rf"(?:(?:{_TENS})[- ])?(?:{either(units.NUMBER_WORDS)})(?!{_LETTER})"
_TIMES = either(name for name, (dimension, _) in UNITS.items() if dimension == "time")
_FOR_EACH = rf"(?:\s?/\s?|\sper\s)(?!(?:{_TIMES})\b)"
_AMOUNT = re.compile(
    rf"(?:(?<!{_LETTER})|(?=[$£€¥]))(?<!\d)"
    rf"(?P<minus>(?<![^\s(])[-\u2212](?=\S)|(?<={_LETTER} )\u2013(?=\d))?"
    rf"(?:(?P<before>{either(CURRENCIES)}|%(?=\d))\s?\$?)?"
    rf"(?:(?P<digits>{_DIGITS})(?!\d)(?:st\b|nd\b|rd\b|th\b)?|\b(?P<spelt>{_SPELT}))"
    rf"(?:\s?(?P<scale>{either(SCALES)}|(?<=\d)(?-i:[MBT])|(?(before)[mb]|(?!)))(?!{_LETTER}))?"
    rf"(?P<plus>\+)?"
    rf"(?:(?:[\s-]?|(?(scale) de |(?!)))"
    rf"(?P<after>(?:{either(CURRENCIES)})(?!(?<=[a-z$£€])\s?\d)|(?:{either(UNITS)})(?!(?<=[a-z])\d))"
    rf"(?!{_LETTER})"
    rf"|(?(before)(?!)|(?P<hundredth>\s?(?:cents?|sen|pence|¢)|(?<!\d{{3}})p))(?!{_LETTER}))?"
    rf"(?:{_FOR_EACH}(?P<each>{either(UNITS)})(?!{_LETTER}))?"
    rf"(?:(?:{_FOR_EACH}{_LETTER}+)?"
    rf"(?:(?:\s?/\s?|\s(?:per|a|an|each|every)\s)(?P<per>{_TIMES})"
    rf"|\s?(?P<often>{either(units.PERIODS)}))(?!{_LETTER}| (?:ago|earlier|later)\b))?",
    re.IGNORECASE,
)
_HAS_FIGURE = re.compile(rf"\d|\b{_SPELT}", re.IGNORECASE)
_RANGE = re.compile(r"\s?(?:[-\u2013\u2014~]|to|and|or|hingga|ke|sampai|至|到)\s?", re.IGNORECASE)
_ROUGHLY = re.compile(
    r"(?:\b(?:about|around|approximately|approx\.?|roughly|nearly|almost|some|estimated|circa|"
    r"close to|kira-kira|sekitar|lebih kurang|hampir)\s|[~≈约]\s?)$",
    re.IGNORECASE,
)
_OVER = re.compile(r"(?:\b(?:over|above|more than|at least|exceed\w*|lebih dari\w*)\s|>\s?)$", re.I)
_UNDER = re.compile(r"(?:\b(?:under|below|less than|fewer than|kurang dari\w*)\s|<\s?)$", re.I)
_OTHER_DIGITS = re.compile(r"(?![0-9])\d")
_AND = re.compile(r",? ?(?:and )?")
_BEFORE_AN_AMOUNT = re.compile(r"\b(?:costs?|charges?|pays?|priced at|price is|serve[sd])\s$", re.I)
_NEXT_WORD = re.compile(r"[\s-]*([^\W\d]+)")
_YEARS = range(1500, 2100)
_HEDGED = 0.1
_ROUNDED = 0.05
"""The most that 1.2 million or 3k may be off, though its last digit would allow more."""
_LOOKBACK = 20


@dataclass(slots=True)
class _Amount:
    match: re.Match[str]
    unit: str
    scale: float | None
    period: float | None

    @property
    def readings(self) -> tuple[float, ...]:
        if spelt := self.match["spelt"]:
            parts = re.split("[- ]", spelt.casefold())
            return (sum(units.NUMBER_WORDS.get(part, 0) for part in parts),)
        sign = -1 if self.match["minus"] else 1
        return tuple(sign * value for value in _readings(self.match["digits"]))


def figures_in(text: str) -> list[Figure]:
    """Returns the figures of a text, in order.

    Each end of a range is one, with the range's unit.
    """
    if not _HAS_FIGURE.search(text):
        return []
    found: list[Figure] = []
    rest = text = _OTHER_DIGITS.sub(lambda digit: str(unicodedata.digit(digit[0])), text)
    for figure in dates_and_codes(text):
        if rest[figure.start : figure.end] == figure.text or (
            figure.ends_range and figure.text == found[-1].text
        ):
            found.append(figure)
            rest = rest[: figure.start] + "\0" * len(figure.text) + rest[figure.end :]
    return sorted([*found, *_amounts(rest)], key=lambda figure: figure.start)


def without(figures: list[Figure], text: str, mark: str = " ") -> str:
    """Returns the text with each of its figures replaced by `mark`."""
    for start, end in sorted({(figure.start, figure.end) for figure in figures}, reverse=True):
        text = text[:start] + mark + text[end:]
    return text


def _amounts(text: str) -> list[Figure]:
    amounts = [_amount(match) for match in _AMOUNT.finditer(text)]
    joined = [
        bool(_RANGE.fullmatch(text, first.match.end(), second.match.start()))
        or (bool(_year(first)) and text[first.match.end() : second.match.start()] == "/")
        for first, second in pairwise(amounts)
    ]
    for at in (at for at, is_range in enumerate(joined) if is_range):
        _share_across_range(amounts[at], amounts[at + 1])
    found: list[Figure] = []
    for amount, follows in zip(amounts, [False, *joined], strict=False):
        found.append(_figure(amount, text, found[-1] if follows else None))
        if found[1:] and (both := _compound(found[-2], found[-1], text)):
            found[-2:] = [both]
        elif follows:  # An end is shown with the other, which may have the unit.
            whole = text[found[-2].start : found[-1].start] + found[-1].text
            noun = "" if found[-2].units or found[-2].days else found[-1].noun
            found[-2:] = [
                replace(figure, text=whole, noun=figure.noun or noun) for figure in found[-2:]
            ]
    return found


def _compound(large: Figure, small: Figure, text: str) -> Figure | None:
    """Joins two measures that are parts of one: two hours and 30 minutes are 150 minutes."""
    is_alike = large.kind is FigureKind.MEASURE and large.units == small.units and not large.zero
    if not (is_alike and small.usual[0] < large.size and large.size > small.size):
        return None
    if large.period or large.ends_range or not _AND.fullmatch(text, large.end, small.start):
        return None
    total = (large.usual[0] + small.usual[0]) / small.size
    whole = replace(large, text=text[large.start : small.end], end=small.end)
    return replace(whole, values=(total,), size=small.size, period=small.period)


def _amount(match: re.Match[str]) -> _Amount:
    scale, per, often = ((match[name] or "").lower() for name in ("scale", "per", "often"))
    before, after = (match[name] or "" for name in ("before", "after"))
    # In "$5 USD", the second says which dollar.
    unit = after if after.lower() in CURRENCIES or not before else before
    unit = unit if unit.lower() in UNITS else unit.lower()
    period = UNITS[per][1] if per in UNITS else units.PERIODS.get(often)
    period = period or units.PERIODS_BEFORE.get(match.string[: match.start()][-2:])
    return _Amount(match, unit, (SCALES | LETTER_SCALES).get(scale), period)


def _share_across_range(low: _Amount, high: _Amount) -> None:
    """Gives both ends of a range the scale, unit and period that "RM 3 to 5 million" has once."""
    if _year(low) or _year(high):
        return
    if low.scale is None and low.readings[0] <= high.readings[0] and not low.match["after"]:
        low.scale = high.scale
    if not high.unit and low.match["before"] and _size(high) >= _size(low):
        high.unit = low.unit
    if not low.unit and not high.match["before"]:
        low.unit = high.unit
    if low.unit.lower() == high.unit.lower():
        low.period = low.period or high.period


def _size(amount: _Amount) -> float:
    return amount.readings[0] * (amount.scale or 1)


def _year(amount: _Amount) -> int | None:
    is_bare = amount.match[0].isdecimal() and not (amount.unit or amount.scale)
    if not is_bare or int(amount.match[0]) not in _YEARS:
        return None
    text, start = amount.match.string, amount.match.start()
    before = text[max(start - _LOOKBACK, 0) : start]
    return None if _BEFORE_AN_AMOUNT.search(before) else int(amount.match[0])


def _figure(amount: _Amount, text: str, range_start: Figure | None) -> Figure:
    match = amount.match
    values = tuple(value * (amount.scale or 1) for value in amount.readings)
    plain = Figure(
        FigureKind.NUMBER, match[0], *match.span(), values, in_words=bool(match["spelt"])
    )
    year = _year(amount)
    if range_start and range_start.days and len(match[0]) == 2 and match[0].isdecimal():
        year = int(range_start.values[0]) // 100 * 100 + int(match[0])  # As in 2019-20.
        year = year if 0 < year - range_start.values[0] < 20 else None
    if year:
        return replace(plain, kind=FigureKind.DATE, values=(year,), days=((year, None, None),))
    _, per = units.measure_of(match["each"] or "") or ("", None)
    plain = replace(plain, period=amount.period, per=per, ends_range=range_start is not None)
    plain = _with_tolerance(plain, amount, text[max(match.start() - _LOOKBACK, 0) : match.start()])
    if currencies := units.HUNDREDTHS.get((match["hundredth"] or "").strip().lower()):
        return replace(plain, kind=FigureKind.MONEY, units=currencies, values=(values[0] / 100,))
    if amount.unit in CURRENCIES:
        return replace(plain, kind=FigureKind.MONEY, units=CURRENCIES[amount.unit])
    if measure := units.measure_of(amount.unit):
        dimension, size = measure
        zero = units.FREEZING_FAHRENHEIT * (dimension == "temperature" and size != 1)
        return replace(
            plain, kind=FigureKind.MEASURE, units=frozenset([dimension]), size=size, zero=zero
        )
    following = _NEXT_WORD.match(text, match.end())
    if following and (nouns := content_words(following[1])):
        return replace(plain, noun=nouns[0], text=plain.text + following[0][:_LOOKBACK])
    return plain


def _with_tolerance(figure: Figure, amount: _Amount, before: str) -> Figure:
    """Returns the figure with the tolerance that its rounding, or a word before it, allows."""
    if amount.match["plus"] or _OVER.search(before):
        return replace(figure, bound=1, above=1)
    if _UNDER.search(before):
        return replace(figure, bound=-1, below=0.5)
    room = _HEDGED if _ROUGHLY.search(before) else _rounding(amount)
    return replace(figure, below=room, above=room)


def _rounding(amount: _Amount) -> float:
    """Returns half of the amount's last place, as a share of it.

    A full price or a count has none.
    """
    value, digits = abs(amount.readings[0]), amount.match["digits"] or ""
    decimals = len(fraction[1]) if (fraction := re.search(r"[.,](\d{1,2})$", digits)) else 0
    is_share = UNITS.get(amount.unit.lower(), ("",))[0] == "percent"
    is_rounded = amount.scale or is_share or (decimals and amount.unit not in CURRENCIES)
    return min(0.5 * math.pow(10, -decimals) / value, _ROUNDED) if value and is_rounded else 0


def _readings(digits: str) -> tuple[float, ...]:
    """Returns the values that the digits may mean, since a point or a comma may mark thousands."""
    digits = re.sub("[ '\u2019]", "", digits)
    separators = re.findall("[.,]", digits)
    whole, last = re.sub("[.,]", "", digits), re.split("[.,]", digits)[-1]
    if not separators or (len(separators) > 1 and len(set(separators)) == 1):
        return (float(whole),)
    as_decimal = float(f"{whole[: -len(last)]}.{last}")
    if len(separators) > 1 or not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        return (as_decimal,)
    return (float(whole),) if separators == [","] or last == "000" else (as_decimal, float(whole))
