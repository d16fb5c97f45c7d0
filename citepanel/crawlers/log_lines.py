"""A line in the combined format of Apache and nginx, whatever is added before or after it."""

import re
from datetime import UTC, datetime
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from extractors.normaliser import host_named

# JOINED: One request as a log records it, and why a line may not give one.


class Request(NamedTuple):
    """The client's address is not among its fields, so that nothing can print it."""

    day: str
    """In UTC, as 2027-01-04."""
    user_agent: str
    status: int
    """0 if no response was sent."""
    method: str
    """Empty if the log does not say."""
    target: str
    host: str
    has_zone: bool = True
    request_id: str = ""
    """Only where a log may have several lines for one request."""


class Unreadable(StrEnum):
    FORMAT = "not in the combined format or JSON Lines"
    NO_USER_AGENT = "no user-agent field"
    TIME = "no time that can be read"
    STATUS = "no status field"
    TARGET = "no field for the address"
    LENGTH = "too long"


def method_and_target(request_line: str) -> tuple[str, str]:
    """Of `GET /a HTTP/1.1`. Servers also log a dash, or whatever bytes they were sent."""
    method, _, rest = request_line.partition(" ")
    target, found, _ = rest.rpartition(" HTTP/")
    return method, target if found else rest


# JOINED: The day in UTC of a time as logs write it.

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


_TEXT = r'[^"\\]*+(?:\\.[^"\\]*+)*+'
_LINE = re.compile(
    r"\[(\d\d?/\w{3}/\d{4}:\d\d:\d\d):\d\d(?:\.\d+)? ([+-]\d\d:?\d\d)\]\s++"
    rf'"({_TEXT})"\s++(\d{{3}}|0|-)\s++(?:\d++|-)(?:\s++"{_TEXT}"\s++"({_TEXT})")?(?![^\s,])',
    re.ASCII,
)
_NAME = r"([\w.-]+\.[a-z][\w-]*+)(?::\d+)?"
# The first of only three fields is the client, which may have a name as well.
_HOST = re.compile(rf"{_NAME} (?:[^\s-]\S*+ \S++ \S|- - - $)|[\da-f.:]+ {_NAME} \S+ $", re.I)
_FURTHER_FIELD = re.compile(rf'(?:([\w-]++)(?:=|: ?(?![\d/])))?(?:"({_TEXT})"|([^\s",]++))')
_HOST_LABEL = re.compile(r"(?:http_|v|virtual_?)?host|server(?:_?name)?|sn|domain|authority", re.I)
_HOST_AND_PORT = re.compile(_NAME, re.I)
_ESCAPE = re.compile(r'\\x([0-9a-fA-F]{2})|\\(["\\])')


def combined_request(line: str) -> Request | Unreadable:
    match = _LINE.search(line)
    if match is None:
        return Unreadable.FORMAT
    minute, zone, request_line, status, user_agent = match.groups()
    if match.end() < len(line) and _LINE.search(line, match.end()):
        return Unreadable.FORMAT  # Lines that have run together.
    if user_agent is None:
        return Unreadable.NO_USER_AGENT
    day = common_day(minute, zone)
    if day is None:
        return Unreadable.TIME
    method, target = method_and_target(request_line)
    return Request(
        day,
        unescaped(user_agent),
        0 if status == "-" else int(status),
        method,
        unescaped(target),
        _host(line[: match.start()]) or _further_host(line[match.end() :]),
    )


def unescaped(text: str) -> str:
    """A byte that the server wrote as `\\xC3` becomes `%C3`, as in an address."""
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda match: match[2] or f"%{match[1]}", text)


def _host(start: str) -> str:
    if start.endswith(" - - ") and start.count(" ") == 3:
        return ""
    match = _HOST.match(start.lstrip())
    return match[1] or match[2] if match else ""


def _further_host(end: str) -> str:
    """The field that is labelled as the host, or else the first that is a public host's name."""
    unlabelled = ""
    for label, quoted, bare in _FURTHER_FIELD.findall(end):
        if not label and "=" in quoted:
            label, _, quoted = quoted.partition("=")
        if not (host := _HOST_AND_PORT.fullmatch(quoted or bare)):
            continue
        if _HOST_LABEL.fullmatch(label):
            return host[1]
        if not (label or unlabelled) and _is_public(host[1]):
            unlabelled = host[1]
    return unlabelled


@lru_cache(maxsize=1024)
def _is_public(name: str) -> bool:
    """An upstream server such as `app.internal` is logged in the same way as the site."""
    return host_named(name) is not None
