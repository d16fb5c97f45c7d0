"""Reading the files that the user names, each as a page, API responses or a table of answers.

The content decides which it is. A response may be alone, or saved beside its request.
"""

import gzip
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from capture.api.keys import without_key
from capture.errors import InputError
from capture.files.access import read_limited
from capture.files.encodings import page_encoding_warning
from capture.importing import columns, headings
from capture.importing.answers import UNNAMED_ENGINE, AnswerParser, ParsedAnswer, ParseOptions
from capture.importing.dates import stated_time, times_of
from capture.importing.items import (
    EvidenceKind,
    ImportItem,
    InputEntry,
    Warn,
    modified_at,
    sha256_of,
)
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
from extractors.page import Page, is_like_json, json_page, parse_source, source_of
from extractors.rules import DEFAULT_RULES
from extractors.saved_files import MAX_BYTES, UnreadableError, unpack

_PROMPT_KEYS = ("prompt", "query", "question", "input", "contents")
_ID_KEYS = ("promptid", "customid")
_TIME_KEYS = ("createdat", "createtime", "created")
_TABLE_KEYS = {"answer", "urls", "sites", "citations", "sources"}
_RESPONSE_KEYS = {"object", "choices", "candidates", "stopreason", "searchmetadata"}
_TABLE_REMEDY = "put its prompt, answer and urls in a table, and import that with --engine NAME"
_REQUEST_KEYS = {"request", "headers", "apikey", "key", "authorization"}
# Unlike a page's address, a key has capitals and digits.
_API_KEY = re.compile(r"\b(?:AIza[\w-]{20,}|(?:sk|pplx)-(?=[\w-]*[A-Z])(?=[\w-]*\d)[\w-]{20,})")
_PAGE_ENDINGS = (".html", ".htm", ".mhtml", ".mht", ".webarchive", ".gz")
_RESPONSE_ENDINGS = (".json",)
_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", *_JSON_ENDINGS)
_HEAD_BYTES = 4096
_MAX_AUDIT_BYTES = 200_000_000
_AUDITED_KEYS = ("status", "citations", "language")


def read_entries(paths: Sequence[Path], options: ParseOptions, warn: Warn) -> list[InputEntry]:
    """Return an entry for each page, response and table's answer in these files and folders.

    A folder stands for its pages and responses, or else for the responses in its own folders. It
    never stands for the tables in it.
    """
    by_file: dict[Path, list[InputEntry]] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"The file {path} does not exist. Check the name.")
        if not path.is_dir():
            try:
                by_file[path] = list(_read_file(path, options, warn))
            except InputError as error:
                if len(paths) == 1:
                    raise
                by_file[path] = [InputEntry(str(path), refusal=str(error).rstrip("."))]
            continue
        inside = [file for file in sorted(path.glob("[!.]*")) if file.is_file()]
        saved = {
            file: _read_saved(file, options, warn)
            for file in inside
            if file.suffix.lower() in _PAGE_ENDINGS + _RESPONSE_ENDINGS
        }
        saved = saved or {
            file: _read_saved(file, options, warn) for file in sorted(path.glob("[!.]*/[!.]*.json"))
        }
        if not saved:
            raise InputError(
                f"The folder {path} holds no saved page or response "
                f"({', '.join(_PAGE_ENDINGS + _RESPONSE_ENDINGS)}). Name a table as a file."
            )
        # Beside pages, other JSON is none of our business.
        has_pages = any(file.suffix.lower() in _PAGE_ENDINGS for file in saved)
        for file, result in saved.items():
            if result.item or not has_pages or file.suffix.lower() in _PAGE_ENDINGS:
                by_file[file] = [result]
    return [entry for entries in by_file.values() for entry in entries]


def answers_to_audit(
    path: Path, options: ParseOptions
) -> tuple[columns.AnswerTable, list[ParsedAnswer], list[str]]:
    """Return a file's table, answers and warnings. A line of JSON is read strictly."""
    values, warnings = _json_in(read_limited(path, columns.ANSWERS_FILE, _MAX_AUDIT_BYTES), path)
    if values is None:
        table = headings.from_sheet(path, options.columns)
        table.require(*columns.SOURCES)
    else:
        table = headings.from_json(path, values, options.columns, _AUDITED_KEYS)
    parser = AnswerParser(table, options, is_strict=table.is_json)
    return table, parser.answers(), [*warnings, *parser.warnings()]


