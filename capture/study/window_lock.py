"""One command at a time writes to a window."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from capture.errors import InputError
from capture.files.locks import lock_holder, locked
from capture.study.folder import Study


def window_held(study: Study, window: str) -> AbstractContextManager[None]:
    return locked(_path(study, window), partial(_refusal, window))


def window_holder(study: Study, window: str) -> str | None:
    return lock_holder(_path(study, window))


def check_not_held(study: Study, window: str) -> None:
    """Refuses a held window before a browser starts. Only `window_held` is safe from a race."""
    if holder := window_holder(study, window):
        raise _refusal(window, holder)


def _path(study: Study, window: str) -> Path:
    return study.locks / f"window-{window.casefold()}.lock"


def _refusal(window: str, holder: str) -> InputError:
    return InputError(f"Window {window} is in use by {holder}. Wait for that, or stop it.")
