"""The answer's source list, which Google shows in part and repeats in hidden copies."""

from dataclasses import dataclass

from extractors.addresses import LinkKind, link_kind, parameter
from extractors.elements import (
    Element,
    Query,
    attribute,
    is_inside,
    nearest,
    tag,
    value_of,
    words_of,
)
from extractors.google import anchors
from extractors.google.answer_block import AnswerBlock, label_of

_LIST = anchors.CARD_LIST | anchors.DIALOG | attribute("role", "list")
_PLAIN_LIST = tag("ul", "ol") | attribute("data-container-id")
_FAVICON = Query('.//img[contains(concat(@src, @data-src), "favicon")]')
_IS_A_PICTURE_OR_CHIP = Query(".//img | following-sibling::*[1][self::button]")
_WORDS_BEFORE = Query("preceding-sibling::node()[not(self::comment())][normalize-space()][1]")


@dataclass(frozen=True, slots=True)
class Card:
    """One entry in an answer's source list."""

    element: Element
    link: Element
    href: str

    def title(self) -> str | None:
        """Return the card's title, without the localised "Opens in new tab" that ends its label."""
        label = " ".join(value_of(self.link, "aria-label").split())
        if (name := label_of(self.link)) != label:
            return name
        lines = (" ".join(text.split()) for text in self.element.itertext())
        return max(filter(label.startswith, lines), key=len, default="") or label or None

    def origin(self) -> str | None:
        """Return the address of the site whose icon the card shows, if it has one."""
        icon = _FAVICON.first(self.element)
        if icon is None:
            return None
        return parameter(icon.get("data-src") or icon.get("src"), "url")


class Cards:
    """Every card in a block, including those of places and products, but not ads."""

    def __init__(self, block: AnswerBlock, ads: set[Element]) -> None:
        self._scope = block.scope
        numbered = set(block.scope.all(anchors.CARD))
        items = set(block.scope.all(anchors.ITEM)) - block.text_holders
        self.by_element: dict[Element, Card] = {}
        for link, href in block.hrefs.items():
            element = nearest(link, numbered)
            if element is None:
                element = _item_covered_by(link, items)
            if element is None or link_kind(href) is LinkKind.NAVIGATION or is_inside(link, ads):
                continue
            self.by_element.setdefault(element, Card(element, link, href))

    def lists(self, within: Element) -> list[list[Card]]:
        """Return each copy of the source list inside an element, longest first."""
        marked, plain = set(self._scope.all(_LIST)), set(self._scope.all(_PLAIN_LIST))
        lists: dict[Element | None, list[Card]] = {}
        for element, card in self.by_element.items():
            if is_inside(element, {within}):
                holder = nearest(element, marked)
                lists.setdefault(nearest(element, plain) if holder is None else holder, []).append(
                    card
                )
        return sorted(lists.values(), key=len, reverse=True)


def _item_covered_by(link: Element, items: set[Element]) -> Element | None:
    """Return the list item that opens with this empty link, which is stretched over it."""
    if words_of(link) or _IS_A_PICTURE_OR_CHIP.any(link):
        return None
    for holder in link.iterancestors():
        if _WORDS_BEFORE.any(link):
            break
        if holder in items:
            return holder
        link = holder
    return None
