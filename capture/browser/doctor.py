"""Checks of the browser, the display, the profile and the disk, each with its remedy."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Literal

from capture.browser.data_folder import OWN_DATA, data_folder, locked_data_folder
from capture.browser.driver import Browser
from capture.browser.launch import working_browser
from capture.browser.machine import NO_DISPLAY, has_display, is_root
from capture.errors import InputError
from capture.files.access import nearest_existing
from capture.profile import Profile, with_distinct_browsers
from capture.study.evidence import BYTES_PER_TRIAL, MEGABYTE
from capture.study.folder import Study

_ENOUGH_ROOM = 500 * MEGABYTE


@dataclass(frozen=True, slots=True)
class SetupCheck:
    subject: str
    state: Literal["ok", "warning", "failed"]
    message: str


def check_setup(study: Path, named: str | None) -> Iterator[SetupCheck]:
    try:
        profiles = Study(study).profiles(named)
    except InputError as error:
        yield SetupCheck("profile", "failed", str(error))
        profiles = {"": Profile(gl="my")}  # Any market will do for trying the browser.
    else:
        yield from starmap(_check_profile, profiles.items())
    for profile in with_distinct_browsers(profiles).values():
        yield from _check_browser(profile)
    yield _check_disk(study)


def browser_checks(browser: Browser, folder: Path, *, is_new: bool) -> tuple[str, str, list[str]]:
    """Returns what a run announces: its browser, whose data that has, and any warnings."""
    description = f"{browser.version}, {'headless' if browser.headless else 'in a window'}"
    if browser.attached:
        return description, OWN_DATA, []
    data = f"{folder} (new, so it may meet more walls)" if is_new else str(folder)
    return description, data, [] if browser.sandboxed else [_sandbox_warning()]


def _sandbox_warning() -> str:
    if is_root():
        return "Chromium's sandbox cannot run as root. An ordinary account is safer."
    return (
        "Chromium's sandbox cannot run here, so it is off. Install Google Chrome from its own "
        "package, or allow unprivileged user namespaces."
    )


def _check_profile(name: str, profile: Profile) -> SetupCheck:
    folder = data_folder(name)
    found = f"{name} ({profile.market()}); data in {folder}"
    if not folder.exists():
        if not _is_writable(folder):
            return SetupCheck("profile", "failed", f"{folder} cannot be made. Set CITEPANEL_HOME.")
        advice = "Not used yet: a new profile meets more walls, so run `citepanel browser login`."
        return SetupCheck("profile", "warning", f"{found}. {advice}")
    try:
        with locked_data_folder(folder):
            return SetupCheck("profile", "ok", found)
    except InputError as error:
        return SetupCheck("profile", "failed", str(error))


def _check_browser(profile: Profile) -> Iterator[SetupCheck]:
    try:
        browser = working_browser(profile)
    except InputError as error:
        yield SetupCheck("browser", "failed", str(error))
        yield _check_display(None)
        return
    yield SetupCheck("browser", "ok", f"{browser.version} at {browser.program}")
    if not browser.sandboxed:
        yield SetupCheck("sandbox", "warning", _sandbox_warning())
    yield _check_display(profile)


def _check_display(profile: Profile | None) -> SetupCheck:
    """Checks for a display. Given a profile whose browser works, it really opens a window."""
    if not has_display():
        remedy = "Use `run --headless`, which meets more walls, or run under xvfb-run."
        return SetupCheck("display", "warning", f"{NO_DISPLAY} {remedy}")
    if profile is None:
        return SetupCheck("display", "warning", "No window was tried, since no browser works.")
    try:
        working_browser(profile, headless=False)
    except InputError as error:
        return SetupCheck("display", "failed", str(error))
    return SetupCheck("display", "ok", "The browser can open a window.")


def _check_disk(study: Path) -> SetupCheck:
    folder = nearest_existing(study)
    if not _is_writable(folder):
        return SetupCheck(
            "disk", "failed", f"{folder} cannot be written to. Use --study elsewhere."
        )
    free = shutil.disk_usage(folder).free
    room = f"{free // MEGABYTE:,} MB free in {folder}: about {free // BYTES_PER_TRIAL:,} trials."
    if free < _ENOUGH_ROOM:
        return SetupCheck("disk", "failed", f"{room} Free some space, or use --study elsewhere.")
    return SetupCheck("disk", "ok", room)


def _is_writable(path: Path) -> bool:
    folder = nearest_existing(path)
    return folder.is_dir() and os.access(folder, os.W_OK)
