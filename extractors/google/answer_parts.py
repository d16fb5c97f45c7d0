"""An answer's block sorted into its parts: text, cards, places, ads, controls and the footer.

Each block is sorted once for a page, and shared by the rule and whatever checks the rule.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from extractors.addresses import LinkKind, is_help_link, is_small_print, leaves_google, link_kind
from extractors.elements import (
    Element,
    Query,
    attribute,
    first_words,
    is_inside,
    tag,
    value_of,
    with_ancestors,
    words_of,
)
from extractors.google import anchors, surfaces
from extractors.google.answer_block import EMPHASIS, AnswerBlock, ends_a_sentence, is_in_a_sentence
from extractors.google.cards import Cards
from extractors.google.places import Places
from extractors.google.scripts import filled_block
from extractors.google.widgets import Widgets
from extractors.outcomes import Engine, Outcome
from extractors.page import Page

_CONTROLS_AND_PANELS = (
    tag("button", "g-bubble", "g-snackbar", "noscript", "script", "select", "style", "svg")
    | tag("template", "textarea", "video")
    | attribute("role", "alert", "dialog", "progressbar", "status", "tooltip")
    | attribute("data-cid")
    | attribute("data-ignore-copy")
    | attribute("popover")
    | anchors.CARD
    | anchors.CARD_LIST
    | anchors.SOURCE_COLUMN
    | anchors.LOADING_STATE
    | anchors.OVERVIEW_NOTICE
    | anchors.FOOTER
)
_UNSPOKEN = attribute("aria-hidden", "true")
_CONTROL = attribute("role", "button")
_FORMULA = Query("descendant-or-self::*[@data-xpm-latex]")
_IS_A_CHIP_WRAPPER = Query("self::*[.//button][not(.//pre)]")
_IS_A_TILE = Query(".//div | .//bdi")
_POP_UP = anchors.DIALOG | attribute("popover")
_IS_LAID_OUT_AS_TEXT = Query('descendant-or-self::*[@role="heading" or self::li or self::tr]')
_DISCLAIMER_LENGTH = 200
_FOLDED_TEXT_LENGTH = 60
_EXPONENT = re.compile(r"-?[0-9]+")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_AFTER_A_DIGIT = Query(
    "descendant::sup[contains('0123456789',"
    " substring(concat('.', preceding-sibling::node()[1]),"
    " string-length(preceding-sibling::node()[1]) + 1))]"
)


class AnswerParts:
    """The elements of one answer's block, sorted by whether they are its text or its sources."""

    def __init__(self, block: AnswerBlock) -> None:
        self.block = block
        self.widgets = Widgets(block)
        self.cards = Cards(block, self.widgets.ads)
        self.places = Places(block, self.cards)
        products = self._products()
        footers = {*block.scope.all(anchors.FOOTER), *self._disclaimers()}
        self.never_cited = {
            *self.widgets.ads,
            *self.widgets.pictures,
            *self.places.website_links,
            *self._small_print(footers),
        }
        """Elements whose links lead to other pages, yet are no sign of a source."""
        self.controls_and_panels = {
            *block.scope.all(_CONTROLS_AND_PANELS),
            *self.cards.by_element,
            *self.widgets.ads,
            *self.widgets.locations,
            *self.widgets.pictures,
            *self.places.website_links,
            *footers,
        }
        """Controls, dialogs, source lists, ads and the footer, which hold no text or inline link.
        """
        self.not_text = self.controls_and_panels | block.hidden | set(self._labels())
        """All elements whose words are not answer text. A link in a label may still be cited."""
        self.replacement_text = {
            **self._formulas(),
            **self._exponents(),
            **self.places.names,
            **products,
        }
        """The text that stands for each formula, exponent, place and product in the answer."""
        self.not_text -= self.replacement_text.keys() - block.hidden
        self.within_sentences = {wrapper for link in products for wrapper in _wrappers(link)}
        """Block elements that start no new paragraph."""

    def _disclaimers(self) -> Iterator[Element]:
        """Yield the disclaimers above the footer, and a footer that has lost its attribute."""
        block = self.block
        for link, href in block.hrefs.items():
            for holder in block.outwards(link)[1:2] if is_help_link(href) else ():
                if holder.tag != "li" and len(words_of(holder)) <= _DISCLAIMER_LENGTH:
                    yield holder
        if not block.scope.has(anchors.FOOTER):
            yield from (block.outwards(button)[-1] for button in block.scope.all(anchors.FEEDBACK))

    def _small_print(self, footers: set[Element]) -> Iterator[Element]:
        """Yield the small print's links.

        In a dialog, which can list sources, only Google's count.
        """
        scope, hrefs = self.block.scope, self.block.hrefs
        in_footers = {link for footer in footers for link in footer.iter("a")}
        in_pop_ups = {link for pop_up in scope.all(_POP_UP) for link in pop_up.iter("a")}
        for link, href in hrefs.items():
            is_in_controls = link in in_footers or (link in in_pop_ups and not leaves_google(href))
            if is_small_print(href) or (
                is_in_controls and not is_inside(link, self.cards.by_element)
            ):
                yield link

    def _labels(self) -> Iterator[Element]:
        scope = self.block.scope
        unspoken = set(scope.all(_UNSPOKEN)).difference(scope.having("ahbak"))
        folded = set(filter(_is_folded_text, unspoken))
        labels = {element for element in unspoken if not (folded and is_inside(element, folded))}
        tiles = [link for link in self.block.hrefs if _IS_A_TILE.any(link)]
        labels.update(
            element for element in scope.all(_CONTROL) + tiles if not is_in_a_sentence(element)
        )
        yield from labels - self.block.text_holders
        yield from filter(_IS_A_CHIP_WRAPPER.any, scope.having("data-animation-atomic"))
        yield from self._beside_sentences()

    def _beside_sentences(self) -> Iterator[Element]:
        """Yield the "Opens in new tab" hints that the classic layout puts beside a sentence."""
        scope = self.block.scope
        sentences = scope.all(anchors.SENTENCE)
        holders = with_ancestors(sentences).difference(sentences)
        waiting = [
            element
            for element in (*self.block.hrefs, *scope.having("data-il"))
            if element in holders
        ]
        while waiting:
            for child in waiting.pop().iterchildren("*"):
                if child.tag == "span" and child not in self.block.text_holders:
                    yield child
                elif not anchors.SENTENCE.matches(child):
                    waiting.append(child)

    def _formulas(self) -> dict[Element, str]:
        """Map each formula to its LaTeX source, the only one of its three copies that is text."""
        return {
            holder: value_of(source, "data-xpm-latex")
            for holder in self.block.scope.having("data-xpm-copy-root")
            for source in _FORMULA.all(holder)[:1]
        }

    def _exponents(self) -> dict[Element, str]:
        """Map each exponent to superscripts, so that ten to the sixth does not read as 106."""
        raised = {sup: words_of(sup) for sup in _AFTER_A_DIGIT.all(self.block.root)}
        return {
            sup: words.translate(_SUPERSCRIPTS)
            for sup, words in raised.items()
            if _EXPONENT.fullmatch(words)
        }

    def _products(self) -> dict[Element, str]:
        """Map each product's link to its name, without the hint that it opens Google's viewer."""
        return {
            link: first_words(link)
            for link, href in self.block.hrefs.items()
            if link_kind(href) is LinkKind.PRODUCT or link.get("data-cid") is not None
        }


