"""One request as a log records it, and why a line may not give one."""

from enum import StrEnum
from typing import NamedTuple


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
