"""Ads, pictures and the location widget: things of Google's that can stand among the text.

No real page shows an ad or the location widget inside an answer. They are known by the marks that
they have elsewhere on a results page, and by their English and Malay labels.
"""

from collections.abc import Iterator
from itertools import takewhile

from extractors.addresses import Kind, is_web, kind_of, parameter
from extractors.finding import Link
from extractors.google import anchors
from extractors.google.block import Block
from extractors.scope import Element, Query, attribute, first_words, nearest, tag, words_of

_AD_WORDS = ("Sponsored", "Ad", "Ads", "Ditaja", "Iklan")
_LOCATION_WORDS = (
    "Use precise location",
    "Update location",
    "Choose area",
    "Gunakan lokasi tepat",
    "Kemas kini lokasi",
)
_LABELLED = Query(
    "descendant::text()[contains("
    f"'|{'|'.join(_AD_WORDS + _LOCATION_WORDS)}|', concat('|', normalize-space(), '|'))]/.."
)
_AD = anchors.AD | attribute("aria-label", *_AD_WORDS)
_LOCATION = tag("update-location") | attribute("id", "swml")
_PICTURE = tag("figcaption") | attribute("data-lpage") | attribute("data-ivep")
_ANSWER_TAGS = ("b", "strong", "em", "li", "td", "th", "code")
_HOLDS_LINK = Query(".//a[@href]")
_HOLDS_PICTURE = Query(".//img")


class Widgets:
    def __init__(self, block: Block) -> None:
        self._block = block
        labels = {label: words_of(label) for label in _LABELLED.all(block.root)}
        self.ads = {
            *(ad for ad in block.scope.all(_AD) if ad not in block.spine),
            *self._ads_by_address(),
            *self._ads_by_label([label for label in labels if labels[label] in _AD_WORDS]),
        }
        controls = set(block.scope.all(anchors.BUTTON | anchors.LINK))
        asking = [nearest(label, controls) for label in labels if labels[label] in _LOCATION_WORDS]
        self.locations = {
            self._with_its_caption(control)
            for control in (*block.scope.all(_LOCATION), *asking)
            if control is not None
        }
        self.pictures = {*block.scope.all(_PICTURE), *self._linked_pictures()} - block.spine

    def ad_links(self) -> Iterator[Link]:
        """The first link of each ad that leaves Google; the others are its sitelinks."""
        seen = set()
        for link, href in self._block.hrefs.items():
            if self.ads and kind_of(href) in (Kind.SOURCE, Kind.AD):
                ad = next((one for one in self._outwards(link)[::-1] if one in self.ads), None)
                if ad is not None and ad not in seen:
                    seen.add(ad)
                    yield _ad_link(link, href)

    def _ads_by_address(self) -> Iterator[Element]:
        items = set(self._block.scope.all(anchors.CARD | anchors.ITEM)) - self._block.spine
        for link, href in self._block.hrefs.items():
            if kind_of(href) is Kind.AD or kind_of(link.get("data-rw", "")) is Kind.AD:
                # An empty link covers its card. One with words may stand in a sentence.
                item = None if words_of(link) else nearest(link, items)
                yield link if item is None else item

    def _ads_by_label(self, labels: list[Element]) -> Iterator[Element]:
        """An answer about advertising can use the word too, but in a list, a table or bold."""
        for label in labels:
            if label.tag not in _ANSWER_TAGS and label.get("role") != "heading":
                holder = next(filter(_HOLDS_LINK.any, self._outwards(label)), None)
                if holder is not None and first_words(holder) == words_of(label):
                    yield holder

    def _linked_pictures(self) -> Iterator[Element]:
        """A video's link holds a picture too, but with its title or length."""
        for link in self._block.hrefs:
            if len(link) and not words_of(link) and _HOLDS_PICTURE.any(link):
                yield link

    def _with_its_caption(self, control: Element) -> Element:
        """The town stands beside the control, not in it."""
        own = words_of(control)
        return next((one for one in self._outwards(control) if words_of(one) != own), control)

    def _outwards(self, element: Element) -> list[Element]:
        """The element and its ancestors, as far as they hold no answer text for certain."""
        spine = self._block.spine
        return [element, *takewhile(lambda one: one not in spine, element.iterancestors())]


def _ad_link(link: Element, href: str) -> Link:
    stated = (parameter(href, "adurl") or "", link.get("data-pcu", "").partition(",")[0])
    title = first_words(link) or link.get("aria-label")
    return Link(href, "inline", title, destination=next(filter(is_web, stated), None))
