"""A line in the combined format of Apache and nginx, whatever is added before or after it."""

import re
from functools import lru_cache

from citepanel.verification.crawlers.days import common_day
from citepanel.verification.crawlers.requests import Request, Unreadable, method_and_target
from extractors.normaliser import host_named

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
