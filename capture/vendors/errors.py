"""What a failed call means for its lane, and for its trial's attempts."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from pydantic import ValidationError

from capture.vendors.service import Service, Trouble, Verdict
from capture.vendors.services import services
from extractors.api.body import ErrorObject, fault_in, unwrapped
from extractors.outcomes import Engine
from extractors.page import json_page

LONGEST_WAIT = 3600
"""A rate limit that lasts longer is a quota by another name."""
LONG_WAIT = ", with a wait of over an hour"
"""Ends the reason of a call that was asked for one, since the evidence keeps no headers."""
_OF_STATUS = {
    401: Trouble.KEY,
    402: Trouble.QUOTA,
    403: Trouble.SETUP,
    404: Trouble.SETUP,
    408: Trouble.PASSING,
    409: Trouble.PASSING,
    429: Trouble.RATE,
}


def fault_of(body: bytes) -> ErrorObject | None:
    value = unwrapped(json_page(body).json)
    with suppress(ValidationError):
        if isinstance(value, dict) and isinstance(error := value.get("error"), dict):
            return fault_in({"error": {key: one for key, one in error.items() if one is not None}})
    return None


def verdict_on(
    service: Service, status: int, headers: Mapping[str, str], fault: ErrorObject | None
) -> Verdict:
    usual = _OF_STATUS.get(status, Trouble.REQUEST if 300 <= status < 500 else Trouble.PASSING)
    trouble, wait = (fault and service.judge(fault)) or Verdict(usual)
    if trouble not in (Trouble.RATE, Trouble.PASSING):
        return Verdict(trouble)
    wait = max((one for one in (wait, _retry_after(headers)) if one is not None), default=None)
    return Verdict(Trouble.QUOTA if (wait or 0) > LONGEST_WAIT else trouble, wait)


def is_unpaid(
    engine: Engine, body: bytes | None, status: int | None = None, reason: str | None = None
) -> bool:
    """Whether a recorded call was refused for an empty balance, a spent quota or no billing."""
    if (service := services().get(engine)) is None:
        return False
    verdict = verdict_on(service, status or 0, {}, fault_of(body) if body else None)
    return verdict.trouble.is_unpaid or (reason or "").endswith(LONG_WAIT)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) * unit):
                return max(seconds, 0)
    with suppress(ValueError, TypeError):
        return max(
            (
                parsedate_to_datetime(headers.get("retry-after", "")) - datetime.now(UTC)
            ).total_seconds(),
            0,
        )
    return None
