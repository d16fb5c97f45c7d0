"""Prompts, and the hash that freezes a panel of them."""

import hashlib
import json
import unicodedata
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Prompt:
    id: str
    text: str
    columns: dict[str, str] = field(default_factory=dict)
    """The panel's other cells for this prompt, such as its category."""


@dataclass(frozen=True, slots=True)
class Panel:
    prompts: tuple[Prompt, ...]
    warnings: tuple[str, ...] = ()

    def sha256(self) -> str:
        """The same for the same prompts, in any order, format or Unicode form."""
        content = sorted(
            (p.id, p.text, sorted((name.lower(), cell) for name, cell in p.columns.items()))
            for p in self.prompts
        )
        return _sha256(json.dumps(content, ensure_ascii=False))

    def to_json(self) -> bytes:
        rows = [{"id": p.id, "prompt": p.text, **p.columns} for p in self.prompts]
        return json.dumps(rows, ensure_ascii=False, indent=1).encode() + b"\n"


def derived_id(text: str) -> str:
    """From the text, so that it survives sorting the panel or adding to it."""
    return f"p-{_sha256(text)[:10]}"


def same_text(one: str, other: str) -> bool:
    return unicodedata.normalize("NFC", one) == unicodedata.normalize("NFC", other)


def _sha256(text: str) -> str:
    return hashlib.sha256(unicodedata.normalize("NFC", text).encode()).hexdigest()
