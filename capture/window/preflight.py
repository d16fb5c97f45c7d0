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
from capture.window.run_plan import RunPlan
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
    data: list[str]
    """Whose cookies and history the browser has, in each market."""
    free_bytes: int
    warnings: list[str]


def preflight(run: RunPlan, browser: str | None, data: list[str], warnings: list[str]) -> Preflight:
    plan = run.first
    free, warnings = check_room(plan.study.folder), list(warnings)
    if free < needed_bytes(run):
        warnings.append("The disk may fill up. The run then stops, and can go on once it has room.")
    closes_at = plan.closes_at(now())
    if now() > closes_at:
        warnings.append(f"{plan.window} closed on {minute(closes_at)}: these rows are marked late.")
    elif now() + timedelta(seconds=expected_seconds(run)) > closes_at:
        rest = "are marked late" if plan.request.late else "will need --late"
        warnings.append(f"The window will close before the end, and trials after that {rest}.")
    return Preflight(browser, data, free, warnings)


def lane_seconds(run: RunPlan) -> dict[str, float]:
    """Estimates the seconds that each lane will take over all markets, keyed by `Engine.lane`."""
    pauses = {BROWSER: [plan.profile.pause for plan in run.plans for _ in plan.in_browser]}
    pauses |= {api: [run.apis[api].pause] * calls for api, calls in run.calls_to_make.items()}
    return {
        lane: len(own) * (_USUAL_LOAD_SECONDS if lane == BROWSER else _USUAL_CALL_SECONDS)
        + sum(own[1:])
        for lane, own in pauses.items()
        if own
    }


def expected_seconds(run: RunPlan) -> float:
    return max(lane_seconds(run).values(), default=0)


def needed_bytes(run: RunPlan) -> int:
    return run.loads * BYTES_PER_TRIAL + run.calls_to_make.total() * _BYTES_PER_CALL


def check_room(folder: Path) -> int:
    """Returns the free bytes, and refuses a full disk: a page that is not kept is a sample lost."""
    free = shutil.disk_usage(nearest_existing(folder)).free
    if free < _RESERVE:
        cause = f"the disk is full, with {free // MEGABYTE} MB free"
        raise OSError(errno.ENOSPC, cause, str(folder.absolute()))
    return free


def api_obstacles(run: RunPlan) -> Iterator[str]:
    """Yields a message for each API that lacks its SDK or its key."""
    for engine in run.calls_to_make:
        config = run.apis[engine]
        if not config.service.is_installed():
            yield (
                f"The lane for {engine} needs the api extra. In citepanel's folder, run: "
                'pip install ".[api]" (or uv tool install ".[api]").'
            )
        elif not config.access.key:
            yield missing_key_message(config.service)


def check_apis(run: RunPlan) -> None:
    if found := list(api_obstacles(run)):
        others = len(run.engines) > len(found)
        raise InputError("\n".join(found) + " Or name the other engines with --engine." * others)


def expected_cost(run: RunPlan) -> float:
    run.budget.calls.refresh()
    return sum(run.budget.each(engine) * calls for engine, calls in run.calls_to_make.items())


def api_warnings(run: RunPlan) -> list[str]:
    if not run.calls_to_make:
        return []
    plan = run.first
    warnings = [
        text for engine in run.calls_to_make for text in _service_warnings(plan, run.apis[engine])
    ]
    if path := key_file_in(plan.study.folder):
        warnings.append(f"{path} is inside the study. Take it out before you share the folder.")
    cap = plan.settings.cost_cap
    if cap is not None and run.budget.spent() + expected_cost(run) > cap:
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
