"""One HTTP GET, with no cookie, no proxy and no redirect followed.

A page chose the address and a stranger's server sends the body, so neither is trusted. The request
never reaches the user's own network, and the body is never unpacked beyond a limit.
"""

import asyncio
import os
import socket
import ssl
import zlib
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

import certifi
import httpx2
from httpx2 import URL

from capture.study.records import NO_HOST
from capture.version import VERSION
from extractors.addresses import is_loopback

_GZIP_SIGNATURE = b"\x1f\x8b"
_UNSUPPORTED_ENCODINGS = ("br", "zstd", "compress", "x-compress", "dcb", "dcz")
_WITH_HEADER = zlib.MAX_WBITS | 32
_WITHOUT_HEADER = -zlib.MAX_WBITS

_DEFAULT_PORTS = {"http": 80, "https": 443}
_NAT64 = IPv6Network("64:ff9b::/96")

AGENT = "citepanel"
_CONNECT_SECONDS = 4
# No compression is asked for, as not every kind can be read. Some servers compress all the same.
_HEADERS = {"User-Agent": f"{AGENT}/{VERSION}", "Accept": "*/*", "Accept-Encoding": "identity"}


class FetchError(Exception):
    """The request gave no usable response. The message says why."""


class NotRequestedError(FetchError):
    """The request was never sent."""


class CompressionError(FetchError):
    """A body arrived, but it cannot be decompressed."""


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int
    location: str | None
    """The `Location` header, if the response is a redirect."""
    body: bytes
    media_type: str = ""
    charset: str | None = None
    refresh: str | None = None
    """The `Refresh` header, if the response has one."""


async def get(
    url: str, base_url: str, body_limit: int = 0, *, stand_in: bool = False
) -> HttpResponse:
    """Request an address, and keep at most `body_limit` bytes of the decompressed body.

    The caller limits the time. With `stand_in`, the server at `base_url` gets the request in place
    of the site, whose name stays in the `Host` header.
    """
    try:
        address, base = URL(url), URL(base_url)
        server = base if stand_in else address
        *first, last = await allowed_addresses(server, base)
        for ip in first:
            try:
                return await _get_from(ip, server, address, body_limit)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue  # A machine may have an IPv6 address and no route for it.
        return await _get_from(last, server, address, body_limit)
    except socket.gaierror as error:
        raise FetchError(NO_HOST if error.errno == socket.EAI_NONAME else str(error)) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, OverflowError) as error:
        raise FetchError(str(error) or type(error).__name__) from None


async def allowed_addresses(url: URL, base: URL) -> list[str]:
    """Return the IP addresses at which `url` may be requested, or raise `NotRequestedError`.

    The caller connects to these addresses, so that a second look-up cannot give another answer.
    Only public addresses are allowed, and the host and port of `base`, which the user chose. If
    `base` is on this machine, no name beyond this machine is even looked up.
    """
    host, port = _host_and_port(url)
    if url.scheme not in _DEFAULT_PORTS or not host:
        raise NotRequestedError("not requested: it is not an http or https address")
    if _host_and_port(url) == _host_and_port(base):
        return await _look_up(host, port)
    offline = is_loopback(str(base))
    if offline and not is_loopback(str(url)):
        raise NotRequestedError(
            "not requested: the base URL is on this machine, so no other is asked"
        )
    addresses = await _look_up(host, port)
    if all(is_public(ip_address(address)) for address in addresses):
        return addresses
    if offline and port == _host_and_port(base)[1]:
        with suppress(OSError):
            base_addresses = await _look_up(*_host_and_port(base))
            if shared := [address for address in addresses if address in base_addresses]:
                return shared
    raise NotRequestedError("not requested: it is a private or loopback address")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """Return whether an address is on the internet.

    An IPv6 address that wraps an IPv4 address is judged by the one that it wraps.
    """
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def decompressed(body: bytes, encodings: Sequence[str], limit: int) -> bytes:
    """Undo a body's content encodings, and return at most `limit` bytes.

    The decoders of httpx2 are not used: they have no limit on the whole body, and they pass on
    unchanged what they cannot decode. An encoding that names no compression is ignored, as browsers
    ignore it.
    """
    for name in reversed(encodings if body else ()):
        if name in _UNSUPPORTED_ENCODINGS:
            raise CompressionError(f"it is compressed with {name}, which citepanel cannot read")
        body = _inflated(body, limit) if name == "deflate" else _without_gzip(body, limit)
    return _without_gzip(body, limit)[:limit]


