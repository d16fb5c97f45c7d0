"""Ads, pictures and the location widget: things of Google's that can stand among the text.

No real page shows an ad or the location widget inside an answer. They are known by the marks that
they have elsewhere on a results page, by their labels in common languages, and by their shape.
"""

import re
from collections.abc import Iterator

from extractors.addresses import Kind, is_source, kind_of, parameter
from extractors.finding import PaidLink
from extractors.google import anchors
from extractors.google.block import EMPHASIS, Block, ends_a_sentence, is_in_a_sentence, label_of
from extractors.scope import (
    Element,
    Query,
    attribute,
    first_words,
    is_inside,
    nearest,
    tag,
    value_of,
    words_of,
)

_SURE_AD_WORDS = (
    *("Sponsored", "Sponsored result", "Sponsored results", "Ditaja", "Bersponsor", "Gesponsert"),
    *("Gesponsertes Ergebnis", "Gesponserte Ergebnisse", "Sponsorisé", "Patrocinado", "Gesponsord"),
    *("Sponsorizzato", "Sponsorowane", "Sponsorlu", "スポンサー", "스폰서", "赞助商广告"),
)
_AD_WORDS = (*_SURE_AD_WORDS, "Ad", "Ads", "Iklan", "Anzeige", "Annonce", "Anuncio", "Anúncio")
_LOCATION_WORDS = (
    *("Use precise location", "Update location", "Choose area"),
    *("Gunakan lokasi tepat", "Kemas kini lokasi"),
    *("Genauen Standort verwenden", "Standort aktualisieren", "Region auswählen"),
)
_LABELLED = Query(
    "descendant::text()[contains("
    f"'|{'|'.join(_AD_WORDS + _LOCATION_WORDS)}|', concat('|', normalize-space(), '|'))]/.."
)
_AD = anchors.AD | attribute("aria-label", *_AD_WORDS)
_LOCATION = (
    tag("update-location") | attribute("id", "swml") | attribute("jsname", "gXWYVe", "hXPRfe")
)
_AD_LABEL = re.compile(r"[^\W\d]+( [^\W\d]+){0,2}")
_AD_LENGTH = 500
_CAPTION_LENGTH = 100
_PICTURE = tag("figure") | attribute("data-lpage") | attribute("data-ivep")
_CREDIT = re.compile(r"(Source|Image|Photo|Sumber|Imej|Foto)( credit)? ?:.{1,100}")
_LINKS = Query(".//a[@href]")
_PICTURES = Query(".//img")
_BESIDE_A_PICTURE = Query("img | preceding-sibling::*[1]/descendant-or-self::img")
_IS_A_TITLE = Query('ancestor-or-self::*[@role="heading" or @data-src-id or self::li]')
_IN_A_TABLE = Query("ancestor::table")
_IN_A_LIST = Query("ancestor::li")
_STRESSED = Query(
    "ancestor-or-self::*[self::b or self::strong or self::h2 or self::h3 or self::li"
    ' or self::table or self::pre or @role="heading"]'
)
_RUNS_OF_TEXT = Query(".//*[text()[normalize-space()]]")


