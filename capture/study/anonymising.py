"""A ledger's line, with nothing in its addresses that tells who made the search.

Every line passes through here as it is written and as it is read. So no output of any study has
such an address, and records that are keyed by one still match each other.
"""

import json

from pydantic import JsonValue

from extractors.identity import SIGNS, without_identity

_SIGNS = [sign.encode() for sign in SIGNS]
_VERBATIM = frozenset({"prompt_id", "prompt", "columns", "profile_values", "claim", "passage"})
"""The fields that are held against the panel, a profile or a page, and so must not change."""


def anonymised(line: bytes) -> bytes:
    """Raises `ValueError` if the line needs a change and is no JSON."""
    if not any(sign in line for sign in _SIGNS):
        return line
    record = json.loads(line)
    is_reading = isinstance(record, dict) and record.get("kind") == "reading"
    verbatim = _VERBATIM | {"text"} if is_reading else _VERBATIM
    return json.dumps(_value(record, verbatim), ensure_ascii=False).encode(errors="replace")


def _value(value: JsonValue, verbatim: frozenset[str]) -> JsonValue:
    match value:
        case str():
            return without_identity(value)
        case list():
            return [_value(entry, verbatim) for entry in value]
        case dict():
            return {
                name: field if name in verbatim else _value(field, verbatim)
                for name, field in value.items()
            }
    return value
