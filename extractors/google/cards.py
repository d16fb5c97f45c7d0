"""The answer's source list, which Google shows in part and repeats in hidden copies."""

import re
from dataclasses import dataclass

from extractors.addresses import is_source, parameter
from extractors.page import Element, Query

UNPAID_ANCHORS = Query(".//a[@href][not(ancestor::*[@data-text-ad])]")
_CARD = Query("ancestor::*[@data-src-id or self::li or @role='listitem'][1]")
_LIST = Query(
    "ancestor::*[@role='dialog' or @role='list' or @data-subtree='msc' or @jsname='v1Xhtd'"
    " or @data-xid='aim-aside-initial-corroboration-container'][1]"
)
_PLAIN_LIST = Query("ancestor::*[self::ul or self::ol or @data-container-id][1]")
_IS_CHIP = Query("following-sibling::*[1][self::button]")
_WORDS = Query(".//text()[normalize-space()][not(ancestor::style or ancestor::script)]")
_FAVICON = Query('.//img[contains(concat(@src, @data-src), "favicon")]')
_NEW_TAB = re.compile(r"\.\s+Opens in (a )?new tab\.?$")


@dataclass(frozen=True, slots=True)
class Card:
    anchor: Element
    href: str
    title: str | None
    origin: str | None


def card_lists(block: Element) -> list[list[Card]]:
    """Each copy of the list, longest first. Places and products are not sources."""
    lists: dict[Element | None, list[Card]] = {}
    seen = set()
    for anchor in UNPAID_ANCHORS.all(block):
        card = card_of(anchor)
        if card is None or card in seen or not is_source(anchor.get("href", "")):
            continue
        seen.add(card)
        holder = _LIST.first(anchor)
        lists.setdefault(_PLAIN_LIST.first(anchor) if holder is None else holder, []).append(
            Card(anchor, anchor.get("href", ""), _title(anchor, card), _origin(card))
        )
    return sorted(lists.values(), key=len, reverse=True)


def card_of(anchor: Element) -> Element | None:
    """The card that an anchor covers. Such an anchor is empty, and so is a chip's."""
    card = _CARD.first(anchor)
    if card is None or card.get("data-src-id") is not None:
        return card
    return None if _WORDS.any(anchor) or _IS_CHIP.any(anchor) else card


def is_card(element: Element) -> bool:
    if element.tag != "li" and element.get("role") != "listitem":
        return False
    return any(
        card_of(anchor) is element and "/search?" not in anchor.get("href", "")
        for anchor in UNPAID_ANCHORS.all(element)
    )


def _title(anchor: Element, card: Element) -> str | None:
    """The label ends in a localised "Opens in new tab"; the card's own heading does not."""
    label = " ".join(anchor.get("aria-label", "").split())
    words = (" ".join(str(text).split()) for text in _WORDS.all(card))
    heading = max((text for text in words if label.startswith(text)), key=len, default=None)
    return _NEW_TAB.sub("", label) if _NEW_TAB.search(label) else heading or label or None


def _origin(card: Element) -> str | None:
    icon = _FAVICON.first(card)
    return None if icon is None else parameter(icon.get("data-src") or icon.get("src", ""), "url")
