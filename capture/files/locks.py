"""Locks that the system releases when their process dies, so that none is ever stale."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from capture.errors import InputError

_LOCK_WAIT_SECONDS = 0.5
"""The time to wait for a lock, since `lock_holder` takes a free lock for an instant."""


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


def locked_or_wait(path: Path, activity: str) -> AbstractContextManager[None]:
    """Hold a lock, or else ask the user to wait. `activity` says what its holder is doing."""
    return locked(path, lambda holder: InputError(f"{activity} by {holder}. Wait for that."))


def lock_holder(path: Path) -> str | None:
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
