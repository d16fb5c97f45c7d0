"""What a window's name says of its time: a date, a month of no stated year, or a number."""

import calendar
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from capture.study.records import now

Span = tuple[date, date]
"""A first and a last day."""

# English, Malay and Indonesian, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTH_WORDS = (
    "jan january januari januar janvier enero janeiro gennaio",
    "feb february februari februar fevrier febrero fevereiro febbraio",
    "mar march mac maret marz maerz mars marzo marco maart",
    "apr april avril abril aprile",
    "may mei mai mayo maio maggio",
    "jun june juni juin junio junho giugno",
    "jul july julai juli juillet julio julho luglio",
    "aug august ogos agustus aout agosto augustus",
    "sep sept september septembre septiembre setembro settembre",
    "oct okt october oktober octobre octubre outubro ottobre",
    "nov november novembre noviembre novembro",
    "dec dez december disember desember dezember decembre diciembre dezembro dicembre",
)
_MONTHS = {word: month for month, words in enumerate(_MONTH_WORDS, 1) for word in words.split()}
_PARTS = {
    "Y": r"(?P<year>20\d\d)",
    "M": r"(?P<month>\d\d?)",
    "MM": r"(?P<month>\d\d)",
    "D": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    "DD": r"(?P<day>\d\d)",
    "WORD": rf"(?<![a-z])(?P<word>{'|'.join(_MONTHS)})(?![a-z])",
    # 2026-W1 may be the first window of the year, so only ISO's two digits make a week.
    "ISO": r"w(?P<week>\d\d)",
    "WEEK": r"(?<![a-z])(?:week|wk|kw)[-_. ]?(?P<week>\d\d?)",
    "Q": r"(?<![a-z])q(?P<quarter>[1-4])",
    "-": r"[-_., 年月]+",
    "~": r"[-_., ]*",
}
_EITHER_WAY = "D - M - Y | M - D - Y"
# The first group that fits is taken. Within it, each pattern that fits is a reading of the name.
_DATE_PATTERNS = {
    group: [
        re.compile(rf"(?<!\d){''.join(_PARTS[part] for part in pattern.split())}(?!\d)")
        for pattern in group.split("|")
    ]
    for group in (
        "Y - M - D | Y MM DD",
        _EITHER_WAY,
        "Y ~ WORD ~ D | WORD ~ D - Y",
        "D ~ WORD ~ Y",
        "Y ~ ISO | Y ~ WEEK | WEEK - Y",
        "Y ~ Q | Q - Y | Y ~ WORD | WORD ~ Y",
        "Y ~ MM",
        "MM - Y",
        "WORD | Q",
    )
}
# The 2 of "W2 Feb 2026" counts windows, and is no day.
_COUNTER = re.compile(
    r"(?:w|window|wave|round|run)[-_ ]?\d\d?(?![\d.])|(?:week|wk)[-_ ]?\d(?=[-_ ][a-z])"
)
_DAY_AND_MONTH = re.compile(r"\d\d?[-._]\d\d")


@dataclass(frozen=True, slots=True)
class WindowName:
    spans: tuple[Span, ...]
    """The days that the name may mean. 03-02-2026 has two readings: 3 February, and 2 March."""
    month: int | None
    """The month, or the first month of the quarter, if the name has one and no year."""
    stem: str | None
    """What the name shares with the others of its series, such as `w`, if it is in one."""
    numbers: tuple[int, ...]
    """The name's place in its series."""
    is_day_first: bool | None = None
    """Whether the day comes first, if the name ends in its year and shows it, as 20-02-2026."""

    @property
    def span(self) -> Span | None:
        return self.spans[0] if len(self.spans) == 1 else None


def read_name(name: str) -> WindowName:
    letters = unicodedata.normalize("NFKD", name.casefold())
    text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    start = counter.end() if (counter := _COUNTER.match(text)) else 0
    for group, patterns in _DATE_PATTERNS.items():
        matches = [match for pattern in patterns if (match := pattern.search(text, start))]
        readings = list(map(_span, matches))
        if spans := tuple(dict.fromkeys(filter(None, readings))):
            numbers = _numbers(text.replace(matches[0][0], " "))
            is_day_first = bool(readings[0]) if group == _EITHER_WAY and None in readings else None
            return WindowName(spans, None, str(spans) if numbers else None, numbers, is_day_first)
        if matches and not start and "year" not in matches[0].groupdict():
            month = _month(matches[0])
            return WindowName((), month, "the months", (month, *_numbers(text)))
    if not (numbers := _numbers(text)) or _DAY_AND_MONTH.fullmatch(text):
        return WindowName((), None, None, ())
    stem = re.sub(r"[\W_]", "", re.split(r"\d", text)[0])
    stem = "w" if stem in ("week", "wk", "window") else stem
    # The weeks of w4-nov and w1-dec are counted apart.
    word = re.search(_PARTS["WORD"], text)
    return WindowName((), None, stem + (word[0] if word else ""), numbers)


def start_of_named_day(name: str) -> datetime | None:
    """Returns the start of the day that a name gives as an ISO date, unless it is still to come.

    It is stricter than `read_name`, since an import stores the result as the time of its answers.
    """
    with suppress(ValueError, OSError, OverflowError):
        start = datetime.combine(date.fromisoformat(name), time()).astimezone()
        return start if start <= now() else None
    return None


def _numbers(text: str) -> tuple[int, ...]:
    """Lists the numbers in a name, with any year first, wherever it stands."""
    numbers = map(int, re.findall(r"\d{1,18}", text))
    return tuple(sorted(numbers, key=lambda number: not 2000 <= number < 2100))


def _month(match: re.Match[str]) -> int:
    parts = match.groupdict()
    if "quarter" in parts:
        return 3 * int(parts["quarter"]) - 2
    return _MONTHS[parts["word"]] if "word" in parts else int(parts["month"])


def _span(match: re.Match[str]) -> Span | None:
    parts = match.groupdict()
    with suppress(KeyError, ValueError):  # It has no year, or there is no such day.
        year = int(parts["year"])
        if "week" in parts:
            monday = date.fromisocalendar(year, int(parts["week"]), 1)
            return monday, monday + timedelta(days=6)
        first = date(year, _month(match), int(parts.get("day", 1)))
        if "day" in parts:
            return first, first
        last_month = first.month + 2 * ("quarter" in parts)
        return first, date(year, last_month, calendar.monthrange(year, last_month)[1])
    return None
