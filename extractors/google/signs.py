"""Signs of an overview in a layout that no rule knows. With one, a page is not `absent`."""

import re
from collections.abc import Iterator
from itertools import filterfalse
from urllib.parse import unquote

from extractors.addresses import is_source
from extractors.google import anchors, surfaces
from extractors.page import Page
from extractors.scope import Element, Query, attribute, is_inside, value_of, words_of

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
_HELP_LINKS = Query('descendant::a[contains(@href, "ai_overviews") or contains(@href, "14901683")]')
_HELP_PAGE = re.compile(r"support\.google\.com/websearch")
_LABEL = re.compile(
    r"(AI Overview|(Gambaran|Ikhtisar|Ringkasan)( Keseluruhan)? AI|Übersicht mit KI|AI-overzicht"
    r"|(Vista|Visión general) creada (con|por) IA|Visão geral criada por IA|Přehled od AI"
    r"|Przegląd od AI|Обзор от ИИ|AI ?(による概要|摘要|概览|개요))$|AI Mode repl(y for|ied)",
    re.IGNORECASE,
)
# How most languages shorten "artificial intelligence".
_AI = re.compile(r"(?<![A-Za-z])(AI|IA|KI|ИИ|ШІ)(?![A-Za-z])")
_LABEL_LENGTH = 50
_IS_A_TITLE = Query("ancestor::a")
_HAS_A_RESULT = Query("descendant-or-self::a//h3")
_HAS_A_TITLE = Query('descendant-or-self::a//*[self::h3 or @role="heading"]')
# Knowledge panels, ads and "People also ask".
_KNOWN_FEATURE = Query(
    "descendant-or-self::*[@data-attrid or @data-kpid or @data-text-ad or @data-pcu"
    " or @data-initq or @data-sgrd or @data-sm]"
)
_PROSE = Query(
    ".//text()[string-length(normalize-space()) > 40]"
    '[not(ancestor::*[self::a or self::script or self::style or @role="dialog"])]'
)
_PROSE_LENGTH = 150
_CHIPS = Query(".//button[../text()[string-length(normalize-space()) > 40]]")
_TEXTS = Query("(.//div | .//span | .//strong | .//p)[not(*)][text()]")
_COLUMNS = ("rcnt", "center_col")


def sign_of_overview(page: Page) -> str | None:
    if surfaces.own(page, _PARTS):
        return "parts of an AI answer"
    if any(map(_is_help_link, _HELP_LINKS.all(page.root))):
        return "the overview's help link"
    results = surfaces.results(page)
    above = [part for part in _above(page, results) if not _HAS_A_RESULT.any(part)]
    among = (
        [] if results is None else list(filterfalse(_HAS_A_TITLE.any, results.iterchildren("*")))
    )
    unknown = set(filterfalse(_KNOWN_FEATURE.any, above + among))
    if _has_a_label(page, above + among) or _has_a_likely_label(page, unknown):
        return "an AI heading"
    # Among the results, forums and videos have prose and links too.
    if any(map(_reads_like_an_answer, unknown.intersection(above))):
        return "a text like an answer"
    return None


def _is_help_link(link: Element) -> bool:
    """A search about overviews can have their help page as a result, with its title."""
    return (
        bool(_HELP_PAGE.search(unquote(value_of(link, "href"))))
        and link.find(".//h3") is None
        and not surfaces.is_nested(link)
    )


def _has_a_label(page: Page, parts: list[Element]) -> bool:
    texts = [text for part in parts for text in _TEXTS.all(part)]
    return any(
        _LABEL.match(words_of(one)) and not (_IS_A_TITLE.any(one) or surfaces.is_nested(one))
        for one in page.scope.all(anchors.HEADING) + texts
    )


def _has_a_likely_label(page: Page, unknown: set[Element]) -> bool:
    """A short heading with the word for AI, which tells nothing if the query has it too."""
    if any(_AI.search(words_of(title).upper()) for title in page.root.iterfind("head/title")):
        return False
    return any(
        len(words) <= _LABEL_LENGTH and _AI.search(words) and not _IS_A_TITLE.any(heading)
        for heading in page.scope.all(anchors.HEADING)
        if is_inside(heading, unknown)
        for words in [words_of(heading)]
    )


def _reads_like_an_answer(part: Element) -> bool:
    points = any(is_source(value_of(link, "href")) for link in part.iter("a")) or _CHIPS.any(part)
    return points and sum(len(str(text)) for text in _PROSE.all(part)) >= _PROSE_LENGTH


def _above(page: Page, element: Element | None) -> Iterator[Element]:
    """What stands between the search box and the results."""
    outermost = next((one for one in map(page.by_id, _COLUMNS) if one is not None), None)
    while element is not None and element is not outermost and element.tag != "body":
        yield from element.itersiblings("*", preceding=True)
        element = element.getparent()
