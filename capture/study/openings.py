"""When each window opened, and the list of trials that was fixed then."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from capture.study.records import EngineShare, Header, TrialKey
from capture.study.settings import Settings
from extractors.outcomes import Engine


@dataclass(frozen=True, slots=True)
class TrialList:
    """The list of trials of one profile on one engine in a window."""

    window: str
    profile: str
    part: EngineShare
    panel_sha256: str

    def __len__(self) -> int:
        return self.part.draws * len(self.part.prompt_ids)

    def __iter__(self) -> Iterator[TrialKey]:
        window, engine, profile = self.window, self.part.engine, self.profile
        for draw in range(1, self.part.draws + 1):
            for prompt_id in self.part.prompt_ids:
                yield window, prompt_id, engine, profile, draw


@dataclass(frozen=True, slots=True)
class Opening:
    """When a window opened, and its lists of trials by profile and engine."""

    window: str
    opened_at: datetime
    deadline: datetime
    """The end of the hours that the window opened with. A later trial is late on any machine."""
    panel_sha256: str
    lists: dict[tuple[str, Engine], TrialList] = field(default_factory=dict)

    def closes_at(self, settings: Settings) -> datetime:
        """Returns when the window closes. The settings may shorten its time, but not add to it."""
        return min(self.deadline, self.opened_at + timedelta(hours=settings.window_hours))

    def profiles(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.lists))

    def of_profile(self, profile: str) -> dict[Engine, TrialList]:
        return {engine: listed for (name, engine), listed in self.lists.items() if name == profile}


def openings(headers: Iterable[Header]) -> dict[str, Opening]:
    """Finds how each window opened. Where two machines fixed one list, the earlier stands."""
    found: dict[str, Opening] = {}
    opening_headers = (header for header in headers if header.opens)
    for header in sorted(opening_headers, key=lambda header: header.opened_at):
        deadline = header.opened_at + timedelta(hours=header.window_hours)
        first = Opening(header.window, header.opened_at, deadline, header.panel_sha256)
        opening = found.setdefault(header.window, first)
        for listed in lists_of(header):
            key = header.profile, listed.part.engine
            if header.extends or key not in opening.lists:
                opening.lists[key] = listed
    return found


def lists_of(header: Header) -> list[TrialList]:
    return [
        TrialList(header.window, header.profile, part, header.panel_sha256) for part in header.opens
    ]
