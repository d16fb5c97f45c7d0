"""Signs of an overview in a layout that no rule knows. With one, a page is not `absent`."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from extractors.addresses import is_source
from extractors.google import anchors, surfaces
from extractors.page import Page
from extractors.scope import Element, Query, attribute, is_inside, words_of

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
# Knowledge panels, featured snippets and ads also stand above the results.
_KNOWN_FEATURE = Query(
    "descendant-or-self::*[@data-attrid or @data-kpid or @data-text-ad or @data-pcu or @data-initq]"
)
_PROSE = Query(
    ".//text()[string-length(normalize-space()) > 40]"
    '[not(ancestor::*[self::a or self::script or self::style or @role="dialog"])]'
)
_PROSE_LENGTH = 150
_TEXTS = Query(".//*[not(*)][not(self::script or self::style)][not(ancestor-or-self::a)]")
_COLUMNS = ("rcnt", "center_col")


def sign_of_overview(page: Page) -> str | None:
    if surfaces.own(page, _PARTS):
        return "parts of an AI answer"
    if any(map(_is_help_link, _HELP_LINKS.all(page.root))):
        return "the overview's help link"
    above = {part for part in _above_results(page) if not _KNOWN_FEATURE.any(part)}
    if _has_a_label(page, above):
        return "an AI heading"
    if any(map(_reads_like_an_answer, above)):
        return "a text with links above its results"
    return None


def _is_help_link(link: Element) -> bool:
    """A search about overviews can have their help page as a result, with its title."""
    return (
        bool(_HELP_PAGE.search(unquote(link.get("href", ""))))
        and link.find(".//h3") is None
        and not surfaces.is_nested(link)
    )


def _has_a_label(page: Page, above: set[Element]) -> bool:
    # The word tells nothing on a page whose query has it.
    asked = any(_AI.search(words_of(title).upper()) for title in page.root.iterfind("head/title"))
    for heading in page.scope.all(anchors.HEADING):
        words = words_of(heading)
        alike = not asked and len(words) <= _LABEL_LENGTH and _AI.search(words)
        if not (_LABEL.match(words) or (alike and is_inside(heading, above))):
            continue
        if not (_IS_A_TITLE.any(heading) or surfaces.is_nested(heading)):
            return True
    return any(_LABEL.match(words_of(text)) for part in above for text in _TEXTS.all(part))


def _reads_like_an_answer(part: Element) -> bool:
    has_sources = any(is_source(link.get("href", "")) for link in part.iter("a"))
    return has_sources and sum(len(str(text)) for text in _PROSE.all(part)) >= _PROSE_LENGTH


def _above_results(page: Page) -> Iterator[Element]:
    """What stands before the results in their column, below the search box and its tabs."""
    element = surfaces.results(page)
    outermost = next((one for one in map(page.by_id, _COLUMNS) if one is not None), page.root)
    while element is not None and element is not outermost and element.tag != "body":
        yield from element.itersiblings("*", preceding=True)
        element = element.getparent()
