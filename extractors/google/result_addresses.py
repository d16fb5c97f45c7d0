"""What a results page tells of where a result's opaque link leads."""

import re

from extractors.addresses import is_web, parameter, token_of
from extractors.elements import Element, Query, value_of, words_of
from extractors.google.scripts import STRING, string_value
from extractors.normaliser import host_named, site_of
from extractors.page import Page
from extractors.platforms import PLATFORMS

ADDRESS_LINE = Query('.//cite | .//*[@role="text"][not(ancestor::h3)]')
_BYLINE = Query('.//text()[normalize-space()][not(ancestor::h3 or ancestor::*[@role="heading"])]')
_HOST = re.compile(r"(?:https?://)?([^\s/\u203a\u00b7]*)")
# The data behind a result has its link, and then a record that opens with its address.
_LINK_AND_ADDRESS = re.compile(rb'("/(?:goto|url)\?[^"]*+")\],\[(?="http)(%b)' % STRING)


def origin_shown(link: Element) -> str | None:
    """Return an address on the site that a result shows, or None if it shows none.

    A post or a video has a count, such as "20+ comments", in place of its address. Its site is
    then known by its icon, or by the name above the count: "Reddit · r/tides".
    """
    icons = (image.get("data-src") or value_of(image, "src") for image in link.iter("img"))
    names = [" ".join(str(text).partition("\u00b7")[0].split()) for text in _BYLINE.all(link)][:1]
    hosts = [
        *(_host_in(words_of(line)) for line in ADDRESS_LINE.all(link)[:1]),
        *(_host_in(parameter(icon, "url") or "") for icon in icons if "favicon" in icon[:100]),
        *(PLATFORMS.get(name) or _host_in(name) for name in names),
    ]
    return next((f"https://{host}/" for host in hosts if host), None)


def destination_in_data(page: Page, token: str, origin: str | None) -> str | None:
    """Return the address that the page's data pairs with a token, if it is on the site shown.

    Some pages are reported to have it. Those seen in October 2026 repeat the token there.
    """
    if __name__ not in page.cache:
        pairs = (map(string_value, pair) for pair in _LINK_AND_ADDRESS.findall(page.source))
        page.cache[__name__] = {token_of(link): address for link, address in pairs}
    address: str = page.cache[__name__].get(token, "")
    is_on_the_site = is_web(address) and (origin is None or site_of(origin) == site_of(address))
    return address if is_on_the_site else None


def _host_in(text: str) -> str | None:
    match = _HOST.match(text)
    return host_named(match[1]) if match else None
