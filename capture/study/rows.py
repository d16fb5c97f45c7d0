"""A study's rows: each attempt joined to its selected reading, a window at a time.

This is the only join of a window's records. Every command that needs an outcome, a trial's
attempts or a citation's destination gets it here, so no two of them can disagree.
"""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Self, TypeVar

from pydantic import Field

from capture.garbage import collection_paused
from capture.study.counting import (
    AttemptResult,
    counted,
    in_order,
    may_be_retried,
    selected,
    selected_rules,
)
from capture.study.evidence import Evidence
from capture.study.folder import Study, open_study, window_of_folder
from capture.study.ledger import LedgerFlaws, read_ledger, stated_window
from capture.study.openings import Opening, openings
from capture.study.records import (
    Attempt,
    AttemptFields,
    Ending,
    Header,
    Reading,
    Record,
    Selection,
    Start,
    Started,
    TrialKey,
)
from capture.study.redirects import read_destinations
from capture.study.rule_comparison import ReadBy, rule_change_warnings
from capture.study.timeline import Timeline, read_timeline
from capture.vendors.errors import is_unpaid
from extractors.citations import Citation, OrganicResult, Place, merged
from extractors.extraction import Extraction, unread
from extractors.finding import Stamp
from extractors.normaliser import site_of
from extractors.outcomes import Engine, Outcome, Status
from extractors.ranks import ranked

_Link = TypeVar("_Link", Citation, OrganicResult)
_NOT_READ = unread("the page is saved but not yet read; run the window again")
_STATUSES = {outcome: outcome.status for outcome in Outcome}
_OUTCOME_OF_ENDING = {
    Ending.TIMED_OUT: Outcome.INCOMPLETE,
    Ending.CUT: Outcome.INCOMPLETE,
    Ending.REFUSED: Outcome.WALLED,
    Ending.FAILED: Outcome.ERROR,
}


class Row(Extraction, AttemptFields):
    """An attempt joined to its selected reading."""

    status: Status = Field(
        description="Which denominators the trial is in: `completed`, `no-answer` or `error`"
    )
    counted: bool = Field(description="Whether this is the attempt that counts for its trial")
    ranked_against: str | None = Field(
        None,
        description="The attempt whose `organic` gives each citation's `organic_rank`: this one, "
        "or for AI Mode the results page of the same prompt, window and profile. If it is null, "
        "no rank is known",
    )

    @property
    def has_mismatch(self) -> bool:
        """Whether the row is in the figures although it has a mismatch."""
        return self.mismatch is not None and self.status is not Status.ERROR

    @property
    def is_misread(self) -> bool:
        """Whether the rule may be at fault: it has a mismatch, or made nothing of a whole page."""
        if self.outcome is Outcome.INCOMPLETE and self.page_type == "json":
            return False  # The response itself says that it is incomplete.
        made_nothing = self.outcome in (Outcome.UNRECOGNISED, Outcome.INCOMPLETE)
        return self.has_mismatch or (made_nothing and self.ending is Ending.FINISHED)


_NO_VALUES = dict.fromkeys(Row.model_fields)
_ROW_FIELDS = set(Row.model_fields)
_NOT_IN_ROW = {*Attempt.model_fields, *Reading.model_fields} - {*Row.model_fields}


def join(attempt: Attempt, reading: Extraction | None, opening: Opening | None = None) -> Row:
    """Makes an attempt's row, as if it were the one that counts for its trial."""
    reading = reading or _NOT_READ
    fields = {**_NO_VALUES, **vars(attempt), **vars(reading)}
    for name in _NOT_IN_ROW:
        fields.pop(name, None)
    if forced := _forced_outcome(attempt.ending, reading.outcome):
        fields |= {"outcome": forced, "reason": attempt.ending_reason}
    if attempt.signed_in or reading.signed_in is None:
        fields["signed_in"] = attempt.signed_in
    # The attempt's own machine may not have known that another had opened the window earlier.
    if opening and attempt.started_at > opening.deadline:
        fields["late"] = True
    fields["status"], fields["counted"] = _STATUSES[fields["outcome"]], True
    if reading.organic is not None and fields["status"] is not Status.ERROR:
        fields["ranked_against"] = attempt.attempt_id
    # The records are validated already, so the row is filled as unpickling would fill it.
    row = Row.__new__(Row)
    row.__setstate__(
        {
            "__dict__": fields,
            "__pydantic_fields_set__": _ROW_FIELDS,
            "__pydantic_extra__": None,
            "__pydantic_private__": None,
        }
    )
    return row


