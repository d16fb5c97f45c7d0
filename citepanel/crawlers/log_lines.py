"""Parses one line of an access log into a request, or into the reason why it gives none.

A line is in the combined format of Apache and nginx, whatever is added before or after it, or it is
a JSON object whose fields have the names that the usual servers, proxies and hosts give them.
"""

import re
from datetime import UTC, datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import from_json

from extractors.normaliser import host_named

# These patterns read the combined format.
_QUOTED = r'[^"\\]*+(?:\\.[^"\\]*+)*+'
_COMBINED_LINE = re.compile(
    r"\[(\d\d?/\w{3}/\d{4}:\d\d:\d\d):\d\d(?:\.\d+)? ([+-]\d\d:?\d\d)\]\s++"
    rf'"({_QUOTED})"\s++(\d{{3}}|0|-)\s++(?:\d++|-)(?:\s++"{_QUOTED}"\s++"({_QUOTED})")?(?![^\s,])',
    re.ASCII,
)
_HOST_NAME = r"([\w.-]+\.[a-z][\w-]*+)(?::\d+)?"
# The first of only three fields is the client, which may have a name as well.
_LEADING_HOST = re.compile(
    rf"{_HOST_NAME} (?:[^\s-]\S*+ \S++ \S|- - - $)|[\da-f.:]+ {_HOST_NAME} \S+ $", re.I
)
_TRAILING_FIELD = re.compile(rf'(?:([\w-]++)(?:=|: ?(?![\d/])))?(?:"({_QUOTED})"|([^\s",]++))')
_HOST_LABEL = re.compile(r"(?:http_|v|virtual_?)?host|server(?:_?name)?|sn|domain|authority", re.I)
_HOST_AND_PORT = re.compile(_HOST_NAME, re.I)
_ESCAPE = re.compile(r'\\x([0-9a-fA-F]{2})|\\(["\\])')

# Each role has the names under which JSON logs give it, and the first that a line has is used.
# Capitals, punctuation and nesting make no difference.
_JSON_NAMES = {
    "user_agent": """
        proxy.userAgent httpRequest.userAgent ClientRequestUserAgent request.headers.User-Agent
        req.headers.user-agent request_User-Agent http_user_agent user_agent.original user_agent
        cs(User-Agent) headers.user-agent http.request.headers.user-agent request_http_user_agent
        agent ua
        """,
    "time": """
        proxy.timestamp EdgeStartTimestamp StartUTC time_iso8601 timestamp_iso8601 time_local msec
        ts timestamp time datetime start_time timestamp(ms) EdgeEndTimestamp
        """,
    "date": "date",
    "status": """
        proxy.statusCode httpRequest.status EdgeResponseStatus DownstreamStatus status_code status
        http.response.status_code response.status response.status_code res.statusCode http_status
        http.status_code response_code sc-status code response
        """,
    "method": """
        proxy.method httpRequest.requestMethod ClientRequestMethod request_method method req.method
        http_method http.request.method cs-method verb request_type
        """,
    "target": """
        proxy.path httpRequest.requestUrl ClientRequestURI request_uri request_url url.original
        req.url url url.full http.url
        """,
    "request_line": "request request_line http_request",
    # nginx's $uri is the address after rewriting, so a whole target comes before it.
    "path": "ClientRequestPath RequestPath url.path cs-uri-stem path uri",
    "query": "ClientRequestQuery url.query cs-uri-query query_string args query",
    "host": """
        proxy.host ClientRequestHost RequestHost http_host req.headers.host url.domain
        x-host-header vhost virtual_host host authority server_name domain
        """,
    "headers": "request.headers req.headers",
    "proxy": "proxy",
    "request_id": "requestId",
    "line": "log message textPayload msg line",
}
_WRAPPERS = frozenset(("jsonpayload", "fields", "event", "attributes", "data"))
_TARGET_ROLES = ("target", "request_line", "path")
_LONGEST_KEY = 60
_MAX_DEPTH = 4
_ESCAPED_BYTE = re.compile(r"(\\\\)|\\x(?=[0-9a-fA-F]{2})")
_CLOCK = re.compile(r"\d\d:\d\d:\d\d")
_STATUS = re.compile(r"([0-9]{3})(?:\.0| .*)?|0|-1?|")
_NOT_IN_KEY = re.compile("[^a-z0-9]")
_ROLES = {
    _NOT_IN_KEY.sub("", name.lower()): (role, rank)
    for role, names in _JSON_NAMES.items()
    for rank, name in enumerate(names.split())
}
"""For each JSON field's name, the role that it plays and its rank among that role's names."""

