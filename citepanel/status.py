"""Where each window of a study stands."""

from dataclasses import dataclass
from datetime import datetime

from capture.study.folder import Study
from capture.study.links import opaque_links, still_to_follow
from capture.study.openings import openings
from capture.study.records import Header, now
from capture.study.resolutions import destinations, read_resolutions
from capture.study.standing import read_standing
from capture.study.tallies import Tally, tallies
from capture.window.holding import window_holder
from extractors.outcomes import Engine


@dataclass(frozen=True, slots=True)
class WindowStatus:
    window: str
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


def study_status(study: Study, window: str | None = None) -> list[WindowStatus]:
    """In the order in which the windows opened."""
    headers, chosen = study.headers(), study.chosen_windows(window)
    names = [name for name in dict.fromkeys([*openings(headers), *chosen]) if name in chosen]
    resolved = destinations(read_resolutions(study))
    return [_status(study, name, headers, resolved, None) for name in names]


def window_status(study: Study, window: str, profile: str) -> WindowStatus:
    return _status(study, window, study.headers(), destinations(read_resolutions(study)), profile)


def _status(
    study: Study,
    window: str,
    headers: list[Header],
    resolved: dict[str, str],
    profile: str | None,
) -> WindowStatus:
    settings, holder = study.settings(), window_holder(study, window)
    own = [header for header in headers if header.window == window]
    opening, standing = openings(own).get(window), read_standing(study, window)
    if holder:
        standing = standing.without_load_in_hand()
    every = tallies(opening, standing, settings.max_attempts, resolved)
    links = [link for link in opaque_links([standing]) if link.raw_url not in resolved]
    return WindowStatus(
        window=window,
        opened_at=opening.opened_at if opening else None,
        closes_at=opening.closes_at(settings) if opening else None,
        holder=holder,
        tallies=[tally for tally in every if profile in (None, tally.profile)],
        links_to_follow=len(still_to_follow(links, study, settings)),
        warnings=standing.doubts.warnings(),
        last_runs={header.profile: header for header in own if header.base_url},
    )
