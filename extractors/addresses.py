"""Kinds of address on a Google page: sources, redirects to them, and Google's own furniture."""

import re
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


class Kind(Enum):
    SOURCE = auto()
    AD = auto()
    PLACE = auto()
    DIRECTIONS = auto()
    PRODUCT = auto()
    NAVIGATION = auto()
    """A search, a setting, or no web address at all."""


_KIND_OF_PATH = {
    re.compile(r"/aclk|/pagead/.*"): Kind.AD,
    re.compile(r"/maps/dir(?:/.*)?"): Kind.DIRECTIONS,
    re.compile(r"/viewer/place|/searchviewer/.*|/maps/place/.*"): Kind.PLACE,
    re.compile(r"/shopping/product/.*"): Kind.PRODUCT,
    re.compile(
        r"/(?:search(?:/about-this-result)?|s|url|goto|imgres|preferences|setprefs|webhp"
        r"|maps(?:/.*)?|viewer/.*)"
    ): Kind.NAVIGATION,
}


@lru_cache(maxsize=1024)
def split(url: str) -> SplitResult:
    """`urlsplit`, but an address that cannot be parsed has no parts."""
    try:
        parts = urlsplit(url.strip())
        parts.port  # noqa: B018 - raises if the port is not a number
    except ValueError:
        return urlsplit("")
    return parts


def parameter(url: str | None, name: str) -> str | None:
    values = parse_qs(split(url).query).get(name) if url else None
    return values[0] if values else None


def is_web(url: str) -> bool:
    parts = split(url)
    return parts.scheme in ("http", "https") and bool(parts.hostname)


@lru_cache(maxsize=1024)
def unwrap(url: str) -> str:
    """The address inside Google's readable redirects, such as `/url?q=`, and its translations."""
    url = f"https:{url}" if url.startswith("//") else url
    for _ in range(_MAX_WRAPPERS):
        target = _target(url) or translated_page(url) or ""
        if not (is_web(target) or target.startswith("/")):
            break
        url = target
    return url


def translated_page(url: str) -> str | None:
    """The address of the page that a link shows through Google Translate, if it is such a link."""
    parts = split(url)
    host = parts.hostname or ""
    if host.endswith(_PROXY_SUFFIX):
        return _behind_proxy(url, host.removesuffix(_PROXY_SUFFIX))
    is_translator = _TRANSLATOR_HOST.fullmatch(host) and _TRANSLATOR_PATH.fullmatch(parts.path)
    if not (is_translator and (page := parameter(url, "u"))):
        return None
    page = f"https://{page}" if _WITHOUT_SCHEME.match(page) else page
    return page if is_web(page) else None


def _behind_proxy(url: str, label: str) -> str | None:
    """The proxy writes a host as one label, with `-` for a dot and `--` for a dash.

    The start of a host that is too long for a label is in `_x_tr_hp`. `_x_tr_enc` lists the marks
    that were put in front: `1-` keeps a label valid, and `0-` stands for `xn--`.
    """
    label = (parameter(url, "_x_tr_hp") or "") + label
    marks = parameter(url, "_x_tr_enc") or ()
    if "1" in marks:
        label = label.removeprefix("1-")
    if "0" in marks and label.startswith("0-"):
        label = "xn----" + label.removeprefix("0-")
    host = re.sub(r"\b-\b", ".", label).replace("--", "-")
    if "." not in host:
        return None
    parts = split(url)
    own = (pair for pair in parts.query.split("&") if not pair.startswith(_PROXY_PARAMETER))
    scheme = "http" if parameter(url, "_x_tr_sch") == "http" else "https"
    return parts._replace(scheme=scheme, netloc=host, query="&".join(own)).geturl()


def token_of(href: str) -> str | None:
    """The token of a redirect that does not give its destination away."""
    return _target(unwrap(href))


def is_grounding_redirect(url: str) -> bool:
    """Whether it is one of Gemini's links, whose token cannot be decoded."""
    parts = split(url)
    return parts.hostname == GROUNDING_HOST or parts.path.startswith(GROUNDING_PATH)


def link_key(href: str) -> str:
    """The same for every link to one source: saving and click tracking change the rest."""
    return token_of(href) or unwrap(href)


