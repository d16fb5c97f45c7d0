"""What a lane gives back, and what the runner needs of the browser's."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from capture.study.records import Load, Trial
from capture.study.rows import Row


@dataclass(frozen=True, slots=True)
class Capture:
    load: Load
    page: bytes | None = None
    screenshot: bytes | None = None
    idle: float = 0
    """Seconds spent watching a page that had already finished, which count towards the pause."""


class Cleared(Enum):
    """Where a wall led once a person had cleared it."""

    TO_THE_SEARCH = auto()
    TO_ANOTHER_PAGE = auto()


class Lane(Protocol):
    @property
    def visible(self) -> bool:
        """Whether a person could clear a wall in it."""

    async def prepare(self, trial: Trial, left: int) -> bool:
        """Wait until the trial can be asked, and say whether the browser had to be started again.

        `left` counts this trial too. Raises `InputError` if the browser is gone for good.
        """

    async def capture(self, trial: Trial, is_stopping: Callable[[], bool]) -> Capture:
        """Ask once. A failure is a `Capture` too, never an exception.

        If the last page has not been left, it is taken for this trial's and nothing is sent.
        """

    async def show(self, row: Row) -> None:
        """Tell the person at the browser what was recorded."""

    async def wall_cleared(self, url: str) -> Cleared | None:
        """Watch the page that `url` led to until it is no wall. None if it is closed first."""

    async def leave(self) -> None:
        """Let go of the last page."""
