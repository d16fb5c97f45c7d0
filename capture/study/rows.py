"""Attempts joined to their readings, with redirects replaced by their destinations."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from os import PathLike
from pathlib import Path

from pydantic import Field

from capture.study.counting import (
    counted,
    forced_outcome,
    in_order,
    is_doubtful,
    selected,
    selected_rules,
)
from capture.study.folder import Study, open_study
from capture.study.ledger import Doubts, header_of, ledgers_in, read_ledger
from capture.study.openings import openings
from capture.study.records import (
    Attempt,
    Facts,
    Header,
    Reading,
    Record,
    Resolution,
    Selection,
    TrialKey,
)
from capture.study.redirects import destinations
from capture.study.rule_comparison import rule_doubts
from capture.study.timeline import read_timeline
from extractors.citations import Citation, Place, merged
from extractors.extraction import Extraction, unread
from extractors.normaliser import site_of
from extractors.outcomes import Status


class Row(Extraction, Facts):
    """An attempt joined to its selected reading."""

    status: Status = Field(description="`completed`, `no-answer` or `error`")
    counted: bool = Field(description="Whether this is the attempt that counts for its trial")

    @property
    def is_short(self) -> bool:
        """Whether it is in the figures, though it has a mismatch."""
        return self.mismatch is not None and self.status is not Status.ERROR

    @property
    def is_misread(self) -> bool:
        return self.is_short or is_doubtful(self.ending, self.outcome, self.page_type)


def join(attempt: Attempt, reading: Extraction | None) -> Row:
    reading = reading or unread("the page is saved but not yet read; run the window again")
    outcome, reason = reading.outcome, reading.reason
    if forced := forced_outcome(attempt.ending, outcome):
        outcome, reason = forced, attempt.ending_reason
    signs = [sign for sign in (attempt.signed_in, reading.signed_in) if sign is not None]
    return Row(
        **{**dict(attempt), **dict(reading)}
        | {"outcome": outcome, "reason": reason, "status": outcome.status, "counted": True}
        | {"signed_in": any(signs) if signs else None}
    )


def rows_from(records: Iterable[Record]) -> list[Row]:
    """A row for every attempt, in the order of capture."""
    attempts: dict[str, Attempt] = {}
    readings: defaultdict[str, list[Reading]] = defaultdict(list)
    resolutions: list[Resolution] = []
    selections: list[Selection] = []
    headers: list[Header] = []
    for record in records:
        match record:
            case Header():
                headers.append(record)
            case Attempt():
                attempts[record.attempt_id] = record
            case Reading():
                readings[record.attempt_id].append(record)
            case Resolution():
                resolutions.append(record)
            case Selection():
                selections.append(record)
    found, rules = destinations(resolutions), selected_rules(selections)
    opened, rows = openings(headers), []
    for attempt in sorted(attempts.values(), key=lambda attempt: attempt.started_at):
        # Its own machine may not have known that another had opened the window earlier.
        if attempt.window in opened and attempt.started_at > opened[attempt.window].deadline:
            attempt = attempt.model_copy(update={"late": True})
        rule = rules.get((attempt.window, attempt.engine), ())
        rows.append(_resolved(join(attempt, selected(readings[attempt.attempt_id], rule)), found))
    return _with_counted(rows)


def _resolved(row: Row, found: dict[str, str]) -> Row:
    def followed(citation: Citation) -> Citation:
        url = None if citation.url else found.get(citation.raw_url)
        return citation.model_copy(update={"url": url, "site": site_of(url)}) if url else citation

    def located(place: Place) -> Place:
        url = None if place.website else found.get(place.raw_website or "")
        return place.model_copy(update={"website": url}) if url else place

    if not found:
        return row
    citations = {citation.key: followed(citation) for citation in row.citations}
    keys = {key: citation.key for key, citation in citations.items()}
    parts = {
        "citations": merged(citations.values()),
        "passages": [passage.rekeyed(keys) for passage in row.passages],
        "places": [located(place) for place in row.places],
    }
    return row.model_copy(update=parts)


def _with_counted(rows: list[Row]) -> list[Row]:
    trials: defaultdict[TrialKey, list[Row]] = defaultdict(list)
    for row in rows:
        trials[row.key].append(row)
    counting = {counted(in_order(tries)).attempt_id for tries in trials.values()}
    return [
        row if row.attempt_id in counting else row.model_copy(update={"counted": False})
        for row in rows
    ]


# JOINED: Reading a study's rows, which needs no browser.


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


def iter_rows(
    study: str | PathLike[str] = ".",
    window: str | None = None,
    *,
    all_attempts: bool = False,
    warn: Callable[[str], None] = warnings.warn,
) -> Iterator[Row]:
    """Yields the rows of `read_rows`, holding one window in memory at a time.

    Warnings about the ledgers and the rules go to `warn` after the last row.
    """
    opened = open_study(Path(study))
    doubts, timeline = Doubts(), read_timeline(opened)
    for warning in timeline.warnings:
        warn(warning)
    paths: defaultdict[str, list[Path]] = defaultdict(list)
    for name in opened.chosen_windows(window):
        for path in opened.window_ledgers(name):
            paths[header.window if (header := header_of(path)) else name].append(path)
    resolutions = [r for path in ledgers_in(opened.resolutions) for r in read_ledger(path, doubts)]
    counting = []
    for name in timeline.in_order(paths):
        records = (record for path in paths[name] for record in read_ledger(path, doubts))
        for row in rows_from(chain(records, resolutions)):
            if row.counted:
                counting.append(
                    row.model_copy(update={"citations": [], "passages": [], "text": ""})
                )
            if row.counted or all_attempts:
                yield row
    for warning in [*doubts.warnings(), *reading_doubts(counting)]:
        warn(warning)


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
