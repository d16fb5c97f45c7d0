"""The day in UTC of a time as logs write it."""

import re
from datetime import UTC, datetime
from functools import lru_cache

# `strptime` would read the names of months in the user's language.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_COMMON = re.compile(r"\[?(\d\d?/\w{3}/\d{4}:\d\d:\d\d):\d\d(?:\.\d+)? ?([+-]\d\d:?\d\d)?\]?")
_ISO = re.compile(
    r"(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d)(?::\d\d(?:[.,]\d+)?)? ?(Z|UTC|[+-][\d:]{2,5})?"
)
_EPOCH = re.compile(r"(\d{10})(?:\d{3}){0,3}(?:\.\d+)?")
_YEARS = range(1990, 2100)


def day_of(time: object) -> tuple[str | None, bool]:
    """And whether the time gave its zone. One that does not is taken as UTC."""
    text = f"{time:.0f}" if isinstance(time, float) and time > 1e15 else str(time).strip()
    if match := _ISO.fullmatch(text):
        return _iso_day(match[1].replace("/", "-"), match[2]), bool(match[2])
    if match := _COMMON.fullmatch(text):
        return common_day(match[1], match[2]), bool(match[2])
    # Ten digits are seconds. Milliseconds, microseconds and nanoseconds each add three.
    if match := _EPOCH.fullmatch(text):
        return _dated(datetime.fromtimestamp(int(match[1]), UTC)), True
    return None, False


@lru_cache(maxsize=4096)
def common_day(minute: str, zone: str | None) -> str | None:
    """Of `04/Jan/2027:09:30` and `+0800`."""
    day, month, year, time = re.split("[/:]", minute.lower(), maxsplit=3)
    if month not in _MONTHS:
        return None
    return _iso_day(f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}T{time}", zone)


@lru_cache(maxsize=4096)
def _iso_day(minute: str, zone: str | None) -> str | None:
    try:
        return _dated(datetime.fromisoformat(minute + (zone if zone and zone != "UTC" else "Z")))
    except ValueError:
        return None


def _dated(time: datetime) -> str | None:
    return time.astimezone(UTC).date().isoformat() if time.year in _YEARS else None
