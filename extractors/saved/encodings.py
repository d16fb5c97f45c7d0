"""A page's bytes as UTF-8. They are trusted over its declaration, which re-saving leaves stale."""

import codecs
import re
from collections import deque

# UTF-32's marks come first, since the little-endian one starts like UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# What Windows calls "ANSI" where each language is spoken.
_CODE_PAGES = {
    language: code_page
    for code_page, languages in {
        "cp874": "th",
        "cp932": "ja",
        "cp949": "ko",
        "cp950": "zh-tw zh-hk",
        "cp1250": "bs cs hr hu pl ro sk sl sq",
        "cp1251": "be bg mk ru sr uk",
        "cp1253": "el",
        "cp1254": "az tr",
        "cp1255": "he iw",
        "cp1256": "ar fa ur",
        "cp1257": "et lt lv",
        "cp1258": "vi",
        "gb18030": "zh",
    }.items()
    for language in languages.split()
}
_WESTERN = "cp1252"
_SAYS_NOTHING = re.compile(r"utf|iso-8859-1$|latin-?1$|(us-)?ascii")
_LANGUAGE = re.compile(rb"""<html[^>]*\slang=["']?(([a-z]+)[\w-]*)""", re.IGNORECASE)
_PHRASE = re.compile(rb"[\x80-\xff][^<>\"\n]*")
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_PIECE_BYTES = 32_768
_SAMPLE_BYTES = 100_000
# Accents come singly among plain letters; other scripts come in runs.
_RUN_OF_ANOTHER_SCRIPT = 2


def unicode_encoding(data: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of UTF-16, give away."""
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    start = data[:200]
    if marked or 0 not in start:
        return marked
    return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"


def as_utf8(data: bytes, declared: str | None = None) -> bytes:
    if encoding := unicode_encoding(data):
        return data.decode(encoding, "replace").encode()
    if _is_utf8(data):
        return data
    text = data.decode(errors="replace")
    damaged = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
    if sound <= damaged:
        text = data.decode(_code_page(data, declared), "replace")
    return text.encode(errors="replace")


def _is_utf8(data: bytes) -> bool:
    """In pieces, which is several times quicker: most are plain ASCII, and all fit the cache."""
    pieces = (data[start : start + _PIECE_BYTES] for start in range(0, len(data), _PIECE_BYTES))
    try:
        deque(codecs.iterdecode(pieces, "utf-8"), maxlen=0)
    except UnicodeDecodeError:
        return False
    return True


def _code_page(data: bytes, declared: str | None) -> str:
    from bs4.dammit import EncodingDetector  # Slow to import, and seldom needed.

    declared = declared or EncodingDetector.find_declared_encoding(data, is_html=True)
    if declared and not _SAYS_NOTHING.match(declared) and _fits(data, declared):
        return declared
    if (local := _code_page_of_language(data)) and _fits(data, local):
        return local
    sample = b"\n".join(_PHRASE.findall(data))[:_SAMPLE_BYTES]
    runs = _NOT_ASCII.findall(sample)
    if sum(map(len, runs)) <= _RUN_OF_ANOTHER_SCRIPT * len(runs):
        return _WESTERN
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=[_WESTERN, *_CODE_PAGES.values()]).best()
    return best.encoding if best else _WESTERN


def _code_page_of_language(data: bytes) -> str | None:
    match = _LANGUAGE.search(data)
    tags = [tag.decode().lower() for tag in match.groups()] if match else []
    return next((_CODE_PAGES[tag] for tag in tags if tag in _CODE_PAGES), None)


def _fits(data: bytes, encoding: str) -> bool:
    try:
        return "<" in data.decode(encoding)
    except (LookupError, ValueError):
        return False
