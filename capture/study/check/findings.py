"""What a check reports."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    DAMAGED = "damaged"
    MISSING = "missing"
    EDITED = "edited"
    DIFFERS = "differs"
    """A reading by another version of citepanel, which this one should repeat and does not."""
    TWICE = "twice"
    NOTE = "note"
    """No fault in the record, such as what a crash leaves behind."""


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    message: str
