"""Checks of the browser, the display, the profile and the disk, each with its remedy."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from capture.browser.data_folder import OWN_DATA, data_folder, held
from capture.browser.driver import Browser
from capture.browser.launch import working_browser
from capture.browser.machine import NO_DISPLAY, has_display, is_root
from capture.errors import InputError
from capture.files.access import nearest_existing
from capture.profile import Profile
from capture.study.evidence import BYTES_PER_TRIAL, MEGABYTE
from capture.study.folder import Study

_ENOUGH_ROOM = 500 * MEGABYTE


@dataclass(frozen=True, slots=True)
class Check:
    subject: str
    state: Literal["ok", "warning", "failed"]
    message: str


def examine(study: Path, profile_name: str | None) -> Iterator[Check]:
    try:
        name, profile = Study(study).profile(profile_name)
    except InputError as error:
        yield Check("profile", "failed", str(error))
        profile = Profile(gl="my")  # Any market will do for trying the browser.
    else:
        yield _data(name, profile)
    yield from _browser(profile)
    yield _disk(study)


def browser_checks(browser: Browser, folder: Path, *, is_new: bool) -> tuple[str, str, list[str]]:
    """For a run's pre-flight: the browser, whose data it has, and any warnings."""
    shown = f"{browser.version}, {'headless' if browser.headless else 'in a window'}"
    if browser.attached:
        return shown, OWN_DATA, []
    data = f"{folder} (new, so it may meet more walls)" if is_new else str(folder)
    return shown, data, [] if browser.sandboxed else [_sandbox_warning()]


def _sandbox_warning() -> str:
    if is_root():
        return "Chromium's sandbox cannot run as root. An ordinary account is safer."
    return (
        "Chromium's sandbox cannot run here, so it is off. Install Google Chrome from its own "
        "package, or allow unprivileged user namespaces."
    )


def _data(name: str, profile: Profile) -> Check:
    folder = data_folder(name)
    found = f"{name} ({profile.market()}); data in {folder}"
    if not folder.exists():
        if not _is_writable(folder):
            return Check("profile", "failed", f"{folder} cannot be made. Set CITEPANEL_HOME.")
        advice = "Not used yet: a new profile meets more walls, so run `citepanel browser login`."
        return Check("profile", "warning", f"{found}. {advice}")
    try:
        with held(folder):
            return Check("profile", "ok", found)
    except InputError as error:
        return Check("profile", "failed", str(error))


def _browser(profile: Profile) -> Iterator[Check]:
    try:
        browser = working_browser(profile)
    except InputError as error:
        yield Check("browser", "failed", str(error))
        yield _display(None)
        return
    yield Check("browser", "ok", f"{browser.version} at {browser.program}")
    if not browser.sandboxed:
        yield Check("sandbox", "warning", _sandbox_warning())
    yield _display(profile)


def _display(profile: Profile | None) -> Check:
    """With a profile, whose browser works, a window is really opened."""
    if not has_display():
        remedy = "Use `run --headless`, which meets more walls, or run under xvfb-run."
        return Check("display", "warning", f"{NO_DISPLAY} {remedy}")
    if profile is None:
        return Check("display", "warning", "Not tried, for want of a browser.")
    try:
        working_browser(profile, headless=False)
    except InputError as error:
        return Check("display", "failed", str(error))
    return Check("display", "ok", "The browser can open a window.")


def _disk(study: Path) -> Check:
    folder = nearest_existing(study)
    if not _is_writable(folder):
        return Check("disk", "failed", f"{folder} cannot be written to. Use --study elsewhere.")
    free = shutil.disk_usage(folder).free
    room = f"{free // MEGABYTE:,} MB free in {folder}: about {free // BYTES_PER_TRIAL:,} trials."
    if free < _ENOUGH_ROOM:
        return Check("disk", "failed", f"{room} Free some space, or use --study elsewhere.")
    return Check("disk", "ok", room)


def _is_writable(path: Path) -> bool:
    folder = nearest_existing(path)
    return folder.is_dir() and os.access(folder, os.W_OK)
