"""What a lane gives back, and what the runner needs of the browser's."""

from dataclasses import dataclass
from typing import Protocol

from capture.study.records import Load, Trial


@dataclass(frozen=True, slots=True)
class Capture:
    load: Load
    page: bytes | None = None
    screenshot: bytes | None = None
    idle: float = 0
    """Seconds spent watching a page that had already finished, which count towards the pause."""


class Lane(Protocol):
    @property
    def visible(self) -> bool:
        """Whether a person could clear a wall in it."""

    async def mend(self) -> bool:
        """Start again if need be, and say whether it was. Raises `InputError` if that fails."""

    async def capture(self, trial: Trial) -> Capture:
        """Ask once. A failure is a `Capture` too, never an exception."""

    async def wall_cleared(self) -> str | None:
        """Watch the last page, sending nothing, until it is no wall.

        Gives the address that it has come to, or None if it was closed.
        """

    async def leave(self) -> None:
        """Let go of the last page."""
