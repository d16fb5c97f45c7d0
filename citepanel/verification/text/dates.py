"""Finds the figures that are not amounts: dates, times of day, versions and telephone numbers."""

import re
from collections.abc import Iterator

from citepanel.verification.text.figure import Day, Figure, FigureKind
from citepanel.verification.text.units import either

_MONTH_NAMES = (
    "january jan januari janvier januar enero ocak stycznia",
    "february feb februari février februar febrero şubat lutego",
    "march mar mac maret mars märz marzo mart marca",
    "april apr avril abril nisan kwietnia",
    "may mei mai mayo mayıs maja",  # noqa: RUF001
    "june jun juni juin junio haziran czerwca",
    "july jul julai juli juillet julio temmuz lipca",
    "august aug ogos agustus août agosto ağustos sierpnia",
    "september sep sept septembre septiembre eylül września",
    "october oct oktober octobre octubre ekim października",
    "november nov novembre noviembre kasım listopada",  # noqa: RUF001
    "december dec disember desember décembre dezember diciembre aralık grudnia",  # noqa: RUF001
)
_MONTHS = {name: at for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_ALSO_WORDS = ("may", "mar", "march", "mac", "mars", "mart")
_Y = r"(?P<year>1\d{3}|2[01]\d{2})"
_M = rf"(?P<month>{either(_MONTHS)})(?![^\W\d])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_D = rf"(?P<day>{_DAY})(?:st|nd|rd|th|hb)?"
_UNTIL = rf"(?:\s?(?:[-\u2013]|to|and)\s?(?P<last>{_DAY})(?:st|nd|rd|th)?\b)?"
_DATES = [
    re.compile(rf"(?<![\d.,/])(?<![A-Za-z]){pattern}(?!\d|[.,/:]\d)", re.IGNORECASE)
    for pattern in (
        rf"{_Y}[-/.年](?P<month>1[0-2]|0?[1-9])[-/.月]{_D}日?",
        rf"{_Y}年(?P<month>1[0-2]|0?[1-9])月",
        rf"(?P<day>{_DAY})[-/.](?P<month>{_DAY})[-/.]{_Y}",
        rf"(?P<day>{_DAY})/(?P<month>{_DAY})/(?P<year>\d\d)",
        rf"{_D}{_UNTIL}\.?[\s-](?:of |de )?{_M}(?:\.?,?[\s-](?:de )?{_Y})?",
        rf"{_M}\.?\s(?:the )?{_D}\b{_UNTIL}(?:\s?,?\s?{_Y})?",
        rf"{_M}\.?,?\s(?:of |de )?{_Y}",
    )
]
_CLOCK = re.compile(
    r"(?<![\w:.,$£€])(?P<hour>2[0-3]|[01]?\d)"
    r"(?:(?:[:.](?P<minute>[0-5]\d))?\s?(?P<half>[ap]\.?m|pagi|petang)\b"
    r"|:(?P<only>[0-5]\d)(?![\d:]))",
    re.IGNORECASE,
)
_TELEPHONE = re.compile(
    r"(?<![\w.,])(?:\+\d|\(?0\d|\(\d{3}\)|1-\d{3}-|\d{3}-\d{3}-)[\d ()-]{3,16}\d"
)
_VERSION = re.compile(r"(?<![\d.,])\d{1,3}\.\d{1,2}(?:\.\d+)+")
_DIGITS_OF_A_LINE = 8
"""How many last digits identify a telephone number. The rest depend on where the caller is."""
_LAST_CENTURY_FROM = 50


def dates_and_codes(text: str) -> Iterator[Figure]:
    """Yields the dates and codes of a text. Where two overlap, the first is the better reading."""
    for pattern in _DATES:
        for match in pattern.finditer(text):
            yield from _dates(match)
    for match in _CLOCK.finditer(text):
        hour = int(match["hour"])
        if match["half"]:
            hour = hour % 12 + 12 * (match["half"].lower() in ("pm", "p.m", "petang"))
        yield _code(match, "time", f"{hour}:{match['minute'] or match['only'] or '00'}")
    for match in _TELEPHONE.finditer(text):
        if len(digits := re.sub(r"\D", "", match[0])) > _DIGITS_OF_A_LINE:
            yield _code(match, "telephone", digits[-_DIGITS_OF_A_LINE:])
    for match in _VERSION.finditer(text):
        yield _code(match, "version", match[0])


def _code(match: re.Match[str], sort: str, code: str) -> Figure:
    return Figure(FigureKind.CODE, match[0], *match.span(), units=frozenset([sort]), code=code)


def _dates(match: re.Match[str]) -> Iterator[Figure]:
    parts = match.groupdict()
    year, day, last = (
        int(parts[name]) if parts.get(name) else None for name in ("year", "day", "last")
    )
    if parts["month"] in _ALSO_WORDS and year is None:
        return
    if year is not None and year < 100:
        year += 1900 if year >= _LAST_CENTURY_FROM else 2000
    in_digits = parts["month"].isdecimal()
    month = int(parts["month"]) if in_digits else _MONTHS.get(parts["month"].lower())
    days: list[Day] = [(year, month, day)]
    if in_digits and match.start("day") == match.start() and day != month:
        days.append((year, day, month))
    if days := [day for day in days if day[1] and day[1] <= len(_MONTH_NAMES)]:
        yield Figure(FigureKind.DATE, match[0], *match.span(), days=tuple(days))
        if last:
            yield Figure(
                FigureKind.DATE,
                match[0],
                *match.span(),
                days=((year, month, last),),
                ends_range=True,
            )
