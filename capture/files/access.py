"""Finding, reading and writing files, which Excel or a sync client may be holding for a moment."""

import os
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import platformdirs

from capture.errors import InputError

_RETRY_SECONDS = (0.1, 0.3, 0.6, 1.0)

T = TypeVar("T")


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
        data = retry_while_busy(read)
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


def write_atomically(
    path: Path,
    data: bytes | Iterable[bytes],
    mode: int = 0o666,
    *,
    explain: Callable[[OSError], Exception] = lambda error: error,
) -> None:
    """Write a file so that, after a crash or a failure, it is either as it was or complete.

    `explain` turns a failure to write into the error to raise. The data may come in pieces, and
    a failure to make the next piece is raised unchanged.
    """

    @contextmanager
    def writing(name: Path | None = None) -> Iterator[None]:
        """Explain a failure, under `name` instead of the draft's name, which no user knows."""
        try:
            yield
        except OSError as error:
            named = OSError(error.errno, error.strerror, str(name)) if name else error
            raise explain(named) from None

    with writing():
        path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    with writing(path):
        file = open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    try:
        for piece in [data] if isinstance(data, bytes) else data:
            with writing(path):
                file.write(piece)
        with writing(path):
            file.flush()
            os.fsync(file.fileno())
            file.close()
            retry_while_busy(lambda: draft.replace(path))
    finally:
        with suppress(OSError):  # On a full disk, closing fails just as the writing did.
            file.close()
        draft.unlink(missing_ok=True)
    with writing():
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


def retry_while_busy(action: Callable[[], T]) -> T:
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
