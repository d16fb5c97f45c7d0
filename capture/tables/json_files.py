"""Reading JSON and JSON Lines as people save them, into values or into a table."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from capture.errors import InputError
from capture.tables.headings import ExpectedColumns
from capture.tables.table import InputTable, NumberedRow

MAX_ENTRIES = 500_000
"""An entry is a line of JSON Lines, or an item of the list that makes up a file."""
MAX_CONTAINERS = 2_500_000
"""A limit on bytes is not enough: decoded, the three bytes of `[],` take twenty times as much."""
MAX_VALUES = 12_000_000
MAX_DIFFERENT_KEYS = 1_000_000
"""A key that repeats is held once, but each new one takes hundreds of bytes."""

# A chunk never ends in a backslash, so no escape is cut in two.
_CHUNK = re.compile(r".{1,1000000}\\*.?", re.DOTALL)
# In a list, [best agency] is a keyword, so a bracket alone does not make JSON.
_JSON_START = re.compile(r'\s*(//.*\s+)?(\{\s*"|\[\s*[{\["\]])')
# A JSON string cannot span lines, so a comment on a line of its own is never inside one.
_COMMENT = re.compile(r"^[ \t]*//.*", re.MULTILINE)
_SEPARATORS = re.compile(r"[\s,]*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def json_values(text: str) -> Iterator[tuple[int, object]]:
    """Yield each value with the number of its line, whether or not an array holds the values."""
    # NaN is how pandas writes an empty cell.
    decoder = json.JSONDecoder(
        object_pairs_hook=_object_without_repeats,
        parse_constant=lambda name: None if name == "NaN" else name,
    )
    text = _COMMENT.sub("", text)
    _check_size(text)
    at, end = _skip_separators(text, 0), len(text.rstrip())
    if text.startswith("[", at):
        if not text.endswith("]", 0, end):
            raise InputError(
                "a list opens with [ and never closes, so it may be cut short. Save it again"
            )
        at, end = _skip_separators(text, at + 1), end - 1
    line, counted, entries = 1, 0, 0
    while at < end:
        if (entries := entries + 1) > MAX_ENTRIES:
            raise _too_many(MAX_ENTRIES, "entries")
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
        at = _skip_separators(text, at)


def from_json(text: str, expected: ExpectedColumns) -> InputTable:
    """Read a table that has an object for each row.

    A bare value stands for an object that has only the first column.
    """
    unit, items = _items(text, expected)
    keys = dict.fromkeys(key for _, item in items if isinstance(item, dict) for key in item)
    spellings: dict[str, str] = {}
    name_of = {key: spellings.setdefault(expected.heading_key(key), key) for key in keys}
    names = list(spellings.values()) or expected.usual_header
    if not expected.could_be_header(names):
        raise expected.no_header_error([names])
    main_name = names[next(iter(expected.positions_in(names).values()))]

    def rows() -> Iterator[NumberedRow]:
        for number, item in items:
            record = {main_name: item}
            if isinstance(item, dict):
                record = {name_of[key]: value for key, value in item.items()}
                if len(record) < len(item):
                    raise InputError(f"{unit} {number} has a key in two spellings. Keep one")
            if isinstance(record.get(main_name), list | dict | bool):
                raise InputError(
                    f"the {main_name} of {unit} {number} is not text. "
                    f'Write the file as [{{"{main_name}": "one"}}, {{"{main_name}": "another"}}]'
                )
            yield number, [_cell(record.get(name)) for name in names]

    return InputTable(names, rows(), unit, has_header=False)


def without_lone_surrogates(text: str) -> str:
    """Replace each lone surrogate, which could not be written out again.

    A tool that cuts text in the middle of an emoji leaves one.
    """
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _check_size(text: str) -> None:
    """Refuse JSON that would fill the memory, by counting the punctuation outside its strings."""
    containers = commas = quotes = 0
    keys: set[str] = set()
    for chunk in _CHUNK.finditer(text):
        pieces = chunk[0].replace("\\\\", "").replace('\\"', "").split('"')
        outside_strings = "".join(pieces[quotes % 2 :: 2])
        first_string = 1 - quotes % 2
        pairs = zip(pieces[first_string::2], pieces[first_string + 1 :: 2], strict=False)
        keys.update(string for string, after in pairs if ":" in after)
        quotes += len(pieces) - 1
        containers += outside_strings.count("[") + outside_strings.count("{")
        commas += outside_strings.count(",")
        if containers > MAX_CONTAINERS:
            raise _too_many(MAX_CONTAINERS, "lists and objects")
        if containers + commas > MAX_VALUES:
            raise _too_many(MAX_VALUES, "values")
        if len(keys) > MAX_DIFFERENT_KEYS:
            raise _too_many(MAX_DIFFERENT_KEYS, "different keys")


def _too_many(limit: int, what: str) -> InputError:
    return InputError(f"the JSON has more than the limit of {limit:,} {what}. Split the file")


def _items(text: str, expected: ExpectedColumns) -> tuple[str, list[tuple[int, object]]]:
    """Return the word for a numbered row, and each row's value with its number."""
    items = []
    for item in json_values(text):
        items.append(item)
        expected.check_row_count(len(items))
    values = [value for _, value in items]
    if _COMMENT.sub("", text).lstrip().startswith("["):
        return "entry", list(enumerate(values, 1))
    if len(values) == 1 and isinstance(values[0], dict):
        return "entry", list(enumerate(_unwrapped(values[0], expected), 1))
    return "line", items


def _unwrapped(document: dict[str, object], expected: ExpectedColumns) -> list[object]:
    """Return the rows of a document that may wrap their list beside a title or other settings."""

    def is_row(item: object) -> bool:
        texts = item.items() if isinstance(item, dict) else ()
        return expected.could_be_header([key for key, value in texts if isinstance(value, str)])

    lists = [value for value in document.values() if isinstance(value, list)]
    row_lists = [items for items in lists if items and is_row(items[0])]
    if len(row_lists) == 1:
        return row_lists[0]
    return lists[0] if len(lists) == 1 and not is_row(document) else [document]


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _object_without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"has a key twice ({key[:80]}). Keep one")
    return fields


def _skip_separators(text: str, at: int) -> int:
    separators = _SEPARATORS.match(text, at)
    return separators.end() if separators else at