@lru_cache(maxsize=1024)
def kind_of(href: str) -> Kind:
    if token_of(href):
        return Kind.SOURCE
    url = unwrap(href)
    parts = split(url)
    if f".{parts.hostname}".endswith(_AD_HOSTS):
        return Kind.AD
    if on_search_host(parts):
        if "ibp=oshop" in parts.query:
            return Kind.PRODUCT
        if parts.path in ("/", "/maps") and parts.query.startswith("cid="):
            return Kind.PLACE
        for path, kind in _KIND_OF_PATH.items():
            if path.fullmatch(parts.path):
                return kind
        if parts.query and parts.path in ("", "/"):
            return Kind.NAVIGATION
    return Kind.SOURCE if is_web(url) else Kind.NAVIGATION


def is_source(href: str) -> bool:
    """Whether a link leads to a page that an answer could cite."""
    return kind_of(href) is Kind.SOURCE


def leaves_google(href: str) -> bool:
    """Whether a link is a source that may be on another site. Google's own widgets have none."""
    return is_source(href) and bool(token_of(href) or not is_on_google(unwrap(href)))


def is_help_link(href: str) -> bool:
    """Whether a link is the "Learn more" of a disclaimer or a widget."""
    parts = split(unwrap(href))
    return parts.hostname == "support.google.com" and (
        parts.path.startswith(("/legal", _OVERVIEW_HELP))
        or (parts.path.rstrip("/") == "/websearch" and "p" in parse_qs(parts.query))
    )


def is_small_print(href: str) -> bool:
    """Whether a link is one of those that any answer's footer and feedback forms have."""
    return is_help_link(href) or split(unwrap(href)).hostname in _ACCOUNT_HOSTS


def is_on_google(url: str) -> bool:
    return bool(_ANY_GOOGLE_HOST.fullmatch(split(url).hostname or ""))


def on_search_host(parts: SplitResult) -> bool:
    return not parts.netloc or bool(_SEARCH_HOST.fullmatch(parts.hostname or ""))


@lru_cache(maxsize=1024)
def _target(url: str) -> str | None:
    parts = split(url)
    if parts.path in REDIRECTS and on_search_host(parts):
        return parameter(url, "url") or parameter(url, "q")
    return None


# JOINED: Addresses without the parameters that tell who made the search. `authuser` names a
# JOINED: Google account, by its number or its e-mail address. The `q` of a captcha page is a
# JOINED: token that holds the visitor's IP address.

_ACCOUNT = "authuser"
SIGNS = (_ACCOUNT, CAPTCHA_PATH)
"""A text that has none of these has nothing to take out."""
_WORD = re.compile(r"[^\s\"<>]+")
_PARAMETERS = re.compile(r"(#[/!][^#?]*(?=\?))?([?#])([^#]*)")
"""Those of the query, of the fragment, or of a route in the fragment."""
_SETTING = re.compile(rf'(?<="{_ACCOUNT}": ")[^"]*')
"""The account among a profile's `params`, as the log of deviations quotes them."""
_MAX_NESTING = 8


def without_identity(text: str) -> str:
    """The text may be one address, or a message with addresses in it. The rest is left as it is."""
    if not _has_sign(text):
        return text
    return _WORD.sub(lambda word: _address(word[0], 0), _SETTING.sub("withheld", text))


def _has_sign(text: str) -> bool:
    return any(sign in text for sign in SIGNS)


def _address(address: str, depth: int) -> str:
    page = address.partition("?")[0]

    def kept(parameters: re.Match[str]) -> str:
        route, opening, query = parameters.groups("")
        pairs = (_pair(pair, page, depth) for pair in query.split("&"))
        left = [pair for pair in pairs if pair is not None]
        return route + opening + "&".join(left) if left else route

    return _PARAMETERS.sub(kept, address)


def _pair(pair: str, page: str, depth: int) -> str | None:
    """None if the parameter must go. Its value may be another address, encoded or not."""
    name, _, value = pair.removeprefix("amp;").partition("=")
    if name == _ACCOUNT or (name == "q" and CAPTCHA_PATH in page):
        return None
    # A search's words are the prompt, which may be about such an address.
    if not _has_sign(pair) or (name == "q" and page.endswith("/search")):
        return pair
    if depth == _MAX_NESTING:
        return None
    if "?" in pair:
        return _address(pair, depth + 1)
    inner = _address(unquote(value), depth + 1)
    return pair if inner == unquote(value) else pair.removesuffix(value) + quote(inner, safe="")
