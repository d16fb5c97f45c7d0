"""Reading a study's rows, which needs no browser."""

import warnings
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from capture.study.folder import Study, open_study
from capture.study.ledger import Doubts, ledgers_in, read_ledger
from capture.study.likeness import rule_doubts
from capture.study.rows import Row, rows_from
from capture.study.timeline import read_timeline


def read_rows(
    study: str | PathLike[str] = ".", window: str | None = None, *, all_attempts: bool = False
) -> list[Row]:
    """The attempt that counts for each trial, or every attempt, by window and then as captured.

    Gives a `UserWarning` if a ledger has been edited, cut short or removed, if the windows'
    names and dates disagree, if the rows were read by different rules or by an outdated revision,
    or if any has a mismatch.
    """
    notes: list[str] = []
    rows = study_rows(open_study(Path(study)), window, notes.append, all_attempts=all_attempts)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return rows


def study_rows(
    study: Study, window: str | None, warn: Callable[[str], None], *, all_attempts: bool
) -> list[Row]:
    doubts, timeline = Doubts(), read_timeline(study)
    for warning in timeline.warnings:
        warn(warning)
    rows = window_rows(study, study.chosen_windows(window), doubts)
    rows.sort(key=lambda row: timeline.place(row.window))
    counting = [row for row in rows if row.counted]
    for warning in [*doubts.warnings(), *reading_doubts(counting)]:
        warn(warning)
    return rows if all_attempts else counting


def window_rows(study: Study, windows: list[str], doubts: Doubts) -> list[Row]:
    """Of every attempt."""
    paths = [path for name in windows for path in study.window_ledgers(name)]
    paths += ledgers_in(study.resolutions)
    return rows_from(record for path in paths for record in read_ledger(path, doubts))


def reading_doubts(rows: list[Row]) -> list[str]:
    """What any figure made from these rows must be given with."""
    doubts = rule_doubts((row.window, row.engine, row.stamp) for row in rows)
    if short := sum(row.is_short for row in rows):
        doubts.append(
            f"In {short:,} of {len(rows):,} rows, the citations do not match the page's signs of "
            "sources, and may be wrong. See their `mismatch`, and `citepanel status`."
        )
    return doubts
