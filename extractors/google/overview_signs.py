"""Signs of an overview in a layout that no rule knows. With one, a page is not `absent`."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from urllib.parse import unquote

from extractors.addresses import leaves_google, token_of, unwrap
from extractors.elements import (
    Element,
    Query,
    attribute,
    first_words,
    is_inside,
    text_of,
    value_of,
    with_ancestors,
    words_of,
)
from extractors.google import anchors, surfaces
from extractors.normaliser import site_of
from extractors.page import Page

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
    r"|Aperçu (généré par l')?IA|Panoramica (dell')?IA|AI-[öo]versikt|Yapay Zeka Bak.ş."
    r"|Przegląd od AI|Обзор от ИИ|AI ?(による概要|摘要|概览|개요))$|AI Mode repl(y for|ied)",
    re.IGNORECASE,
)
# How most languages shorten "artificial intelligence".
_WORDS_FOR_AI = ("AI", "IA", "KI", "ИИ", "ШІ")
_AI = re.compile(rf"(?<![A-Za-z])({'|'.join(_WORDS_FOR_AI)})(?![A-Za-z])")
_ANY_WORD_FOR_AI = re.compile("|".join(_WORDS_FOR_AI))
_MENTIONS_AI = Query(
    "descendant::text()[" + " or ".join(f"contains(., '{word}')" for word in _WORDS_FOR_AI) + "]"
    "/parent::*[self::div or self::span or self::strong or self::p]"
)
_LABEL_SHAPE = re.compile(r"[^\d,()]{1,50}")
"""A label is short, and unlike "Des Moines, IA" or "Flight AI 161"."""
# Knowledge panels, "People also ask", the Places pack and ads.
_KNOWN_FEATURE = (
    attribute("data-attrid")
    | attribute("data-kpid")
    | attribute("data-initq")
    | attribute("data-sgrd")
    | attribute("data-sm")
    | attribute("data-vstcp")
    | attribute("data-aqid")
    | anchors.AD
)
# Titles, addresses and tooltips are long too, but they stand in links and controls.
_RUNNING_TEXT = (
    ".//text()[string-length(normalize-space()) > 40][not(ancestor::*[self::a or self::button"
    ' or self::g-bubble or self::script or self::style or @role="button" or @role="dialog"])]'
)
_ITS_PARAGRAPH = (
    "ancestor::*[not(self::span or self::b or self::strong or self::em or self::mark)][1]"
)
_PROSE = Query(_RUNNING_TEXT)
_PARAGRAPHS = Query(f"{_RUNNING_TEXT}/{_ITS_PARAGRAPH}")
_PARAGRAPH = Query(_ITS_PARAGRAPH)
_PROSE_LENGTH = 150


def sign_of_overview(page: Page) -> str | None:
    """Return a description of the first sign of an overview on the page, if it has one."""
    for sign, elements in _searches(page):
        if (element := next(iter(elements), None)) is not None:
            page.trail.look(f"A sign of an overview in other markup ({sign})", element)
            return sign
    return None


def _has_prose(part: Element) -> bool:
    """Whether an element holds a few lines of running text."""
    return sum(len(str(text)) for text in _PROSE.all(part)) >= _PROSE_LENGTH


def first_prose(part: Element) -> Element | None:
    return _PARAGRAPHS.first(part) if _has_prose(part) else None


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
    features = set(page.scope.all(_KNOWN_FEATURE))
    with_feature = with_ancestors(features)
    above = set(surfaces.above(page, results)) - with_result
    among = set(() if results is None else results.iterchildren("*")) - with_ancestors(titles)
    unknown = (above | among) - with_feature
    # Google often wraps an overview and the results around it in one element.
    whole = features | links
    holders = [
        holder
        for holder in page.scope.in_order(with_result | with_feature)
        if is_inside(holder, {results}) and not is_inside(holder, whole)
    ]
    wrapped = [
        part
        for holder in holders
        for part in holder.iterchildren("*")
        if part not in with_result and part not in with_feature
    ]
    texts = [
        text
        for part in (*above, *among, *wrapped)
        if _ANY_WORD_FOR_AI.search(text_of(part))
        for text in _MENTIONS_AI.all(part)
    ]
    labels = [element for element in headings + texts if _LABEL.match(words_of(element))]
    # A block whose cards have a result's kind of title is a holder of results itself.
    blocks = {*wrapped, *holders}
    labels += [
        heading
        for heading in _likely_labels(page, headings)
        if is_inside(heading, unknown) or _opens_prose(heading, blocks)
    ]
    yield (
        "an AI heading",
        (label for label in labels if not (is_inside(label, links) or surfaces.is_nested(label))),
    )
    yield "a text like an answer", filter(_has_sources, page.scope.in_order(unknown & above))
    yield "a text like an answer", filter(_cites_several_sources, wrapped)


def _is_help_link(link: Element) -> bool:
    href = value_of(link, "href")
    return (
        "support" in href
        and bool(_HELP_PAGE.search(unquote(href)))
        and not surfaces.is_nested(link)
    )


def _likely_labels(page: Page, headings: list[Element]) -> list[Element]:
    """Return the short headings with the word for AI, unless the query has that word too."""
    if any(_AI.search(words_of(title).upper()) for title in page.root.iterfind("head/title")):
        return []
    return [
        heading
        for heading in headings
        if _LABEL_SHAPE.fullmatch(words := words_of(heading)) and _AI.search(words)
    ]


def _opens_prose(heading: Element, blocks: set[Element]) -> bool:
    """Whether one of the blocks opens with the heading, and has prose before any source."""
    return any(
        first_words(block) == words_of(heading) and _leading_paragraphs(block)
        for block in blocks.intersection(heading.iterancestors())
    )


def _has_sources(part: Element) -> bool:
    """Whether an element is prose with a link or chip. Above the results, that is an overview's."""
    return _has_prose(part) and bool(_outside_links(part) or _pointers_in_prose(part))


def _cites_several_sources(part: Element) -> bool:
    """Whether an element among the results cites several sources in the way an answer does.

    Forums, videos and snippets have prose and links too, but their prose follows the link that it
    describes. An answer's sources follow its prose, or stand in its sentences.
    """
    if len(list(part.iter("a", "button"))) < 2 or not _has_prose(part):
        return False
    if len(_pointers_in_prose(part)) > 1:
        return True
    return len(_leading_paragraphs(part)) > 1 and len(set(map(_site, _outside_links(part)))) > 1


def _leading_paragraphs(part: Element) -> set[Element]:
    """Return the paragraphs of prose that begin before an element's first outside link."""
    first_link = _outside_links(part)[:1]
    leading = set(takewhile(lambda element: element not in first_link, part.iter()))
    return leading.intersection(_PARAGRAPHS.all(part))


def _pointers_in_prose(part: Element) -> set[Element | str]:
    """Return the chips in an element's paragraphs, and each source that the paragraphs link to."""
    paragraphs = set(_PARAGRAPHS.all(part))
    return {
        token_of(value_of(pointer, "href")) or _site(pointer) or pointer
        for pointer in (*part.iter("button"), *_outside_links(part))
        if _PARAGRAPH.first(pointer) in paragraphs
    }


def _outside_links(part: Element) -> list[Element]:
    return [link for link in part.iter("a") if leaves_google(value_of(link, "href"))]


def _site(link: Element) -> str | None:
    return site_of(unwrap(value_of(link, "href")))
