"""The market and account state that a page shows, which may not be those asked for."""

import re
from dataclasses import dataclass

from extractors.addresses import split
from extractors.elements import value_of
from extractors.page import Page

# The data behind each organic result names the language and country that it was ranked for.
RESULT_COUNTRY = re.compile(rb'","([A-Z]{2})",null,"/s\?tbm')
# The settings of the account bar name the country that Google places the connection in.
VISITOR_COUNTRY = re.compile(rb',40400,\d+,"([A-Z]{3})"')
# In any other `lang`, such as en-IN, the region is the visitor's market.
_INTERFACE_VARIANTS = frozenset(
    {"en-GB", "en-US", "fr-CA", "pt-BR", "pt-PT", "zh-CN", "zh-HK", "zh-TW"}
)
_REACH = 30
_ACCOUNTS = "https://accounts.google.com/"
_SIGNED_IN = {"/SignOutOptions": True, "/Logout": True, "/ServiceLogin": False}


@dataclass(frozen=True, slots=True)
class Conditions:
    """The conditions that a page shows. Each field is None where the page does not say."""

    language: str | None
    country: str | None
    visitor_country: str | None
    signed_in: bool | None


def conditions_of(page: Page) -> Conditions:
    language = page.root.get("lang") or None
    visitor = _last(VISITOR_COUNTRY, b",40400,", page.source)
    return Conditions(
        language=language,
        country=_country(page, language or ""),
        visitor_country=visitor[1].decode() if visitor else None,
        signed_in=_is_signed_in(page),
    )


def _country(page: Page, language: str) -> str | None:
    if match := _last(RESULT_COUNTRY, b',null,"/s?tbm', page.source):
        return match[1].decode().lower()
    if re.fullmatch(r"[a-z]+-[A-Z]{2}", language) and language not in _INTERFACE_VARIANTS:
        return language[-2:].lower()
    return None


def _is_signed_in(page: Page) -> bool | None:
    """Whether the account bar, which comes first on the page, shows a signed-in account."""
    hrefs = (value_of(link, "href") for link in page.root.iter("a"))
    paths = (split(href).path for href in hrefs if href.startswith(_ACCOUNTS))
    return next((_SIGNED_IN[path] for path in paths if path in _SIGNED_IN), None)


def _last(pattern: re.Pattern[bytes], needle: bytes, source: bytes) -> re.Match[bytes] | None:
    """Return the last match around `needle`, searching back from the end, where these data are."""
    place = len(source)
    while (place := source.rfind(needle, 0, place)) > 0:
        if match := pattern.search(source, max(0, place - _REACH), place + _REACH):
            return match
    return None
