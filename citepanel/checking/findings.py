"""What a check reports."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    DAMAGED = "damaged"
    MISSING = "missing"
    EDITED = "edited"
    TWICE = "twice"
    NOTE = "note"
    """What a crash leaves behind, which harms no figure."""


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    message: str
