"""The lines of a file of answers, by the headings that people and other tools give its columns."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from capture.errors import InputError
from capture.tables.columns import read_sheet, unguarded
from capture.tables.headings import plain_heading
from capture.tables.json_files import whole_letters
from capture.tables.table import listed

WHAT = "answers file"
SHAPE = '{"prompt": "...", "status": "ok", "answer": "...", "citations": ["https://..."]}'
NUMBERED_URLS = [f"url {number}" for number in range(1, 51)]
NUMBERED_SITES = [f"site {number}" for number in range(1, 51)]
LISTS = ("urls", "sites", *NUMBERED_URLS, *NUMBERED_SITES)
SOURCES = (*LISTS, "url", "site")
TOPICS = ("topic", "tags", "category", "intent")

# What an answer cited comes before its "sources", which in an export may be all that it consulted.
_ADDRESS = ("url", "cited url", "citation url", "citation", "source url", "source", "link")
_SITE = ("site", "domain", "cited site", "cited domain", "source domain", "website", "hostname")
_NAMED = {
    "prompt": "prompt, query, question, keyword, prompt text, search query",
    "prompt_id": "prompt_id, query id, question id",
    "id": "id",
    "answer": "answer, answer text, response, response text, ai response, ai answer, output",
    "text": "text, content",
    "urls": ", ".join(f"{name}s" for name in _ADDRESS)
    + ", references, search results, sites or urls",
    "sites": ", ".join(f"{name}s" for name in _SITE),
    "url": ", ".join(_ADDRESS),
    "site": ", ".join(_SITE),
    "title": "title, page title, source title, citation title",
    "engine": "engine, platform, surface, llm",
    "mode": "mode, search mode",
    "model": "model version, model, ai model, model name",
    "status": "outcome, status",
    "error": "error, errors, error message, error msg, error type, error code, exception, failed",
    "succeeded": "success, succeeded, ok",
    "absent": "not available, no answer, no ai overview",
    "shown": "has ai overview, ai overview present, has aio, aio present, triggered, has answer",
    "draw": "draw, repeat",
    "run": "run, run id, response id, answer id, chat id, execution id",
    "date": "date, started at, saved at, created at, timestamp, created, day, time, week",
    "window": "window",
    "profile": "profile",
    "country": "market, country, requested country, gl, geo, land",
    "region": "region",
    "location": "location, city",
    "language": "requested language, language, lang, hl, locale",
    "topic": "topic, topics, prompt group, cluster",
    "tags": "tags, tag",
    "panel": "panel, panel sha256",
    **{name: name for name in ("persona", "device", "category", "intent", "counted")},
    **{name: name for name in ("places", "mismatch", "rule", "rule_revision")},
}
_HEADINGS = {
    **{name: headings.split(", ") for name, headings in _NAMED.items()},
    **{name: [f"{word} {name[4:]}" for word in _ADDRESS] for name in NUMBERED_URLS},
    **{name: [f"{word} {name[5:]}" for word in _SITE] for name in NUMBERED_SITES},
}
# To miss one of these columns would pool answers, so a word of its heading is enough.
_WORDS = {
    "date": r"date|datetime|timestamp|datum|fecha|(scraped|collected|fetched|checked|run) at",
    "country": r"country|market|pays|país|negara",
    "region": r"region",
    "location": r"location|standort",
    "language": r"language|sprache|langue|idioma|bahasa",
    "engine": r"engine|platt?form|plateforme|plataforma",
}
_OF_OTHER_THINGS = r"source|citation|page|publi\w+|updated?|visitor|control|share|volume|url"
_REMEDY = (
    'Say which is which, as in --column "prompt=Frage" --column "answer=Antwort" '
    '--column "urls=Quellen"'
)
_plain = lru_cache(maxsize=4096)(plain_heading)


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    cells: dict[str, object]
    """By our names. Only JSON has any that is not text."""

    def text(self, name: str) -> str:
        value = self.cells.get(name)
        if value is None:
            return ""
        return whole_letters(value if isinstance(value, str) else json.dumps(value)).strip()

    def joined(self, name: str) -> str:
        """The cell's text, with a list of tags written as it would be in a table."""
        value = self.cells.get(name)
        return ", ".join(map(str, value)) if isinstance(value, list) else self.text(name)


@dataclass(frozen=True, slots=True)
class Table:
    path: Path
    lines: list[Line]
    headings: list[str]
    unit: str
    warnings: list[str]
    is_json: bool = False

    def has(self, *names: str) -> bool:
        """Whether any of these columns has anything in it."""
        wanted = set(names)
        return any(line.text(name) for line in self.lines for name in wanted & line.cells.keys())

    def varying(self, *names: str) -> list[str]:
        """Those of these columns that are not the same on every line."""
        return [name for name in names if len({line.text(name) for line in self.lines}) > 1]

    def require(self, *names: str) -> None:
        if all(line.cells.keys().isdisjoint(names) for line in self.lines):
            raise InputError(
                f"The {WHAT} {self.path} has no column called {names[0]}. Its headings are: "
                f"{listed(filter(None, self.headings))}. {_REMEDY}."
            )


