"""One thing to be filed as a trial: a page, a response, or an answer from a table."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from pathlib import Path

from capture.importing.markets import Market
from capture.study.counting import AttemptResult
from capture.study.records import PageType
from extractors.outcomes import Engine, Outcome, Status


class Kind(Enum):
    PAGE = auto()
    RESPONSE = auto()
    NOTED = auto()

    @property
    def page_type(self) -> PageType:
        return "html" if self is Kind.PAGE else "json"


@dataclass(frozen=True, slots=True)
class Item:
    kind: Kind
    path: Path
    sha256: str
    saved_at: datetime
    engine: Engine
    query: str | None
    """What was asked, if it says."""
    url: str | None = None
    prompt_id: str | None = None
    data: bytes | None = None
    """Its evidence. A page's is read again when it is filed, since pages are large."""
    is_dated: bool = False
    """Whether it states its own time, so that `saved_at` is not merely the file's."""
    draw: int | None = None
    """The one that it states."""
    outcome: Outcome | None = None
    """That of a response."""
    is_unpaid: bool = False
    """Whether it is an API's refusal for an empty balance, a spent quota or no billing."""
    columns: dict[str, str] = field(default_factory=dict)
    """The cells that describe its prompt, such as its topic."""
    states_market: bool = False
    """Whether its evidence holds its market, so that no other profile can have the same."""

    @property
    def result(self) -> AttemptResult:
        return AttemptResult(self.outcome, self.is_unpaid)

    @property
    def may_recur(self) -> bool:
        """Two refusals or two errors may be alike to the letter, as two answers never are."""
        return self.outcome is not None and self.outcome.status is not Status.COMPLETED


@dataclass(frozen=True, slots=True)
class Found:
    """An item, or why there is none."""

    place: str
    """Its file, with the line if the file holds several."""
    item: Item | None = None
    refusal: str | None = None
    window: str = ""
    """The window that its file gives it, if any."""
    market: Market = field(default_factory=Market)


def sha256_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def modified_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime).astimezone()