async def _get_from(ip: str, server: URL, url: URL, body_limit: int) -> HttpResponse:
    """Request `url` from the machine at `ip`, whose certificate must be for `server`."""
    request = httpx2.Request(
        "GET",
        URL(scheme=server.scheme, host=ip, port=server.port, raw_path=url.raw_path),
        headers=_HEADERS | {"Host": url.netloc.decode("ascii")},
        extensions={
            "sni_hostname": server.raw_host.decode("ascii"),
            "timeout": {"connect": _CONNECT_SECONDS},
        },
    )
    # A bare transport has no cookies or proxy. A client would also fail on a malformed Location.
    async with httpx2.AsyncHTTPTransport(verify=_tls_context()) as transport:
        response, body = await transport.handle_async_request(request), bytearray()
        location = response.headers.get("Location") if response.is_redirect else None
        if body_limit and not location:
            async with aclosing(response.aiter_raw()) as chunks:
                async for chunk in chunks:
                    body += chunk
                    if len(body) >= 2 * body_limit:  # Compression makes some bodies longer.
                        break
        await response.aclose()
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    kept = _decompressed_body(response, bytes(body), body_limit)
    charset, refresh = response.charset_encoding, response.headers.get("Refresh")
    return HttpResponse(response.status_code, location, kept, media_type, charset, refresh)


@cache
def _tls_context() -> ssl.SSLContext:
    """Trust certifi's authorities, unless `SSL_CERT_FILE` or `SSL_CERT_DIR` names others.

    The default of httpx2 is the system's store, which differs between machines. On Windows and
    macOS, it also has the system check each chain, which blocks the event loop and may download
    from an address that the certificate gives, unchecked by `allowed_addresses`.
    """
    if bundle := os.environ.get("SSL_CERT_FILE"):
        return ssl.create_default_context(cafile=bundle)
    if folder := os.environ.get("SSL_CERT_DIR"):
        return ssl.create_default_context(capath=folder)
    return ssl.create_default_context(cafile=certifi.where())


def _host_and_port(url: URL) -> tuple[str, int | None]:
    return url.raw_host.decode("ascii").rstrip("."), url.port or _DEFAULT_PORTS.get(url.scheme)


async def _look_up(host: str, port: int | None) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def _decompressed_body(response: httpx2.Response, body: bytes, limit: int) -> bytes:
    encodings = response.headers.get_list("Content-Encoding", split_commas=True)
    try:
        return decompressed(body, [name.lower() for name in encodings], limit)
    except CompressionError:
        if response.is_success:
            raise
        return b""  # The status of a failed request says enough without its body.


def _without_gzip(body: bytes, limit: int) -> bytes:
    """Unpack a body that starts like gzip.

    Its label is not trusted, since servers both omit the label and give it to plain text.
    """
    return _inflated(body, limit) if body.startswith(_GZIP_SIGNATURE) else body


def _inflated(body: bytes, limit: int) -> bytes:
    for header in (_WITH_HEADER, _WITHOUT_HEADER):
        plain, rest = bytearray(), body
        with suppress(zlib.error):
            while True:  # A gzip may have several members.
                stream = zlib.decompressobj(header)
                plain += stream.decompress(rest, limit - len(plain))
                rest = stream.unused_data
                if len(plain) >= limit or (stream.eof and not rest.startswith(_GZIP_SIGNATURE)):
                    return bytes(plain)
                if not stream.eof:
                    break
    raise CompressionError("it is compressed, and damaged or cut off")
