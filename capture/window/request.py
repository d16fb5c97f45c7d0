"""What the user asks of a window."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from capture.profile import GOOGLE


@dataclass(frozen=True, slots=True)
class Request:
    """None leaves a choice to the study or the profile."""

    window: str | None
    """None for the open window, or else a new one named by the date."""
    study: Path = Path()
    panel: Path | None = None
    profile: str | None = None
    engines: Sequence[str] = ()
    draws: int | None = None
    base_url: str = GOOGLE
    headless: bool = False
    attach: str | None = None
    pause: float | None = None
    timeout: float | None = None
    retry: bool = False
    late: bool = False
    resolve: bool | None = None
    rules: Sequence[str] = ()
    """As typed after `--rule`."""
    trace: bool = False
    attended: bool = False
    """Whether a person is at the terminal, and so could clear a wall."""
    home: Path | None = None
    """Where Chromium's data is kept, in place of the user's own folder."""
