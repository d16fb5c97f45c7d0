"""What is checked before the first load: room on the disk, and the time that it will take."""

import errno
import shutil
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from capture.files import nearest_existing
from capture.study.records import minute, now
from capture.window.plan import Plan

MEGABYTE = 1_000_000
BYTES_PER_TRIAL = 750_000
_RESERVE = 10 * MEGABYTE
"""Room for the largest page, its screenshot and its records."""
_USUAL_LOAD_SECONDS = 8


@dataclass(frozen=True, slots=True)
class Preflight:
    browser: str
    data: str
    """Whose cookies and history the browser has."""
    free_bytes: int
    warnings: list[str]


def preflight(plan: Plan, browser: str, data: str, warnings: list[str]) -> Preflight:
    free, warnings = check_room(plan.study.folder), list(warnings)
    if free < needed_bytes(plan):
        warnings.append("The disk may fill up. The run then stops, and can go on once it has room.")
    closes_at = plan.closes_at(now())
    if now() > closes_at:
        warnings.append(f"{plan.window} closed on {minute(closes_at)}: these rows are marked late.")
    elif now() + timedelta(seconds=expected_seconds(plan)) > closes_at:
        rest = "are marked late" if plan.request.late else "will need --late"
        warnings.append(f"The window will close before the end, and trials after that {rest}.")
    return Preflight(browser, data, free, warnings)


def expected_seconds(plan: Plan) -> float:
    trials = len(plan.to_do)
    return trials * _USUAL_LOAD_SECONDS + max(trials - 1, 0) * plan.profile.pause


def needed_bytes(plan: Plan) -> int:
    return len(plan.to_do) * BYTES_PER_TRIAL


def check_room(folder: Path) -> int:
    """The free bytes. A page that was loaded and could not be kept would be a sample lost."""
    free = shutil.disk_usage(nearest_existing(folder)).free
    if free < _RESERVE:
        cause = f"the disk is full, with {free // MEGABYTE} MB free"
        raise OSError(errno.ENOSPC, cause, str(folder.absolute()))
    return free
