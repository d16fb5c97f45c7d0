"""Where each window of a study stands."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime

from capture.study.counting import counted, may_be_retried
from capture.study.folder import Study
from capture.study.openings import Opening, openings
from capture.study.records import Header, TrialKey, now
from capture.study.redirects import destinations, opaque_links, read_resolutions, still_to_follow
from capture.study.rule_comparison import rule_doubts
from capture.study.standing import Standing, read_standing
from capture.study.timeline import Timeline, study_dates, timeline_of
from capture.study.window_lock import window_holder
from extractors.finding import Stamp
from extractors.outcomes import Engine, Outcome, Status

# JOINED: A window in numbers, for each profile and engine.


@dataclass(slots=True)
class Tally:
    window: str
    profile: str
    engine: Engine
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    """Of the attempt that counts for each trial."""
    remaining: int = 0
    retryable: int = 0
    lost_loads: int = 0
    late: int = 0
    imported: int = 0
    citations: int = 0
    """Of completed trials."""
    unresolved: int = 0
    mismatches: int = 0
    estimated_cost: float = 0
    """Of every attempt, in US dollars."""
    rules: Counter[Stamp] = field(default_factory=Counter)
    misread: TrialKey | None = None
    """The first trial that is `unrecognised` or has a mismatch."""

    @property
    def trials(self) -> int:
        return self.outcomes.total() + self.remaining

    @property
    def failed_wholly(self) -> bool:
        return {outcome.status for outcome in self.outcomes} == {Status.ERROR}


def tallies(
    opening: Opening | None, standing: Standing, max_attempts: int, resolved: Mapping[str, str]
) -> list[Tally]:
    found: dict[tuple[str, Engine], Tally] = {}

    def tally_of(window: str, profile: str, engine: Engine) -> Tally:
        if (profile, engine) not in found:
            found[profile, engine] = Tally(window, profile, engine)
        return found[profile, engine]

    for listed in opening.lists.values() if opening else ():
        remaining = sum(key not in standing.tries for key in listed)
        tally_of(listed.window, listed.profile, listed.part.engine).remaining = remaining
    # As the rows are: ledgers that were opened within a second are named in a random order.
    for tries in sorted(standing.tries.values(), key=lambda tries: counted(tries).started_at):
        window, _, engine, profile, _ = tries[0].key
        tally, counts = tally_of(window, profile, engine), counted(tries)
        tally.outcomes[counts.outcome] += 1
        tally.retryable += may_be_retried(tries, max_attempts)
        tally.late += counts.late or bool(opening and counts.started_at > opening.deadline)
        tally.imported += counts.imported
        tally.estimated_cost += sum(one.estimated_cost or 0 for one in tries)
        tally.mismatches += counts.is_short
        if counts.reading and (stamp := counts.reading.stamp):
            tally.rules[stamp] += 1
        unread = counts.reading is not None and counts.outcome is Outcome.UNRECOGNISED
        if tally.misread is None and (unread or counts.is_short):
            tally.misread = counts.key
        if counts.outcome is Outcome.RENDERED:
            cited, unresolved = counts.pages_cited(resolved)
            tally.citations += cited
            tally.unresolved += unresolved
    for (window, _, engine, profile, _), loads in standing.lost.items():
        tally_of(window, profile, engine).lost_loads += len(loads)
    return sorted(found.values(), key=lambda one: (one.profile, one.engine.order))


@dataclass(frozen=True, slots=True)
class WindowStatus:
    window: str
    day: date | None
    """The window's date, or None if nothing dates it."""
    opened_at: datetime | None
    closes_at: datetime | None
    holder: str | None
    """The command that is writing to it now."""
    tallies: list[Tally]
    links_to_follow: int
    warnings: list[str]
    last_runs: dict[str, Header]
    """By profile."""

    def total(self, figure: str) -> int:
        return sum(getattr(tally, figure) for tally in self.tallies)

    @property
    def remaining(self) -> int:
        return self.total("remaining")

    @property
    def failed_engines(self) -> list[Engine]:
        return [tally.engine for tally in self.tallies if tally.failed_wholly]

    @property
    def closed(self) -> bool:
        return self.closes_at is not None and now() > self.closes_at


def study_status(
    study: Study, window: str | None = None, timeline: Timeline | None = None
) -> list[WindowStatus]:
    """The earliest window comes first."""
    chosen, overview = study.chosen_windows(window), Overview(study, timeline)
    names = overview.timeline.in_order(chosen)
    return [overview.of(name, read_standing(study, name)) for name in names]


def rule_warnings(windows: list[WindowStatus]) -> list[str]:
    every = (tally for window in windows for tally in window.tallies)
    return rule_doubts((one.window, one.engine, rule) for one in every for rule in one.rules)


class Overview:
    """What the status of every window draws on, read once."""

    def __init__(self, study: Study, timeline: Timeline | None = None) -> None:
        self._study, self._settings, self._headers = study, study.settings(), study.headers()
        self._resolutions = read_resolutions(study)
        self._resolved = destinations(self._resolutions)
        self.opened = openings(self._headers)
        self.timeline = timeline or timeline_of(study_dates(study), self._settings.window_order)

    def of(self, window: str, standing: Standing) -> WindowStatus:
        settings, opening = self._settings, self.opened.get(window)
        if holder := window_holder(self._study, window):
            standing = standing.without_load_in_hand()
        links = [link for link in opaque_links([standing]) if link.raw_url not in self._resolved]
        runs = (one for one in self._headers if one.window == window and one.base_url)
        dated = self.timeline.windows.get(window)
        return WindowStatus(
            window=window,
            day=dated.day if dated else None,
            opened_at=opening.opened_at if opening else None,
            closes_at=opening.closes_at(settings) if opening else None,
            holder=holder,
            tallies=tallies(opening, standing, settings.max_attempts, self._resolved),
            links_to_follow=len(still_to_follow(links, self._resolutions, settings)),
            warnings=standing.doubts.warnings(),
            last_runs={header.profile: header for header in runs},
        )
