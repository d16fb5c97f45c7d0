"""Where each window of a study stands."""

from dataclasses import dataclass
from datetime import date, datetime

from capture.study.folder import Study
from capture.study.likeness import rule_doubts
from capture.study.links import opaque_links, still_to_follow
from capture.study.openings import openings
from capture.study.records import Header, now
from capture.study.resolutions import destinations, read_resolutions
from capture.study.standing import Standing, read_standing
from capture.study.tallies import Tally, tallies
from capture.study.timeline import Timeline, study_dates, timeline_of
from capture.window.holding import window_holder
from extractors.outcomes import Engine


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
