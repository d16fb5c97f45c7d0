"""The `error` object that the vendors send in place of an answer."""

import re
from typing import Any

from pydantic import Field

from extractors.api.body import Fields, Shape
from extractors.finding import Finding
from extractors.outcomes import Outcome

_MAX_MESSAGE = 300
# Rows get shared, and these name the user's account.
_PRIVATE = re.compile(
    r"(?<=key provided: )[^\s\"\\]*[^\s\"\\.]"
    r"|\b(?:sk-|pplx-|AIza)[\w*-]{8,}|\b(?:org-|proj_)[A-Za-z0-9]{6,}"
)
REMOVED = "[removed]"


class Fault(Shape):
    message: str = ""
    code: int | str = ""
    status: str = ""
    type: str = ""
    details: list[dict[str, Any]] = Field(default_factory=list)

    @property
    def name(self) -> str:
        reasons = [detail.get("reason") for detail in self.details]
        names = (*reasons, self.status, self.code, self.type)
        return next((str(name) for name in names if name), "")

    def __str__(self) -> str:
        message = " ".join(without_keys(self.message).split())[:_MAX_MESSAGE].rstrip(".")
        return ": ".join(filter(None, [self.name, message])) or "no reason was given"


def without_keys(message: str) -> str:
    """For error messages only: in an answer, /sk-telecom-results is an address."""
    return _PRIVATE.sub(REMOVED, message)


def fault_in(fields: Fields) -> Fault | None:
    error = fields.get("error")
    return Fault.model_validate(error) if isinstance(error, dict) else None


def read_fault(fields: Fields) -> Finding:
    return Finding(Outcome.ERROR, f"the service answered {fault_in(fields)}")
