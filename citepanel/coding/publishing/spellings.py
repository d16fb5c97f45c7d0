"""Every way in which a name may be written into a text or an address, undone."""

import base64
import html
import re
import unicodedata
from contextlib import suppress
from urllib.parse import unquote_to_bytes

_MAX_LAYERS = 12
_ESCAPES = re.compile("(?:%[0-9a-fA-F]{2})+")
_CODE_POINT = re.compile(r"[%\\]u([0-9a-fA-F]{4})")
_PUNYCODE = re.compile("xn--([a-z0-9-]+)")
_BASE64 = re.compile("[A-Za-z0-9_-]{8,}")
_WORD = re.compile(r"[^\W_]+")


def decoded(text: str) -> str:
    """Without escapes, however many layers of them it has."""
    for _ in range(_MAX_LAYERS):
        before = text
        if not text.isascii():
            visible = (one for one in text if unicodedata.category(one) != "Cf")
            text = unicodedata.normalize("NFKC", "".join(visible))
        text = _CODE_POINT.sub(lambda match: chr(int(match[1], 16)), text)
        # Only whole entities: "&copyright=" in a query is no sign of copyright.
        text = re.sub(r"&#?\w+;", lambda match: html.unescape(match[0]), _ESCAPES.sub(_bytes, text))
        if text == before:
            break
    return text


def _bytes(match: re.Match[str]) -> str:
    data = unquote_to_bytes(match[0])
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def folded(text: str) -> str:
    """Without capitals or accents, and with one form of dot."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    plain = "".join(one for one in apart if unicodedata.category(one)[0] != "M")
    return plain.replace("\u3002", ".").replace("\u0131", "i")


def readings(text: str) -> list[str]:
    """Folded: as it stands, decoded, and with its punycode spelt out."""
    plain = folded(decoded(text))
    return list(dict.fromkeys([folded(text), plain, folded(_PUNYCODE.sub(_unicode, plain))]))


def _unicode(match: re.Match[str]) -> str:
    """In a path, more words may follow the label after a hyphen, so each cut is tried."""
    parts = match[1][:200].split("-")
    found = []
    for end in range(len(parts), 0, -1):
        with suppress(UnicodeError):
            found.append("-".join(parts[:end]).encode().decode("punycode"))
    return " ".join(found) or match[0]


def in_unicode(label: str) -> str:
    with suppress(UnicodeError):
        return label[4:].encode().decode("punycode") if label.startswith("xn--") else label
    return label


def unpacked(address: str) -> list[str]:
    """The text inside its parts that are Base64."""
    texts = []
    for part in _BASE64.findall(decoded(address)):
        with suppress(ValueError):
            texts.append(base64.urlsafe_b64decode(f"{part}==").decode("utf-8", "ignore"))
    return texts


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def squashed(name: str) -> str:
    """Kopi Digital, kopi-digital and KopiDigital are one name."""
    return "".join(words(folded(decoded(name))))
