"""Attempts joined to their readings, and which attempt counts for each trial."""

from collections import defaultdict
from collections.abc import Iterable

from pydantic import Field

from capture.study.records import (
    Attempt,
    Ending,
    Facts,
    Reading,
    Record,
    Resolution,
    Selection,
    TrialKey,
)
from extractors.extraction import Extraction, unread
from extractors.normaliser import clean_url, site_of
from extractors.outcomes import Engine, Outcome, Status
from extractors.results import Citation, merged

_OUTCOME_OF_ENDING = {
    Ending.TIMED_OUT: Outcome.INCOMPLETE,
    Ending.CUT: Outcome.INCOMPLETE,
    Ending.REFUSED: Outcome.WALLED,
    Ending.FAILED: Outcome.ERROR,
}


class Row(Extraction, Facts):
    """An attempt joined to its selected reading."""

    status: Status = Field(description="`completed`, `no-answer` or `error`")
    counted: bool = Field(description="Whether this is the attempt that counts for its trial")


def join(attempt: Attempt, reading: Extraction | None) -> Row:
    reading = reading or unread("the page is saved but not yet read; run the window again")
    outcome, reason = reading.outcome, reading.reason
    # A wall or an error notice on the page explains a bad ending; nothing else overrides one.
    explained = outcome is Outcome.WALLED or (
        outcome is Outcome.ERROR and attempt.ending in (Ending.TIMED_OUT, Ending.CUT)
    )
    if attempt.ending is not Ending.FINISHED and not explained:
        outcome, reason = _OUTCOME_OF_ENDING[attempt.ending], attempt.ending_reason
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
    for record in records:
        match record:
            case Attempt():
                attempts[record.attempt_id] = record
            case Reading():
                readings[record.attempt_id].append(record)
            case Resolution(url=str()):
                resolutions.append(record)
            case Selection():
                selections.append(record)
    destinations = {r.raw_url: r.url for r in sorted(resolutions, key=lambda r: r.resolved_at)}
    rules: dict[tuple[str, Engine], str] = {
        (s.window, s.engine): s.rule for s in sorted(selections, key=lambda s: s.selected_at)
    }
    rows = []
    for attempt in sorted(attempts.values(), key=lambda attempt: attempt.started_at):
        reading = _selected(
            readings[attempt.attempt_id], rules.get((attempt.window, attempt.engine))
        )
        rows.append(_resolved(join(attempt, reading), destinations))
    return _with_counted(rows)


def by_trial(rows: Iterable[Row]) -> dict[TrialKey, list[Row]]:
    trials: defaultdict[TrialKey, list[Row]] = defaultdict(list)
    for row in rows:
        trials[row.key].append(row)
    # By number first: clocks are put back, and differ between machines.
    return {key: sorted(tries, key=lambda row: row.attempt) for key, tries in trials.items()}


def _selected(readings: list[Reading], rule: str | None) -> Reading | None:
    """The selected rule's latest reading, or else the one made at capture."""
    readings = sorted(readings, key=lambda reading: reading.read_at)
    chosen = [reading for reading in readings if rule and reading.rule == rule]
    return chosen[-1] if chosen else next(iter(readings), None)


def _resolved(row: Row, destinations: dict[str, str | None]) -> Row:
    def followed(citation: Citation) -> Citation:
        url = None if citation.url else clean_url(destinations.get(citation.raw_url) or "")
        return citation.model_copy(update={"url": url, "site": site_of(url)}) if url else citation

    if not destinations:
        return row
    citations = {citation.key: followed(citation) for citation in row.citations}
    keys = {key: citation.key for key, citation in citations.items()}
    passages = [passage.rekeyed(keys) for passage in row.passages]
    return row.model_copy(update={"citations": merged(citations.values()), "passages": passages})


def _with_counted(rows: list[Row]) -> list[Row]:
    """The earliest attempt that may not be retried counts, or else the last."""
    counted = {
        next((row for row in tries if not row.outcome.may_be_retried), tries[-1]).attempt_id
        for tries in by_trial(rows).values()
    }
    return [
        row if row.attempt_id in counted else row.model_copy(update={"counted": False})
        for row in rows
    ]
