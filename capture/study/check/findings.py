"""What a check reports."""

from dataclasses import dataclass
from enum import StrEnum


class FindingKind(StrEnum):
    DAMAGED = "damaged"
    MISSING = "missing"
    EDITED = "edited"
    DIFFERS = "differs"
    """Another version of citepanel made a reading that this one should repeat, and does not."""
    TWICE = "twice"
    NOTE = "note"
    """Something that is no fault in the record, such as what a crash leaves behind."""


@dataclass(frozen=True, slots=True)
class CheckFinding:
    kind: FindingKind
    message: str