# `strptime` would read the names of months in the user's language.
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_COMMON_TIME = re.compile(r"\[?(\d\d?/\w{3}/\d{4}:\d\d:\d\d):\d\d(?:\.\d+)? ?([+-]\d\d:?\d\d)?\]?")
_ISO_TIME = re.compile(
    r"(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d)(?::\d\d(?:[.,]\d+)?)? ?(Z|UTC|[+-][\d:]{2,5})?"
)
_EPOCH_TIME = re.compile(r"(\d{10})(?:\d{3}){0,3}(?:\.\d+)?")
_YEARS = range(1990, 2100)


class LoggedRequest(NamedTuple):
    """One request as a log records it.

    The client's address is not among its fields, so that nothing can print it.
    """

    day: str
    """The day in UTC, such as 2027-01-04."""
    user_agent: str
    status: int
    """The response's status, or 0 if no response was sent."""
    method: str
    """The HTTP method, which is empty if the log does not give it."""
    target: str
    host: str
    has_zone: bool = True
    request_id: str = ""
    """The request's id, kept only where a log may have several lines for one request."""


class Unreadable(StrEnum):
    """The reasons why a line gives no request."""

    FORMAT = "not in the combined format or JSON Lines"
    NO_USER_AGENT = "no user-agent field"
    TIME = "no time that can be read"
    STATUS = "no status field"
    TARGET = "no field for the address"
    LENGTH = "too long"


def parse_line(line: str, depth: int = 0) -> LoggedRequest | Unreadable:
    """Parses a line in either format, since a log may change from one to the other."""
    if not line.startswith(("{", "[{")):
        return _combined_request(line)
    record = _json_object(line)
    if record is None or depth > _MAX_DEPTH:
        return Unreadable.FORMAT
    found: dict[str, tuple[int, Any]] = {}
    _collect_fields(record, "", found)
    fields = {role: value for role, (_, value) in found.items()}
    # Docker and log shippers wrap the server's own line.
    if not fields.keys() & {"user_agent", *_TARGET_ROLES} and "line" in fields:
        return parse_line(_field_text(fields["line"]), depth + 1)
    return _json_request(fields)


def _combined_request(line: str) -> LoggedRequest | Unreadable:
    match = _COMBINED_LINE.search(line)
    if match is None:
        return Unreadable.FORMAT
    minute, zone, request_line, status, user_agent = match.groups()
    if match.end() < len(line) and _COMBINED_LINE.search(line, match.end()):
        return Unreadable.FORMAT  # Two lines have run together.
    if user_agent is None:
        return Unreadable.NO_USER_AGENT
    day = _common_day(minute, zone)
    if day is None:
        return Unreadable.TIME
    method, target = _method_and_target(request_line)
    return LoggedRequest(
        day,
        _unescaped(user_agent),
        0 if status == "-" else int(status),
        method,
        _unescaped(target),
        _leading_host(line[: match.start()]) or _trailing_host(line[match.end() :]),
    )


def _leading_host(start: str) -> str:
    """Finds the site's host among the fields before the time."""
    if start.endswith(" - - ") and start.count(" ") == 3:
        return ""
    match = _LEADING_HOST.match(start.lstrip())
    return match[1] or match[2] if match else ""


def _trailing_host(end: str) -> str:
    """Finds the site's host among the fields after the user agent.

    It is the field that is labelled as the host, or else the first that is a public host's name.
    """
    unlabelled = ""
    for label, quoted, bare in _TRAILING_FIELD.findall(end):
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
    """Tells a site from an upstream server such as `app.internal`, which is logged alike."""
    return host_named(name) is not None


def _json_object(line: str) -> dict[str, Any] | None:
    """Decodes a line's object. The line may be part of an array with an object on each line."""
    text = line.lstrip("[").rstrip(",] \t")
    if "\\x" in text:
        # Without escape=json, nginx writes bytes in a way that JSON does not allow.
        text = _ESCAPED_BYTE.sub(lambda match: match[1] or "%", text)
    try:
        value = from_json(text, allow_inf_nan=False)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _collect_fields(
    record: dict[str, Any], prefix: str, found: dict[str, tuple[int, Any]], depth: int = 0
) -> None:
    """Puts in `found` the rank and value of the best field for each role."""
    for key, value in record.items():
        role, rank, inner_prefix = _role_of(prefix, key[:_LONGEST_KEY])
        if isinstance(value, dict):
            if inner_prefix is not None and depth < _MAX_DEPTH:
                _collect_fields(value, inner_prefix, found, depth + 1)
            if role not in ("headers", "proxy"):
                continue
        # An empty field gives way to any that is filled.
        rank += len(_ROLES) * (value in (None, "", "-"))
        if role and (role not in found or rank < found[role][0]):
            found[role] = rank, value


