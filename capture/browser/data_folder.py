"""A profile's folder of Chromium data, which is private to the user and used by one process."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil

from capture.errors import InputError
from capture.files.access import home_folder
from capture.files.locks import locked

OWN_DATA = "your own browser's cookies and history, so answers may be personalised"
_PRIVATE = 0o700
_CLOSING_SECONDS = 4
"""A browser whose run was just killed takes a moment to follow it."""
_EVERYDAY_FOLDERS = (
    "*/User Data",
    ".config/google-chrome*",
    ".config/chromium",
    ".config/microsoft-edge*",
    "Application Support/Google/Chrome*",
    "Application Support/Chromium",
    "Application Support/Microsoft Edge*",
)


def data_folder(profile: str, home: Path | None = None) -> Path:
    return (home or home_folder()) / "browsers" / profile


@contextmanager
def locked_data_folder(folder: Path) -> Iterator[None]:
    """Creates the folder if need be, and locks it. Raises `InputError` if it cannot be used."""
    if any(map(folder.resolve().match, _EVERYDAY_FOLDERS)):
        raise InputError(
            f"{folder} leads to a browser's everyday data, which Chrome lets no program drive. "
            "Remove the link, and sign in with `citepanel browser login` or use --attach."
        )
    try:
        folder.parent.mkdir(mode=_PRIVATE, parents=True, exist_ok=True)
        folder.mkdir(mode=_PRIVATE, exist_ok=True)
        if os.name == "posix":
            folder.chmod(_PRIVATE)
    except OSError as error:
        raise InputError(
            f"The browser's data cannot be kept in {folder} ({error.strerror}). "
            "Set CITEPANEL_HOME to a folder of your own."
        ) from None
    with locked(folder / "citepanel.lock", partial(in_use_error, folder)):
        _check_not_open_elsewhere(folder)
        yield


def in_use_error(folder: Path, user: str) -> InputError:
    return InputError(
        f"The profile {folder.name} is in use by {user}. "
        "Wait for that to finish or close it, or choose another profile with --profile."
    )


def _check_not_open_elsewhere(folder: Path) -> None:
    """Raises `InputError` if a browser has the folder open.

    Chromium clears its own dead locks, but hangs on a lock that names another machine.
    """
    link = folder / "SingletonLock"
    if not link.is_symlink():
        return
    host, _, pid = str(link.readlink()).rpartition("-")
    if host != socket.gethostname():
        raise InputError(
            f"The profile {folder.name} is in use by a browser on the machine {host}. "
            f"Close it there. If none is running, or this machine was renamed, delete {link}."
        )
    deadline = time.monotonic() + _CLOSING_SECONDS
    while pid.isdecimal() and _process_has_open(int(pid), folder):
        if time.monotonic() > deadline:
            raise in_use_error(folder, f"an open browser (process {pid})")
        time.sleep(0.1)


def _process_has_open(pid: int, folder: Path) -> bool:
    """Whether the process uses the folder. After a restart, its id may be another program's."""
    with suppress(psutil.Error):
        return str(folder) in " ".join(psutil.Process(pid).cmdline())
    return False
