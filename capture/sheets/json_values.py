"""The values of a user's JSON or JSON Lines file, each with its line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from capture.errors import InputError

_BETWEEN = re.compile(r"[\s,]*")
_HALF_LETTER = re.compile("[\ud800-\udfff]")


def json_values(text: str, path: Path, what: str, shape: str) -> Iterator[tuple[int, object]]:
    """Whether or not an array holds them. `shape` is an example of a line, for errors."""
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    at, end = _skip(text, 0), len(text.rstrip())
    if text.startswith("[", at):
        if not text.endswith("]", 0, end):
            raise InputError(
                f"The {what} {path} opens a list with [ and never closes it, so it may have "
                "been cut short. Save it again."
            )
        at, end = _skip(text, at + 1), end - 1
    line, counted = 1, 0
    while at < end:
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = decoder.raw_decode(text, at)
        except InputError as error:
            raise InputError(f"In the {what} {path}, line {line} {error}.") from None
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or long"
            raise InputError(
                f"In the {what} {path}, line {line} is not valid JSON ({cause}). "
                f"Mend or delete it: each line should read {shape}."
            ) from None
        yield line, value
        at = _skip(text, at)


def whole_letters(text: str) -> str:
    """Half of an emoji, left by a tool that cut the text, could not be written out again."""
    return text if text.isascii() else _HALF_LETTER.sub("\ufffd", text)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise InputError("has a key twice. Keep one")
    return fields


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at
