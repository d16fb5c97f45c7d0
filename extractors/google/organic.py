"""The ordinary results of a results page, on desktop and mobile, from 2023 to October 2026.

A result is a link around its title and a line with its address. The title is an `h3`, or on a
phone a `role=heading`. A featured snippet is a result, since Google lists its page nowhere else.
What scrolling adds after the list belongs to a later page, and is not read.
"""

from collections.abc import Iterator
from itertools import chain, takewhile

from extractors.addresses import (
    LinkKind,
    host_of,
    is_web,
    leaves_google,
    link_key,
    link_kind,
    token_of,
)
from extractors.elements import Element, Query, value_of, with_ancestors, words_of
from extractors.finding import Link
from extractors.google import anchors, surfaces
from extractors.google.result_addresses import ADDRESS_LINE, destination_in_data, origin_shown
from extractors.google.scripts import filled_copy, scripted_markup
from extractors.page import Page
from extractors.visibility import is_left_out

# The overview, ads, dialogs, carousels and the side column.
_APART = Query(
    f'ancestor::*[@id="{anchors.OVERVIEW_ID}" or @data-mcpr or @data-subtree or @data-scope-id'
    ' or @data-text-ad or @data-ta-slot or @id="tads" or @id="tadsb" or @id="bottomads"'
    ' or @role="dialog" or @id="rhs" or self::g-scrolling-carousel or self::noscript]'
)
# Sitelinks, packs and knowledge panels. They can be wrapped around whole results too.
_IN_A_FEATURE = Query("ancestor::*[self::table or self::g-section-with-header or @data-attrid]")
# A result's usual box has a header, around the link. No feature has one.
_HEADERS = Query("descendant::*/@data-snhf/..")
_TITLE_LINK = "UWckNb"
_SCHOLAR = "scholar.google.com"
_HEADING = Query('.//*[@role="heading"]')
_EMPTY_SLOTS = Query("descendant::*/@id/parent::*[not(*)]")


def organic_links(page: Page) -> list[Link] | None:
    """Return the link of each ordinary result in order, or None unless all of them can be read."""
    results = surfaces.results(page)
    if results is None or surfaces.is_a_part(page) or page.is_cut_inside(results):
        return None
    if not (listed := _titles(_filled(page, results))):
        return [] if listed is not None and _matched_nothing(page, results) else None
    # A featured snippet, or even the first result, can stand above the list.
    above = [
        (link, title)
        for part in reversed(list(surfaces.above(page, results)))
        for link, title in (_titles(part) or {}).items()
        if ADDRESS_LINE.any(link)
    ]
    links = [_link(page, link, title) for link, title in [*above, *listed.items()]]
    # In a page saved by hand, a copy that only a stylesheet hides looks like any other result.
    return list({(link_key(link.raw_url), link.title): link for link in links}.values())


def _filled(page: Page, results: Element) -> Element:
    """Return the list as the page's scripts would leave it, if they bring any result."""
    slots = {value_of(slot, "id"): slot for slot in _EMPTY_SLOTS.all(results)}
    has_results = any(
        b"data-snhf" in markup and not _is_set_apart(slots[name], results)
        for name, markup in scripted_markup(page, slots)
    )
    return filled_copy(page, results) if has_results else results


def _titles(part: Element) -> dict[Element, Element] | None:
    """Map each result's link to its title, or return None if some result has none to read."""
    links = list(_likely_links(part))
    if not links:
        return {}
    headers = set(_HEADERS.all(part))
    titles = {}
    for link in links:
        has_header = not headers.isdisjoint(link.iterancestors())
        if _is_set_apart(link, part) or (not has_header and _IN_A_FEATURE.any(link)):
            continue
        title = next(chain(link.iter("h3"), _HEADING.all(link)), None)
        if title is not None and _leads_to_a_page(link):
            titles[link] = title
        elif link.get("jsname") == _TITLE_LINK and link_kind(_href(link)) is not LinkKind.AD:
            return None
    unread = headers - with_ancestors(titles)
    return titles if all(_is_set_apart(header, part) for header in unread) else None


def _likely_links(part: Element) -> Iterator[Element]:
    """Yield the links that have a result's form. A pack's links hold headings too, but no `h3`."""
    with_h3 = {link for title in part.iter("h3") for link in title.iterancestors("a")}
    for link in part.iter("a"):
        if (
            link in with_h3
            or link.get("jsname") == _TITLE_LINK
            or (link.get("role") == "presentation" and ADDRESS_LINE.any(link))
        ):
            yield link


def _is_set_apart(element: Element, part: Element) -> bool:
    """Whether an element is hidden, or is in a block that never holds the page's own results.

    Results under a knowledge panel's tabs are invisible until a script runs, and still count.
    """
    inside = takewhile(lambda ancestor: ancestor is not part.getparent(), element.iterancestors())
    return (
        surfaces.is_nested(element)
        or _APART.any(element)
        or any(map(is_left_out, chain([element], inside)))
    )


def _leads_to_a_page(link: Element) -> bool:
    """Whether a link leads to a page. One like a search of Google's must show its address."""
    kind = link_kind(href := _href(link))
    if kind is LinkKind.SOURCE:
        return host_of(href) != _SCHOLAR or ADDRESS_LINE.any(link)
    return kind is not LinkKind.AD and is_web(href) and ADDRESS_LINE.any(link)


def _matched_nothing(page: Page, results: Element) -> bool:
    """Whether the page has a notice where its list would be, and links to no other site."""
    column = page.by_id("center_col")
    if column is None or results.get("id") == "rso" or page.is_cut_inside(column):
        return False
    hrefs = (_href(link) for link in column.iter("a") if not _APART.any(link))
    return not words_of(results) and bool(words_of(column)) and not any(map(leaves_google, hrefs))


def _link(page: Page, link: Element, title: Element) -> Link:
    href, words = _href(link), words_of(title) or None
    if not (token := token_of(href)):
        return Link(href, title=words)
    origin = origin_shown(link)
    destination = destination_in_data(page, token, origin)
    return Link(href, title=words, destination=destination, origin=origin)


def _href(link: Element) -> str:
    return value_of(link, "href").strip()
