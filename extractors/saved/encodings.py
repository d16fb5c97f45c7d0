"""A saved file's bytes as text. A page's own declaration is ignored: re-saving leaves it stale."""

import json
import logging

# It reports an empty file as damaged.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes, local: str | None = None) -> tuple[str, str]:
    """The text and its encoding: Unicode, or else the `local` code page, or else Windows-1252."""
    from bs4 import UnicodeDammit  # Slow to import, and `--help` does not need it.

    encodings = [json.detect_encoding(data), local or "cp1252", "cp1252", "latin-1"]
    found = UnicodeDammit(data, user_encodings=encodings)
    return found.unicode_markup or "", found.original_encoding or "utf-8"
