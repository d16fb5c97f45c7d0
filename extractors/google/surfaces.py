"""Which of Google's surfaces a page is, and where on it the answer stands."""

from collections.abc import Iterator

from extractors.addresses import parameter
from extractors.elements import Anchor, Element, Query, is_inside
from extractors.google import anchors
from extractors.outcomes import Engine
from extractors.page import Page
from extractors.visibility import is_shown

# "People also ask" and "Things to know" hold whole overviews, which are not the page's own.
_NESTED = Query(
    'ancestor::*[@data-initq or @data-sgrd or (@data-g and @data-sm) or @jsname="yEVEwb"'
    ' or contains(@class, "related-question-pair")]'
)
# "Did not match any documents" has these, but no list of results.
_FRAME = ("search", "botstuff", "center_col")
_COLUMNS = ("rcnt", "center_col")


def engine_of(page: Page) -> Engine:
    """Return the surface that a page is from. A reply with nothing around it is AI Mode's."""
    if parameter(page.url, "udm") == "50" or is_ai_mode_page(page):
        return Engine.AI_MODE
    if results(page) is not None or _marked_overview(page) is not None:
        return Engine.AIO
    return Engine.AI_MODE if page.scope.has(anchors.REPLY) else Engine.AIO


def results(page: Page) -> Element | None:
    """Return the list of results, or the place for it on a page that has none."""
    if (organic := page.by_id("rso")) is not None:
        return organic
    frame = [page.by_id(name) for name in _FRAME]
    # An AI Mode page can hold them too, hidden.
    return frame[0] if all(element is not None and is_shown(element) for element in frame) else None


def above(page: Page, element: Element | None) -> Iterator[Element]:
    """Yield the elements that stand between the search box and the results."""
    outermost = next((column for column in map(page.by_id, _COLUMNS) if column is not None), None)
    while element is not None and element is not outermost and element.tag != "body":
        yield from element.itersiblings("*", preceding=True)
        element = element.getparent()


def is_a_part(page: Page) -> bool:
    """Whether the file is a copied part of a results page, which may lack some of the results."""
    return page.is_fragment() and page.by_id("rcnt") is None


def has_known_part(page: Page) -> bool:
    """Whether the page has results, an overview or a conversation in markup that is known."""
    return (
        page.by_id(anchors.OVERVIEW_ID) is not None
        or results(page) is not None
        or page.scope.has(anchors.OVERVIEW_PART | anchors.REPLY | anchors.CONVERSATION)
    )


def is_copied_reply(page: Page) -> bool:
    """Whether the file is an element that someone copied, even if a browser has wrapped it."""
    return page.is_fragment() or not (
        page.root.find("head/title") is not None
        or results(page) is not None
        or page.scope.has(anchors.CONVERSATION)
    )


def is_ai_mode_page(page: Page) -> bool:
    return (
        page.by_id("rso") is None
        and page.by_id(anchors.OVERVIEW_ID) is None
        and page.scope.has(anchors.CONVERSATION)
    )


def overview(page: Page) -> Element | None:
    """Return the block of the page's own overview, if it has one."""
    if (block := _marked_overview(page)) is not None:
        return block
    # Among the results, a reply with no mark of the page's own overview may be a nested one.
    listed = {results(page)}
    return next(
        (element for element in own(page, anchors.REPLY) if not is_inside(element, listed)), None
    )


def own(page: Page, anchor: Anchor) -> list[Element]:
    """Return the elements with this anchor that are not part of a nested overview."""
    return [element for element in page.scope.all(anchor) if not is_nested(element)]


def is_nested(element: Element) -> bool:
    """Whether an element is inside "People also ask" or a similar feature."""
    return _NESTED.any(element)


def _marked_overview(page: Page) -> Element | None:
    block = page.by_id(anchors.OVERVIEW_ID)
    if block is not None and not is_nested(block):
        return block
    return next(iter(own(page, anchors.OVERVIEW_PART)), None)
