"""Which column of a file of answers is which, by its heading and by what it holds.

The lists of headings are model-written.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from capture.errors import InputError, listed
from capture.importing.columns import (
    ANSWERS_FILE,
    LISTS,
    NUMBERED_SITES,
    NUMBERED_URLS,
    REMEDY,
    SHAPE,
    SOURCES,
    AnswerLine,
    AnswerTable,
)
from capture.importing.dates import DateOrder, stated_time
from capture.importing.markets import is_country_name
from capture.tables.headings import plain_heading
from capture.tables.reader import read_columns, without_formula_guard
from extractors.imported.failure_texts import is_placeholder

# What an answer cited comes before its "sources", which in an export may be all that it consulted.
_ADDRESS = ("url", "cited url", "citation url", "citation", "source url", "source", "link")
_SITE = ("site", "domain", "cited site", "cited domain", "source domain", "website", "hostname")
_USUAL_HEADINGS = {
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
    **{name: headings.split(", ") for name, headings in _USUAL_HEADINGS.items()},
    **{name: [f"{word} {name[4:]}" for word in _ADDRESS] for name in NUMBERED_URLS},
    **{name: [f"{word} {name[5:]}" for word in _SITE] for name in NUMBERED_SITES},
}
_LOOSE_DATES = ("created", "day", "time", "week")
_SUBSTITUTES = {"engine": ("mode",), "country": ("profile", "region", "location")}
# To miss one of these columns would pool answers, so a word of its heading is enough.
_KEYWORDS = {
    "date": r"date|datetime|timestamp|datum|fecha|(scraped|collected|fetched|checked|run) at",
    "country": r"country|market|markt|march[eé]|merca[dt]o|pays|pa[ií]s|paese|negara",
    "region": r"region",
    "location": r"location|standort",
    "language": r"language|sprache|langue|idioma|bahasa",
    "engine": r"engine|platt?form|plateforme|plataforma",
}
_UNRELATED_WORD = re.compile(
    r"source|citation|page|publi\w+|visitor|control|share|volume|url|mention|brand|competitor"
)
_SOURCES_WORD = re.compile(r"\b(sources|citations|references|cited|quellen|fuentes|fontes)\b")
_ENGINE = re.compile(
    r"(?=.{0,30}$).*(gpt|openai|perplexity|gemini|claude|anthropic|copilot|grok|deepseek|meta.?ai"
    r"|mistral|ai.?(overview|mode)|\baio\b).*|google",
    re.IGNORECASE,
)
_SAMPLE_SIZE = 30
"""The number of a column's different values that are looked at."""
_MAX_KEYS = 10_000
"""Each different key of the JSON objects is a column, which takes time and memory to classify."""

_Samples = Mapping[str, Sequence[str]]
"""Some values of each column, by its heading."""


def named_columns(options: Sequence[str]) -> dict[str, str]:
    """Return the heading that each `--column NAME=HEADING` gives. An empty one means no column."""
    names = {plain_heading(h): name for name in _HEADINGS for h in (*_HEADINGS[name], name)}
    named = {}
    for option in options:
        name, equals, heading = option.partition("=")
        if not equals or plain_heading(name) not in names:
            raise InputError(
                f"--column {option} should read NAME=HEADING, as in --column answer=Antwort. "
                f"The names are {', '.join(_USUAL_HEADINGS)}."
            )
        named[names[plain_heading(name)]] = heading.strip()
    return named


def from_sheet(path: Path, named: Mapping[str, str]) -> AnswerTable:
    known = _HEADINGS | {name: [heading] for name, heading in named.items() if heading}
    sheet = read_columns(path, ANSWERS_FILE, {}, optional=known, remedy=REMEDY, by_heading=True)
    rows = zip(sheet.numbers, zip(*sheet.columns.values(), strict=True), strict=True)
    objects = [(number, dict(zip(sheet.columns, cells, strict=True))) for number, cells in rows]
    table = _with_lines(
        AnswerTable(path, [], sheet.headings, sheet.unit, sheet.warnings), objects, named
    )
    for line in table.lines:
        # A prompt stays as it is, since it must read as it does in a panel.
        line.cells.update(
            {n: without_formula_guard(str(c)) for n, c in line.cells.items() if n != "prompt"}
        )
    return table


def from_json(
    path: Path,
    values: Iterable[tuple[int, object]],
    named: Mapping[str, str],
    preferred: Sequence[str] = (),
) -> AnswerTable:
    """Return JSON objects as a table. A `preferred` key wins over others for the same column."""
    objects = []
    for number, value in values:
        if not isinstance(value, dict):
            raise InputError(f"In {path}, line {number} is not a JSON object. Write {SHAPE}.")
        objects.append((number, value))
    keys = list(dict.fromkeys(key for _, value in objects for key in value))
    if len(keys) > _MAX_KEYS:
        raise InputError(
            f"The {ANSWERS_FILE} {path} has more than {_MAX_KEYS:,} keys. Delete some."
        )
    return _with_lines(
        AnswerTable(path, [], keys, "line", [], is_json=True), objects, named, preferred
    )


