"""The files that the user names, each read as what it turns out to be."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from capture.errors import InputError
from capture.files import read_limited
from capture.importing import columns
from capture.importing.choosing import chosen
from capture.importing.items import Found
from capture.importing.pages import examine, saved_bytes
from capture.importing.responses import response_in
from capture.importing.tables import Wanted, answers_in
from capture.tables.columns import MAX_BYTES
from capture.tables.json_files import is_json, json_values
from capture.tables.reading import is_workbook, naming, table_text
from extractors.page import is_like_json, source_of
from extractors.saved.unpacking import UnreadableError

_PAGES = (".html", ".htm", ".mhtml", ".mht", ".webarchive", ".gz")
_RESPONSES = (".json",)
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson")
_HEAD = 4096

Warn = Callable[[str], None]


def found_in(paths: Sequence[Path], wanted: Wanted, warn: Warn) -> list[Found]:
    """A folder stands for its pages and responses, or else its folders' responses. Not tables."""
    found: dict[Path, list[Found]] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"The file {path} does not exist. Check the name.")
        if not path.is_dir():
            try:
                found[path] = list(_of_file(path, wanted, warn))
            except InputError as error:
                if len(paths) == 1:
                    raise
                found[path] = [Found(str(path), refusal=str(error).rstrip("."))]
            continue
        inside = [one for one in sorted(path.glob("[!.]*")) if one.is_file()]
        saved = {one: _saved(one) for one in inside if one.suffix.lower() in _PAGES + _RESPONSES}
        saved = saved or {one: _saved(one) for one in sorted(path.glob("[!.]*/[!.]*.json"))}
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
    return chosen([one for own in found.values() for one in own], wanted, warn)


def _saved(path: Path) -> Found:
    """A file that holds one page or one response."""
    try:
        source, _ = source_of(data := saved_bytes(path), None)
        if not is_like_json(source):
            return Found(str(path), examine(path, data))
        values = list(json_values(source.decode()))
    except (UnreadableError, InputError) as error:
        return Found(str(path), refusal=str(error).rstrip("."))
    found = response_in(values[0][1], path, str(path), data) if len(values) == 1 else None
    return found or Found(str(path), refusal="it is not one response of Gemini's or OpenAI's")


def _of_file(path: Path, wanted: Wanted, warn: Warn) -> Iterator[Found]:
    data = b"" if path.suffix.lower() in _PAGES else read_limited(path, "file", MAX_BYTES)
    if not (data and _may_be_table(data, path)):
        yield _saved(path)
        return
    with naming(path, columns.WHAT):
        text, guess = ("", []) if is_workbook(data) else table_text(data, path)
        values = list(json_values(text)) if is_json(text) else []
    if is_json(text):
        items = [response_in(value, path, f"{path}, line {n}", None) for n, value in values]
        if len(items) == 1 and items[0] and (alone := _saved(path)).item:
            yield alone  # With the file's own bytes as its evidence.
            return
        yield from filter(None, items)
        others = [one for one, item in zip(values, items, strict=True) if item is None]
        if values and not others:
            return
        table = columns.from_json(path, others)
        table.warnings.extend(guess)
    else:
        table = columns.from_sheet(path)
    found, warnings = answers_in(table, wanted)
    for warning in warnings:
        warn(warning)
    yield from found


def _may_be_table(data: bytes, path: Path) -> bool:
    """A page may be saved under any name, so it is the content that says."""
    if path.suffix.lower() in _TABLES:
        return True
    with suppress(UnreadableError):
        source, url = source_of(data, None)
        return url is None and (is_like_json(source) or b"<" not in source[:_HEAD])
    return False
