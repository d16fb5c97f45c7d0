"""A results page parsed without the parts that the default rule passes over, to save time.

A third of a page's elements are the folded answers of "People also ask" and "Things to know", and
a fifth come after the results. Each is left out by its bytes, which is a guess. The guess is used
only if the tree that is left has the shape of a whole page.
"""

import re
from collections.abc import Iterator
from itertools import islice

from extractors.addresses import CAPTCHA_PATH
from extractors.elements import Query
from extractors.google import anchors, surfaces
from extractors.page import Page, parse_source

_OVERVIEW = f'id="{anchors.OVERVIEW_ID}"'.encode()
_RESULTS = b'id="rso"'
_AFTER_RESULTS = b'id="botstuff"'
_CAPTCHA_FRAME = re.compile(f"<iframe[^>]*{CAPTCHA_PATH}".encode())
_QUESTIONS, _TOPIC, _TOPICS_NAME = b" data-initq=", b" data-sm=", b" data-g="
_MOST_BOXES = 50
"""Any more of one kind are parsed. A search for each could take long in a file that is no page."""
_START_TAG = re.compile(rb"""<div\s(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>""")
_DIV = re.compile(rb"<(/?)div[\s>]")
_HAS_FOLDED_ANSWERS = Query("descendant::*/@data-initq | descendant::*/@data-sm")


def abridged_page(source: bytes, url: str | None) -> Page | None:
    """Return the page without what no reading needs, or None if that part cannot be told.

    If the page has an overview, it stops after the results, as if it were cut off.
    """
    start = source.find(_RESULTS)
    if start == -1 or (end := source.find(_AFTER_RESULTS, start)) == -1:
        return None
    # A captcha's dialog stands at the very end of the page, as a sign of an overview may.
    can_stop = source.find(_OVERVIEW, 0, end) != -1 and not _CAPTCHA_FRAME.search(source, end)
    stop = source.find(b">", end) + 1 if can_stop else len(source)
    edges = [0, *(edge for span in _folded_answers(source, start, end) for edge in span), stop]
    kept = b"".join(source[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True))
    page = parse_source(source, url, kept)
    return page if _is_intact(page) else None


def _folded_answers(source: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span of the content of each box of folded answers between two offsets."""
    places = (_places(source, mark, start, end) for mark in (_QUESTIONS, _TOPIC))
    marks = sorted(place for of_mark in places for place in islice(of_mark, _MOST_BOXES))
    for place in marks:
        tag = place > start and _START_TAG.match(source, max(source.rfind(b"<", start, place), 0))
        if tag and tag.end() > place and (_QUESTIONS in tag[0] or _TOPICS_NAME in tag[0]):
            if (start := _end_of_div(source, tag.end(), end)) == end:
                return
            yield tag.end(), start


def _places(source: bytes, mark: bytes, start: int, end: int) -> Iterator[int]:
    while (start := source.find(mark, start + 1, end)) != -1:
        yield start


def _end_of_div(source: bytes, start: int, end: int) -> int:
    """Return the offset of the end tag of the `div` whose content begins at `start`, or `end`."""
    depth = 1
    for tag in _DIV.finditer(source, start, end):
        if not (depth := depth + (-1 if tag[1] else 1)):
            return tag.start()
    return end


def _is_intact(page: Page) -> bool:
    """Whether nothing was left out of the overview, and each box still ends where it should.

    A tag that was counted wrongly would move what follows the results into another box.
    """
    after, overview = page.by_id("botstuff"), surfaces.overview(page)
    is_in_place = after is not None and after.getparent() is page.by_id("center_col")
    return is_in_place and (overview is None or not _HAS_FOLDED_ANSWERS.any(overview))
