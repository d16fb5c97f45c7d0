"""A line of a JSON log, under the names that servers, proxies and hosts give its fields."""

import re
from functools import lru_cache
from typing import Any

import msgspec

from citepanel.crawlers.log_lines import (
    Request,
    Unreadable,
    combined_request,
    day_of,
    method_and_target,
    unescaped,
)

# The first name that a line has wins. Capitals, punctuation and nesting make no difference.
_NAMES = {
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
_ADDRESSES = ("target", "request_line", "path")
_LONGEST_KEY = 60
_DEEPEST = 4
_BYTE = re.compile(r"(\\\\)|\\x(?=[0-9a-fA-F]{2})")
_CLOCK = re.compile(r"\d\d:\d\d:\d\d")
_STATUS = re.compile(r"([0-9]{3})(?:\.0| .*)?|0|-1?|")


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


_ROLES = {
    _plain(name): (role, rank)
    for role, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}


def request_in(line: str, depth: int = 0) -> Request | Unreadable:
    """Of a line in either format, as a log may change from one to the other."""
    if not line.startswith(("{", "[{")):
        return combined_request(line)
    record = _record(line)
    if record is None or depth > _DEEPEST:
        return Unreadable.FORMAT
    found: dict[str, tuple[int, Any]] = {}
    _gather(record, "", found)
    fields = {role: value for role, (_, value) in found.items()}
    # Docker and log shippers wrap the server's own line.
    if not fields.keys() & {"user_agent", *_ADDRESSES} and "line" in fields:
        return request_in(_text(fields["line"]), depth + 1)
    return _request(fields)


def _record(line: str) -> dict[str, Any] | None:
    """The line may be one of an array that has an object on each line."""
    text = line.lstrip("[").rstrip(",] \t")
    if "\\x" in text:
        # Without escape=json, nginx writes bytes in a way that JSON does not allow.
        text = _BYTE.sub(lambda match: match[1] or "%", text)
    try:
        return msgspec.json.decode(text, type=dict)
    except (msgspec.DecodeError, RecursionError):
        return None


def _gather(
    record: dict[str, Any], within: str, found: dict[str, tuple[int, Any]], depth: int = 0
) -> None:
    for key, value in record.items():
        role, rank, inner = _place(within, key[:_LONGEST_KEY])
        if isinstance(value, dict):
            if inner is not None and depth < _DEEPEST:
                _gather(value, inner, found, depth + 1)
            if role not in ("headers", "proxy"):
                continue
        # An empty field gives way to any that is filled.
        rank += len(_ROLES) * (value in (None, "", "-"))
        if role and (role not in found or rank < found[role][0]):
            found[role] = rank, value


@lru_cache(maxsize=4096)
def _place(within: str, key: str) -> tuple[str, int, str | None]:
    """A field's role and rank, and how the names inside it start if any of them may matter."""
    name = within + _plain(key)
    role, rank = _ROLES.get(name, ("", 0))
    if name in _WRAPPERS:
        return role, rank, ""
    return role, rank, name if any(known.startswith(name) for known in _ROLES) else None


def _request(fields: dict[str, Any]) -> Request | Unreadable:
    # A log that lists the request's headers has no user agent when none was sent.
    if "user_agent" not in fields and not isinstance(fields.get("headers"), dict):
        return Unreadable.NO_USER_AGENT
    time = fields.get("time", fields.get("date"))
    if isinstance(time, str) and _CLOCK.fullmatch(time):
        time = f"{fields.get('date')} {time}"
    day, has_zone = day_of(time)
    if day is None:
        return Unreadable.TIME
    status = _STATUS.fullmatch(_text(fields["status"])) if "status" in fields else None
    if status is None:
        return Unreadable.STATUS
    if fields.keys().isdisjoint(_ADDRESSES):
        return Unreadable.TARGET
    return Request(
        day,
        _text(fields.get("user_agent")),
        int(status[1] or 0),
        *_asked(fields),
        _text(fields.get("host")),
        has_zone,
        _text(fields.get("request_id")) if isinstance(fields.get("proxy"), dict) else "",
    )


def _asked(fields: dict[str, Any]) -> tuple[str, str]:
    method, target = _text(fields.get("method")), _text(fields.get("target"))
    line = _text(fields.get("request_line"))
    in_line = ("", line) if line.startswith("/") else method_and_target(line)
    method, target = method or in_line[0], target or in_line[1]
    if target in ("", "-"):
        target, query = _text(fields.get("path")), _text(fields.get("query")).lstrip("?")
        if query not in ("", "-") and "?" not in target:
            target += f"?{query}"
    return method.upper(), unescaped(target)


def _text(value: object) -> str:
    """A header is a list of its values in some logs."""
    if isinstance(value, list):
        value = value[0] if value else None
    return "" if value is None else str(value).strip()
