"""Signs of an overview in a layout that no rule knows. With one, a page is not `absent`."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from extractors.addresses import is_source
from extractors.google import anchors, surfaces
from extractors.page import Page
from extractors.scope import (
    Element,
    Query,
    attribute,
    is_inside,
    value_of,
    with_ancestors,
    words_of,
)

_PARTS = (
    attribute("data-subtree")
    | attribute("id", anchors.OVERVIEW_ID, "m-x-content", "B2Jtyd")
    | anchors.SENTENCE
    | anchors.CHIP
    | anchors.CARD
    | anchors.PLACEHOLDER
    | anchors.REPLY
    | anchors.OVERVIEW_NOTICE
)
_HELP_PAGE = re.compile(r"support\.google\.com/websearch.*(p=ai_overviews|/14901683)")
_LABEL = re.compile(
    r"(AI Overview|(Gambaran|Ikhtisar|Ringkasan)( Keseluruhan)? AI|Übersicht mit KI|AI-overzicht"
    r"|(Vista|Visión general) creada (con|por) IA|Visão geral criada por IA|Přehled od AI"
    r"|Przegląd od AI|Обзор от ИИ|AI ?(による概要|摘要|概览|개요))$|AI Mode repl(y for|ied)",
    re.IGNORECASE,
)
# How most languages shorten "artificial intelligence".
_WORDS_FOR_AI = ("AI", "IA", "KI", "ИИ", "ШІ")
_AI = re.compile(rf"(?<![A-Za-z])({'|'.join(_WORDS_FOR_AI)})(?![A-Za-z])")
_MENTIONS_AI = Query(
    "descendant::text()[" + " or ".join(f"contains(., '{word}')" for word in _WORDS_FOR_AI) + "]"
    "/parent::*[self::div or self::span or self::strong or self::p]"
)
_LABEL_LENGTH = 50
# Knowledge panels, ads and "People also ask".
_KNOWN_FEATURE = (
    attribute("data-attrid")
    | attribute("data-kpid")
    | attribute("data-initq")
    | attribute("data-sgrd")
    | attribute("data-sm")
    | anchors.AD
)
_PROSE = Query(
    ".//text()[string-length(normalize-space()) > 40]"
    '[not(ancestor::*[self::a or self::script or self::style or @role="dialog"])]'
)
_PROSE_LENGTH = 150
_CHIPS = Query(".//button[../text()[string-length(normalize-space()) > 40]]")
_COLUMNS = ("rcnt", "center_col")


def sign_of_overview(page: Page) -> str | None:
    for sign, elements in _searches(page):
        if (element := next(iter(elements), None)) is not None:
            page.trail.look(f"A sign of an overview in other markup ({sign})", element)
            return sign
    return None


def _searches(page: Page) -> Iterator[tuple[str, Iterable[Element]]]:
    yield "parts of an AI answer", surfaces.own(page, _PARTS)
    links = set(page.scope.all(anchors.LINK))
    headings = page.scope.all(anchors.HEADING)
    titles = {heading for heading in headings if is_inside(heading, links)}
    with_result = with_ancestors(title for title in titles if title.tag == "h3")
    # A search about overviews can have their help page as a result.
    yield (
        "the overview's help link",
        page.scope.in_order(filter(_is_help_link, links - with_result)),
    )
    results = surfaces.results(page)
    above = set(_above(page, results)) - with_result
    among = set(() if results is None else results.iterchildren("*")) - with_ancestors(titles)
    unknown = (above | among) - with_ancestors(page.scope.all(_KNOWN_FEATURE))
    texts = [text for part in above | among for text in _MENTIONS_AI.all(part)]
    labels = [one for one in headings + texts if _LABEL.match(words_of(one))]
    labels += _likely_labels(page, [one for one in headings if is_inside(one, unknown)])
    yield "an AI heading", (x for x in labels if not (is_inside(x, links) or surfaces.is_nested(x)))
    # Among the results, forums and videos have prose and links too.
    yield (
        "a text like an answer",
        filter(_reads_like_an_answer, page.scope.in_order(unknown & above)),
    )


def _is_help_link(link: Element) -> bool:
    href = value_of(link, "href")
    return (
        "support" in href
        and bool(_HELP_PAGE.search(unquote(href)))
        and not surfaces.is_nested(link)
    )


def _likely_labels(page: Page, headings: list[Element]) -> list[Element]:
    """Short headings with the word for AI, which tells nothing if the query has it too."""
    if any(_AI.search(words_of(title).upper()) for title in page.root.iterfind("head/title")):
        return []
    return [
        one
        for one in headings
        if len(words := words_of(one)) <= _LABEL_LENGTH and _AI.search(words)
    ]


def _reads_like_an_answer(part: Element) -> bool:
    points = any(is_source(value_of(link, "href")) for link in part.iter("a")) or _CHIPS.any(part)
    return points and sum(len(str(text)) for text in _PROSE.all(part)) >= _PROSE_LENGTH


def _above(page: Page, element: Element | None) -> Iterator[Element]:
    """What stands between the search box and the results."""
    outermost = next((one for one in map(page.by_id, _COLUMNS) if one is not None), None)
    while element is not None and element is not outermost and element.tag != "body":
        yield from element.itersiblings("*", preceding=True)
        element = element.getparent()
