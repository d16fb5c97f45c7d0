"""One GET, with no cookie, no proxy and no redirect followed."""

import asyncio
import socket
import ssl
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

import httpx
from httpx import URL

from capture.profile import is_loopback
from capture.study.records import NO_HOST
from capture.version import VERSION

# JOINED: Taking the content encodings off a body, with a limit on what it swells to. httpx's own
# JOINED: decoders have no such limit, and pass on as it is what they cannot decode.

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


# JOINED: Where a request may go. A page chose its address, so it must not reach the user's
# JOINED: network.

_PORTS = {"http": 80, "https": 443}
_NAT64 = IPv6Network("64:ff9b::/96")


class OutOfReachError(Exception):
    """The address is not to be requested."""


def endpoint(url: URL) -> tuple[str, int | None]:
    return url.raw_host.decode("ascii").rstrip("."), url.port or _PORTS.get(url.scheme)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


async def addresses_for(url: URL, base: URL) -> list[str]:
    """Those to connect to, so that a second look-up cannot give another answer.

    Beside public addresses there is only the host and port of `base`, which the user chose. If
    that is on this machine, no other name is even looked up.
    """
    host, port = endpoint(url)
    if url.scheme not in _PORTS or not host:
        raise OutOfReachError("it is not an http or https address")
    if endpoint(url) == endpoint(base):
        return await _look_up(host, port)
    offline = is_loopback(str(base))
    if offline and not is_loopback(str(url)):
        raise OutOfReachError("the base URL is on this machine, so no other is asked")
    found = await _look_up(host, port)
    if all(is_public(ip_address(address)) for address in found):
        return found
    if offline and port == endpoint(base)[1]:
        with suppress(OSError):
            own = await _look_up(*endpoint(base))
            if same := [address for address in found if address in own]:
                return same
    raise OutOfReachError("it is a private or loopback address")


async def _look_up(host: str, port: int | None) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


AGENT = "citepanel"
_CONNECT_SECONDS = 4
# Not every compression can be read. Some servers send one all the same.
_HEADERS = {"User-Agent": f"{AGENT}/{VERSION}", "Accept": "*/*", "Accept-Encoding": "identity"}


class FetchError(Exception):
    """There is no response. The message says why."""


class NotRequestedError(FetchError):
    """Nothing was sent."""


class CompressionError(FetchError):
    """The response came, but its body cannot be uncompressed."""


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    location: str | None
    body: bytes
    media_type: str = ""
    charset: str | None = None
    refresh: str | None = None
    """The `Refresh` header."""


async def get(url: str, base_url: str, body_limit: int = 0, *, stand_in: bool = False) -> Response:
    """At most `body_limit` bytes of the body are kept, uncompressed. The caller limits the time.

    A `stand_in` at `base_url` gets the request in place of the site, whose name stays in `Host`.
    """
    try:
        address, base = httpx.URL(url), httpx.URL(base_url)
        server = base if stand_in else address
        *first, last = await addresses_for(server, base)
        for ip in first:
            try:
                return await _get_from(ip, server, address, body_limit)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue  # A machine may have an IPv6 address and no route for it.
        return await _get_from(last, server, address, body_limit)
    except OutOfReachError as error:
        raise NotRequestedError(f"not requested: {error}") from None
    except socket.gaierror as error:
        raise FetchError(NO_HOST if error.errno == socket.EAI_NONAME else str(error)) from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, OverflowError) as error:
        raise FetchError(str(error) or type(error).__name__) from None


async def _get_from(ip: str, server: httpx.URL, url: httpx.URL, body_limit: int) -> Response:
    request = httpx.Request(
        "GET",
        httpx.URL(scheme=server.scheme, host=ip, port=server.port, raw_path=url.raw_path),
        headers=_HEADERS | {"Host": url.netloc.decode("ascii")},
        extensions={
            "sni_hostname": server.raw_host.decode("ascii"),
            "timeout": {"connect": _CONNECT_SECONDS},
        },
    )
    # A bare transport: a client would parse Location itself, and fail on an odd one.
    async with httpx.AsyncHTTPTransport(verify=_certificates()) as transport:
        response, body = await transport.handle_async_request(request), bytearray()
        location = response.headers.get("Location") if response.is_redirect else None
        if body_limit and not location:
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) >= 2 * body_limit:  # Compression makes some bodies longer.
                    break
        await response.aclose()
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    kept = _decoded(response, bytes(body), body_limit)
    charset, refresh = response.charset_encoding, response.headers.get("Refresh")
    return Response(response.status_code, location, kept, media_type, charset, refresh)


def _decoded(response: httpx.Response, body: bytes, limit: int) -> bytes:
    encodings = response.headers.get_list("Content-Encoding", split_commas=True)
    try:
        return decoded(body, [name.lower() for name in encodings], limit)
    except UndecodableError as error:
        if response.is_success:
            raise CompressionError(str(error)) from None
        return b""  # The status says enough.


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
