"""Reading and writing files that Excel or a sync client may be holding for a moment."""

import os
import secrets
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import platformdirs
from filelock import FileLock, Timeout

from capture.errors import InputError

_WAITS = (0.1, 0.3, 0.6, 1.0)

T = TypeVar("T")


def read_limited(path: Path, what: str, limit: int) -> bytes:
    def read() -> bytes:
        with path.open("rb") as file:
            return file.read(limit + 1)

    if path.is_dir():
        raise InputError(f"The {what} {path} is a folder. Name a file.")
    try:
        data = patiently(read)
    except FileNotFoundError:
        raise InputError(f"The {what} {path} does not exist. {_near_miss(path)}") from None
    except OSError as error:
        raise InputError(
            f"The {what} {path} cannot be read ({error.strerror}). "
            "Close any program that has it open, and check its permissions."
        ) from None
    if len(data) > limit:
        raise InputError(f"The {what} {path} is larger than the limit of {limit // 10**6} MB.")
    return data


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    """After a crash, the file is either as it was or whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        patiently(lambda: draft.replace(path))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a new file's name outlast a power cut. Windows neither needs nor allows this."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError:
            pass  # Some network file systems cannot sync a folder.
        finally:
            os.close(descriptor)


def nearest_existing(path: Path) -> Path:
    path = path.absolute()
    return next(folder for folder in (path, *path.parents) if folder.exists())


def patiently(action: Callable[[], T]) -> T:
    for wait in _WAITS:
        try:
            return action()
        except PermissionError:
            time.sleep(wait)
    return action()


def _near_miss(path: Path) -> str:
    """Notepad adds .txt to a name, and Explorer then hides it."""
    with_txt = Path(f"{path}.txt")
    return f"There is a {with_txt.name}: rename it." if with_txt.is_file() else "Check the name."


# JOINED: Locks that the system releases when their process dies, so that none is ever stale.

_LOOK_TAKES = 0.5
"""Seconds to wait, since `holder_of` takes a free lock for an instant."""


@contextmanager
def locked(path: Path, refusal: Callable[[str], InputError]) -> Iterator[None]:
    """`refusal` is given a description of whoever holds the lock already."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=_LOOK_TAKES)
    except Timeout:
        raise refusal(_described(path)) from None
    try:
        since = f"{datetime.now().astimezone():%Y-%m-%d %H:%M}"
        holder = f"process {os.getpid()} on {socket.gethostname()}, since {since}"
        with suppress(OSError):  # The lock holds without it.
            _card(path).write_text(holder, "utf-8")
        yield
    finally:
        with suppress(OSError):
            _card(path).unlink()
        lock.release()


def holder_of(path: Path) -> str | None:
    """Who holds the lock now, if anyone. Writes nothing, unless a holder left a trace."""
    if not _card(path).exists():
        return None
    try:
        with FileLock(path).acquire(blocking=False):
            return None
    except Timeout:
        return _described(path)
    except OSError:  # A study that may only be read.
        return None


def _card(path: Path) -> Path:
    """A file of its own, because Windows lets nobody read a locked one."""
    return path.with_suffix(".holder")


def _described(path: Path) -> str:
    with suppress(OSError):
        if holder := _card(path).read_text("utf-8", errors="replace"):
            return f"another citepanel command ({holder})"
    return "another citepanel command"


# JOINED: The user's own folder, outside any study, for Chromium's data and personal profiles.


def home_folder() -> Path:
    if chosen := os.environ.get("CITEPANEL_HOME"):
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("citepanel", appauthor=False)