@lru_cache(maxsize=4096)
def _role_of(prefix: str, key: str) -> tuple[str, int, str | None]:
    """Returns a field's role, its rank, and the prefix of the names inside it.

    The prefix is None if no name inside it can matter.
    """
    name = prefix + _NOT_IN_KEY.sub("", key.lower())
    role, rank = _ROLES.get(name, ("", 0))
    if name in _WRAPPERS:
        return role, rank, ""
    return role, rank, name if any(known.startswith(name) for known in _ROLES) else None


def _json_request(fields: dict[str, Any]) -> LoggedRequest | Unreadable:
    # A log that lists the request's headers has no user agent when none was sent.
    if "user_agent" not in fields and not isinstance(fields.get("headers"), dict):
        return Unreadable.NO_USER_AGENT
    time = fields.get("time", fields.get("date"))
    if isinstance(time, str) and _CLOCK.fullmatch(time):
        time = f"{fields.get('date')} {time}"
    day, has_zone = day_of(time)
    if day is None:
        return Unreadable.TIME
    status = _STATUS.fullmatch(_field_text(fields["status"])) if "status" in fields else None
    if status is None:
        return Unreadable.STATUS
    if fields.keys().isdisjoint(_TARGET_ROLES):
        return Unreadable.TARGET
    return LoggedRequest(
        day,
        _field_text(fields.get("user_agent")),
        int(status[1] or 0),
        *_json_method_and_target(fields),
        _field_text(fields.get("host")),
        has_zone,
        _field_text(fields.get("request_id")) if isinstance(fields.get("proxy"), dict) else "",
    )


def _json_method_and_target(fields: dict[str, Any]) -> tuple[str, str]:
    method, target = _field_text(fields.get("method")), _field_text(fields.get("target"))
    line = _field_text(fields.get("request_line"))
    in_line = ("", line) if line.startswith("/") else _method_and_target(line)
    method, target = method or in_line[0], target or in_line[1]
    if target in ("", "-"):
        target = _field_text(fields.get("path"))
        query = _field_text(fields.get("query")).lstrip("?")
        if query not in ("", "-") and "?" not in target:
            target += f"?{query}"
    return method.upper(), _unescaped(target)


def _field_text(value: object) -> str:
    """Returns a field as text. Some logs give a header as a list, of which the first is taken."""
    if isinstance(value, list):
        value = value[0] if value else None
    return "" if value is None else str(value).strip()


def _method_and_target(request_line: str) -> tuple[str, str]:
    """Splits a request line such as `GET /a HTTP/1.1`.

    Servers also log a dash there, or whatever bytes they were sent.
    """
    method, _, rest = request_line.partition(" ")
    target, found, _ = rest.rpartition(" HTTP/")
    return method, target if found else rest


def _unescaped(text: str) -> str:
    """Undoes a server's escapes. A byte written as `\\xC3` becomes `%C3`, as in an address."""
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda match: match[2] or f"%{match[1]}", text)


def day_of(time: object) -> tuple[str | None, bool]:
    """Returns a logged time's day in UTC, and whether the time gave its zone.

    A time with no zone is taken as UTC. The day is None if the time cannot be read.
    """
    text = f"{time:.0f}" if isinstance(time, float) and time > 1e15 else str(time).strip()
    if match := _ISO_TIME.fullmatch(text):
        return _iso_day(match[1].replace("/", "-"), match[2]), bool(match[2])
    if match := _COMMON_TIME.fullmatch(text):
        return _common_day(match[1], match[2]), bool(match[2])
    # Ten digits are seconds. Milliseconds, microseconds and nanoseconds each add three.
    if match := _EPOCH_TIME.fullmatch(text):
        return _utc_day(datetime.fromtimestamp(int(match[1]), UTC)), True
    return None, False


@lru_cache(maxsize=4096)
def _common_day(minute: str, zone: str | None) -> str | None:
    """Returns the day in UTC of a minute such as `04/Jan/2027:09:30`, in a zone such as `+0800`."""
    day, month, year, time = re.split("[/:]", minute.lower(), maxsplit=3)
    if month not in _MONTHS:
        return None
    return _iso_day(f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}T{time}", zone)


@lru_cache(maxsize=4096)
def _iso_day(minute: str, zone: str | None) -> str | None:
    try:
        return _utc_day(datetime.fromisoformat(minute + (zone if zone and zone != "UTC" else "Z")))
    except ValueError:
        return None


def _utc_day(time: datetime) -> str | None:
    return time.astimezone(UTC).date().isoformat() if time.year in _YEARS else None
