"""Locks that the system releases when their process dies, so that none is ever stale."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from capture.errors import InputError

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
