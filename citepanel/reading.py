"""Reading a study's rows, which needs no browser."""

import warnings
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from capture.study.folder import Study, open_study
from capture.study.ledger import Doubts, ledgers_in, read_ledger
from capture.study.rows import Row, rows_from


def read_rows(
    study: str | PathLike[str] = ".", window: str | None = None, *, all_attempts: bool = False
) -> list[Row]:
    """The attempt that counts for each trial, or every attempt, in the order of capture.

    Gives a `UserWarning` if a ledger has been edited, cut short or removed.
    """
    notes: list[str] = []
    rows = study_rows(open_study(Path(study)), window, notes.append, all_attempts=all_attempts)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return rows


def study_rows(
    study: Study, window: str | None, warn: Callable[[str], None], *, all_attempts: bool
) -> list[Row]:
    doubts = Doubts()
    paths = [path for name in study.chosen_windows(window) for path in study.window_ledgers(name)]
    paths += ledgers_in(study.resolutions)
    rows = rows_from(record for path in paths for record in read_ledger(path, doubts))
    for warning in doubts.warnings():
        warn(warning)
    return [row for row in rows if all_attempts or row.counted]
