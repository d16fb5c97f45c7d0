"""The JSON writer. Each object takes one line, which is safe to print and to split on."""

import io
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from capture.study.rows import Row

# JSON leaves these as they are, but terminals act on them and `splitlines` breaks at some.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LEADING = ("window", "prompt_id", "prompt", "engine", "draw", "outcome", "status", "reason")


def json_line(fields: Mapping[str, object]) -> bytes:
    return _printable(json.dumps(fields, ensure_ascii=False)) + b"\n"


def json_rows(rows: Iterable["Row"]) -> Iterator[bytes]:
    """Yields each row whole, with the fields that identify it first.

    The lines wait in a temporary file until the last row is read. A study that is damaged in a
    later window then gives no rows at all, rather than a part that could pass for the whole.
    """
    with tempfile.TemporaryFile() as file:
        for row in rows:
            file.write(json_line(dict.fromkeys(_LEADING) | row.model_dump(mode="json")))
        file.seek(0)
        yield from file


def json_objects(frame: "pl.DataFrame") -> bytes:
    """Writes a frame's lines as objects with commas between, to go inside a JSON list."""
    frame.write_json(file := io.BytesIO())
    data = file.getvalue()[1:-1]
    return data if data.isascii() and b"\x7f" not in data else _printable(data.decode())


def _printable(text: str) -> bytes:
    if text.isascii() and "\x7f" not in text:
        return text.encode()
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()
