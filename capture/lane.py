"""What the runner and a lane need of each other. A lane is one way of asking trials."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from capture.study.records import Load, Trial
from capture.study.rows import Row


@dataclass(frozen=True, slots=True)
class Capture:
    """What a lane gives back for one trial: the facts of the load, and its evidence."""

    load: Load
    page: bytes | None = None
    screenshot: bytes | None = None
    idle: float = 0
    """Seconds spent watching a page that had already finished, which count towards the pause."""


class Cleared(Enum):
    """Where a wall led once a person had cleared it."""

    TO_THE_SEARCH = auto()
    TO_ANOTHER_PAGE = auto()


class BrowserOptions(Protocol):
    """The part of a run's request that a driven browser needs."""

    @property
    def study(self) -> Path: ...
    @property
    def base_url(self) -> str: ...
    @property
    def headless(self) -> bool: ...
    @property
    def attach(self) -> str | None: ...
    @property
    def trace(self) -> bool: ...


class LaneListener:
    """Hears what a lane has to tell the user. This base class does nothing about it."""

    def pairing(self, address: str) -> None:
        """The run waits for a person to open this address in their own browser."""

    def news(self, message: str) -> None:
        """Something happened that does not affect the figures."""

    def warning(self, message: str) -> None:
        """Something may affect the figures, but the run goes on."""


class Lane(Protocol):
    """A browser in which trials are asked, by citepanel or by a person."""

    @property
    def visible(self) -> bool:
        """Whether a person could clear a wall in this browser."""

    async def prepare(self, trial: Trial, left: int) -> bool:
        """Waits until the trial can be asked, and says whether the browser had to be started again.

        `left` counts this trial too. Raises `InputError` if the browser is gone for good.
        """

    async def capture(self, trial: Trial, is_stopping: Callable[[], bool]) -> Capture:
        """Asks the trial once. A failure is a `Capture` too, never an exception.

        If the last page has not been left, it is taken for this trial's and nothing is sent.
        """

    async def show(self, row: Row) -> None:
        """Tells the person at the browser what was recorded."""

    async def wall_cleared(self, url: str) -> Cleared | None:
        """Waits until the page that `url` led to is no wall. Returns None if it is closed."""

    async def leave(self) -> None:
        """Lets go of the last page."""
