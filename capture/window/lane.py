"""What the runner needs of anything that asks an engine."""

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
    async def capture(self, trial: Trial) -> Capture:
        """Ask once. A failure is a `Capture` too, never an exception."""

    def broken(self) -> str | None:
        """Why no further trial can be asked, if none can."""
