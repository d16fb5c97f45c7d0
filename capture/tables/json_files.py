"""JSON and JSON Lines as people save them: their values, and the table that they make."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from capture.errors import InputError
from capture.tables.headings import Layout
from capture.tables.table import Line, Table

# In a list, [best agency] is a keyword, so a bracket alone does not make JSON.
_JSON = re.compile(r'\s*(//.*\s+)?(\{\s*"|\[\s*[{\["\]])')
# A JSON string cannot span lines, so a comment on a line of its own is never inside one.
_COMMENT = re.compile(r"^[ \t]*//.*", re.MULTILINE)
_BETWEEN = re.compile(r"[\s,]*")
_HALF_LETTER = re.compile("[\ud800-\udfff]")


def is_json(text: str) -> bool:
    return bool(_JSON.match(text))


def json_values(text: str) -> Iterator[tuple[int, object]]:
    """Each value with its line, whether or not an array holds them."""
    # NaN is how pandas writes an empty cell.
    decoder = json.JSONDecoder(
        object_pairs_hook=_object, parse_constant=lambda name: None if name == "NaN" else name
    )
    text = _COMMENT.sub("", text)
    at, end = _skip(text, 0), len(text.rstrip())
    if text.startswith("[", at):
        if not text.endswith("]", 0, end):
            raise InputError(
                "a list opens with [ and never closes, so it may be cut short. Save it again"
            )
        at, end = _skip(text, at + 1), end - 1
    line, counted = 1, 0
    while at < end:
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = decoder.raw_decode(text, at)
        except InputError as error:
            raise InputError(f"line {line} {error}") from None
        except json.JSONDecodeError as error:
            where = "" if error.lineno == line else f"line {error.lineno}, "
            raise InputError(
                f"line {line} is not valid JSON ({error.msg}, at {where}column {error.colno}). "
                "Look there for a missing quote or bracket, or a comma too many or too few"
            ) from None
        except (ValueError, RecursionError):
            raise InputError(f"line {line} is not valid JSON (too deep or long). Mend it") from None
        yield line, value
        at = _skip(text, at)


def from_json(text: str, layout: Layout) -> Table:
    """An object for each row. A bare value stands for an object with only the first column."""
    unit, items = _items(text, layout)
    keys = dict.fromkeys(key for _, item in items if isinstance(item, dict) for key in item)
    spellings: dict[str, str] = {}
    name_of = {key: spellings.setdefault(layout.identity(key), key) for key in keys}
    names = list(spellings.values()) or layout.usual_header
    if not layout.could_head(names):
        raise layout.no_header([names])
    main = names[next(iter(layout.places(names).values()))]

    def lines() -> Iterator[Line]:
        for number, item in items:
            record = {main: item}
            if isinstance(item, dict):
                record = {name_of[key]: value for key, value in item.items()}
                if len(record) < len(item):
                    raise InputError(f"{unit} {number} has a key in two spellings. Keep one")
            if isinstance(record.get(main), list | dict | bool):
                raise InputError(
                    f"the {main} of {unit} {number} is not text. "
                    f'Write the file as [{{"{main}": "one"}}, {{"{main}": "another"}}]'
                )
            yield number, [_cell(record.get(name)) for name in names]

    return Table(names, lines(), unit, has_header=False)


def _items(text: str, layout: Layout) -> tuple[str, list[tuple[int, object]]]:
    items = []
    for item in json_values(text):
        items.append(item)
        layout.check_row_count(len(items))
    values = [value for _, value in items]
    if _COMMENT.sub("", text).lstrip().startswith("["):
        return "entry", list(enumerate(values, 1))
    if len(values) == 1 and isinstance(values[0], dict):
        return "entry", list(enumerate(_unwrapped(values[0], layout), 1))
    return "line", items


def _unwrapped(document: dict[str, object], layout: Layout) -> list[object]:
    """The list of rows may be wrapped in an object, beside a title or other settings."""

    def is_row(item: object) -> bool:
        texts = item.items() if isinstance(item, dict) else ()
        return layout.could_head([key for key, value in texts if isinstance(value, str)])

    lists = [value for value in document.values() if isinstance(value, list)]
    of_rows = [items for items in lists if items and is_row(items[0])]
    if len(of_rows) == 1:
        return of_rows[0]
    return lists[0] if len(lists) == 1 and not is_row(document) else [document]


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def whole_letters(text: str) -> str:
    """Half of an emoji, left by a tool that cut the text, could not be written out again."""
    return text if text.isascii() else _HALF_LETTER.sub("\ufffd", text)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"has a key twice ({key[:80]}). Keep one")
    return fields


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at
