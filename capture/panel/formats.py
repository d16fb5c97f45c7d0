"""Which reader a file needs. Its content counts for more than its ending."""

import re
from contextlib import suppress
from pathlib import Path

from capture.encodings import decode
from capture.errors import InputError
from capture.panel import delimited
from capture.panel.records import from_json
from capture.panel.tables import Table, damaged_workbook, no_header

_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_TABLE_ENDINGS = (".csv", ".tsv")
_WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?\s*(%PDF-|\{\\rtf|<(\?xml|!doctype|html|table))", re.I)
_FENCED = re.compile(r"(\s*)```\w* *(\n.*\n)```\s*", re.DOTALL)
# In a list, [best agency] is a keyword, so a bracket alone does not make JSON.
_JSON = re.compile(r'\s*(//.*\s+)?(\{\s*"|\[\s*[{\["\]])')


def is_workbook(data: bytes) -> bool:
    return data.startswith(_ZIP)


def check_kind(data: bytes, ending: str) -> None:
    """Refuse by name the files that would otherwise be taken for text in some encoding."""
    if data.startswith(_OLD_OFFICE) and _ENCRYPTED in data:
        raise InputError("a password protects the workbook. Save a copy without one")
    if data.startswith(_OLD_OFFICE):
        raise InputError(
            "the format is an old one (.xls), or has a password. "
            "Save it as an Excel workbook (.xlsx) without one"
        )
    if _DOCUMENT.match(data):
        raise InputError(
            "the content is a web page or a document, not a table. "
            'Open it, and save it as an Excel workbook (.xlsx), "CSV UTF-8" or plain text'
        )
    if ending in _WORKBOOK_ENDINGS and b"\0\0\0" in data[:1000] and not is_workbook(data):
        raise damaged_workbook()


def text_of(data: bytes, path: Path, what: str = "panel") -> tuple[str, str | None]:
    """The text, and a warning if its encoding had to be guessed."""
    # A stray NUL is not the sign of UTF-16 that a NUL in every other byte is.
    if 0 < 4 * data.count(0) < len(data):
        with suppress(UnicodeDecodeError):
            line = data.decode().partition("\0")[0].count("\n") + 1
            raise InputError(
                f"In the {what} {path}, line {line} holds a control character (NUL). "
                "Type that line again, or save the file as UTF-8."
            )
    return decode(data, path)


def unfenced(text: str) -> str:
    """Without the Markdown fence of text copied from a chat. Lines keep their numbers."""
    fenced = _FENCED.fullmatch(text)
    return fenced[1] + fenced[2] if fenced else text


def is_json(text: str) -> bool:
    return bool(_JSON.match(text))


def from_text(text: str, ending: str) -> Table:
    text = unfenced(text)
    if not text.strip():
        return delimited.from_lines("")
    if is_json(text):
        return from_json(text)
    may_be_a_list = ending not in _TABLE_ENDINGS + _WORKBOOK_ENDINGS
    if table := delimited.from_delimited(text, may_be_a_list=may_be_a_list):
        return table
    if ending in _JSON_ENDINGS:
        return from_json(text)
    if ending in _WORKBOOK_ENDINGS:
        raise InputError(f"the content is text, not a workbook, and {no_header()}")
    return delimited.from_lines(text) if may_be_a_list else delimited.from_bare_column(text)