def _forced_outcome(ending: Ending, read: Outcome) -> Outcome | None:
    """Returns the outcome that a bad ending imposes, unless the page itself explains the ending."""
    if ending is Ending.FINISHED or read is Outcome.WALLED:
        return None
    is_explained = read is Outcome.ERROR and ending in (Ending.TIMED_OUT, Ending.CUT)
    return None if is_explained else _OUTCOME_OF_ENDING[ending]


def with_destinations(row: Row, destinations: Mapping[str, str]) -> Row:
    """Returns the row with each redirect that has been followed replaced by its destination."""

    def followed(link: _Link) -> _Link:
        url = None if link.url else destinations.get(link.raw_url)
        return link.model_copy(update={"url": url, "site": site_of(url)}) if url else link

    def located(place: Place) -> Place:
        url = None if place.website else destinations.get(place.raw_website or "")
        return place.model_copy(update={"website": url}) if url else place

    opaque = (result.raw_url for result in row.organic or () if not result.url)
    if destinations.keys().isdisjoint(chain((link for link, _ in unresolved_links(row)), opaque)):
        return row
    citations = {citation.key: followed(citation) for citation in row.citations}
    keys = {key: citation.key for key, citation in citations.items()}
    organic = row.organic and [followed(result) for result in row.organic]
    parts = {
        "citations": ranked(merged(citations.values()), organic or ()),
        "organic": organic,
        "passages": [passage.rekeyed(keys) for passage in row.passages],
        "places": [located(place) for place in row.places],
    }
    return row.model_copy(update=parts)


def unresolved_links(row: Row) -> list[tuple[str, str | None]]:
    """Lists the row's links that have no address, each with the site that the page shows for it.

    The websites of Maps places are included. Ads are not, since a request would count as a click.
    """
    links = [(link.raw_url, link.site) for link in row.citations if link.raw_url and not link.url]
    websites = (place.raw_website for place in row.places if not place.website)
    return links + [(website, None) for website in websites if website]


@dataclass
class WindowRecords:
    """The records of a window's ledgers, sorted by kind. A copied ledger adds no attempt."""

    headers: list[Header] = field(default_factory=list)
    started: dict[str, Started] = field(default_factory=dict)
    """The loads that no attempt has followed."""
    attempts: dict[str, Attempt] = field(default_factory=dict)
    readings: dict[str, list[Reading]] = field(default_factory=dict)
    selections: list[Selection] = field(default_factory=list)
    header_of_attempt: dict[str, Header] = field(default_factory=dict)
    """The header of each attempt's ledger. Like the other mappings, it is keyed by attempt id."""

    def add_ledger(self, records: Iterable[Record]) -> None:
        header = None
        for record in records:
            if record.kind == "started" and record.attempt_id not in self.attempts:
                self.started[record.attempt_id] = record
            elif record.kind == "attempt":
                self.attempts[record.attempt_id] = record
                self.started.pop(record.attempt_id, None)
                if header:
                    self.header_of_attempt[record.attempt_id] = header
            elif record.kind == "reading":
                self.readings.setdefault(record.attempt_id, []).append(record)
            elif record.kind == "selection":
                self.selections.append(record)
            elif record.kind == "header":
                self.headers.append(header := record)

    @cached_property
    def selected_rules(self) -> dict[tuple[str, Engine], list[Stamp]]:
        """The rules that were selected for each window and engine, the latest first."""
        return selected_rules(self.selections)

    def selected_reading(self, attempt: Attempt) -> Reading | None:
        rules = self.selected_rules.get((attempt.window, attempt.engine), ())
        return selected(self.readings.get(attempt.attempt_id, ()), rules)


