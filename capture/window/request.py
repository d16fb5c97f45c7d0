"""What the user asks of a window."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from capture.panel.prompts import Panel
from capture.profile import GOOGLE, Profile
from capture.vendors.service import Access
from extractors.outcomes import Engine


@dataclass(frozen=True, slots=True)
class ImportedAnswers:
    """What an import of responses or tables brings to a window."""

    draws: Mapping[Engine, int]
    """The most answers that the import has for one prompt, by engine."""
    panel: Panel | None
    """A panel made from the imported prompts, if the study has none of its own."""
    profile: Profile | None = None
    """A profile made from the imported market, if none has the request's name yet."""
    may_extend: bool = False
    """Whether the window stands for a day or a week, of which a later export may have more."""


@dataclass(frozen=True, slots=True)
class Request:
    """The options of a run or an import. None leaves a choice to the study or the profile."""

    window: str | None
    """The window's name. None means the open window, or else a new one named by the date."""
    study: Path = Path()
    panel: Path | None = None
    profile: str | None = None
    """The market's name. A run may name several, with commas between."""
    engines: Sequence[str] = ()
    draws: int | None = None
    base_url: str = GOOGLE
    headless: bool = False
    attach: str | None = None
    assist: bool = False
    """Whether a person makes each search, in their own browser."""
    pause: float | None = None
    timeout: float | None = None
    retry: bool = False
    late: bool = False
    resolve: bool | None = None
    rules: Sequence[str] = ()
    """The rules, as they were typed after `--rule`."""
    trace: bool = False
    attended: bool = False
    """Whether a person is at hand, and so could clear a wall."""
    home: Path | None = None
    """Where Chromium's data is kept, in place of the user's own folder."""
    access: Mapping[Engine, Access] = field(default_factory=dict)
    """Keys and servers to use in place of the user's own."""
    imported: ImportedAnswers | None = None
