"""A saved response of an API's, alone or beside its prompt."""

import json
from pathlib import Path

from capture.api.keys import without_key
from capture.api.lanes import services
from capture.importing.items import Item, Kind, modified_at, sha256_of, stated_time
from capture.importing.query import plain
from capture.sheets.columns import plain_heading
from capture.sheets.json_values import whole_letters
from extractors.api.body import unwrapped
from extractors.page import json_page

_PROMPTS = ("prompt", "query", "question", "input", "contents")
_IDS = ("promptid", "customid")
_TIMES = ("createdat", "createtime", "created")


def response_in(value: object, path: Path, as_saved: bytes | None = None) -> Item | None:
    """`as_saved` is the file, if it holds this alone. A request's headers are never kept."""
    body = unwrapped(value)
    if not isinstance(body, dict):
        return None
    data = as_saved
    if data is None or body is not value:
        data = whole_letters(json.dumps(body, ensure_ascii=False)).encode()
    page = json_page(json.dumps(body).encode())
    rules = (service.rule for service in services().values())
    rule = next((rule for rule in rules if rule.recognises and rule.recognises(page)), None)
    if rule is None:
        return None
    if body.get("error"):
        # Written out again, so that the key is found whatever the file's encoding.
        data = without_key(json.dumps(body).encode(), "", is_error=True)
    outer = _plain(value)
    beside = _plain(outer.get("request")) | outer
    query, time = _first(beside, _PROMPTS), stated_time(_stated(_plain(body)))
    return Item(
        Kind.RESPONSE,
        path,
        sha256_of(data),
        time or modified_at(path),
        rule.engine,
        query and plain(whole_letters(query)),
        prompt_id=_first(beside, _IDS if body is value else (*_IDS, "id")),
        data=data,
        is_dated=time is not None,
    )


def _plain(value: object) -> dict[str, object]:
    fields = value if isinstance(value, dict) else {}
    return {plain_heading(key): inner for key, inner in fields.items()}


def _first(fields: dict[str, object], names: tuple[str, ...]) -> str | None:
    values = (fields.get(name) for name in names)
    return next((str(one).strip() for one in values if isinstance(one, str | int) and one), None)


def _stated(fields: dict[str, object]) -> object:
    return next((fields[name] for name in _TIMES if fields.get(name)), None)
