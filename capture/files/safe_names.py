"""Names that become files and folders, and so must be safe on every system."""

import re
import unicodedata

from capture.errors import InputError
from extractors.outcomes import Engine

MAX_LENGTH = 64
_SPELLINGS = {
    **dict.fromkeys(("aio", "aioverview", "aioverviews"), Engine.AIO),
    "aimode": Engine.AI_MODE,
}
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.I)


def safe_name(name: str, kind: str, example: str) -> str:
    name = unicodedata.normalize("NFC", name)
    if fault := _fault(name):
        raise InputError(
            f"{name[:80]!r} cannot name a {kind}: {fault}. Use a name such as {example}."
        )
    return name


def plain_name(name: object) -> str:
    """An engine's or a rule's, however it was typed."""
    return str(name).strip().lower().replace("_", "-")


def engine_named(text: str) -> Engine:
    """Any name, for answers that are imported. Google's surfaces go by several."""
    name = plain_name("-".join(unicodedata.normalize("NFC", text).split()))
    try:
        return _SPELLINGS.get(name.replace("-", "").removeprefix("google")) or Engine(name)
    except ValueError:
        raise InputError(
            f"{text[:60]!r} cannot name an engine: use up to 40 letters, digits, dots or hyphens."
        ) from None


def _fault(name: str) -> str | None:
    if not name:
        return "it is empty"
    if len(name) > MAX_LENGTH or len(name.encode(errors="replace")) > 2 * MAX_LENGTH:
        return f"it is too long (the limit is {MAX_LENGTH} letters)"
    for character in name:
        if character in '<>:"/\\|?*' or not character.isprintable():
            return f"folder names cannot hold {character!r} on every system"
    if name != name.strip(". "):
        return "folder names cannot start or end with a dot or a space on every system"
    return "Windows keeps that name for a device" if _DEVICE.fullmatch(name) else None
