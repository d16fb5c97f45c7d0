"""The text of a file that a person saved, or of a page that a server sent."""

import locale
import re
from contextlib import suppress
from pathlib import Path

import webencodings

from extractors.saved_files import UnreadableError, decode, unpack

_WORD_BEYOND_ASCII = re.compile(r"(?<![a-z])[a-z]*[^\x00-\x7f][a-z\x80-\U0010ffff]*", re.I | re.A)


def file_text(data: bytes, path: Path) -> tuple[str, str | None]:
    """Return a file's text with plain line ends, and a warning if the file is not Unicode."""
    # On Windows, Excel and Notepad write the system's own code page.
    text, encoding = decode(data, locale.getencoding())
    text = re.sub(r"\r+\n?", "\n", text.replace("\ufeff", "")).rstrip("\x1a")
    return text, _encoding_warning(path, text, encoding)


def page_encoding_warning(data: bytes, path: Path) -> str | None:
    """Return a warning that says how a saved page was decoded, or None if it is Unicode."""
    with suppress(UnreadableError):
        markup = unpack(data)
        return _encoding_warning(path, *decode(markup.data, markup.encoding))
    return None


def served_text(body: bytes, charset: str | None = None) -> str:
    """Decode a body as a browser does, in the encoding that its header or its markup declares."""
    from bs4.dammit import EncodingDetector

    label = charset or EncodingDetector.find_declared_encoding(body, is_html=True) or "utf-8"
    return str(webencodings.decode(body, webencodings.lookup(label) or webencodings.UTF8)[0])


def _encoding_warning(path: Path, text: str, encoding: str) -> str | None:
    if encoding.lower().startswith("utf"):
        return None
    # Whole lines are not quoted, since one could hold a key.
    words = " ".join(dict.fromkeys(_WORD_BEYOND_ASCII.findall(text)))[:80]
    return (
        f'{path} is not UTF-8, so it was read as {encoding}, which gives "{words}". If those '
        'letters are wrong, save it as UTF-8 (in Excel: File, Save As, "CSV UTF-8").'
    )