def choose_block(page: Page, root: Element) -> AnswerParts:
    """Return the parts of the block that a rule reads, and record the choice on the trail.

    The block's heading is shown to the user, but never relied on.
    """
    parts = _parts_of(page, root)
    block = parts.block
    heading = block.scope.first(anchors.HEADING)
    in_text = heading is not None and is_inside(heading, {block.body})
    page.trail.choose(block.root, None if in_text else heading)
    if block.root is not root:
        page.trail.note("Filled the block's empty slots from the page's scripts")
    return parts


def find_answer_parts(
    page: Page, engine: Engine, outcome: Outcome | None = None
) -> AnswerParts | None:
    """Return the parts of the page's known answer block, or else of the rule's container."""
    known = surfaces.overview(page) if engine is Engine.AIO else page.scope.first(anchors.REPLY)
    root = page.trail.container if known is None else known
    if root is None and outcome is Outcome.UNRECOGNISED:
        root = _around_last_find(page)
    return None if root is None else _parts_of(page, root)


def parts_by_root(page: Page) -> dict[Element, AnswerParts]:
    """Return the parts of each block that has been sorted on this page so far, by its root."""
    known: dict[Element, AnswerParts] = page.cache.setdefault(__name__, {})
    return known


def _around_last_find(page: Page) -> Element | None:
    """Guess at an unknown block: the largest box around the last find that holds no results."""
    if (sign := page.trail.last_find) is None:
        return None
    results = surfaces.results(page)
    too_wide = with_ancestors([*page.root.iter("body"), *([] if results is None else [results])])
    around = takewhile(lambda element: element not in too_wide, [sign, *sign.iterancestors()])
    return [None, *around][-1]


def _parts_of(page: Page, root: Element) -> AnswerParts:
    known = parts_by_root(page)
    if root not in known:
        known[root] = AnswerParts(filled_block(page, root))
    return known[root]


def _is_folded_text(unspoken: Element) -> bool:
    """Whether an element is answer text behind "Show more", and not an icon's or button's label."""
    words = words_of(unspoken)
    return (
        len(words) >= _FOLDED_TEXT_LENGTH
        or (unspoken.tag != "span" and ends_a_sentence(words))
        or _IS_LAID_OUT_AS_TEXT.any(unspoken)
    )


def _wrappers(link: Element) -> list[Element]:
    """Return the `div`s between a link and the inline element that holds it, if one does."""
    ancestors = list(link.iterancestors())
    wrappers = list(takewhile(lambda element: element.tag == "div", ancestors))
    holders = ancestors[len(wrappers) :][:1]
    return wrappers if any(element.tag in ("span", *EMPHASIS) for element in holders) else []
