"""The ordinary results of a results page, on desktop and mobile, from 2023 to October 2026.

A result is a link around its title and a line with its address. The title is an `h3`, or on a
phone a `role=heading`. A featured snippet is a result, since Google lists its page nowhere else.
What scrolling adds after the list belongs to a later page, and is not read.
"""

from collections.abc import Iterator
from itertools import filterfalse

from extractors.addresses import (
    LinkKind,
    host_of,
    is_web,
    leaves_google,
    link_key,
    link_kind,
    token_of,
)
from extractors.elements import Element, Query, attribute, tag, value_of, with_ancestors, words_of
from extractors.finding import Link
from extractors.google import anchors, surfaces
from extractors.google.result_addresses import ADDRESS_LINE, destination_in_data, origin_shown
from extractors.google.scripts import filled_copy, is_last_in_a_script, scripted_markup
from extractors.page import Page
from extractors.visibility import is_left_out

_NEVER_HOLDS_RESULTS = (
    anchors.OVERVIEW_PART
    | anchors.REPLY
    | anchors.AD
    | anchors.DIALOG
    | attribute("id", anchors.OVERVIEW_ID, "tads", "tadsb", "bottomads", "rhs")
    | tag("g-scrolling-carousel", "noscript")
)
_BOX = "data-snc"
"""The attribute of the box around a result, other than a video or one with sitelinks."""
_TITLE_LINK = "UWckNb"
_ITS_BOX = Query(f"ancestor::*[@{_BOX} or @data-snhf][1]")
# Sitelinks, packs and knowledge panels can be inside a result's box, or wrapped around several.
_IS_IN_A_FEATURE = Query(
    f'ancestor-or-self::*[@{_BOX} or @jsname="{_TITLE_LINK}" or @data-attrid or self::table'
    f' or self::g-section-with-header][1][not(@{_BOX} or @jsname="{_TITLE_LINK}")]'
)
_SCHOLAR = "scholar.google.com"
_HEADINGS = Query('.//*[@role="heading"]')
_EMPTY_SLOTS = Query("descendant::*/@id/parent::*[not(*)]")


class _Column:
    """The results in one part of a page."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self._passed = {root.getparent()}
        """The boxes that are known not to set an element apart."""
        marks = list(filter(self.has_place_for, dict.fromkeys(_marks_of_results(root))))
        links = (mark for mark in marks if mark.tag == "a" and _leads_to_a_page(mark))
        self.titles = {link: title for link in links for title in _headings_of(link)[:1]}
        """The title of each result, by its link."""
        unread = set(marks) - with_ancestors(self.titles)
        self.is_whole = not any(mark.tag != "a" or _is_a_title_link(mark) for mark in unread)
        """Whether all that is surely a result has a link and a title that could be read."""

    def has_place_for(self, element: Element) -> bool:
        """Whether an element is on show, and in no block but a list of results."""
        return not (
            surfaces.is_nested(element)
            or self.is_set_apart(element)
            or _IS_IN_A_FEATURE.any(element)
        )

    def is_set_apart(self, element: Element) -> bool:
        """Whether an element is hidden, or is in the overview, an ad or a carousel.

        Results under a knowledge panel's tabs are invisible until a script runs, and still count.
        """
        path = []
        for box in (element, *element.iterancestors()):
            if box in self._passed:
                break
            if _NEVER_HOLDS_RESULTS.matches(box) or is_left_out(box):
                return True
            path.append(box)
        self._passed.update(path)
        return False


def organic_links(page: Page) -> list[Link] | None:
    """Return the link of each ordinary result in order, or None unless all of them can be read."""
    results = surfaces.results(page)
    if results is None or surfaces.is_a_part(page) or page.is_cut_inside(results):
        return None
    column = _Column(results)
    if _has_results_in_scripts(page, column):
        column = _Column(filled_copy(page, results))
    if not column.is_whole:
        return None
    if not column.titles:
        return [] if _matched_nothing(page, results) else None
    # A featured snippet, or even the first result, can stand above the list.
    above = [
        (link, title)
        for part in reversed(list(surfaces.above(page, results)))
        for link, title in _Column(part).titles.items()
        if ADDRESS_LINE.any(link)
    ]
    links = [_link(page, link, title) for link, title in [*above, *column.titles.items()]]
    # In a page saved by hand, a copy that only a stylesheet hides looks like any other result.
    return list({(link_key(link.raw_url), link.title): link for link in links}.values())


def _marks_of_results(root: Element) -> Iterator[Element]:
    """Yield the links and boxes of what may be results. A pack's links have no `h3` and no box."""
    for element in root.iter("a", "h3", "cite"):
        if element.tag == "h3":
            yield from element.iterancestors("a")
        elif element.tag == "cite":
            if boxes := _ITS_BOX.all(element):
                yield from (*boxes, *element.iterancestors("a"))
        elif _is_a_title_link(element):
            yield element
        elif element.get("role") == "presentation" and ADDRESS_LINE.any(element):
            yield from (*_ITS_BOX.all(element), element)


def _headings_of(link: Element) -> list[Element]:
    """Return the headings in a link or else, as is reported of phones, beside it in its box."""
    return (
        list(link.iter("h3"))
        or _HEADINGS.all(link)
        or [heading for box in _ITS_BOX.all(link) for heading in _HEADINGS.all(box)]
    )


def _is_a_title_link(link: Element) -> bool:
    return link.get("jsname") == _TITLE_LINK


def _has_results_in_scripts(page: Page, column: _Column) -> bool:
    """Whether the list has a slot that a script would fill with a result, as in a raw response."""
    if not is_last_in_a_script(page.source, _BOX.encode()):
        return False
    slots = {value_of(slot, "id"): slot for slot in _EMPTY_SLOTS.all(column.root)}
    return any(
        _BOX.encode() in markup and column.has_place_for(slots[name])
        for name, markup in scripted_markup(page, slots)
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
    hrefs = map(_href, filterfalse(_Column(column).is_set_apart, column.iter("a")))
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
