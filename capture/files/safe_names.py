"""Names that users type for windows, profiles, engines and rules.

Many of them become files and folders, and so must be safe on every system.
"""

import re
import unicodedata

from capture.errors import InputError
from extractors.outcomes import Engine

_MAX_LENGTH = 64
_ENGINE_SPELLINGS = {
    **dict.fromkeys(("aio", "aioverview", "aioverviews"), Engine.AIO),
    "aimode": Engine.AI_MODE,
}
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.I)


def safe_name(name: str, kind: str, example: str) -> str:
    """Return the name in composed Unicode, or raise an `InputError` if it cannot name a file.

    The message calls the thing a `kind`, and offers `example` as a name for it.
    """
    name = unicodedata.normalize("NFC", name)
    if reason := _why_unsafe(name):
        raise InputError(
            f"{name[:80]!r} cannot name a {kind}: {reason}. Use a name such as {example}."
        )
    return name


def normalised_name(name: object) -> str:
    """Return an engine's or a rule's name in lower case, with hyphens for underscores."""
    return str(name).strip().lower().replace("_", "-")


def engine_named(text: str) -> Engine:
    """Return the engine that a user means by a name.

    An imported answer may be from an engine of any name. Google's two engines have several
    spellings each.
    """
    name = normalised_name("-".join(unicodedata.normalize("NFC", text).split()))
    try:
        return _ENGINE_SPELLINGS.get(name.replace("-", "").removeprefix("google")) or Engine(name)
    except ValueError:
        raise InputError(
            f"{text[:60]!r} cannot name an engine: use up to 40 letters, digits, dots or hyphens."
        ) from None


def _why_unsafe(name: str) -> str | None:
    if not name:
        return "it is empty"
    if len(name) > _MAX_LENGTH or len(name.encode(errors="replace")) > 2 * _MAX_LENGTH:
        return f"it is too long (the limit is {_MAX_LENGTH} letters)"
    for character in name:
        if character in '<>:"/\\|?*' or not character.isprintable():
            return f"folder names cannot hold {character!r} on every system"
    if name != name.strip(". "):
        return "folder names cannot start or end with a dot or a space on every system"
    return "Windows keeps that name for a device" if _WINDOWS_DEVICE.fullmatch(name) else None
