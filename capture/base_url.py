"""The address that stands in for Google's, or for an API's."""

import ipaddress
from contextlib import suppress

from capture.errors import InputError
from capture.profile import GOOGLE
from extractors.addresses import is_web, split


def checked_base_url(url: str, name: str = "--base-url", example: str = GOOGLE) -> str:
    parts = split(url)
    if not is_web(url) or parts.query or parts.fragment or "@" in parts.netloc:
        raise InputError(f"{name} must be a plain http or https address, such as {example}.")
    return url.strip().rstrip("/")


def host_of(url: str) -> str:
    return split(url).hostname or ""


def is_loopback(url: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host_of(url)).is_loopback
    return host_of(url) == "localhost"
