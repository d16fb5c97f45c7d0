"""Which search a page is: its query, its tab and its page of results."""

import re
import unicodedata

from extractors.addresses import parameter, split
from extractors.elements import Query
from extractors.google import anchors
from extractors.page import Page

_BOXES = Query('//textarea[@name="q"] | //input[@name="q"]')
_TITLES = Query("//title[not(ancestor::svg)]")
_ECHOES = Query('.//*[contains(@class, "VndcI") or @role="heading"]')
_HIDDEN_FIELDS = Query(
    'self::*[@role="search" or contains(@action, "/search")]//input[@type="hidden"]'
)
_ALL_TAB_OR_AI_MODE = (None, "", "0", "50")
_TITLE = re.compile(r"(.+) [-\u2013\u2014] .*Google.*", re.DOTALL)
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def query_of(page: Page) -> str | None:
    """Return the page's query, from its address if it can: the search box may have been edited."""
    if split(page.url or "").path == "/search" and (asked := parameter(page.url, "q")):
        return plain_query(asked)
    return query_shown(page)


def query_shown(page: Page) -> str | None:
    """Return the query in the page's title, its search box or AI Mode's echo."""
    boxes = (plain_query(box.text or box.get("value") or "") for box in _BOXES.all(page.root))
    titles = (_TITLE.fullmatch(plain_query(title.text or "")) for title in _TITLES.all(page.root))
    title = next((match[1] for match in titles if match), "")
    # A long query may be shortened in the title.
    start = title.rstrip(" .\u2026")
    whole = [text for text in (*boxes, _echo(page)) if text]
    if title and (title in whole or not title.endswith(("...", "\u2026"))):
        return title
    return next((text for text in whole if text.startswith(start)), title or None)


def other_tab(page: Page) -> str | None:
    """Return the reason if this is another tab or a later page, which never has an answer."""
    # The search form carries the tab along, for a file that does not note its address.
    fields = {
        field.get("name"): field.get("value")
        for form in page.root.iter("form")
        for field in _HIDDEN_FIELDS.all(form)
    }
    tab, kind, start = (
        parameter(page.url, name) or fields.get(name) for name in ("udm", "tbm", "start")
    )
    if kind or tab not in _ALL_TAB_OR_AI_MODE:
        return "this is another tab of the results, not All or AI Mode"
    return None if start in (None, "", "0") else "this is a later page of the results"


def plain_query(text: str) -> str:
    """Return a prompt as Google shows it, without line breaks or runs of spaces."""
    return " ".join(_DIRECTION_MARKS.sub("", unicodedata.normalize("NFC", text)).split())


def _echo(page: Page) -> str:
    """Return the question as AI Mode repeats it above its reply."""
    for conversation in page.scope.all(anchors.CONVERSATION):
        found = _ECHOES.all(conversation)
        marked = [element for element in found if "VndcI" in element.get("class", "")]
        for element in marked or found[:1]:
            return plain_query("".join(map(str, element.itertext())))
    return ""
