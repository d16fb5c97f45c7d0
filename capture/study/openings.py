"""When each window opened, and the list of trials that was fixed then."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from capture.study.records import Header, Part, TrialKey
from capture.study.settings import Settings
from extractors.outcomes import Engine


@dataclass(frozen=True, slots=True)
class Listed:
    """The trials of one profile on one engine."""

    window: str
    profile: str
    part: Part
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
    window: str
    opened_at: datetime
    deadline: datetime
    """By the hours that it opened with. Any trial after this is late, on whichever machine."""
    panel_sha256: str
    lists: dict[tuple[str, Engine], Listed] = field(default_factory=dict)

    def closes_at(self, settings: Settings) -> datetime:
        """The settings may shorten a window's time, but not lengthen it."""
        return min(self.deadline, self.opened_at + timedelta(hours=settings.window_hours))

    def profiles(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.lists))

    def of_profile(self, profile: str) -> dict[Engine, Listed]:
        return {engine: one for (name, engine), one in self.lists.items() if name == profile}


def openings(headers: Iterable[Header]) -> dict[str, Opening]:
    """By window. Where two machines fixed the same list, the earlier one stands."""
    found: dict[str, Opening] = {}
    for header in sorted((one for one in headers if one.opens), key=lambda one: one.opened_at):
        deadline = header.opened_at + timedelta(hours=header.window_hours)
        first = Opening(header.window, header.opened_at, deadline, header.panel_sha256)
        opening = found.setdefault(header.window, first)
        for listed in lists_of(header):
            key = header.profile, listed.part.engine
            if header.extends or key not in opening.lists:
                opening.lists[key] = listed
    return found


def lists_of(header: Header) -> list[Listed]:
    return [Listed(header.window, header.profile, one, header.panel_sha256) for one in header.opens]
