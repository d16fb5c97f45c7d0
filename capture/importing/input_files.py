"""The files that the user names, each read as what it turns out to be."""

import gzip
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from capture.api.keys import without_key
from capture.errors import InputError
from capture.files.access import read_limited
from capture.files.encodings import page_encoding_warning
from capture.importing import columns, headings
from capture.importing.answers import UNNAMED, Answer, Options, Parser
from capture.importing.dates import stated_time, times_of
from capture.importing.items import Found, Item, Kind, modified_at, sha256_of
from capture.importing.markets import markets_of
from capture.tables.headings import plain_heading
from capture.tables.json_files import is_json, json_values, without_lone_surrogates
from capture.tables.reader import MAX_BYTES as MAX_TABLE_BYTES
from capture.tables.reader import errors_about, is_workbook, table_text
from capture.vendors.errors import is_unpaid
from capture.vendors.services import services
from extractors.addresses import host_of, is_loopback, is_on_google, is_web
from extractors.api.body import REMOVED, unwrapped
from extractors.api.origins import origin_of
from extractors.extraction import extract_or_explain, rule_for_json
from extractors.google.obstacles import obstacle
from extractors.google.query import plain_query, query_of
from extractors.google.surfaces import engine_of
from extractors.page import is_like_json, json_page, parse_page, source_of
from extractors.rules import DEFAULT_RULES
from extractors.saved_files import MAX_BYTES, UnreadableError, unpack

# JOINED: A hand-saved file, with what it says of its own search.


def saved_bytes(path: Path) -> bytes:
    """The file as it was saved. Evidence is compressed anyway, so a gzip is taken off."""
    data = read_limited(path, "file", MAX_BYTES)
    unpack(data)  # Refuses one that is damaged, or that swells past the limit.
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def examine(path: Path, data: bytes) -> Item:
    """Raises `UnreadableError` if it is no page, or no search of Google's."""
    page = parse_page(data)
    if page.url and is_web(page.url) and not (is_on_google(page.url) or is_loopback(page.url)):
        raise UnreadableError(f"it was saved from {host_of(page.url)}, not from Google")
    if failure := obstacle(page):
        raise UnreadableError(f"{failure.reason}; save the first page of the All tab, or AI Mode")
    sha256, engine = sha256_of(data), engine_of(page)
    return Item(Kind.PAGE, path, sha256, modified_at(path), engine, query_of(page), page.url)


# JOINED: A saved response of an API's, alone or beside its request.

_PROMPTS = ("prompt", "query", "question", "input", "contents")
_IDS = ("promptid", "customid")
_TIMES = ("createdat", "createtime", "created")
_OF_A_TABLE = {"answer", "urls", "sites", "citations", "sources"}
_OF_A_RESPONSE = {"object", "choices", "candidates", "stopreason", "searchmetadata"}
_AS_A_TABLE = "put its prompt, answer and urls in a table, and import that with --engine NAME"
_OF_A_REQUEST = {"request", "headers", "apikey", "key", "authorization"}
# Unlike a page's address, a key has capitals and digits.
_KEY = re.compile(r"\b(?:AIza[\w-]{20,}|(?:sk|pplx)-(?=[\w-]*[A-Z])(?=[\w-]*\d)[\w-]{20,})")


def response_in(value: object, path: Path, place: str, as_saved: bytes | None) -> Found | None:
    """`as_saved` is the file, if it holds this alone."""
    body, outer = unwrapped(value), _plain(value)
    if not isinstance(body, dict) or (body is value and _is_line_of_table(outer)):
        return None
    page = json_page(json.dumps(body).encode())
    rules = [*DEFAULT_RULES.values(), *(service.rule for service in services().values())]
    if (rule := rule_for_json(page, rules)) is None:
        if (origin := origin_of(page)) is None or "answer" in outer:
            return None
        return Found(place, refusal=f"{origin.refusal}; {_AS_A_TABLE}")
    data = _evidence(body, as_saved if body is value else None)
    beside = _plain(outer.get("request")) | outer
    times = (str(_plain(body).get(name)) for name in _TIMES)
    time = next(filter(None, map(stated_time, times)), None)
    query = _first(beside, _PROMPTS)
    item = Item(
        Kind.RESPONSE,
        path,
        sha256_of(data),
        time or modified_at(path),
        rule.engine,
        query and plain_query(without_lone_surrogates(query)),
        prompt_id=_first(beside, _IDS if body is value else (*_IDS, "id")),
        data=data,
        is_dated=time is not None,
        outcome=extract_or_explain(data, rule=rule)[1].outcome,
        is_unpaid=is_unpaid(rule.engine, data),
    )
    return Found(place, item)


