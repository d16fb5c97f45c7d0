"""Attempts joined to their readings, with redirects replaced by their destinations."""

from collections import defaultdict
from collections.abc import Iterable

from pydantic import Field

from capture.study.counting import (
    counted,
    forced_outcome,
    in_order,
    is_doubtful,
    selected,
    selected_rules,
)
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
from capture.study.resolutions import destinations
from extractors.extraction import Extraction, unread
from extractors.normaliser import site_of
from extractors.outcomes import Status
from extractors.results import Citation, Place, merged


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
