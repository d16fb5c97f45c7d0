"""Prompts, and the hash that freezes a panel of them."""

import hashlib
import json
import unicodedata
from dataclasses import dataclass, field
from functools import cache
from typing import Self

LABEL_COLUMNS = ("category", "intent", "phrasing", "arm", "evidenceTag")
WORDING_UNKNOWN = ("wording", "not known")
"""The heading and cell that mark a prompt whose text an import made from an id or a file's name."""
_RESERVED_KEYS = frozenset({"id", "prompt", "retired"})


@dataclass(frozen=True, slots=True)
class Prompt:
    id: str
    text: str
    columns: dict[str, str] = field(default_factory=dict)
    """The panel's other cells for this prompt, such as its category."""
    retired: bool = False
    """Whether the prompt is no longer asked.

    It stays in the panel for the windows that asked it.
    """

    @property
    def can_be_asked(self) -> bool:
        return WORDING_UNKNOWN not in self.columns.items()


@dataclass(frozen=True, slots=True)
class Panel:
    prompts: tuple[Prompt, ...]
    warnings: tuple[str, ...] = ()

    def sha256(self) -> str:
        """Return a hash of the prompts that ignores their order, format and Unicode form."""
        # Most prompts share their columns with many others, so each set is sorted only once.
        sorted_columns = cache(_sorted_columns)
        content = sorted(
            (
                prompt.id,
                prompt.text,
                sorted_columns(*prompt.columns.items()),
                *(["retired"] if prompt.retired else ()),
            )
            for prompt in self.prompts
        )
        return _sha256(json.dumps(content, ensure_ascii=False, check_circular=False))

    def to_json(self) -> bytes:
        rows = list(map(_to_object, self.prompts))
        return json.dumps(rows, ensure_ascii=False, indent=1).encode() + b"\n"

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        """Read what `to_json` wrote.

        Raises `ValueError` on anything that it could not have written.
        """
        try:
            rows = json.loads(data.decode())
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if not isinstance(rows, list):
            raise ValueError("it is not a list of prompts")
        return cls(tuple(map(_from_object, rows)))


def derived_id(text: str) -> str:
    """Return an id made from a prompt's text, which survives sorting the panel or adding to it."""
    return f"p-{_sha256(text)[:10]}"


def wording_key(text: str) -> str:
    """Return a key that is equal for prompts that differ only in capitals or spacing.

    Such prompts are the same search.
    """
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def same_text(first: str, second: str) -> bool:
    """Return whether two texts differ at most in their Unicode form."""
    return unicodedata.normalize("NFC", first) == unicodedata.normalize("NFC", second)


def _sorted_columns(*columns: tuple[str, str]) -> list[tuple[str, str]]:
    return sorted([(name.lower(), cell) for name, cell in columns])


def _to_object(prompt: Prompt) -> dict[str, object]:
    if not _RESERVED_KEYS.isdisjoint(prompt.columns):
        raise ValueError(f"a column of prompt {prompt.id} is named id, prompt or retired")
    row: dict[str, object] = {"id": prompt.id, "prompt": prompt.text, **prompt.columns}
    if prompt.retired:
        row["retired"] = True
    return row


def _from_object(row: object) -> Prompt:
    if not isinstance(row, dict) or "id" not in row or "prompt" not in row:
        raise ValueError("an entry lacks its id or its prompt")
    retired = "retired" in row
    if row.pop("retired", True) is not True or set(map(type, row.values())) != {str}:
        raise ValueError(f"the entry {row['id']} has a value of the wrong type")
    return Prompt(row.pop("id"), row.pop("prompt"), row, retired)


def _sha256(text: str) -> str:
    return hashlib.sha256(unicodedata.normalize("NFC", text).encode()).hexdigest()
