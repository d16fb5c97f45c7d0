"""One GET, with no cookie, no proxy and no redirect followed."""

import ssl
from dataclasses import dataclass
from functools import cache

import httpx

from capture.fetch.reach import OutOfReachError, addresses_for
from capture.version import VERSION

_CONNECT_SECONDS = 4
# Without compression, the limit on a body is also a limit on memory.
_HEADERS = {"User-Agent": f"citepanel/{VERSION}", "Accept": "*/*", "Accept-Encoding": "identity"}


class FetchError(Exception):
    """There is no response. The message says why."""


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    location: str | None
    body: bytes


async def get(url: str, base_url: str, body_limit: int = 0) -> Response:
    """At most `body_limit` bytes of the body are kept. The caller limits the time."""
    try:
        address = httpx.URL(url)
        *first, last = await addresses_for(address, httpx.URL(base_url))
        for ip in first:
            try:
                return await _get_from(ip, address, body_limit)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue  # A machine may have an IPv6 address and no route for it.
        return await _get_from(last, address, body_limit)
    except OutOfReachError as error:
        raise FetchError(f"not requested: {error}") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, OverflowError) as error:
        raise FetchError(str(error) or type(error).__name__) from None


async def _get_from(ip: str, url: httpx.URL, body_limit: int) -> Response:
    request = httpx.Request(
        "GET",
        httpx.URL(scheme=url.scheme, host=ip, port=url.port, raw_path=url.raw_path),
        headers=_HEADERS | {"Host": url.netloc.decode("ascii")},
        extensions={
            "sni_hostname": url.raw_host.decode("ascii"),
            "timeout": {"connect": _CONNECT_SECONDS},
        },
    )
    # A bare transport: a client would parse Location itself, and fail on an odd one.
    async with httpx.AsyncHTTPTransport(verify=_certificates()) as transport:
        response, body = await transport.handle_async_request(request), b""
        location = response.headers.get("Location") if response.is_redirect else None
        if body_limit and not location:
            async for chunk in response.aiter_raw():
                if len(body := body + chunk) >= body_limit:
                    break
        await response.aclose()
    return Response(response.status_code, location, body[:body_limit])


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
