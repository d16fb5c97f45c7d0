"""The ordinary results of a results page, on desktop and mobile, from 2023 to October 2026.

A result is a link around its title and a line with its address. The title is an `h3`, or on a
phone a `role=heading`. A featured snippet is a result, since Google lists its page nowhere else.
What scrolling adds after the list belongs to a later page, and is not read.
"""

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
from extractors.elements import Element, Query, attribute, value_of, with_ancestors, words_of
from extractors.finding import Link
from extractors.google import anchors, surfaces
from extractors.google.result_addresses import ADDRESS_LINE, destination_in_data, origin_shown
from extractors.google.scripts import filled_copy, scripted_markup, scripts_with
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
_HAS_A_HEADER = Query("ancestor-or-self::*/@data-snhf")
_HEADER_MARK = b"data-snhf"
_TITLE_LINK = attribute("jsname", "UWckNb")
_SCHOLAR = "scholar.google.com"
_HEADING = Query('.//*[@role="heading"]')
_EMPTY_SLOTS = Query("descendant::*/@id/parent::*[not(*)]")


def organic_links(page: Page) -> list[Link] | None:
    """Return the link of each ordinary result in order, or None unless all of them can be read."""
    results = surfaces.results(page)
    if results is None or surfaces.is_a_part(page) or page.is_cut_inside(results):
        return None
    whole = filled_copy(page, results) if _has_results_in_scripts(page, results) else results
    listed = _titles(likely := _likely_links(whole))
    if _has_unread_results(whole, likely, listed):
        return None
    if not listed:
        return [] if _matched_nothing(page, results) else None
    # A featured snippet, or even the first result, can stand above the list.
    above = [
        (link, title)
        for part in reversed(list(surfaces.above(page, results)))
        for link, title in _titles(_likely_links(part)).items()
        if ADDRESS_LINE.any(link)
    ]
    links = [_link(page, link, title) for link, title in [*above, *listed.items()]]
    # In a page saved by hand, a copy that only a stylesheet hides looks like any other result.
    return list({(link_key(link.raw_url), link.title): link for link in links}.values())


def _has_results_in_scripts(page: Page, results: Element) -> bool:
    """Whether the list has a slot that a script would fill with a result, as in a raw response."""
    if not any(scripts_with(page.source, _HEADER_MARK)):
        return False
    slots = {value_of(slot, "id"): slot for slot in _EMPTY_SLOTS.all(results)}
    return any(
        _HEADER_MARK in markup and not _is_set_apart(slots[name], results)
        for name, markup in scripted_markup(page, slots)
    )


def _likely_links(part: Element) -> list[Element]:
    """Return the links with a result's form and place. A pack's links have headings, but no h3."""
    likely: dict[Element, None] = {}
    for element in part.iter("a", "h3"):
        if element.tag == "h3":
            likely |= dict.fromkeys(element.iterancestors("a"))
        elif _TITLE_LINK.matches(element) or _is_a_result_on_a_phone(element):
            likely[element] = None
    return [link for link in likely if _is_in_a_place_for_results(link, part)]


def _is_a_result_on_a_phone(link: Element) -> bool:
    return link.get("role") == "presentation" and ADDRESS_LINE.any(link)


def _titles(links: list[Element]) -> dict[Element, Element]:
    """Map each of these links that is a result to its title."""
    return {
        link: title
        for link in filter(_leads_to_a_page, links)
        for title in list(link.iter("h3"))[:1] or _HEADING.all(link)[:1]
    }


def _has_unread_results(
    results: Element, links: list[Element], titles: dict[Element, Element]
) -> bool:
    """Whether something is marked as a result, but has no link and title that could be read."""
    unread = {*_HEADERS.all(results), *filter(_TITLE_LINK.matches, links)} - with_ancestors(titles)
    return any(_is_in_a_place_for_results(mark, results) for mark in unread)


def _is_in_a_place_for_results(element: Element, part: Element) -> bool:
    if _is_set_apart(element, part):
        return False
    return _HAS_A_HEADER.any(element) or not _IN_A_FEATURE.any(element)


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
