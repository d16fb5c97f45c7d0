"""What stands inside an answer's markup without being the answer."""

from extractors.addresses import is_small_print
from extractors.page import Element, Query

_TAGS = frozenset(
    {"button", "g-bubble", "g-snackbar", "noscript", "script", "select", "style", "svg"}
    | {"template", "textarea", "video"}
)
_ROLES = frozenset({"alert", "dialog", "progressbar", "status", "tooltip"})
_ATTRIBUTES = frozenset({"data-cid", "data-ignore-copy", "data-src-id", "data-text-ad", "popover"})
_PARTS = {
    "data-container-id": ("rhs-col",),
    "data-subtree": ("dfa", "msc", "mul"),
    "data-xid": ("Gd7Hsc", "aim-aside-initial-corroboration-container"),
    "jsname": ("v1Xhtd",),
}
_CODE = Query(".//pre")
_BUTTON = Query(".//button")
_OUTSIDE_SENTENCE = Query(
    "self::*[ancestor::*[self::a or @data-il][.//*[@data-huuid]]]"
    "[not(ancestor-or-self::*[@data-huuid])][not(.//*[@data-huuid])]"
)
_VIDEO_OR_CREDIT = Query(".//div | .//bdi")


def is_furniture(element: Element) -> bool:
    """Controls, dialogs, source lists, ads and the footer."""
    attributes = element.attrib
    if element.tag in _TAGS or attributes.get("role") in _ROLES:
        return True
    if not _ATTRIBUTES.isdisjoint(attributes.keys()):
        return True
    if any(attributes.get(name) in values for name, values in _PARTS.items()):
        return True
    return any(_is_disclaimer_link(link) for link in element.iterchildren("a"))


def is_label(element: Element) -> bool:
    """Words that belong to a link or a control. The link itself may still be a citation."""
    if element.get("aria-hidden") == "true" and element.get("ahbak") is None:
        return True  # With `ahbak`, it is answer text that waits behind "Show more".
    if element.get("role") == "button":
        return not _is_in_a_sentence(element)
    if element.get("data-animation-atomic") is not None:
        return _BUTTON.any(element) and not _CODE.any(element)
    if element.tag == "a":
        return _VIDEO_OR_CREDIT.any(element)
    # A classic link that wraps a sentence adds "Opens in new tab" beside it.
    return element.tag == "span" and _OUTSIDE_SENTENCE.any(element)


def _is_in_a_sentence(element: Element) -> bool:
    if element.tag == "a":
        return True
    parent = element.getparent()
    return (
        element.tag == "span"
        and parent is not None
        and (
            parent.tag in ("b", "strong")
            or bool(f"{parent.text or ''}{element.tail or ''}".strip())
        )
    )


def _is_disclaimer_link(link: Element) -> bool:
    return link.get("aria-label") is not None and is_small_print(link.get("href", ""))
