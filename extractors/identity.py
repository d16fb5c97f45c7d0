"""Addresses without the parameters that tell who made the search.

`authuser` names a Google account, by its number or its e-mail address. The `q` of a captcha page
is a token that holds the visitor's IP address.
"""

import re
from urllib.parse import quote, unquote

from extractors.addresses import CAPTCHA_PATH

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
