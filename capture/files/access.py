"""Finding, reading and writing files, which Excel or a sync client may be holding for a moment."""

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

_RETRY_SECONDS = (0.1, 0.3, 0.6, 1.0)

T = TypeVar("T")

_LOCK_WAIT_SECONDS = 0.5
"""The time to wait for a lock, since `lock_holder` takes a free lock for an instant."""


def read_limited(path: Path, what: str, limit: int) -> bytes:
    """Return a file's bytes, or raise an `InputError` if it is unreadable or over `limit` bytes.

    `what` is the noun that the message uses for the file, such as "panel".
    """

    def read() -> bytes:
        with path.open("rb") as file:
            return file.read(limit + 1)

    if path.is_dir():
        raise InputError(f"The {what} {path} is a folder. Name a file.")
    try:
        data = patiently(read)
    except FileNotFoundError:
        raise InputError(f"The {what} {path} does not exist. {_missing_file_hint(path)}") from None
    except OSError as error:
        raise InputError(
            f"The {what} {path} cannot be read ({error.strerror}). "
            "Close any program that has it open, and check its permissions."
        ) from None
    if len(data) > limit:
        raise InputError(f"The {what} {path} is larger than the limit of {limit // 10**6} MB.")
    return data


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write a file so that, after a crash, it is either as it was or complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        patiently(lambda: temporary.replace(path))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)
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


def patiently(action: Callable[[], T]) -> T:
    """Call `action`, and try again for two seconds while another program holds the file."""
    for wait in _RETRY_SECONDS:
        try:
            return action()
        except PermissionError:
            time.sleep(wait)
    return action()


def nearest_existing(path: Path) -> Path:
    """Return the path if it exists, or else its nearest parent that does."""
    path = path.absolute()
    return next(folder for folder in (path, *path.parents) if folder.exists())


def home_folder() -> Path:
    """Return the user's own folder, outside any study, for browser data and personal profiles."""
    if chosen := os.environ.get("CITEPANEL_HOME"):
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("citepanel", appauthor=False)


def _missing_file_hint(path: Path) -> str:
    """Return the remedy for a missing file.

    Notepad adds .txt to a name, and Explorer then hides it.
    """
    with_txt = Path(f"{path}.txt")
    return f"There is a {with_txt.name}: rename it." if with_txt.is_file() else "Check the name."


@contextmanager
def locked(path: Path, refusal: Callable[[str], InputError]) -> Iterator[None]:
    """Hold a lock that the system releases if the process dies, so that it is never stale.

    If the lock is held already, this raises the error that `refusal` makes from a description of
    the holder.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=_LOCK_WAIT_SECONDS)
    except Timeout:
        raise refusal(_describe_holder(path)) from None
    try:
        since = f"{datetime.now().astimezone():%Y-%m-%d %H:%M}"
        holder = f"process {os.getpid()} on {socket.gethostname()}, since {since}"
        with suppress(OSError):  # The lock holds even without a holder file.
            _holder_file(path).write_text(holder, "utf-8")
        yield
    finally:
        with suppress(OSError):
            _holder_file(path).unlink()
        lock.release()


def holder_of(path: Path) -> str | None:
    """Return a description of the command that holds a lock now, or None if the lock is free.

    Nothing is written, unless a holder has left its holder file behind.
    """
    if not _holder_file(path).exists():
        return None
    try:
        with FileLock(path).acquire(blocking=False):
            return None
    except Timeout:
        return _describe_holder(path)
    except OSError:  # The study may be read-only.
        return None


def _holder_file(path: Path) -> Path:
    """Return the file that describes a lock's holder.

    It is apart from the lock file, because Windows lets nobody read a locked file.
    """
    return path.with_suffix(".holder")


def _describe_holder(path: Path) -> str:
    with suppress(OSError):
        if holder := _holder_file(path).read_text("utf-8", errors="replace"):
            return f"another citepanel command ({holder})"
    return "another citepanel command"
