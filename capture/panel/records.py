"""JSON and JSON Lines: an object or a string for each prompt."""

import io
import json
import re
from collections.abc import Iterator

from capture.errors import InputError
from capture.panel.headings import PROMPT_COLUMNS, identity, prompt_column
from capture.panel.limits import check_column_count, check_prompt_count
from capture.panel.tables import Line, Table

# A JSON string cannot span lines, so this never matches inside one.
_COMMENT = re.compile(r"^[ \t]*//.*", re.MULTILINE)

Record = dict[str, object]


def from_json(text: str) -> Table:
    unit, items = _items(_COMMENT.sub("", text) if "//" in text else text)
    keys = dict.fromkeys(key for item in items.values() if isinstance(item, dict) for key in item)
    spellings: dict[str, str] = {}
    name_of = {key: spellings.setdefault(identity(key), key) for key in keys}
    names = list(spellings.values()) or ["prompt"]
    check_column_count(len(names))
    text_at = prompt_column(names)
    if text_at is None:
        raise InputError(f"no object has one of the keys {', '.join(PROMPT_COLUMNS)}. Rename one")

    def lines() -> Iterator[Line]:
        for number, item in items.items():
            record = {names[text_at]: item}
            if isinstance(item, dict):
                record = _object([(name_of[key], value) for key, value in item.items()])
            if isinstance(record.get(names[text_at]), list | dict | bool):
                raise InputError(
                    f"the prompt of {unit} {number} is not text. "
                    'Write the panel as [{"prompt": "one"}, {"prompt": "another"}]'
                )
            yield number, [_cell(record.get(name)) for name in names]

    return Table(names, lines(), unit, has_header=False)


def _items(text: str) -> tuple[str, dict[int, object]]:
    # NaN is how pandas writes an empty cell.
    parse = json.JSONDecoder(
        object_pairs_hook=_object, parse_constant=lambda name: None if name == "NaN" else name
    )
    text = text.rstrip()
    above = 0
    try:
        document, end = parse.raw_decode(text, len(text) - len(text.lstrip()))
        if end == len(text) or "\n" in text[:end].strip():
            entries = _entries(document if end == len(text) else parse.decode(text))
            check_prompt_count(len(entries))
            return "entry", dict(enumerate(entries, 1))
        items = {}
        for above, line in enumerate(io.StringIO(text)):
            if line.strip():
                items[above + 1] = parse.decode(line.rstrip())
                check_prompt_count(len(items))
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {above + error.lineno} is neither JSON nor JSON Lines ({error.msg}, at column "
            f"{error.colno}). Look there for a missing quote, or a comma too many or too few"
        ) from None
    except (ValueError, RecursionError):
        raise InputError("the JSON is too deep, or a number too long. Export it again") from None
    return "line", items


def _object(pairs: list[tuple[str, object]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise InputError(f"an object has the key {key} twice. Remove one")
            seen.add(key)
    return record


def _entries(document: object) -> list[object]:
    """The list may be wrapped in an object, beside a title or other settings."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [value for value in document.values() if isinstance(value, list)]
    of_prompts = [items for items in lists if items and _has_prompt(items[0])]
    if len(of_prompts) == 1:
        return of_prompts[0]
    return lists[0] if len(lists) == 1 and not _has_prompt(document) else [document]


def _has_prompt(item: object) -> bool:
    if not isinstance(item, dict):
        return False
    return prompt_column([key for key, value in item.items() if isinstance(value, str)]) is not None


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)
