"""What shows that a ledger is as it was written: a seal on each line, and a receipt beside it.

They catch accidents and casual edits. They are no signature: whoever has the files can redo them.
"""

import hashlib
import json
from pathlib import Path

from capture.files.access import write_whole

RECEIPT = ".receipt"
_DIGITS = 16
_BEFORE, _AFTER = b', "seal": "', b'"}'
_TAIL = len(_BEFORE) + _DIGITS + len(_AFTER)


def sealed(fields: bytes, previous: bytes) -> tuple[bytes, bytes]:
    """A JSON object as a line, and its seal. That covers the seal before, so a gap shows too."""
    body = fields.removesuffix(b"}")
    seal = _seal(body, previous)
    return body + _BEFORE + seal + _AFTER + b"\n", seal


def unsealed(line: bytes, previous: bytes) -> tuple[bool, bytes]:
    """Whether a line is as written, and the seal that it shows. Git may change line ends."""
    line = line.rstrip()
    shown = line[-_DIGITS - len(_AFTER) : -len(_AFTER)]
    return _seal(line[:-_TAIL], previous) == shown, shown


def write_receipt(ledger: Path, lines: int) -> None:
    """Seals cannot show that the last lines, or the whole file, have gone.

    It is written once, on closing, so that no copy made in mid-run can replace it.
    """
    write_whole(ledger.with_suffix(RECEIPT), json.dumps({"lines": lines}).encode() + b"\n")


def lines_promised(ledger: Path) -> int:
    """With no receipt, as after a crash, only the header is certain."""
    try:
        return int(json.loads(ledger.with_suffix(RECEIPT).read_bytes())["lines"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return 1


def _seal(body: bytes, previous: bytes) -> bytes:
    return hashlib.sha256(previous + body).hexdigest()[:_DIGITS].encode()
