"""One GET, with no cookie, no proxy and no redirect followed."""

import socket
import ssl
from dataclasses import dataclass
from functools import cache

import httpx

from capture.fetch.compression import UndecodableError, decoded
from capture.fetch.reach import OutOfReachError, addresses_for
from capture.study.records import NO_HOST
from capture.version import VERSION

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
