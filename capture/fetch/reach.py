"""Where a request may go. A page chose its address, so it must not reach the user's network."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from httpx import URL

from capture.base_url import is_loopback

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
