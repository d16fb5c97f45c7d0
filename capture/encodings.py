"""The text of a file that a person saved, in whichever encoding their program chose."""

import codecs
import locale
import re
from contextlib import suppress
from pathlib import Path

from capture.errors import InputError
from extractors.saved.encodings import looks_western, unicode_encoding

_UTF8_LETTER = re.compile(r"[^\x00-\x7f\ufffd]")
_MIN_COHERENCE = 0.3


def decode(data: bytes, path: Path) -> tuple[str, str | None]:
    """The text with plain line ends, and a warning if its encoding had to be guessed."""
    text, warning = _characters(data, path)
    return re.sub(r"\r+\n?", "\n", text).rstrip("\x1a"), warning


def _characters(data: bytes, path: Path) -> tuple[str, str | None]:
    encoding = unicode_encoding(data)
    with suppress(UnicodeDecodeError):
        return data.decode(encoding or "utf-8").replace("\ufeff", ""), None
    guess = None if encoding else _code_page(data)
    if guess is None:
        raise InputError(
            f"The encoding of {path} is not clear, and a wrong guess would change its words. "
            'Save it as UTF-8 (in Excel: File, Save As, "CSV UTF-8").'
        )
    text = data.decode(guess)
    sample = next((line for line in text.splitlines() if not line.isascii()), "")[:80]
    return text, (
        f"{path} is not UTF-8, so it was read as {guess}. "
        f"If this looks wrong, save it as UTF-8: {sample}"
    )


def _code_page(data: bytes) -> str | None:
    lenient = data.decode(errors="replace")
    if len(_UTF8_LETTER.findall(lenient)) > lenient.count("\ufffd"):
        return None  # UTF-8 with some damage, which no code page would mend.
    # On Windows, Excel and Notepad write the system's own code page.
    system = codecs.lookup(locale.getencoding()).name
    with suppress(UnicodeDecodeError):
        if system not in ("ascii", "utf-8", "cp1252") and data.decode(system):
            return system
    with suppress(UnicodeDecodeError):
        if looks_western(data.decode("cp1252")):
            return "cp1252"
    from charset_normalizer import from_bytes  # Slow to import, and seldom needed.

    best = from_bytes(data).best()
    return best.encoding if best and best.coherence >= _MIN_COHERENCE else None
