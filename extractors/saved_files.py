"""The markup inside a saved file (plain, gzip, MHTML or Safari's web archive), and its text."""

import codecs
import io
import json
import logging
import re
import zlib
from dataclasses import dataclass

MAX_BYTES = 50_000_000
TOO_LARGE = (
    f"the page is larger than the limit of {MAX_BYTES // 1_000_000} MB; "
    'save it again without its pictures ("HTML only")'
)
MAX_ARCHIVE_LINES = 1_000_000
"""An MHTML archive of `MAX_BYTES`, wrapped as browsers wrap it, has about 650,000 lines."""
MAX_ARCHIVE_PARTS = 100_000
ARCHIVE_TOO_LARGE = (
    f"the archive has more than the limit of {MAX_ARCHIVE_PARTS:,} parts or "
    f'{MAX_ARCHIVE_LINES:,} lines; save the page again as "HTML only"'
)
_OBJECT_COUNT = slice(-24, -16)
"""The place in a web archive's trailer that says how many objects it holds."""
_GZIP = b"\x1f\x8b"
_MAX_LAYERS = 3
_NOT_PAGES = {
    b"%PDF": "this is a PDF; save the page as HTML instead",
    b"PK\x03\x04": "this is a ZIP archive or an Office file; give the HTML page itself",
    b"\x89PNG": "this is a picture; save the page as HTML instead",
    b"\xff\xd8\xff": "this is a picture; save the page as HTML instead",
}
_MIME_HEADER = re.compile(rb"[^<]*(?:<[^\n]*\n[^<]*)?^(?:mime-version|content-type):", re.I | re.M)
_HEAD_BYTES = 4096
_PIECE_BYTES = 16_384

# This logger would report an empty file as damaged.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class UnreadableError(ValueError):
    """The bytes are not a page that any rule could read."""


@dataclass(frozen=True, slots=True)
class UnpackedPage:
    data: bytes
    url: str | None = None
    encoding: str | None = None
    """The encoding that the archive declares for the page, if any."""


class _ReadOnce(io.BytesIO):
    """A web archive that may be read about once. Objects that overlap could make it endless."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._bytes_left = len(data) + _HEAD_BYTES

    def read(self, size: int | None = -1, /) -> bytes:
        chunk = super().read(size)
        self._bytes_left -= len(chunk)
        if self._bytes_left < 0:
            raise ValueError("the archive's objects overlap")
        return chunk


def unpack(data: bytes) -> UnpackedPage:
    """Return the page in a saved file. Raise `UnreadableError` if it has none, or is too large."""
    for _ in range(_MAX_LAYERS):
        if data.startswith(_GZIP):
            data = _gunzip(data)
    if len(data) > MAX_BYTES:
        raise UnreadableError(TOO_LARGE)
    for signature, reason in _NOT_PAGES.items():
        if data.startswith(signature):
            raise UnreadableError(reason)
    if data.startswith(b"bplist"):
        return _from_web_archive(data)
    return _from_mhtml(data) if _MIME_HEADER.match(data, 0, _HEAD_BYTES) else UnpackedPage(data)


def _gunzip(data: bytes) -> bytes:
    import gzip

    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except EOFError:
        raise UnreadableError("the gzip file is cut off") from None
    except (gzip.BadGzipFile, zlib.error):
        raise UnreadableError("the gzip file is damaged") from None
    if len(plain) > MAX_BYTES:
        raise UnreadableError(TOO_LARGE)
    return plain


def _from_mhtml(data: bytes) -> UnpackedPage:
    """Return the archive's first HTML part, which is the page. Later ones are its frames."""
    from email import message_from_bytes

    lines = data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
    boundaries = data.count(b"\n--") + data.count(b"\r--")
    if lines > MAX_ARCHIVE_LINES or boundaries > MAX_ARCHIVE_PARTS:
        raise UnreadableError(ARCHIVE_TOO_LARGE)
    try:
        parts = list(message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip()).walk())
    except RecursionError:
        raise UnreadableError("the MHTML archive is nested too deeply to be read") from None
    for part in parts:
        if part.get_content_type() == "text/html":
            content = part.get_payload(decode=True)
            if isinstance(content, bytes):
                url = part["content-location"]
                return UnpackedPage(content, url and str(url), part.get_content_charset())
    raise UnreadableError("the MHTML archive holds no HTML page")


def _from_web_archive(data: bytes) -> UnpackedPage:
    import plistlib

    if MAX_ARCHIVE_PARTS < int.from_bytes(data[_OBJECT_COUNT]) < len(data):
        raise UnreadableError(ARCHIVE_TOO_LARGE)
    try:
        page = plistlib.load(_ReadOnce(data))["WebMainResource"]
        return UnpackedPage(bytes(memoryview(page["WebResourceData"])), str(page["WebResourceURL"]))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UnreadableError("the web archive is damaged, or holds no page") from None


def is_utf8(data: bytes) -> bool:
    """Whether `decode` would find UTF-8. Small pieces are several times quicker than the whole."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(data), _PIECE_BYTES):
            decoder.decode(data[start : start + _PIECE_BYTES])
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return json.detect_encoding(data).startswith("utf-8")


def decode(data: bytes, local: str | None = None) -> tuple[str, str]:
    """Return the text and its encoding: Unicode, or else the `local` code page, or Windows-1252.

    A page's own declaration is ignored, since saving the page again leaves it stale.
    """
    from bs4 import UnicodeDammit  # Slow to import, and `--help` does not need it.

    encodings = [json.detect_encoding(data), local or "cp1252", "cp1252", "latin-1"]
    found = UnicodeDammit(data, user_encodings=encodings)
    return found.unicode_markup or "", found.original_encoding or "utf-8"
