"""Taking the content encodings off a body, with a limit on what it swells to.

httpx's own decoders have no such limit, and pass on as it is what they cannot decode.
"""

import zlib
from collections.abc import Sequence
from contextlib import suppress

_GZIP = b"\x1f\x8b"
_UNREAD = ("br", "zstd", "compress", "x-compress", "dcb", "dcz")
_WITH_HEADER = zlib.MAX_WBITS | 32
_WITHOUT_HEADER = -zlib.MAX_WBITS


class UndecodableError(ValueError):
    """The message says why."""


def decoded(body: bytes, encodings: Sequence[str], limit: int) -> bytes:
    """At most `limit` bytes. A name that is no compression is ignored, as browsers ignore it."""
    for name in reversed(encodings if body else ()):
        if name in _UNREAD:
            raise UndecodableError(f"it is compressed with {name}, which citepanel cannot read")
        body = _inflated(body, limit) if name == "deflate" else _without_gzip(body, limit)
    return _without_gzip(body, limit)[:limit]


def _without_gzip(body: bytes, limit: int) -> bytes:
    """Known by its first bytes, since servers both omit the label and give it to plain text."""
    return _inflated(body, limit) if body.startswith(_GZIP) else body


def _inflated(body: bytes, limit: int) -> bytes:
    for header in (_WITH_HEADER, _WITHOUT_HEADER):
        plain, rest = bytearray(), body
        with suppress(zlib.error):
            while True:  # A gzip may have several members.
                stream = zlib.decompressobj(header)
                plain += stream.decompress(rest, limit - len(plain))
                rest = stream.unused_data
                if len(plain) >= limit or (stream.eof and not rest.startswith(_GZIP)):
                    return bytes(plain)
                if not stream.eof:
                    break
    raise UndecodableError("it is compressed, and damaged or cut off")