def _is_line_of_table(fields: dict[str, object]) -> bool:
    """Some responses list their `citations` at the top, as a table's line does."""
    is_response = "answer" not in fields and _OF_A_RESPONSE & fields.keys()
    return bool(_OF_A_TABLE & fields.keys()) and not is_response


def _evidence(body: dict[str, object], as_saved: bytes | None) -> bytes:
    """The file's own bytes, unless they hold more than the response, or a key."""
    own = {name: inner for name, inner in body.items() if plain_heading(name) not in _OF_A_REQUEST}
    text = without_lone_surrogates(json.dumps(own, ensure_ascii=False))
    safe = without_key(_KEY.sub(REMOVED, text).encode(), "", is_error=bool(own.get("error")))
    return as_saved if as_saved and own == body and safe == text.encode() else safe


def _plain(value: object) -> dict[str, object]:
    fields = value if isinstance(value, dict) else {}
    return {plain_heading(key): inner for key, inner in fields.items()}


def _first(fields: dict[str, object], names: tuple[str, ...]) -> str | None:
    return next(filter(None, (_words(fields.get(name)) for name in names)), None)


def _words(value: object) -> str | None:
    """Of a list of messages, those of the last."""
    while isinstance(value, list | dict) and value:
        inner = ("text", "parts", "content")
        value = (
            value[-1]
            if isinstance(value, list)
            else next(filter(None, map(value.get, inner)), None)
        )
    return str(value).strip() if isinstance(value, str | int) else None


_PAGES = (".html", ".htm", ".mhtml", ".mht", ".webarchive", ".gz")
_RESPONSES = (".json",)
_JSON = (".json", ".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", *_JSON)
_HEAD = 4096
_MAX_AUDITED = 200_000_000
_AUDITED_KEYS = ("status", "citations", "language")

Warn = Callable[[str], None]


def found_in(paths: Sequence[Path], options: Options, warn: Warn) -> list[Found]:
    """A folder stands for its pages and responses, or else its folders' responses. Not tables."""
    found: dict[Path, list[Found]] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"The file {path} does not exist. Check the name.")
        if not path.is_dir():
            try:
                found[path] = list(_of_file(path, options, warn))
            except InputError as error:
                if len(paths) == 1:
                    raise
                found[path] = [Found(str(path), refusal=str(error).rstrip("."))]
            continue
        inside = [one for one in sorted(path.glob("[!.]*")) if one.is_file()]
        saved = {
            one: _saved(one, options, warn)
            for one in inside
            if one.suffix.lower() in _PAGES + _RESPONSES
        }
        saved = saved or {
            one: _saved(one, options, warn) for one in sorted(path.glob("[!.]*/[!.]*.json"))
        }
        if not saved:
            raise InputError(
                f"The folder {path} holds no saved page or response "
                f"({', '.join(_PAGES + _RESPONSES)}). Name a table as a file."
            )
        # Beside pages, other JSON is none of our business.
        has_pages = any(one.suffix.lower() in _PAGES for one in saved)
        for one, result in saved.items():
            if result.item or not has_pages or one.suffix.lower() in _PAGES:
                found[one] = [result]
    return [entry for entries in found.values() for entry in entries]


def _saved(path: Path, options: Options, warn: Warn) -> Found:
    """A file that holds one page or one response."""
    try:
        source, _ = source_of(data := saved_bytes(path), None)
        if not is_like_json(source):
            if warning := page_encoding_warning(data, path):
                warn(warning)
            return Found(str(path), examine(path, data))
        values = list(json_values(source.decode()))
    except (UnreadableError, InputError) as error:
        return Found(str(path), refusal=str(error).rstrip("."))
    found = response_in(values[0][1], path, str(path), data) if len(values) == 1 else None
    if found:
        return _in_context(path, [(values[0], found)], options)[0]
    return Found(str(path), refusal="it is not one response of Gemini's, OpenAI's or Perplexity's")


