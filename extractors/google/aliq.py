"""What the rules of the ALIQ study have in common, rebuilt from its description.

They share the walls and the basic readers with the current rules, but nothing that reads an answer.
"""

from collections.abc import Callable, Iterator

from extractors.addresses import is_on_google, is_web, token_of, unwrap
from extractors.elements import Element, attribute, tag, value_of, words_of
from extractors.finding import Finding, Link
from extractors.google.obstacles import obstacle
from extractors.outcomes import Outcome
from extractors.page import Page
from extractors.visibility import visible_text

TEXT_FLOOR = 100
_HEADING = tag("h1", "h2", "h3", "h4", "h5", "h6") | attribute("role", "heading")
_LABEL = "AI Overview"
_REPLY = "AI Mode reply for"


def first_heading(page: Page) -> Element | None:
    for heading in page.scope.all(_HEADING):
        if words_of(heading) == _LABEL or _is_reply_heading(heading):
            return heading
    return None


def reply_heading(page: Page) -> Element | None:
    return next(filter(_is_reply_heading, page.scope.all(_HEADING)), None)


def largest_with_same_text(heading: Element) -> Element:
    """Return the largest ancestor whose text equals the AI block's, which is the heading's parent.

    A visible label's block ends at the hidden heading, so it is the label alone.
    """
    block = next(heading.iterancestors(), heading)
    if heading.tag == "div" and any(map(_is_reply_heading, block.iter("h2", "h3"))):
        return heading
    text = visible_text(block)
    for ancestor in block.iterancestors():
        if visible_text(ancestor) != text:
            break
        block = ancestor
    return block


def read_overview(
    page: Page, heading: Element | None, container_of: Callable[[Element], Element]
) -> Finding:
    if finding := obstacle(page):
        return finding
    page.trail.look("An English AI heading", heading)
    if heading is not None:
        container = container_of(heading)
        page.trail.look("Its container", container)
        page.trail.choose(container, heading)
        return finding_in(container, visible_text(container))
    # The study would have recorded no overview here too. A miss must not pass for one.
    if page.by_id("search") is None and page.by_id("rso") is None:
        return Finding(Outcome.UNRECOGNISED, "the page has no AI heading and no results")
    if page.by_id("eKIzJc") is not None:
        return Finding(Outcome.UNRECOGNISED, "the page has an overview with no English AI heading")
    return Finding(Outcome.ABSENT, "the results page has no AI heading")


def finding_in(container: Element, text: str) -> Finding:
    links = tuple(_links(container))
    if len(text) < TEXT_FLOOR:
        reason = f"the text never reached {TEXT_FLOOR} characters"
        return Finding(Outcome.UNRECOGNISED, reason, text, links)
    return Finding(Outcome.RENDERED if links else Outcome.ZERO_LINK, None, text, links)


def _is_reply_heading(heading: Element) -> bool:
    return words_of(heading).startswith(_REPLY)


def _links(container: Element) -> Iterator[Link]:
    for link in container.iter("a"):
        href = value_of(link, "href")
        if token_of(href) or (is_web(unwrap(href)) and not is_on_google(unwrap(href))):
            words = words_of(link)
            yield Link(href, "inline" if words else "panel", words or link.get("aria-label"))
