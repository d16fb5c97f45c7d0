"""One JSON object a line, safe to print and to split."""

import json
import re

from capture.study.rows import Row

# JSON leaves these as they are, but terminals act on them and `splitlines` breaks at some.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LEADING = ("window", "prompt_id", "prompt", "engine", "draw", "outcome", "status", "reason")


def json_line(fields: dict[str, object]) -> bytes:
    return printable_json(json.dumps(fields, ensure_ascii=False)) + b"\n"


def printable_json(text: str) -> bytes:
    if text.isascii() and "\x7f" not in text:
        return text.encode()
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()


def as_json_lines(rows: list[Row]) -> bytes:
    return b"".join(
        json_line(dict.fromkeys(_LEADING) | row.model_dump(mode="json")) for row in rows
    )
