"""Reading a study's rows, which needs no browser."""

import unicodedata
from os import PathLike
from pathlib import Path

from capture.errors import InputError
from capture.study.folder import open_study
from capture.study.rows import Row, rows_from


def read_rows(
    study: str | PathLike[str] = ".", window: str | None = None, *, all_attempts: bool = False
) -> list[Row]:
    """The attempt that counts for each trial, or every attempt, in the order of capture."""
    opened = open_study(Path(study))
    rows = [row for row in rows_from(opened.records()) if all_attempts or row.counted]
    if window is None:
        return rows
    window = unicodedata.normalize("NFC", window)
    windows = opened.windows()
    if window not in windows:
        known = f"Choose from {', '.join(windows)}." if windows else "It has none yet."
        raise InputError(f"The study has no window called {window}. {known}")
    return [row for row in rows if row.window == window]
