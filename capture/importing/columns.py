"""The columns of a table of answers, under the headings that people and other tools give them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from capture.errors import InputError
from capture.sheets.columns import plain_heading
from capture.sheets.json_values import whole_letters
from capture.sheets.reading import read_sheet

WHAT = "answers file"
SHAPE = '{"prompt": "...", "answer": "...", "urls": ["https://..."]}'
NUMBERED = [f"source {number}" for number in range(1, 51)]

_ADDRESS = ("url", "cited url", "source url", "citation url", "link", "source", "citation")
_SITE = ("site", "domain", "cited site", "cited domain", "source domain", "website")
HEADINGS = {
    "prompt": ("prompt", "query", "question", "keyword", "prompt text", "search query"),
    "prompt_id": ("prompt_id", "query id", "question id", "id"),
    "answer": ("answer", "answer text", "response", "response text", "text", "output", "content"),
    "urls": (*(f"{name}s" for name in _ADDRESS), "references", "search results", "sites or urls"),
    "sites": tuple(f"{name}s" for name in _SITE),
    "url": _ADDRESS,
    "site": _SITE,
    **{name: tuple(f"{word} {name[7:]}" for word in (*_ADDRESS, *_SITE)) for name in NUMBERED},
    "engine": ("engine", "platform", "surface"),
    "model": ("model version", "model"),
    "status": ("outcome", "status"),
    "draw": ("draw", "run", "repeat"),
    "date": ("date", "started at", "saved at", "created at", "timestamp", "time"),
    "window": ("window",),
    "profile": ("profile", "market", "country"),
    "counted": ("counted",),
}
SOURCES = ("urls", "sites", "url", "site", *NUMBERED)

_KEYS = {name: [plain_heading(one) for one in headings] for name, headings in HEADINGS.items()}


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    cells: dict[str, object]
    """By our names. Only JSON has any that is not text."""

    def text(self, name: str) -> str:
        value = self.cells.get(name)
        if value is None or value != value:  # NaN is how pandas writes an empty cell.
            return ""
        return whole_letters(value if isinstance(value, str) else json.dumps(value)).strip()


@dataclass(frozen=True, slots=True)
class Table:
    path: Path
    lines: list[Line]
    unit: str
    warnings: list[str]

    def has(self, *names: str) -> bool:
        return any(name in line.cells for line in self.lines for name in names)


def from_sheet(path: Path) -> Table:
    sheet = read_sheet(path, WHAT, {}, optional=HEADINGS)
    rows = zip(sheet.numbers, zip(*sheet.columns.values(), strict=True), strict=False)
    lines = [Line(number, dict(zip(sheet.columns, cells, strict=True))) for number, cells in rows]
    return _checked(Table(path, lines, sheet.unit, sheet.warnings), sheet.columns)


def from_json(path: Path, values: Iterable[tuple[int, object]]) -> Table:
    lines = []
    for number, value in values:
        if not isinstance(value, dict):
            raise InputError(f"In {path}, line {number} is no JSON object. It should read {SHAPE}.")
        fields = {plain_heading(key): inner for key, inner in value.items()}
        found = {name: [key for key in keys if key in fields] for name, keys in _KEYS.items()}
        lines.append(Line(number, {name: fields[keys[0]] for name, keys in found.items() if keys}))
    return _checked(Table(path, lines, "line", []), {name for one in lines for name in one.cells})


def _checked(table: Table, names: Iterable[str]) -> Table:
    lacking = None
    if not {"prompt", "prompt_id"} & set(names):
        lacking = "prompt"
    elif not set(SOURCES) & set(names):
        lacking = "urls, sites or citations"
    if lacking:
        raise InputError(
            f"The {WHAT} {table.path} is no response of Gemini's or OpenAI's, and has no column "
            f"called {lacking}. A table needs prompt, answer, and urls or sites."
        )
    if not table.lines:
        raise InputError(f"The {WHAT} {table.path} has headings, but no answer under them.")
    return table
