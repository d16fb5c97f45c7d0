"""Addresses on Google's pages: what each leads to, and how to remove the visitor's identity.

Two parameters tell who made a search. `authuser` names a Google account, by its number or its
e-mail address. The `q` of a captcha page is a token that holds the visitor's IP address.
"""

import ipaddress
import re
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from urllib.parse import SplitResult, parse_qs, quote, unquote, urlsplit

_GOOGLE = r"google\.(?:com|[a-z]{2}|com?\.[a-z]{2})"
_SEARCH_HOST = re.compile(rf"(?:www\.|maps\.)?{_GOOGLE}")
_ANY_GOOGLE_HOST = re.compile(
    rf"(?:.*\.)?(?:{_GOOGLE}|(?:gstatic|googleusercontent|googleadservices)\.com)"
)
REDIRECTS = ("/goto", "/url")
CAPTCHA_PATH = "/sorry/"
GROUNDING_HOST = "vertexaisearch.cloud.google.com"
GROUNDING_PATH = "/grounding-api-redirect/"
_AD_HOSTS = (".googleadservices.com", ".doubleclick.net")
_ACCOUNT_HOSTS = ("accounts.google.com", "myactivity.google.com", "policies.google.com")
_OVERVIEW_HELP = "/websearch/answer/14901683"
_MAX_WRAPPERS = 5
_TRANSLATOR_HOST = re.compile(rf"translate\.(?:{_GOOGLE}|googleusercontent\.com)")
_TRANSLATOR_PATH = re.compile(r"/(?:translate(?:_[cp])?|website)")
_PROXY_SUFFIX = ".translate.goog"
_PROXY_PARAMETER = "_x_tr_"
_WITHOUT_SCHEME = re.compile(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#]|$)")

_ACCOUNT = "authuser"
IDENTITY_HINTS = (_ACCOUNT, CAPTCHA_PATH)
"""A text that has none of these strings holds nothing for `without_identity` to remove."""
_WORD = re.compile(r"[^\s\"<>]+")
_PARAMETERS = re.compile(r"(#[/!][^#?]*(?=\?))?([?#])([^#]*)")
"""This matches the parameters of the query, of the fragment, or of a route in the fragment."""
_SETTING = re.compile(rf'(?<="{_ACCOUNT}": ")[^"]*')
"""This matches the account among a profile's `params`, as the log of deviations quotes them."""
_MAX_NESTING = 8


class LinkKind(Enum):
    """What a link leads to."""

    SOURCE = auto()
    AD = auto()
    PLACE = auto()
    DIRECTIONS = auto()
    PRODUCT = auto()
    NAVIGATION = auto()
    """The link is a search, a setting, or no web address at all."""


_KIND_OF_PATH = {
    re.compile(r"/aclk|/pagead/.*"): LinkKind.AD,
    re.compile(r"/maps/dir(?:/.*)?"): LinkKind.DIRECTIONS,
    re.compile(r"/viewer/place|/searchviewer/.*|/maps/place/.*"): LinkKind.PLACE,
    re.compile(r"/shopping/product/.*"): LinkKind.PRODUCT,
    re.compile(
        r"/(?:search(?:/about-this-result)?|s|url|goto|imgres|preferences|setprefs|webhp"
        r"|maps(?:/.*)?|viewer/.*)"
    ): LinkKind.NAVIGATION,
}


@lru_cache(maxsize=1024)
def split(url: str) -> SplitResult:
    """Split an address as `urlsplit` does, but give no parts if it cannot be parsed."""
    try:
        parts = urlsplit(url.strip())
        parts.port  # noqa: B018 - raises if the port is not a number
    except ValueError:
        return urlsplit("")
    return parts


def parameter(url: str | None, name: str) -> str | None:
    """Return the first value of a query parameter, or None if the address lacks it."""
    values = parse_qs(split(url).query).get(name) if url else None
    return values[0] if values else None


def is_web(url: str) -> bool:
    return split(url).scheme in ("http", "https") and bool(host_of(url))


@lru_cache(maxsize=1024)
def unwrap(url: str) -> str:
    """Return the address inside a readable redirect, such as `/url?q=`, or inside a translation."""
    url = f"https:{url}" if url.startswith("//") else url
    for _ in range(_MAX_WRAPPERS):
        target = _redirect_target(url) or translated_page(url) or ""
        if not (is_web(target) or target.startswith("/")):
            break
        url = target
    return url


@lru_cache(maxsize=1024)
def translated_page(url: str) -> str | None:
    """Return the page that a link shows through Google Translate, if it is such a link."""
    parts, host = split(url), host_of(url)
    if host.endswith(_PROXY_SUFFIX):
        return _behind_proxy(url, host.removesuffix(_PROXY_SUFFIX))
    is_translator = _TRANSLATOR_HOST.fullmatch(host) and _TRANSLATOR_PATH.fullmatch(parts.path)
    if not (is_translator and (page := parameter(url, "u"))):
        return None
    page = f"https://{page}" if _WITHOUT_SCHEME.match(page) else page
    return page if is_web(page) else None


def _behind_proxy(url: str, label: str) -> str | None:
    """Return the address behind a `translate.goog` host, or None if it spells no host.

    The proxy writes a host as one label, with `-` for a dot and `--` for a dash. The start of a
    host that is too long for a label is in `_x_tr_hp`. `_x_tr_enc` lists the prefixes that were
    added: `1-` keeps a label valid, and `0-` stands for `xn--`.
    """
    label = (parameter(url, "_x_tr_hp") or "") + label
    prefixes = parameter(url, "_x_tr_enc") or ()
    if "1" in prefixes:
        label = label.removeprefix("1-")
    if "0" in prefixes and label.startswith("0-"):
        label = "xn----" + label.removeprefix("0-")
    host = re.sub(r"\b-\b", ".", label).replace("--", "-")
    if "." not in host:
        return None
    parts = split(url)
    own = (pair for pair in parts.query.split("&") if not pair.startswith(_PROXY_PARAMETER))
    scheme = "http" if parameter(url, "_x_tr_sch") == "http" else "https"
    return parts._replace(scheme=scheme, netloc=host, query="&".join(own)).geturl()


@lru_cache(maxsize=1024)
def token_of(href: str) -> str | None:
    """Return the token of a redirect that hides its destination, or None for any other link."""
    return _redirect_target(unwrap(href))


def is_grounding_redirect(url: str) -> bool:
    """Whether the address is one of Gemini's redirects, whose token cannot be decoded."""
    parts = split(url)
    return parts.hostname == GROUNDING_HOST or parts.path.startswith(GROUNDING_PATH)


def link_key(href: str) -> str:
    """Return a key that all links to one source share, however they were saved or tracked."""
    return token_of(href) or unwrap(href)


@lru_cache(maxsize=1024)
def link_kind(href: str) -> LinkKind:
    if token_of(href):
        return LinkKind.SOURCE
    url = unwrap(href)
    parts = split(url)
    if f".{host_of(url)}".endswith(_AD_HOSTS):
        return LinkKind.AD
    if on_search_host(parts):
        if "ibp=oshop" in parts.query:
            return LinkKind.PRODUCT
        if parts.path in ("/", "/maps") and parts.query.startswith("cid="):
            return LinkKind.PLACE
        for path, kind in _KIND_OF_PATH.items():
            if path.fullmatch(parts.path):
                return kind
        if parts.query and parts.path in ("", "/"):
            return LinkKind.NAVIGATION
    return LinkKind.SOURCE if is_web(url) else LinkKind.NAVIGATION


def is_source(href: str) -> bool:
    """Whether a link leads to a page that an answer could cite."""
    return link_kind(href) is LinkKind.SOURCE


def leaves_google(href: str) -> bool:
    """Whether a link is a source that may be on another site. No widget of Google's has one."""
    return is_source(href) and bool(token_of(href) or not is_on_google(unwrap(href)))


def is_help_link(href: str) -> bool:
    """Whether a link is the "Learn more" of a disclaimer or a widget."""
    parts = split(url := unwrap(href))
    return host_of(url) == "support.google.com" and (
        parts.path.startswith(("/legal", _OVERVIEW_HELP))
        or (parts.path.rstrip("/") == "/websearch" and "p" in parse_qs(parts.query))
    )


def is_small_print(href: str) -> bool:
    """Whether a link is a help, account or policy link, as in any answer's footer and forms."""
    return is_help_link(href) or host_of(unwrap(href)) in _ACCOUNT_HOSTS


def is_on_google(url: str) -> bool:
    return bool(_ANY_GOOGLE_HOST.fullmatch(host_of(url)))


def on_search_host(parts: SplitResult) -> bool:
    return not parts.netloc or bool(_SEARCH_HOST.fullmatch(parts.hostname or ""))


@lru_cache(maxsize=1024)
def _redirect_target(url: str) -> str | None:
    parts = split(url)
    if parts.path in REDIRECTS and on_search_host(parts):
        return parameter(url, "url") or parameter(url, "q")
    return None


def without_identity(text: str) -> str:
    """Remove the parameters that identify the visitor from an address, or from those in a text."""
    if not _may_identify(text):
        return text
    return _WORD.sub(lambda word: _anonymous_address(word[0], 0), _SETTING.sub("withheld", text))


def _may_identify(text: str) -> bool:
    return any(hint in text for hint in IDENTITY_HINTS)


def _anonymous_address(address: str, depth: int) -> str:
    page = address.partition("?")[0]

    def kept(parameters: re.Match[str]) -> str:
        route, opening, query = parameters.groups("")
        pairs = (_anonymous_pair(pair, page, depth) for pair in query.split("&"))
        left = [pair for pair in pairs if pair is not None]
        return route + opening + "&".join(left) if left else route

    return _PARAMETERS.sub(kept, address)


def _anonymous_pair(pair: str, page: str, depth: int) -> str | None:
    """Return a cleaned parameter, or None if it must go. Its value may be another address."""
    name, _, value = pair.removeprefix("amp;").partition("=")
    if name == _ACCOUNT or (name == "q" and CAPTCHA_PATH in page):
        return None
    # A search's words are the prompt, which may be about such an address.
    if not _may_identify(pair) or (name == "q" and page.endswith("/search")):
        return pair
    if depth == _MAX_NESTING:
        return None
    if "?" in pair:
        return _anonymous_address(pair, depth + 1)
    inner = _anonymous_address(unquote(value), depth + 1)
    return pair if inner == unquote(value) else pair.removesuffix(value) + quote(inner, safe="")


@lru_cache(maxsize=1024)
def host_of(url: str) -> str:
    return split(url).hostname or ""


def is_loopback(url: str) -> bool:
    """Return whether an address is on this machine."""
    with suppress(ValueError):
        return ipaddress.ip_address(host_of(url)).is_loopback
    return host_of(url) == "localhost"
