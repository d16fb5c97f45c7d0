"""Reading and writing files that Excel or a sync client may be holding for a moment."""

import os
import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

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
