"""The market and account state that a page shows, which may not be those asked for."""

import re
from dataclasses import dataclass

from extractors.page import Page, Query

# The data behind each organic result names the language and country that it was ranked for.
_RESULT_COUNTRY = re.compile(rb'","([A-Z]{2})",null,"/s\?tbm')
# The settings of the account bar name the country that Google places the connection in.
_VISITOR_COUNTRY = re.compile(rb',40400,\d+,"([A-Z]{3})"')
# In any other `lang`, such as en-IN, the region is the visitor's market.
_INTERFACE_VARIANTS = frozenset(
    {"en-GB", "en-US", "fr-CA", "pt-BR", "pt-PT", "zh-CN", "zh-HK", "zh-TW"}
)
_SIGN_OUT = Query(
    '//a[starts-with(@href, "https://accounts.google.com/SignOutOptions")'
    ' or starts-with(@href, "https://accounts.google.com/Logout")]'
)
_SIGN_IN = Query('//a[starts-with(@href, "https://accounts.google.com/ServiceLogin")]')


@dataclass(frozen=True, slots=True)
class Conditions:
    """Each is None where the page does not say."""

    language: str | None
    country: str | None
    visitor_country: str | None
    signed_in: bool | None


def conditions_of(page: Page) -> Conditions:
    language = page.root.get("lang") or None
    visitor = _VISITOR_COUNTRY.search(page.source)
    signed_in = True if _SIGN_OUT.any(page.root) else False if _SIGN_IN.any(page.root) else None
    return Conditions(
        language=language,
        country=_country(page, language or ""),
        visitor_country=visitor[1].decode() if visitor else None,
        signed_in=signed_in,
    )


def _country(page: Page, language: str) -> str | None:
    if match := _RESULT_COUNTRY.search(page.source):
        return match[1].decode().lower()
    if re.fullmatch(r"[a-z]+-[A-Z]{2}", language) and language not in _INTERFACE_VARIANTS:
        return language[-2:].lower()
    return None
