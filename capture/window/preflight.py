"""What is checked before the first load: room on the disk, and the time that it will take."""

import errno
import shutil
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from capture.files.access import nearest_existing
from capture.study.records import minute, now
from capture.window.plan import Plan
from extractors.outcomes import BROWSER

MEGABYTE = 1_000_000
BYTES_PER_TRIAL = 750_000
_RESERVE = 10 * MEGABYTE
"""Room for the largest page, its screenshot and its records."""
_BYTES_PER_CALL = 60_000
_USUAL_LOAD_SECONDS = 8
_USUAL_CALL_SECONDS = 15


@dataclass(frozen=True, slots=True)
class Preflight:
    browser: str | None
    """None if the run has no trial for it."""
    data: str | None
    """Whose cookies and history the browser has."""
    free_bytes: int
    warnings: list[str]


def preflight(plan: Plan, browser: str | None, data: str | None, warnings: list[str]) -> Preflight:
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


def lane_seconds(plan: Plan) -> dict[str, float]:
    """What each lane is expected to take, by `Engine.lane`."""
    paces = {BROWSER: (len(plan.in_browser), _USUAL_LOAD_SECONDS, plan.profile.pause)}
    for engine, calls in plan.calls_to_make.items():
        paces[engine] = calls, _USUAL_CALL_SECONDS, plan.apis[engine].pause
    return {
        lane: trials * each + (trials - 1) * pause
        for lane, (trials, each, pause) in paces.items()
        if trials
    }


def expected_seconds(plan: Plan) -> float:
    return max(lane_seconds(plan).values(), default=0)


def needed_bytes(plan: Plan) -> int:
    return len(plan.in_browser) * BYTES_PER_TRIAL + plan.calls_to_make.total() * _BYTES_PER_CALL


def check_room(folder: Path) -> int:
    """The free bytes. A page that was loaded and could not be kept would be a sample lost."""
    free = shutil.disk_usage(nearest_existing(folder)).free
    if free < _RESERVE:
        cause = f"the disk is full, with {free // MEGABYTE} MB free"
        raise OSError(errno.ENOSPC, cause, str(folder.absolute()))
    return free
