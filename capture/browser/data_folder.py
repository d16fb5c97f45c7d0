"""The Chromium data that goes with a profile: private to the user, and used by one process."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from capture.errors import InputError
from capture.home import home_folder

_PRIVATE = 0o700


def data_folder(profile: str, home: Path | None = None) -> Path:
    return (home or home_folder()) / "browsers" / profile


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """The system releases the lock if this process dies, so it is never stale."""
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
    holder = folder / "citepanel.pid"
    lock = FileLock(folder / "citepanel.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        process = ""
        with suppress(OSError):
            process = f" (process {holder.read_text('ascii', errors='replace')})"
        raise in_use(folder, f"another citepanel command{process}") from None
    try:
        _check_not_open_elsewhere(folder)
        holder.write_text(str(os.getpid()), "ascii")
        yield
    finally:
        lock.release()


def in_use(folder: Path, by: str) -> InputError:
    return InputError(
        f"The profile {folder.name} is in use by {by}. "
        "Wait for that to finish or close it, or choose another profile with --profile."
    )


def _check_not_open_elsewhere(folder: Path) -> None:
    """Chromium clears its own dead locks, but hangs on one that names another machine."""
    link = folder / "SingletonLock"
    if not link.is_symlink():
        return
    host = str(link.readlink()).rpartition("-")[0]
    if host != socket.gethostname():
        raise InputError(
            f"The profile {folder.name} is in use by a browser on the machine {host}. "
            f"Close it there. If none is running, or this machine was renamed, delete {link}."
        )
