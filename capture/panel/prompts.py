"""Prompts, and the hash that freezes a panel of them."""

import hashlib
import json
import unicodedata
from dataclasses import dataclass, field
from functools import cache
from typing import Self

LABEL_COLUMNS = ("category", "intent", "phrasing", "arm", "evidenceTag")
UNWORDED = ("wording", "not known")
"""The cell that marks a prompt which an import has made from an id or a file's name."""
_OWN_KEYS = frozenset({"id", "prompt", "retired"})


@dataclass(frozen=True, slots=True)
class Prompt:
    id: str
    text: str
    columns: dict[str, str] = field(default_factory=dict)
    """The panel's other cells for this prompt, such as its category."""
    retired: bool = False
    """Kept in the panel for the windows that asked it, but asked no more."""

    @property
    def can_be_asked(self) -> bool:
        return UNWORDED not in self.columns.items()


@dataclass(frozen=True, slots=True)
class Panel:
    prompts: tuple[Prompt, ...]
    warnings: tuple[str, ...] = ()

    def sha256(self) -> str:
        """The same for the same prompts, in any order, format or Unicode form."""
        # Most prompts share their columns with many others, so each set is sorted only once.
        in_order = cache(_in_order)
        content = sorted(
            (p.id, p.text, in_order(*p.columns.items()), *(["retired"] if p.retired else ()))
            for p in self.prompts
        )
        return _sha256(json.dumps(content, ensure_ascii=False, check_circular=False))

    def to_json(self) -> bytes:
        rows = list(map(_to_object, self.prompts))
        return json.dumps(rows, ensure_ascii=False, indent=1).encode() + b"\n"

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        """The inverse of `to_json`. Raises ValueError on anything that it could not have made."""
        try:
            rows = json.loads(data.decode())
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if not isinstance(rows, list):
            raise ValueError("it is not a list of prompts")
        return cls(tuple(map(_from_object, rows)))


def derived_id(text: str) -> str:
    """From the text, so that it survives sorting the panel or adding to it."""
    return f"p-{_sha256(text)[:10]}"


def wording_key(text: str) -> str:
    """Equal for prompts that differ only in capitals or spacing, and so are the same search."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def same_text(one: str, other: str) -> bool:
    return unicodedata.normalize("NFC", one) == unicodedata.normalize("NFC", other)


def _in_order(*columns: tuple[str, str]) -> list[tuple[str, str]]:
    return sorted([(name.lower(), cell) for name, cell in columns])


def _to_object(prompt: Prompt) -> dict[str, object]:
    if not _OWN_KEYS.isdisjoint(prompt.columns):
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