@dataclass(frozen=True)
class WindowRows:
    """The rows of a window's attempts, with what else its ledgers say of them."""

    rows: list[Row]
    """A row for every attempt, in the order of capture."""
    openings: dict[str, Opening]
    lost_loads: dict[TrialKey, list[Started]]
    """The loads that began and were never recorded, or that are still going on."""
    header_of_attempt: dict[str, Header]
    outcomes_as_read: dict[str, Outcome]
    """The outcome of each attempt's selected reading, whatever its ending, by attempt id."""
    evidence: Evidence
    flaws: LedgerFlaws

    @cached_property
    def trials(self) -> dict[TrialKey, list[Row]]:
        """The attempts of each trial that has any, in order."""
        return _by_trial(self.rows)

    def counted_rows(self) -> list[Row]:
        return [row for row in self.rows if row.counted]

    def is_read(self, row: Row) -> bool:
        return row.attempt_id in self.outcomes_as_read

    def unread_rows(self) -> list[Row]:
        """Lists the attempts whose run died between saving the page and reading it."""
        return [row for row in self.rows if row.page_sha256 and not self.is_read(row)]

    def server(self, row: Row) -> str | None:
        """Returns the address of the server that the attempt asked, unless it was imported."""
        header = self.header_of_attempt.get(row.attempt_id)
        return header.server(row.engine) if header else None

    def results(self, key: TrialKey) -> list[AttemptResult]:
        return [
            AttemptResult(row.outcome, self._is_unpaid(row)) for row in self.trials.get(key, ())
        ]

    def may_be_retried(self, key: TrialKey, max_attempts: int) -> bool:
        return may_be_retried(self.results(key), max_attempts)

    def with_destinations(self, destinations: Mapping[str, str]) -> Self:
        if not destinations:
            return self
        with collection_paused():
            return replace(self, rows=[with_destinations(row, destinations) for row in self.rows])

    def with_ranks(self) -> Self:
        """Sets each AI Mode answer against the results page of the same prompt and profile.

        That is the page of the same draw, or else the earliest that has a list.
        """
        pages: dict[tuple[str, str], dict[int, Row]] = {}
        for row in self.rows:
            if row.ranked_against and row.counted:
                pages.setdefault((row.prompt_id, row.profile), {})[row.draw] = row

        def against_page(row: Row) -> Row:
            is_ranked = row.engine is Engine.AI_MODE and row.status is not Status.ERROR
            if not (draws := is_ranked and pages.get((row.prompt_id, row.profile))):
                return row
            page = draws.get(row.draw) or next(iter(draws.values()))
            citations = ranked(row.citations, page.organic or ())
            changes = {"citations": citations, "ranked_against": page.attempt_id}
            return row.model_copy(update=changes)

        with collection_paused():
            return replace(self, rows=list(map(against_page, self.rows))) if pages else self

    def without_current_loads(self) -> Self:
        """Leaves out each lane's latest load, which is not lost while the window is being run."""
        loads = chain[Start](*self.lost_loads.values(), self.rows)
        by_time = sorted(loads, key=lambda load: load.started_at)
        current = {load.engine.lane: load.attempt_id for load in by_time}.values()
        lost = {
            key: [load for load in loads if load.attempt_id not in current]
            for key, loads in self.lost_loads.items()
        }
        return replace(self, lost_loads=lost)

    def _is_unpaid(self, row: Row) -> bool:
        """Looks in the saved error, since a row's reason is cut short and names no quota."""
        if row.outcome is not Outcome.ERROR or row.engine.is_surface:
            return False
        body = self.evidence.intact_page(row.page_sha256) if row.page_sha256 else None
        return is_unpaid(row.engine, body, row.http_status, row.ending_reason)


def join_window(records: WindowRecords, evidence: Evidence, flaws: LedgerFlaws) -> WindowRows:
    """Joins a window's records. Redirects are left as the pages have them."""
    opened = openings(records.headers)
    attempts = sorted(records.attempts.values(), key=lambda attempt: attempt.started_at)
    rows, outcomes_as_read = [], {}
    for attempt in attempts:
        if reading := records.selected_reading(attempt):
            outcomes_as_read[attempt.attempt_id] = reading.outcome
        rows.append(join(attempt, reading, opened.get(attempt.window)))
    retried = (own for own in _by_trial(rows).values() if len(own) > 1)
    uncounted = {row.attempt_id for own in retried for row in own if row is not counted(own)}
    lost_loads: dict[TrialKey, list[Started]] = {}
    for load in records.started.values():
        lost_loads.setdefault(load.key, []).append(load)
    return WindowRows(
        rows=[
            row.model_copy(update={"counted": False}) if row.attempt_id in uncounted else row
            for row in rows
        ],
        openings=opened,
        lost_loads=lost_loads,
        header_of_attempt=records.header_of_attempt,
        outcomes_as_read=outcomes_as_read,
        evidence=evidence,
        flaws=flaws,
    )


