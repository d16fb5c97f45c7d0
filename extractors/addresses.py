"""Kinds of address on a Google page: sources, redirects to them, and Google's own furniture."""

import re
from urllib.parse import SplitResult, parse_qs, urlsplit

_GOOGLE = re.compile(r"(?:www\.|maps\.)?google\.(?:com|[a-z]{2}|com?\.[a-z]{2})")
_SEARCH_FEATURE = re.compile(
    r"/(?:search|s|url|aclk|imgres|preferences|setprefs|webhp|maps(?:/.*)?"
    r"|viewer/.*|searchviewer/.*|shopping/product/.*)"
)
_AD_HOSTS = (".googleadservices.com", ".doubleclick.net")
_ACCOUNT_HOSTS = ("accounts.google.com", "myactivity.google.com", "policies.google.com")
_MAX_WRAPPERS = 5


def split(url: str) -> SplitResult:
    """`urlsplit`, but an address that cannot be parsed has no parts."""
    try:
        parts = urlsplit(url.strip())
        parts.port  # noqa: B018 - raises if the port is not a number
    except ValueError:
        return urlsplit("")
    return parts


def is_web(url: str) -> bool:
    parts = split(url)
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def is_opaque(url: str) -> bool:
    """Whether this is a redirect whose token does not give its destination away."""
    parts = split(url)
    return _on_google(parts) and parts.path in ("/goto", "/url") and bool(_target(parts))


def unwrap(url: str) -> str:
    """The address inside Google's readable redirects, such as `/url?q=`."""
    for _ in range(_MAX_WRAPPERS):
        target = _target(split(url)) if is_opaque(url) else ""
        if not (is_web(target) or target.startswith("/")):
            break
        url = target
    return url


def is_source(href: str) -> bool:
    """Whether a link leads to a page that an answer could cite: not a search, place or ad."""
    url = unwrap(href)
    if is_opaque(url):
        return True
    parts = split(url)
    if not is_web(url) or f".{parts.hostname}".endswith(_AD_HOSTS):
        return False
    if parts.path in ("", "/"):
        return not (_on_google(parts) and parts.query)
    return not (_on_google(parts) and _SEARCH_FEATURE.fullmatch(parts.path))


def is_small_print(href: str) -> bool:
    """Whether a link is one of those in an answer's disclaimer and feedback forms."""
    parts = split(unwrap(href))
    if parts.hostname == "support.google.com":
        return parts.path.startswith("/legal") or (
            parts.path.rstrip("/") == "/websearch" and "p" in parse_qs(parts.query)
        )
    return parts.hostname in _ACCOUNT_HOSTS


def parameter(url: str, name: str) -> str | None:
    return next(iter(parse_qs(split(url).query).get(name, [])), None)


def _on_google(parts: SplitResult) -> bool:
    return not parts.netloc or bool(_GOOGLE.fullmatch(parts.hostname or ""))


def _target(parts: SplitResult) -> str:
    query = parse_qs(parts.query)
    return next(iter(query.get("url", []) + query.get("q", [])), "")