def _of_file(path: Path, options: Options, warn: Warn) -> Iterator[Found]:
    data = b"" if path.suffix.lower() in _PAGES else read_limited(path, "file", MAX_TABLE_BYTES)
    if not (data and _may_be_table(data, path)):
        yield _saved(path, options, warn)
        return
    values, warnings = _json_in(data, path)
    if values is None:
        table = headings.from_sheet(path, options.columns)
    else:
        items = [response_in(value, path, f"{path}, line {n}", None) for n, value in values]
        if len(items) == 1 and items[0] and (alone := _saved(path, options, warn)).item:
            yield alone  # With the file's own bytes as its evidence.
            return
        pairs = list(zip(values, items, strict=True))
        yield from _in_context(path, [(value, item) for value, item in pairs if item], options)
        others = [value for value, item in pairs if item is None]
        if values and not others:
            return
        table = headings.from_json(path, others, options.columns)
    table.require("prompt", "prompt_id", "id")
    table.require(*columns.SOURCES)
    parser = Parser(table, options)
    answers = parser.answers()
    engines = {answer.noted.engine for answer in answers if not isinstance(answer.noted, str)}
    if engines == {UNNAMED} and not options.engines:
        raise InputError(
            f"{path} does not say which engine gave its answers. Name it, as in --engine "
            'perplexity, or name the column of engines, as in --column "engine=Tool".'
        )
    for warning in (*warnings, *parser.warnings()):
        warn(warning)
    # Beside a single source, a category is that source's.
    topics = [name for name in columns.TOPICS if not (parser.per_source and name == "category")]
    for answer in answers:
        line = answer.line
        item, place = _item(answer, path, topics), f"{path}, {table.unit} {line.number}"
        found = Found(place, window=line.text("window"), market=answer.market)
        yield (
            replace(found, item=item)
            if isinstance(item, Item)
            else replace(found, refusal=f"it {item}")
        )


def answers_to_audit(path: Path, options: Options) -> tuple[columns.Table, list[Answer], list[str]]:
    """The table, its answers and the warnings. A line of JSON must state all that it holds."""
    values, warnings = _json_in(read_limited(path, columns.WHAT, _MAX_AUDITED), path)
    if values is None:
        table = headings.from_sheet(path, options.columns)
        table.require(*columns.SOURCES)
    else:
        table = headings.from_json(path, values, options.columns, _AUDITED_KEYS)
    parser = Parser(table, options, is_strict=table.is_json)
    return table, parser.answers(), [*warnings, *parser.warnings()]


def _json_in(data: bytes, path: Path) -> tuple[list[tuple[int, object]] | None, list[str]]:
    """The file's values with their lines, or None if it is no JSON; and any warning."""
    if data.startswith(b"\x1f\x8b"):
        raise InputError(f"The {columns.WHAT} {path} is an archive. Unpack it first.")
    if is_workbook(data) or path.suffix.lower() == ".xls":
        return None, []
    with errors_about(path, columns.WHAT):
        text, warnings = table_text(data, path)
        if is_json(text) or (path.suffix.lower() in _JSON and not text.strip()):
            return list(json_values(text)), warnings
    return None, []


def _item(answer: Answer, path: Path, topics: Sequence[str]) -> Item | str:
    """The answer as an item, or else why it cannot be one."""
    line, noted = answer.line, answer.noted
    if isinstance(noted, str):
        return noted
    if noted.engine is UNNAMED:
        return "names no engine; fill that in, or give one --engine"
    if not noted.prompt:
        return "has no prompt"
    data = noted.model_dump_json().encode()
    return Item(
        Kind.NOTED,
        path,
        sha256_of(data),
        answer.time or modified_at(path),
        noted.engine,
        noted.prompt if line.text("prompt") else None,
        prompt_id=line.text("prompt_id") or line.text("id") or None,
        data=data,
        is_dated=answer.time is not None,
        draw=_draw(line.text("draw")),
        columns={name: cell for name in topics if (cell := line.joined(name))},
        states_market=bool(answer.market.profile or answer.market.country),
    )


def _draw(cell: str) -> int | None:
    with suppress(ValueError):
        number = float(cell.replace(",", "."))
        return int(number) if number.is_integer() and 0 < number < 1000 else None
    return None


def _in_context(
    path: Path, responses: list[tuple[tuple[int, object], Found]], options: Options
) -> list[Found]:
    """Each response with the window, market and date that are saved beside it."""
    if not responses:
        return []
    values = [
        (number, value if isinstance(value, dict) else {}) for (number, value), _ in responses
    ]
    table = headings.from_json(path, values, {})
    times, found = times_of(table, options.date_order), []
    for (_, entry), line, market in zip(responses, table.lines, markets_of(table), strict=True):
        item = entry.item
        if item and not item.is_dated and (time := times[line.text("date")]):
            item = replace(item, saved_at=time, is_dated=True)
        found.append(replace(entry, item=item, window=line.text("window"), market=market))
    return found


def _may_be_table(data: bytes, path: Path) -> bool:
    """A page may be saved under any name, so it is the content that says."""
    if path.suffix.lower() in _TABLES:
        return True
    with suppress(UnreadableError):
        source, url = source_of(data, None)
        return url is None and (is_like_json(source) or b"<" not in source[:_HEAD])
    return False
