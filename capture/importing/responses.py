"""A saved response of an API's, alone or beside its request."""

import json
import re
from pathlib import Path

from capture.api.keys import without_key
from capture.api.lanes import services
from capture.api.troubles import is_unpaid
from capture.importing.dates import stated_time
from capture.importing.items import Found, Item, Kind, modified_at, sha256_of
from capture.tables.headings import plain_heading
from capture.tables.json_files import whole_letters
from extractors.api.body import unwrapped
from extractors.api.faults import REMOVED
from extractors.api.origins import origin_of
from extractors.extraction import extract_or_explain, rule_for_json
from extractors.google.query import plain
from extractors.page import json_page
from extractors.rules import DEFAULT_RULES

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
        query and plain(whole_letters(query)),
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
    text = whole_letters(json.dumps(own, ensure_ascii=False))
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
