"""The columns of a table of answers, under the headings that people and other tools give them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from capture.errors import InputError
from capture.tables.columns import read_sheet
from capture.tables.headings import plain_heading
from capture.tables.json_files import whole_letters

WHAT = "answers file"
SHAPE = '{"prompt": "...", "answer": "...", "urls": ["https://..."]}'
NUMBERED_URLS = [f"url {number}" for number in range(1, 51)]
NUMBERED_SITES = [f"site {number}" for number in range(1, 51)]

# What an answer cited comes before its "sources", which in an export may be all that it consulted.
_ADDRESS = ("url", "cited url", "citation url", "citation", "source url", "source", "link")
_SITE = ("site", "domain", "cited site", "cited domain", "source domain", "website")
HEADINGS = {
    "prompt": ("prompt", "query", "question", "keyword", "prompt text", "search query"),
    "prompt_id": ("prompt_id", "query id", "question id", "id"),
    "answer": ("answer", "answer text", "response", "response text", "text", "output", "content"),
    "urls": (*(f"{name}s" for name in _ADDRESS), "references", "search results", "sites or urls"),
    "sites": tuple(f"{name}s" for name in _SITE),
    "url": _ADDRESS,
    "site": _SITE,
    **{name: tuple(f"{word} {name[4:]}" for word in _ADDRESS) for name in NUMBERED_URLS},
    **{name: tuple(f"{word} {name[5:]}" for word in _SITE) for name in NUMBERED_SITES},
    "engine": ("engine", "platform", "surface"),
    "model": ("model version", "model"),
    "status": ("outcome", "status"),
    "error": ("error",),
    "draw": ("draw", "repeat"),
    "run": ("run", "run id"),
    "date": ("date", "started at", "saved at", "created at", "timestamp", "time"),
    "window": ("window",),
    "profile": ("profile", "market", "country"),
    "counted": ("counted",),
}
LISTS = ("urls", "sites", *NUMBERED_URLS, *NUMBERED_SITES)
SOURCES = (*LISTS, "url", "site")

_NAMES = {
    plain_heading(heading): (name, rank)
    for name, headings in HEADINGS.items()
    for rank, heading in enumerate(headings)
}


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

    def labels(self) -> dict[str, str]:
        return {name: self.text(name) for name in ("window", "profile")}


@dataclass(frozen=True, slots=True)
class Table:
    path: Path
    lines: list[Line]
    unit: str
    warnings: list[str]

    def has(self, *names: str) -> bool:
        """Whether any of these columns has anything in it."""
        wanted = set(names)
        return any(line.text(name) for line in self.lines for name in wanted & line.cells.keys())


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
        lines.append(line_of(number, value))
    return _checked(Table(path, lines, "line", []), {name for one in lines for name in one.cells})


def line_of(number: int, value: dict[str, object]) -> Line:
    """Of two keys for one thing, a null one comes last."""
    fields = {plain_heading(key): inner for key, inner in value.items()}
    cells: dict[str, object] = {}
    for key in sorted(fields.keys() & _NAMES.keys(), key=lambda k: (fields[k] is None, _NAMES[k])):
        cells.setdefault(_NAMES[key][0], fields[key])
    return Line(number, cells)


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
