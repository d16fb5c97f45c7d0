"""What is checked before the first load: room on the disk, time, and each API's SDK and key."""

import errno
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from capture.api.config import ApiConfig
from capture.api.keys import key_file_in, missing_key_message
from capture.errors import InputError
from capture.files.access import nearest_existing
from capture.study.evidence import BYTES_PER_TRIAL, MEGABYTE
from capture.study.records import minute, now
from capture.window.budget import dollars
from capture.window.plan import Plan
from extractors.outcomes import BROWSER

_RESERVE = 10 * MEGABYTE
"""The room that must be free for the largest page, its screenshot and its records."""
_BYTES_PER_CALL = 60_000
_USUAL_LOAD_SECONDS = 8
_USUAL_CALL_SECONDS = 15


@dataclass(frozen=True, slots=True)
class Preflight:
    """What the checks found, for showing before the first load."""

    browser: str | None
    """The browser's name and version, or None if the run has no trial for a browser."""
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
    """Estimates the seconds that each lane will take, keyed by `Engine.lane`."""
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
    """Returns the free bytes, and refuses a full disk: a page that is not kept is a sample lost."""
    free = shutil.disk_usage(nearest_existing(folder)).free
    if free < _RESERVE:
        cause = f"the disk is full, with {free // MEGABYTE} MB free"
        raise OSError(errno.ENOSPC, cause, str(folder.absolute()))
    return free


def api_obstacles(plan: Plan) -> Iterator[str]:
    """Yields a message for each API that lacks its SDK or its key."""
    for engine in plan.calls_to_make:
        config = plan.apis[engine]
        if not config.service.is_installed():
            yield (
                f"The lane for {engine} needs the api extra. In citepanel's folder, run: "
                'pip install ".[api]" (or uv tool install ".[api]").'
            )
        elif not config.access.key:
            yield missing_key_message(config.service)


def check_apis(plan: Plan) -> None:
    if found := list(api_obstacles(plan)):
        others = len(plan.lists) > len(found)
        raise InputError("\n".join(found) + " Or name the other engines with --engine." * others)


def expected_cost(plan: Plan) -> float:
    plan.budget.calls.refresh()
    return sum(plan.budget.each(engine) * calls for engine, calls in plan.calls_to_make.items())


def api_warnings(plan: Plan) -> list[str]:
    if not plan.calls_to_make:
        return []
    warnings = [
        text for engine in plan.calls_to_make for text in _service_warnings(plan, plan.apis[engine])
    ]
    if path := key_file_in(plan.study.folder):
        warnings.append(f"{path} is inside the study. Take it out before you share the folder.")
    cap = plan.settings.cost_cap
    if cap is not None and plan.budget.spent() + expected_cost(plan) > cap:
        warnings.append(f"The study may reach its cap of {dollars(cap)} before the window's end.")
    return warnings


def _service_warnings(plan: Plan, config: ApiConfig) -> Iterator[str]:
    service = config.service
    before = [run.apis[service.engine] for run in plan.headers if service.engine in run.apis]
    newly_follows = config.follows_links and not any(use.follows_links for use in before)
    if service.notice and (newly_follows or not before):
        yield service.notice
    if config.model != service.model and config.prices == service.prices:
        yield (
            f"The prices of {service.engine} are those of {service.model}, but its model is "
            f"{config.model}. Set that model's prices in study.toml, or the costs will be wrong."
        )