def saved_bytes(path: Path) -> bytes:
    """Return a file as it was saved, but without gzip, since evidence is compressed anyway."""
    data = read_limited(path, "file", MAX_BYTES)
    unpack(data)  # Refuses one that is damaged, or that swells past the limit.
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def _read_file(path: Path, options: ParseOptions, warn: Warn) -> Iterator[InputEntry]:
    """Yield the entries of one file, which may mix responses with a table's lines."""
    data = (
        b"" if path.suffix.lower() in _PAGE_ENDINGS else read_limited(path, "file", MAX_TABLE_BYTES)
    )
    if not (data and _may_be_table(data, path)):
        yield _read_saved(path, options, warn)
        return
    values, warnings = _json_in(data, path)
    if values is None:
        table = headings.from_sheet(path, options.columns)
    else:
        items = [_response_entry(value, path, f"{path}, line {n}", None) for n, value in values]
        if len(items) == 1 and items[0] and (alone := _read_saved(path, options, warn)).item:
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
    parser = AnswerParser(table, options)
    answers = parser.answers()
    engines = {answer.noted.engine for answer in answers if not isinstance(answer.noted, str)}
    if engines == {UNNAMED_ENGINE} and not options.engines:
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
        item, place = _answer_item(answer, path, topics), f"{path}, {table.unit} {line.number}"
        entry = InputEntry(place, window=line.text("window"), market=answer.market)
        yield (
            replace(entry, item=item)
            if isinstance(item, ImportItem)
            else replace(entry, refusal=f"it {item}")
        )


def _may_be_table(data: bytes, path: Path) -> bool:
    """Return whether a file may be a table. A page may have any name, so the content decides."""
    if path.suffix.lower() in _TABLE_ENDINGS:
        return True
    with suppress(UnreadableError):
        source, url = source_of(data, None)
        return url is None and (is_like_json(source) or b"<" not in source[:_HEAD_BYTES])
    return False


def _json_in(data: bytes, path: Path) -> tuple[list[tuple[int, object]] | None, list[str]]:
    """Return the file's values with their lines, or None if it is not JSON, and any warning."""
    if data.startswith(b"\x1f\x8b"):
        raise InputError(f"The {columns.ANSWERS_FILE} {path} is an archive. Unpack it first.")
    if is_workbook(data) or path.suffix.lower() == ".xls":
        return None, []
    with errors_about(path, columns.ANSWERS_FILE):
        text, warnings = table_text(data, path)
        if is_json(text) or (path.suffix.lower() in _JSON_ENDINGS and not text.strip()):
            return list(json_values(text)), warnings
    return None, []


