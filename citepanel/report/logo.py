"""The user's logo, as a data address that holds the whole picture."""

import base64
import re
from pathlib import Path

from capture.errors import InputError
from capture.files.access import read_limited

_MAX_BYTES = 5_000_000
# In an <img>, an SVG can neither run a script nor fetch anything.
_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF.{4}WEBP", re.DOTALL),
    "image/svg+xml": re.compile(
        rb"(\xef\xbb\xbf)?\s*(<[?!](?!doctype html).{0,4000}?)?<svg\b", re.DOTALL | re.I
    ),
}


def data_address(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def read_logo(path: Path) -> str:
    data = read_limited(path, "logo", _MAX_BYTES)
    for media_type, signature in _SIGNATURES.items():
        if signature.match(data):
            return data_address(media_type, data)
    raise InputError(
        f"The logo {path} is not a picture that browsers show. Save it as PNG, JPEG or SVG."
    )