def _with_lines(
    table: AnswerTable,
    objects: Sequence[tuple[int, Mapping[str, object]]],
    named: Mapping[str, str],
    preferred: Sequence[str] = (),
) -> AnswerTable:
    """Return the table with a line for each object, its cells under citepanel's names."""
    keys = {heading: plain_heading(heading) for heading in table.headings}
    for name, heading in named.items():
        if heading and plain_heading(heading) not in keys.values():
            raise InputError(
                f"The {ANSWERS_FILE} {table.path} has no column {heading} for --column {name}. "
                f"Its headings are: {listed(filter(None, table.headings))}."
            )
    if not objects:
        raise InputError(
            f"The {ANSWERS_FILE} {table.path} has no answers. Check that it was saved whole."
        )
    accepted = _accepted_headings(_samples(objects), named, table).items()
    ranks = {
        plain_heading(heading): (name, rank)
        for name, headings in accepted
        for rank, heading in enumerate(headings)
    }
    ranks |= {key: (ranks[key][0], -1) for key in preferred if key in ranks}
    lines = []
    for number, value in objects:
        fields = {keys[key]: inner for key, inner in value.items() if keys[key] in ranks}
        if len(fields) < sum(keys[key] in ranks for key in value):
            raise InputError(f"In {table.path}, line {number} has a key twice, in two spellings.")
        # Of two keys for one thing, the better is written last, and a null one is the worse.
        order = sorted(fields, key=lambda key: (fields[key] is None, ranks[key]), reverse=True)
        lines.append(AnswerLine(number, {ranks[key][0]: fields[key] for key in order}, value))
    return replace(table, lines=lines)


def _samples(objects: Sequence[tuple[int, Mapping[str, object]]]) -> _Samples:
    samples: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for _, value in objects:
        for heading, cell in value.items():
            if len(seen := samples[heading]) < _SAMPLE_SIZE:
                seen[str(cell)[:200]] = None
    return {h: [cell for cell in seen if not is_placeholder(cell)] for h, seen in samples.items()}


def _accepted_headings(
    samples: _Samples, named: Mapping[str, str], table: AnswerTable
) -> dict[str, list[str]]:
    """Return the headings accepted for each of citepanel's names, the preferred one first."""
    taken = set(map(plain_heading, named.values()))
    accepted = {
        name: [heading for heading in headings if plain_heading(heading) not in taken]
        for name, headings in _HEADINGS.items()
    }
    known = taken.union(map(plain_heading, (h for every in _HEADINGS.values() for h in every)))
    words = {
        heading: re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", heading).lower()
        for heading in samples
        if plain_heading(heading) not in known
    }
    present = {plain_heading(heading): cells for heading, cells in samples.items() if cells}

    def has(*names: str) -> bool:
        spellings = (plain_heading(heading) for name in names for heading in accepted[name])
        return not (named.keys().isdisjoint(names) and present.keys().isdisjoint(spellings))

    # A loose heading is the date only if it holds dates. Numbered weeks are windows.
    for heading in _LOOSE_DATES:
        if heading in accepted["date"] and not any(map(_is_date, present.get(heading, ()))):
            accepted["date"].remove(heading)
            accepted["window"] += [heading] * (heading == "week")
    unread = [heading for heading in words if not _UNRELATED_WORD.search(words[heading])]
    for heading in list(unread):
        name = next(
            (n for n in _KEYWORDS if re.search(rf"\b({_KEYWORDS[n]})\b", words[heading])), None
        )
        if name and (name != "date" or any(map(re.compile(r"\d").search, samples[heading]))):
            accepted[name].append(heading)
            unread.remove(heading)
    for heading in unread:
        if (name := _name_from_cells(samples[heading])) and not has(
            name, *_SUBSTITUTES.get(name, ())
        ):
            accepted[name].append(heading)
            table.warnings.append(
                f'In {table.path}, the column "{heading}" is taken as each answer\'s {name}. '
                f"If it is not, add --column {name}="
            )
    rivals = [h for h in words if _SOURCES_WORD.search(words[h]) and _lists_sites(samples[h])]
    if rivals and has("url", "site") and not has(*LISTS) and named.keys().isdisjoint(SOURCES):
        raise InputError(
            f'{table.path} has a column "{rivals[0]}" beside its column of single addresses, '
            f'which may be a page that ranks. Say which holds the citations, as in --column "urls='
            f'{rivals[0]}".'
        )
    replaced = {"text"} if "answer" in named else set()
    replaced |= set(SOURCES) if any(map(named.get, SOURCES)) else set()
    return accepted | {name: [] for name in replaced} | {n: [h] * bool(h) for n, h in named.items()}


def _name_from_cells(cells: Sequence[str]) -> str | None:
    """Return citepanel's name for a column that holds nothing but dates, countries or engines."""
    tests: dict[str, Callable[[str], object]] = {
        # A bare number may be a search volume as well as Excel's number of a day.
        "date": lambda cell: not re.fullmatch(r"[\d,]+(\.\d+)?", cell) and _is_date(cell),
        "country": is_country_name,
        "engine": _ENGINE.fullmatch,
    }
    return next((name for name, test in tests.items() if cells and all(map(test, cells))), None)


def _is_date(cell: str) -> bool:
    has_year = re.search(r"\d{4}|\d[./-]\d\d?[./-]\d|\d-[^\W\d]{3}-\d", cell)
    return bool(has_year and any(stated_time(cell, order) for order in DateOrder))


def _lists_sites(cells: Sequence[str]) -> bool:
    return any(re.search(r"\w\.[a-z]{2}", cell) for cell in cells)
