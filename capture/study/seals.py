"""What shows that a ledger is as it was written: a seal on each line, and a receipt beside it.

They catch accidents and casual edits. They are no signature: whoever has the files can redo them.
"""

import hashlib
import json
from pathlib import Path

from capture.files.access import write_atomically

RECEIPT = ".receipt"
_DIGITS = 16
_BEFORE, _AFTER = b', "seal": "', b'"}'
_TAIL = len(_BEFORE) + _DIGITS + len(_AFTER)


def sealed(fields: bytes, previous: bytes) -> tuple[bytes, bytes]:
    """Returns the sealed line and its seal, which covers the seal before so that a gap shows."""
    body = fields.removesuffix(b"}")
    seal = _seal(body, previous)
    return body + _BEFORE + seal + _AFTER + b"\n", seal


def unsealed(line: bytes, previous: bytes) -> tuple[bool, bytes]:
    """Returns whether a line is as written, and its seal. Git may have changed its line end."""
    line = line.rstrip()
    shown = line[-_DIGITS - len(_AFTER) : -len(_AFTER)]
    return _seal(line[:-_TAIL], previous) == shown, shown


def write_receipt(ledger: Path, lines: int) -> None:
    """Notes a ledger's length, since seals cannot show that its last lines, or all, have gone.

    The receipt is written once, on closing, so that no copy made in mid-run can replace it.
    """
    write_atomically(ledger.with_suffix(RECEIPT), json.dumps({"lines": lines}).encode() + b"\n")


def lines_promised(ledger: Path) -> int:
    """Returns the receipt's count of lines. With none, as after a crash, only a header is sure."""
    try:
        return int(json.loads(ledger.with_suffix(RECEIPT).read_bytes())["lines"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return 1


def _seal(body: bytes, previous: bytes) -> bytes:
    return hashlib.sha256(previous + body).hexdigest()[:_DIGITS].encode()
