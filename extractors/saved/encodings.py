"""A page's bytes as UTF-8. They are trusted over its declaration, which re-saving leaves stale."""

import codecs
import re
from collections import deque
from itertools import chain

# UTF-32's marks come first, since the little-endian one starts like UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# What Windows calls "ANSI" where each language is spoken, then the other usual encodings.
_CODE_PAGES = {
    language: code_pages.split()
    for code_pages, languages in {
        "cp874": "th",
        "cp932 euc_jp": "ja",
        "cp949": "ko",
        "cp950": "zh-tw zh-hk",
        "cp1250 iso8859_2": "bs cs hr hu pl ro sk sl sq",
        "cp1251 koi8_r": "be bg mk ru sr uk",
        "cp1252": "fo is",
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
_WESTERN_OR_TURKISH = "cp1254"
"""It is the Western one with Turkish letters in place of the Icelandic ones."""
_ANY_CODE_PAGE = list(dict.fromkeys(chain([_WESTERN], *_CODE_PAGES.values())))
_SAYS_NOTHING = re.compile(r"utf|iso-8859-1$|latin-?1$|(us-)?ascii|windows-1252")
_LANGUAGE = re.compile(rb"""<html[^>]*\slang=["']?(([a-z]+)[\w-]*)""", re.IGNORECASE)
# A pattern that opens with one given byte is found far sooner than one that opens with any of many.
_ALIKE = bytes(range(0x80)) + b"\x80" * 0x80
_WORDS = re.compile(rb'\x80[^<>"\n]*')
# Other scripts, misread as Western text, give runs of accents or symbols inside words.
_NOT_WESTERN = re.compile(r"[^\x00-\x7f]{4}|[À-ÿ]{3}|[^\W\d][¡-©«-³µ-¹»-¿ƒ†‡‰Ÿ][^\W\d]")
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1f]")
_PIECE_BYTES = 32_768
_SAMPLE_BYTES = 100_000
_ODD_SHARE = 5
"""A Western page has a stray odd phrase, but not one in this many."""


def looks_western(text: str) -> bool:
    return not _NOT_WESTERN.search(text)


def unicode_encoding(data: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of UTF-16, give away."""
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    start = data[:200]
    if marked or 0 not in start:
        return marked
    lean = start[1::2].count(0) - start[::2].count(0)
    # A stray zero byte in UTF-8 is no sign. Other scripts have few in UTF-16, but control bytes.
    if abs(lean) * 8 < len(start) and not _CONTROL.search(start) and _is_utf8(data):
        return None
    return "utf-16-le" if lean > 0 else "utf-16-be"


def as_utf8(data: bytes, declared: str | None = None) -> bytes:
    if encoding := unicode_encoding(data):
        return data.decode(encoding, "replace").encode()
    if b"\x1b" in data and b"\x1b$B" in data and data.isascii():
        return data.decode("iso2022_jp", "replace").encode()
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
    local = [encoding for encoding in _code_pages_of_language(data) if _fits(data, encoding)]
    if len(local) == 1:
        return local[0]
    # Each phrase has the letter before it, since a symbol is only odd inside a word.
    phrases = [
        data[match.start() - 1 : match.end()]
        for match in _WORDS.finditer(data.translate(_ALIKE), 1)
    ]
    odd = sum(not looks_western(phrase.decode(_WESTERN, "replace")) for phrase in phrases)
    if not local and odd * _ODD_SHARE <= len(phrases):
        return _WESTERN_OR_TURKISH if _fits(data, _WESTERN_OR_TURKISH) else _WESTERN
    from charset_normalizer import from_bytes

    candidates = local or _ANY_CODE_PAGE
    sample = b"\n".join(phrases)[:_SAMPLE_BYTES]
    best = from_bytes(sample, cp_isolation=candidates).best()
    return best.encoding if best else candidates[0]


def _code_pages_of_language(data: bytes) -> list[str]:
    match = _LANGUAGE.search(data)
    tags = [tag.decode().lower() for tag in match.groups()] if match else []
    return next((_CODE_PAGES[tag] for tag in tags if tag in _CODE_PAGES), [])


def _fits(data: bytes, encoding: str) -> bool:
    try:
        return "<" in data.decode(encoding)
    except (LookupError, ValueError):
        return False
