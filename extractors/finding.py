"""What a rule is, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from extractors.outcomes import Engine, Outcome
from extractors.page import Page

Placement = Literal["inline", "panel"]
FIRST_REVISION = 1
"""The revision of a rule that was never corrected, and of a stored record that names none."""


@dataclass(frozen=True, slots=True)
class Link:
    """One appearance of a source, with its address as the page has it."""

    raw_url: str
    placement: Placement = "inline"
    title: str | None = None
    position: int | None = None
    """Its place in the answer's source list, from 1."""
    destination: str | None = None
    """Where an opaque redirect leads, if the page says so."""
    origin: str | None = None
    """An address on the site that the page shows for it."""


@dataclass(frozen=True, slots=True)
class Stretch:
    """A passage of the answer, with the `raw_url` of each link attached to it."""

    text: str
    raw_urls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Listing:
    """A Maps place, with its addresses as the page has them."""

    name: str | None
    maps_url: str | None
    website: str | None = None


@dataclass(frozen=True, slots=True)
class PaidLink:
    raw_url: str
    title: str | None
    destination: str | None
    """The advertiser's address, where the link itself goes through Google."""


@dataclass(frozen=True, slots=True)
class Call:
    """What an API's response tells beside the answer. `Extraction` explains each field."""

    model_version: str | None = None
    searched: bool | None = None
    queries: tuple[str, ...] = ()
    searches: int | None = None
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    consulted: tuple[str, ...] = ()
    in_text: tuple[str, ...] = ()
    retrieved: tuple[str, ...] = ()
    doubt: str | None = None
    """Why the links may not be all that the answer cites."""


@dataclass(frozen=True, slots=True)
class Finding:
    """A rule's result, before the normaliser cleans its addresses."""

    outcome: Outcome
    reason: str | None = None
    text: str | None = ""
    """None for an imported answer whose text is not known."""
    links: tuple[Link, ...] = ()
    passages: tuple[Stretch, ...] = ()
    places: tuple[Listing, ...] = ()
    ads: tuple[PaidLink, ...] = ()
    call: Call | None = None


class Stamp(NamedTuple):
    """What tells one rule from another. An edited file is another rule, whatever its name."""

    name: str
    sha256: str | None = None
    revision: int = FIRST_REVISION

    def __str__(self) -> str:
        """The name that `--rule` takes, which is the same for every revision."""
        return f"{self.name}@{self.sha256[:8]}" if self.sha256 else self.name

    @property
    def with_revision(self) -> str:
        return f"{self} revision {self.revision}"

    def is_same_rule(self, other: "Stamp") -> bool:
        """Whether the two stamps differ in their revision at most."""
        return (self.name, self.sha256) == (other.name, other.sha256)


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    engine: Engine
    read: Callable[[Page], Finding]
    markup: str = ""
    """What it reads, and when that was seen."""
    known_fault: str | None = None
    enough: Callable[[bytes], int | None] | None = None
    """How much of the markup to try first. `rendered` from that part must hold for the whole."""
    sha256: str | None = None
    """That of its file, for a user's own rule."""
    recognises: Callable[[Page], bool] | None = None
    """For a rule that reads JSON: whether a file of unknown origin is of its kind."""
    revision: int = FIRST_REVISION
    """It is raised whenever a correction to any code that the rule runs may change a reading."""

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.name, self.sha256, self.revision)