class Widgets:
    def __init__(self, block: Block) -> None:
        self._block = block
        labels = {label: words_of(label) for label in _LABELLED.all(block.root)}
        self.ads = {
            *(ad for ad in block.scope.all(_AD) if ad not in block.spine),
            *self._ads_by_address(),
            *self._ads_by_label([label for label in labels if labels[label] in _AD_WORDS]),
        }
        asking = self._controls([label for label in labels if labels[label] in _LOCATION_WORDS])
        self.locations = {
            *map(self._with_its_caption, [*block.scope.all(_LOCATION), *asking]),
            *self._captioned_controls(),
        }
        self.pictures = {*block.scope.all(_PICTURE), *self._picture_links()} - block.spine

    def ad_links(self) -> Iterator[PaidLink]:
        """The first link of each ad that leaves Google; the others are its sitelinks."""
        seen = set()
        for link, href in self._block.hrefs.items():
            if self.ads and kind_of(href) in (Kind.SOURCE, Kind.AD):
                ad = next(filter(self.ads.__contains__, self._block.outwards(link)[::-1]), None)
                if ad is not None and ad not in seen:
                    seen.add(ad)
                    yield _ad_link(link, href)

    def may_be_an_ad(self, link: Element) -> bool:
        """Whether the link is the headline of a box that opens with a label of a word or two."""
        for box in self._block.outwards(link)[1:]:
            label, *rest = _RUNS_OF_TEXT.all(box) or [link]
            if not is_inside(label, {link}):
                return (
                    first_words(box) == words_of(label)
                    and bool(_AD_LABEL.fullmatch(words_of(label)))
                    and any(is_inside(run, {link}) for run in rest[:2])
                    and not (_STRESSED.any(label) or is_in_a_sentence(label))
                )
        return False

    def _ads_by_address(self) -> Iterator[Element]:
        """The link's card, or the box of words around a link that stands alone."""
        for link, href in self._block.hrefs.items():
            if kind_of(href) is Kind.AD or kind_of(value_of(link, "data-rw")) is Kind.AD:
                around = [link] if is_in_a_sentence(link) else self._block.outwards(link)[:2]
                yield link if len(words_of(around[-1])) > _AD_LENGTH else around[-1]

    def _ads_by_label(self, labels: list[Element]) -> Iterator[Element]:
        """An answer about advertising has the word too: in a sentence, a table or a title."""
        for label in labels:
            word = words_of(label)
            if word not in _SURE_AD_WORDS and _IS_A_TITLE.any(label):
                continue
            if label.tag in EMPHASIS or is_in_a_sentence(label) or _IN_A_TABLE.any(label):
                continue
            holder = next(filter(_LINKS.any, self._block.outwards(label)), None)
            if holder is not None and first_words(holder) == word:
                yield holder

    def _controls(self, labels: list[Element]) -> Iterator[Element]:
        """An answer that tells how to change one's location links to a page, or is a list."""
        controls = set(self._block.scope.all(anchors.BUTTON | anchors.LINK))
        for label in labels:
            control = nearest(label, controls)
            if control is None or is_source(value_of(control, "href")):
                continue
            if not _IN_A_LIST.any(control):
                yield control

    def _captioned_controls(self) -> Iterator[Element]:
        """In any language, the widget is a button beside a few words that are no sentence."""
        block = self._block
        for control in () if block.body is None else block.scope.all(anchors.BUTTON, block.body):
            words = words_of(control)
            if not words or control in block.spine or control.tag == "span":
                continue
            box = self._with_its_caption(control)
            caption = words_of(box).replace(words, "").strip()
            is_plain = not (_STRESSED.any(control) or any(map(_STRESSED.any, box.iter("*"))))
            has_address = any("/" in value_of(link, "href") for link in box.iter("a"))
            if caption and is_plain and not (has_address or ends_a_sentence(caption)):
                yield box

    def _with_its_caption(self, control: Element) -> Element:
        """The town stands beside the control, not in it."""
        most = len(words_of(control)) + _CAPTION_LENGTH
        return [one for one in self._block.outwards(control) if len(words_of(one)) <= most][-1]

    def _picture_links(self) -> Iterator[Element]:
        """A video's link holds a picture too, but with its title or length."""
        for link in self._block.hrefs:
            if _PICTURES.any(link) and not words_of(link):
                yield link
            for caption in self._block.outwards(link)[1:2]:
                if _BESIDE_A_PICTURE.any(caption) and _CREDIT.fullmatch(words_of(caption)):
                    yield caption


def _ad_link(link: Element, href: str) -> PaidLink:
    stated = parameter(href, "adurl") or value_of(link, "data-pcu").partition(",")[0]
    return PaidLink(href, first_words(link) or label_of(link) or None, stated or None)