def _by_trial(rows: list[Row]) -> dict[TrialKey, list[Row]]:
    trials: dict[TrialKey, list[Row]] = {}
    for row in rows:
        earlier = trials.get(key := row.key)
        trials[key] = in_order([*earlier, row]) if earlier else [row]
    return trials


def read_records(paths: Iterable[Path], flaws: LedgerFlaws, *, check_seals: bool) -> WindowRecords:
    records = WindowRecords()
    with collection_paused():
        for path in paths:
            records.add_ledger(read_ledger(path, flaws, check_seals=check_seals))
    return records


def read_window(study: Study, window: str) -> WindowRows:
    """Reads how far a window has come. No seal is checked, and no redirect is replaced."""
    return _joined(study, study.window_ledgers(window), LedgerFlaws(), check_seals=False)


def read_windows(
    study: Study, windows: Iterable[str], flaws: LedgerFlaws, timeline: Timeline
) -> Iterator[WindowRows]:
    """Yields the rows that figures are made from, a window at a time, the earliest first.

    Every seal is checked, and redirects are replaced by their destinations. AI Mode's citations
    are not ranked until `with_ranks` is called.
    """
    ledgers = ledgers_by_window(path for name in windows for path in study.window_ledgers(name))
    destinations = read_destinations(study, flaws)
    for name in timeline.in_order(sorted(ledgers)):
        yield _joined(study, ledgers[name], flaws, check_seals=True).with_destinations(destinations)


def ledgers_by_window(paths: Iterable[Path]) -> dict[str, list[Path]]:
    """Groups ledgers by the window that they state, so that a copied folder counts only once."""
    ledgers = defaultdict(list)
    for path in paths:
        ledgers[stated_window(path) or window_of_folder(path.parent)].append(path)
    return ledgers


def _joined(
    study: Study, paths: list[Path], flaws: LedgerFlaws, *, check_seals: bool
) -> WindowRows:
    with collection_paused():
        records = read_records(paths, flaws, check_seals=check_seals)
        return join_window(records, study.evidence, flaws)


def window_rows(study: Study, window: str, flaws: LedgerFlaws) -> list[Row]:
    """Lists the row of every attempt in the window. AI Mode's citations are not ranked."""
    windows = read_windows(study, [window], flaws, Timeline())
    return [row for joined in windows for row in joined.rows]


def read_rows(
    study: str | PathLike[str] = ".", window: str | None = None, *, all_attempts: bool = False
) -> list[Row]:
    """Returns the attempt that counts for each trial, or every attempt, by window and by time.

    Gives a `UserWarning` if a ledger has been edited, cut short or removed, if the windows'
    names and dates disagree, if the rows were read by different rules or by an outdated revision,
    or if any has a mismatch.
    """
    messages: list[str] = []
    rows = list(iter_rows(study, window, all_attempts=all_attempts, warn=messages.append))
    for message in messages:
        warnings.warn(message, stacklevel=2)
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
    flaws, timeline = LedgerFlaws(), read_timeline(opened)
    for warning in timeline.warnings:
        warn(warning)
    read_by: dict[ReadBy, None] = {}
    trials = mismatches = 0
    windows = read_windows(opened, opened.chosen_windows(window), flaws, timeline)
    for joined in map(WindowRows.with_ranks, windows):
        for row in joined.rows:
            if row.counted:
                read_by[row.window, row.engine, row.stamp] = None
                trials, mismatches = trials + 1, mismatches + row.has_mismatch
            if row.counted or all_attempts:
                yield row
        del joined  # Otherwise it would be held while the next window is read.
    for warning in [*flaws.warnings(), *rule_change_warnings(read_by)]:
        warn(warning)
    if mismatches:
        warn(
            f"In {mismatches:,} of {trials:,} rows, the citations do not match the page's signs of "
            "sources, and may be wrong. See their `mismatch`, and `citepanel status`."
        )
