"""The times that a file of answers states, and the windows that they fall in."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from enum import StrEnum

from capture.errors import InputError
from capture.importing.columns import AnswerTable
from extractors.imported.failure_texts import is_placeholder

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d+)?", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-]| ) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?![\d:])")
_NO_DAY = re.compile(r"0|\d{1,3}[.,]\d+|[\d.,]+ ?m?s|\d\d?:[\d:.]+(?: ?[ap]m)?", re.IGNORECASE)
_EXCEL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - a workbook's times have no zone
_EXCEL_DAYS, _UNIX_SECONDS = 100_000, 10_000_000_000
_LONGEST_GAP_IN_ROUND = timedelta(hours=1)
_FIRST_YEAR = 2020
"""No engine answered before this, so an earlier time is a placeholder or a misreading."""


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class Period(StrEnum):
    DAY = "day"
    WEEK = "week"

    @property
    def hours(self) -> int:
        return 24 if self is Period.DAY else 7 * 24

    def window_of(self, moment: datetime) -> str:
        """Return the ISO date of a time's day, or of its week's Monday, in the time's own zone."""
        days = moment.weekday() if self is Period.WEEK else 0
        return (moment.date() - timedelta(days=days)).isoformat()

    def windows_of(self, draws: Sequence[tuple[Hashable, datetime | None]]) -> list[str]:
        """Return the window of each draw, given as what was asked and when.

        A round of questions that runs past midnight stays in one window.
        """
        windows, asked = [""] * len(draws), set[Hashable]()
        timed = sorted((moment, at) for at, (_, moment) in enumerate(draws) if moment)
        for (last, before), (moment, at) in zip([*timed[:1], *timed], timed, strict=False):
            goes_on = (
                windows[before]
                and moment - last <= _LONGEST_GAP_IN_ROUND
                and draws[at][0] not in asked
            )
            windows[at] = windows[before] if goes_on else self.window_of(moment)
            asked = asked if windows[at] == windows[before] else set()
            asked.add(draws[at][0])
        return windows


def is_undated(cell: str) -> bool:
    """Return whether a cell is blank, or is a duration or a time of day, as "time" may be."""
    return is_placeholder(cell) or bool(_NO_DAY.fullmatch(cell))


def spans_windows(draws: Iterable[tuple[Hashable, datetime]], hours: float) -> bool:
    """Return whether any two draws of one question are too far apart in time for one window."""
    firsts: dict[Hashable, datetime] = {}
    return any(
        moment - firsts.setdefault(asked, moment) >= timedelta(hours=hours)
        for asked, moment in sorted(draws, key=lambda draw: draw[1])
    )


def times_of(table: AnswerTable, order: DateOrder | None) -> dict[str, datetime | None]:
    """Return the time that each cell of the table's column of dates states."""
    places: dict[str, str] = {}
    for line in table.lines:
        places.setdefault(line.text("date"), f"{table.unit} {line.number}")
    try:
        order = order or _order_of(places)
    except InputError as error:
        raise InputError(f"In {table.path}, {error}") from None
    return {text: stated_time(text, order) for text in places}


def _order_of(places: Mapping[str, str]) -> DateOrder | None:
    """Return the one order of day and month that fits the whole column."""
    shown: dict[DateOrder | None, str] = {}
    for text, place in places.items():
        if (match := _DAY_AND_MONTH.search(text)) and int(match[1]) != int(match[3]):
            order = DateOrder.MONTH_FIRST if int(match[3]) > 12 else None
            order = DateOrder.DAY_FIRST if int(match[1]) > 12 else order
            shown.setdefault(order, f"{place} has {text[:40]}")
    orders = [order for order in shown if order]
    if len(orders) > 1:
        both = " and ".join(shown[order] for order in orders)
        raise InputError(f"{both}, with day and month in different orders. Write them all one way.")
    if shown and not orders:
        raise InputError(
            f"{shown[None]}, and no date there shows whether the day or the month comes first. "
            "Add --dates day-first or --dates month-first."
        )
    return orders[0] if orders else None


def stated_time(text: str, order: DateOrder | None = None) -> datetime | None:
    """Return the time that a text gives, if it has a whole date. The default zone is local."""
    with suppress(ValueError, OSError, OverflowError):
        moment = _parsed(text, order)
        if moment and moment.year >= _FIRST_YEAR:
            return moment if moment.tzinfo else moment.astimezone()
    return None


def _parsed(text: str, order: DateOrder | None) -> datetime | None:
    if _NUMBER.fullmatch(text) and not (len(text) == len("20270104") and text.isdecimal()):
        number = float(text.replace(",", "."))
        if number < _EXCEL_DAYS:
            return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
        # A spreadsheet that shows 1.8E+12 has rounded the day away.
        if "e" in text.lower():
            return None
        while number > _UNIX_SECONDS:
            number /= 1000
        return datetime.fromtimestamp(number, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) > 100 or len(re.findall(r"\d+", text)) < 2:
        return None
    import dateparser  # It is slow to import, and ISO dates do not need it.

    letters = "MDY" if order is DateOrder.MONTH_FIRST else "DMY"
    settings = {
        "DATE_ORDER": "YMD" if re.match(r"\d{4}", text) else letters,
        "STRICT_PARSING": True,
        "PARSERS": ["absolute-time"],
    }
    moment: datetime | None = dateparser.parse(text, settings=settings)
    match = _DAY_AND_MONTH.search(text)
    # The library tries the other order where the one asked for gives no date.
    if moment is None or (match and moment.day != int(match[1 if letters == "DMY" else 3])):
        return None
    offset = moment.utcoffset()
    return moment if offset is None else moment.replace(tzinfo=timezone(offset))
