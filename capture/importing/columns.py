"""A file of answers as a table, whose columns go by citepanel's names for them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from capture.errors import InputError, listed
from capture.tables.json_files import without_lone_surrogates

ANSWERS_FILE = "answers file"
SHAPE = '{"prompt": "...", "status": "ok", "answer": "...", "citations": ["https://..."]}'
NUMBERED_URLS = [f"url {number}" for number in range(1, 51)]
NUMBERED_SITES = [f"site {number}" for number in range(1, 51)]
LISTS = ("urls", "sites", *NUMBERED_URLS, *NUMBERED_SITES)
SOURCES = (*LISTS, "url", "site")
TOPICS = ("topic", "tags", "category", "intent")
REMEDY = (
    'Say which is which, as in --column "prompt=Frage" --column "answer=Antwort" '
    '--column "urls=Quellen"'
)


@dataclass(frozen=True, slots=True)
class AnswerLine:
    number: int
    cells: dict[str, object]
    """The cells by citepanel's name for each column. Only JSON gives values that are not text."""
    as_headed: Mapping[str, object] = field(default_factory=dict)
    """Every cell, by the file's own heading."""

    def text(self, name: str) -> str:
        value = self.cells.get(name)
        if value is None:
            return ""
        return without_lone_surrogates(
            value if isinstance(value, str) else json.dumps(value)
        ).strip()

    def joined(self, name: str) -> str:
        """Return the cell's text, with a list of tags written as it would be in a table."""
        value = self.cells.get(name)
        return ", ".join(map(str, value)) if isinstance(value, list) else self.text(name)


@dataclass(frozen=True, slots=True)
class AnswerTable:
    path: Path
    lines: list[AnswerLine]
    headings: list[str]
    unit: str
    """The word for a numbered row in the user's own program, such as "line" or "row"."""
    warnings: list[str]
    is_json: bool = False

    def has(self, *names: str) -> bool:
        """Return whether any of these columns has anything in it."""
        wanted = set(names)
        return any(line.text(name) for line in self.lines for name in wanted & line.cells.keys())

    def varying(self, *names: str) -> list[str]:
        """Return the named columns that are not the same on every line."""
        return [name for name in names if len({line.text(name) for line in self.lines}) > 1]

    def require(self, *names: str) -> None:
        """Raise `InputError` unless the table has at least one of these columns."""
        if all(line.cells.keys().isdisjoint(names) for line in self.lines):
            raise InputError(
                f"The {ANSWERS_FILE} {self.path} has no column called {names[0]}. "
                f"Its headings are: {listed(filter(None, self.headings))}. {REMEDY}."
            )