def named_columns(options: Sequence[str]) -> dict[str, str]:
    """The heading that each `--column NAME=HEADING` gives. An empty one means no column."""
    names = {plain_heading(h): name for name in _HEADINGS for h in (*_HEADINGS[name], name)}
    named = {}
    for option in options:
        name, equals, heading = option.partition("=")
        if not equals or plain_heading(name) not in names:
            raise InputError(
                f"--column {option} should read NAME=HEADING, as in --column answer=Antwort. "
                f"The names are {', '.join(_NAMED)}."
            )
        named[names[plain_heading(name)]] = heading.strip()
    return named


def from_sheet(path: Path, named: Mapping[str, str]) -> Table:
    sheet = read_sheet(path, WHAT, {}, optional=(known := _headings([], named)), remedy=_REMEDY)
    if (accepted := _headings(sheet.headings, named)) != known:
        sheet = read_sheet(path, WHAT, {}, optional=accepted)
    # A prompt stays as it is, since it must read as it does in a panel.
    columns = [
        cells if name == "prompt" else map(unguarded, cells)
        for name, cells in sheet.columns.items()
    ]
    rows = zip(sheet.numbers, zip(*columns, strict=True), strict=True)
    lines = [Line(number, dict(zip(sheet.columns, cells, strict=True))) for number, cells in rows]
    table = Table(path, lines, sheet.headings, sheet.unit, sheet.warnings)
    return _checked(table, named)


def from_json(
    path: Path,
    values: Iterable[tuple[int, object]],
    named: Mapping[str, str],
    preferred: Sequence[str] = (),
) -> Table:
    """A key in `preferred` comes before any other for the same thing."""
    objects = []
    for number, value in values:
        if not isinstance(value, dict):
            raise InputError(f"In {path}, line {number} is not a JSON object. Write {SHAPE}.")
        objects.append((number, value))
    keys = {key: plain_heading(key) for key in dict.fromkeys(k for _, v in objects for k in v)}
    accepted = _headings(list(keys), named).items()
    ranks = {_plain(h): (name, rank) for name, every in accepted for rank, h in enumerate(every)}
    ranks |= {key: (ranks[key][0], -1) for key in preferred if key in ranks}
    lines = []
    for number, value in objects:
        fields = {keys[key]: inner for key, inner in value.items() if keys[key] in ranks}
        if len(fields) < sum(keys[key] in ranks for key in value):
            raise InputError(f"In {path}, line {number} has a key twice, in two spellings.")
        # Of two keys for one thing, the better is written last, and a null one is the worse.
        order = sorted(fields, key=lambda key: (fields[key] is None, ranks[key]), reverse=True)
        lines.append(Line(number, {ranks[key][0]: fields[key] for key in order}))
    return _checked(Table(path, lines, list(keys), "line", [], is_json=True), named)


def _headings(present: Sequence[str], named: Mapping[str, str]) -> dict[str, list[str]]:
    """The headings accepted for each of our names, the preferred one first."""
    taken = set(map(plain_heading, named.values()))
    accepted = {name: list(headings) for name, headings in _HEADINGS.items()}
    known = {plain_heading(heading) for name in _NAMED for heading in accepted[name]}
    for heading in present:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", heading).lower()
        if plain_heading(heading) not in known and not re.search(_OF_OTHER_THINGS, words):
            for name in [name for name in _WORDS if re.search(rf"\b({_WORDS[name]})\b", words)][:1]:
                accepted[name].append(heading)
    if taken:
        accepted = {
            name: [heading for heading in headings if plain_heading(heading) not in taken]
            for name, headings in accepted.items()
        }
    replaced = {"text"} if "answer" in named else set()
    replaced |= set(SOURCES) if any(map(named.get, SOURCES)) else set()
    accepted |= {name: [] for name in replaced} | {n: [h] * bool(h) for n, h in named.items()}
    return {name: headings for name, headings in accepted.items() if headings}


def _checked(table: Table, named: Mapping[str, str]) -> Table:
    for name, heading in named.items():
        if heading and plain_heading(heading) not in map(plain_heading, table.headings):
            raise InputError(
                f"The {WHAT} {table.path} has no column {heading} for --column {name}. "
                f"Its headings are: {listed(filter(None, table.headings))}."
            )
    if not table.lines:
        raise InputError(f"The {WHAT} {table.path} has no answers. Check that it was saved whole.")
    return table