def _answer_item(answer: ParsedAnswer, path: Path, topics: Sequence[str]) -> ImportItem | str:
    """Return the answer as an item, or else why it cannot be one."""
    line, noted = answer.line, answer.noted
    if isinstance(noted, str):
        return noted
    if noted.engine is UNNAMED_ENGINE:
        return "names no engine; fill that in, or give one --engine"
    if not noted.prompt:
        return "has no prompt"
    data = noted.model_dump_json().encode()
    return ImportItem(
        EvidenceKind.NOTED,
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


def _read_saved(path: Path, options: ParseOptions, warn: Warn) -> InputEntry:
    """Read a file that holds one page or one response."""
    try:
        source, url = source_of(data := saved_bytes(path), None)
        if not is_like_json(source):
            # A file that is its own UTF-8 source needs no warning, and is not decoded again.
            if source != data and (warning := page_encoding_warning(data, path)):
                warn(warning)
            return InputEntry(str(path), _page_item(path, data, parse_source(source, url)))
        values = list(json_values(source.decode()))
    except (UnreadableError, InputError) as error:
        return InputEntry(str(path), refusal=str(error).rstrip("."))
    entry = _response_entry(values[0][1], path, str(path), data) if len(values) == 1 else None
    if entry:
        return _in_context(path, [(values[0], entry)], options)[0]
    return InputEntry(
        str(path), refusal="it is not one response of Gemini's, OpenAI's or Perplexity's"
    )


def _page_item(path: Path, data: bytes, page: Page) -> ImportItem:
    """Return a saved page as an item. Raise `UnreadableError` if it is no search of Google's."""
    if page.url and is_web(page.url) and not (is_on_google(page.url) or is_loopback(page.url)):
        raise UnreadableError(f"it was saved from {host_of(page.url)}, not from Google")
    if failure := obstacle(page):
        raise UnreadableError(f"{failure.reason}; save the first page of the All tab, or AI Mode")
    sha256, engine = sha256_of(data), engine_of(page)
    return ImportItem(
        EvidenceKind.PAGE, path, sha256, modified_at(path), engine, query_of(page), page.url
    )


def _response_entry(
    value: object, path: Path, place: str, as_saved: bytes | None
) -> InputEntry | None:
    """Return the entry for a JSON value that is an API's response, or None for any other value.

    `as_saved` is the file's bytes, if the file holds only this value.
    """
    body, outer = unwrapped(value), _plain_keys(value)
    if not isinstance(body, dict) or (body is value and _is_line_of_table(outer)):
        return None
    page = json_page(json.dumps(body).encode())
    rules = [*DEFAULT_RULES.values(), *(service.rule for service in services().values())]
    if (rule := rule_for_json(page, rules)) is None:
        if (origin := origin_of(page)) is None or "answer" in outer:
            return None
        return InputEntry(place, refusal=f"{origin.refusal}; {_TABLE_REMEDY}")
    data = _evidence(body, as_saved if body is value else None)
    beside = _plain_keys(outer.get("request")) | outer
    times = (str(_plain_keys(body).get(name)) for name in _TIME_KEYS)
    time = next(filter(None, map(stated_time, times)), None)
    query = _first_text(beside, _PROMPT_KEYS)
    item = ImportItem(
        EvidenceKind.RESPONSE,
        path,
        sha256_of(data),
        time or modified_at(path),
        rule.engine,
        query and plain_query(without_lone_surrogates(query)),
        prompt_id=_first_text(beside, _ID_KEYS if body is value else (*_ID_KEYS, "id")),
        data=data,
        is_dated=time is not None,
        outcome=extract_or_explain(data, rule=rule)[1].outcome,
        is_unpaid=is_unpaid(rule.engine, data),
    )
    return InputEntry(place, item)


def _in_context(
    path: Path, responses: list[tuple[tuple[int, object], InputEntry]], options: ParseOptions
) -> list[InputEntry]:
    """Return each response with the window, market and date that are saved beside it."""
    if not responses:
        return []
    values = [
        (number, value if isinstance(value, dict) else {}) for (number, value), _ in responses
    ]
    table = headings.from_json(path, values, {})
    times, entries = times_of(table, options.date_order), []
    for (_, entry), line, market in zip(responses, table.lines, markets_of(table), strict=True):
        item = entry.item
        if item and not item.is_dated and (time := times[line.text("date")]):
            item = replace(item, saved_at=time, is_dated=True)
        entries.append(replace(entry, item=item, window=line.text("window"), market=market))
    return entries


def _is_line_of_table(fields: dict[str, object]) -> bool:
    """Return whether the fields are a table's line. A response may list `citations` on top too."""
    is_response = "answer" not in fields and _RESPONSE_KEYS & fields.keys()
    return bool(_TABLE_KEYS & fields.keys()) and not is_response


def _evidence(body: dict[str, object], as_saved: bytes | None) -> bytes:
    """Return the bytes to store: the file's own, unless they hold a request or a key as well."""
    response = {
        name: inner for name, inner in body.items() if plain_heading(name) not in _REQUEST_KEYS
    }
    text = without_lone_surrogates(json.dumps(response, ensure_ascii=False))
    safe = without_key(
        _API_KEY.sub(REMOVED, text).encode(), "", is_error=bool(response.get("error"))
    )
    return as_saved if as_saved and response == body and safe == text.encode() else safe


def _plain_keys(value: object) -> dict[str, object]:
    fields = value if isinstance(value, dict) else {}
    return {plain_heading(key): inner for key, inner in fields.items()}


def _first_text(fields: dict[str, object], names: tuple[str, ...]) -> str | None:
    return next(filter(None, (_text_of(fields.get(name)) for name in names)), None)


def _text_of(value: object) -> str | None:
    """Return the text in a value. For a list of messages, that is the last message's text."""
    while isinstance(value, list | dict) and value:
        inner = ("text", "parts", "content")
        value = (
            value[-1]
            if isinstance(value, list)
            else next(filter(None, map(value.get, inner)), None)
        )
    return str(value).strip() if isinstance(value, str | int) else None
