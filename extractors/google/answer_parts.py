"""What stands inside an answer's markup without being the answer."""

import re
from collections.abc import Iterator
from itertools import takewhile

from extractors.addresses import Kind, is_help_link, is_small_print, kind_of, leaves_google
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
from extractors.google.block import EMPHASIS, Block, ends_a_sentence, is_in_a_sentence
from extractors.google.cards import Cards
from extractors.google.places import Places
from extractors.google.scripts import filled_block
from extractors.google.widgets import Widgets
from extractors.outcomes import Engine, Outcome
from extractors.page import Page

_APART = (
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


class Furniture:
    def __init__(self, block: Block) -> None:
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
        self.apart = {
            *block.scope.all(_APART),
            *self.cards.by_element,
            *self.widgets.ads,
            *self.widgets.locations,
            *self.widgets.pictures,
            *self.places.website_links,
            *footers,
        }
        """Controls, dialogs, source lists, ads and the footer: neither text nor inline links."""
        self.unread = self.apart | block.hidden | set(self._labels())
        """All whose words are not answer text. A link in a label may still be a citation."""
        self.read_as = {**self._formulas(), **self._exponents(), **self.places.names, **products}
        """Elements of whose words only these are answer text."""
        self.unread -= self.read_as.keys() - block.hidden
        self.within_sentences = {wrapper for link in products for wrapper in _wrappers(link)}
        """Block elements that start no new paragraph."""

    def _disclaimers(self) -> Iterator[Element]:
        """Those above the footer, and the footer itself where it has lost its mark."""
        block = self.block
        for link, href in block.hrefs.items():
            for holder in block.outwards(link)[1:2] if is_help_link(href) else ():
                if holder.tag != "li" and len(words_of(holder)) <= _DISCLAIMER_LENGTH:
                    yield holder
        if not block.scope.has(anchors.FOOTER):
            yield from (block.outwards(button)[-1] for button in block.scope.all(anchors.FEEDBACK))

    def _small_print(self, footers: set[Element]) -> Iterator[Element]:
        """A dialog can hold the source list, so there only the links to Google are small print."""
        scope, hrefs = self.block.scope, self.block.hrefs
        in_footers = {link for footer in footers for link in footer.iter("a")}
        in_pop_ups = {link for pop_up in scope.all(_POP_UP) for link in pop_up.iter("a")}
        for link, href in hrefs.items():
            is_apart = link in in_footers or (link in in_pop_ups and not leaves_google(href))
            if is_small_print(href) or (is_apart and not is_inside(link, self.cards.by_element)):
                yield link

    def _labels(self) -> Iterator[Element]:
        scope = self.block.scope
        unspoken = set(scope.all(_UNSPOKEN)).difference(scope.having("ahbak"))
        folded = set(filter(_is_folded_text, unspoken))
        labels = {one for one in unspoken if not (folded and is_inside(one, folded))}
        tiles = [link for link in self.block.hrefs if _IS_A_TILE.any(link)]
        labels.update(one for one in scope.all(_CONTROL) + tiles if not is_in_a_sentence(one))
        yield from labels - self.block.spine
        yield from filter(_IS_A_CHIP_WRAPPER.any, scope.having("data-animation-atomic"))
        yield from self._beside_sentences()

    def _beside_sentences(self) -> Iterator[Element]:
        """A classic link or list item that wraps a sentence adds "Opens in new tab" beside it."""
        scope = self.block.scope
        sentences = scope.all(anchors.SENTENCE)
        holders = with_ancestors(sentences).difference(sentences)
        waiting = [one for one in (*self.block.hrefs, *scope.having("data-il")) if one in holders]
        while waiting:
            for child in waiting.pop().iterchildren("*"):
                if child.tag == "span" and child not in self.block.spine:
                    yield child
                elif not anchors.SENTENCE.matches(child):
                    waiting.append(child)

    def _formulas(self) -> dict[Element, str]:
        """A formula is there three times over. Its source is the one that reads as text."""
        return {
            holder: value_of(source, "data-xpm-latex")
            for holder in self.block.scope.having("data-xpm-copy-root")
            for source in _FORMULA.all(holder)[:1]
        }

    def _exponents(self) -> dict[Element, str]:
        """Ten to the sixth must not read as 106."""
        raised = {sup: words_of(sup) for sup in _AFTER_A_DIGIT.all(self.block.root)}
        return {
            sup: words.translate(_SUPERSCRIPTS)
            for sup, words in raised.items()
            if _EXPONENT.fullmatch(words)
        }

    def _products(self) -> dict[Element, str]:
        """A product's name links to Google's viewer, and is followed by a hint that says so."""
        return {
            link: first_words(link)
            for link, href in self.block.hrefs.items()
            if kind_of(href) is Kind.PRODUCT or link.get("data-cid") is not None
        }


def chosen_parts(page: Page, root: Element) -> Furniture:
    """For a rule that reads this block. Its heading is shown to the user, but never relied on."""
    furniture = parts_of(page, root)
    block = furniture.block
    heading = block.scope.first(anchors.HEADING)
    in_text = heading is not None and is_inside(heading, {block.body})
    page.trail.choose(block.root, None if in_text else heading)
    if block.root is not root:
        page.trail.note("Filled the block's empty slots from the page's scripts")
    return furniture


def answer_parts(page: Page, engine: Engine, outcome: Outcome | None = None) -> Furniture | None:
    """Those of a block that is known, whatever the rule chose, or else of the rule's container."""
    known = surfaces.overview(page) if engine is Engine.AIO else page.scope.first(anchors.REPLY)
    root = page.trail.container if known is None else known
    if root is None and outcome is Outcome.UNRECOGNISED:
        root = _around_last_find(page)
    return None if root is None else parts_of(page, root)


def parts_by_root(page: Page) -> dict[Element, Furniture]:
    """Return the parts of each block that has been sorted on this page so far, by its root."""
    known: dict[Element, Furniture] = page.cache.setdefault(__name__, {})
    return known


def _around_last_find(page: Page) -> Element | None:
    """The best guess at an unknown block: all that stands with its sign, short of the results."""
    if (sign := page.trail.last_find) is None:
        return None
    results = surfaces.results(page)
    too_wide = with_ancestors([*page.root.iter("body"), *([] if results is None else [results])])
    around = takewhile(lambda one: one not in too_wide, [sign, *sign.iterancestors()])
    return [None, *around][-1]


def parts_of(page: Page, root: Element) -> Furniture:
    known = parts_by_root(page)
    if root not in known:
        known[root] = Furniture(filled_block(page, root))
    return known[root]


def _is_folded_text(unspoken: Element) -> bool:
    """Whether it is answer text that waits behind "Show more", and no icon's or button's label."""
    words = words_of(unspoken)
    return (
        len(words) >= _FOLDED_TEXT_LENGTH
        or (unspoken.tag != "span" and ends_a_sentence(words))
        or _IS_LAID_OUT_AS_TEXT.any(unspoken)
    )


def _wrappers(link: Element) -> list[Element]:
    """The `div`s between a link and the inline element that holds it, if one does."""
    ancestors = list(link.iterancestors())
    wrappers = list(takewhile(lambda one: one.tag == "div", ancestors))
    holders = ancestors[len(wrappers) :][:1]
    return wrappers if any(one.tag in ("span", *EMPHASIS) for one in holders) else []
