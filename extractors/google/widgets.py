"""Ads, pictures and the location widget, which Google can put among an answer's text.

No real page shows an ad or the location widget inside an answer. They are known by the attributes
that they have elsewhere on a results page, and by their labels in the common languages.
"""

import re
from collections.abc import Iterator

from extractors.addresses import LinkKind, link_kind, parameter
from extractors.elements import Element, Query, attribute, first_words, tag, value_of, words_of
from extractors.finding import PaidLink
from extractors.google import anchors
from extractors.google.answer_block import (
    EMPHASIS,
    AnswerBlock,
    ends_a_sentence,
    is_in_a_sentence,
    label_of,
)

_SURE_AD_WORDS = (
    *("Sponsored", "Sponsored result", "Sponsored results", "Ditaja", "Bersponsor", "Gesponsert"),
    *("Gesponsertes Ergebnis", "Gesponserte Ergebnisse", "Sponsorisé", "Patrocinado", "Gesponsord"),
    *("Sponsorizzato", "Sponsorowane", "Sponsorlu", "スポンサー", "스폰서", "赞助商广告"),
)
_AD_WORDS = (
    *_SURE_AD_WORDS,
    *("Ad", "Ads", "Iklan", "Anzeige", "Anzeigen", "Werbung", "Annonce", "Anuncio", "Anúncio"),
    *("Annuncio", "Advertentie", "Reklama", "Reklam", "Реклама", "広告", "광고", "广告", "廣告"),
)
# An ad's label can go on with its site, after a dot.
_LABELLED = Query(
    f"descendant::text()[contains('|{'|'.join(_AD_WORDS)}|',"
    " concat('|', normalize-space(substring-before(concat(., '·'), '·')), '|'))]/.."
)
_WORD_FOR_LOCATION = re.compile(
    r"\b(lo[ck]a[ltcs]i|standort|ubicaci|posi(tion|zion|ção)|konum|местополож|vị trí)"
    r"|choose area|region ausw|位置|現在地|위치",
    re.IGNORECASE,
)
_CONTROL_LENGTH = 40
_AD = anchors.AD | attribute("aria-label", *_AD_WORDS)
_LOCATION = (
    tag("update-location") | attribute("id", "swml") | attribute("jsname", "gXWYVe", "hXPRfe")
)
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
_HAS_WORDS_BESIDE = Query("../text()[normalize-space()]")


class Widgets:
    """The ads, pictures and location widgets in one block."""

    def __init__(self, block: AnswerBlock) -> None:
        self._block = block
        self.ads = {
            *(ad for ad in block.scope.all(_AD) if ad not in block.text_holders),
            *self._ads_by_address(),
            *self._ads_by_label(),
        }
        controls = [*block.scope.all(_LOCATION), *self._location_controls()]
        self.locations = set(map(self._with_its_caption, controls))
        self.pictures = {*block.scope.all(_PICTURE), *self._picture_links()} - block.text_holders

    def ad_links(self) -> Iterator[PaidLink]:
        """Yield each ad's first link that leaves Google. The others are its sitelinks."""
        seen = set()
        for link, href in self._block.hrefs.items():
            if self.ads and link_kind(href) in (LinkKind.SOURCE, LinkKind.AD):
                ad = next(filter(self.ads.__contains__, self._block.outwards(link)[::-1]), None)
                if ad is not None and ad not in seen:
                    seen.add(ad)
                    yield _ad_link(link, href)

    def _ads_by_address(self) -> Iterator[Element]:
        """Yield each ad link's card, or the box of words around such a link that stands alone."""
        for link, href in self._block.hrefs.items():
            if (
                link_kind(href) is LinkKind.AD
                or link_kind(value_of(link, "data-rw")) is LinkKind.AD
            ):
                around = [link] if is_in_a_sentence(link) else self._block.outwards(link)[:2]
                yield link if len(words_of(around[-1])) > _AD_LENGTH else around[-1]

    def _ads_by_label(self) -> Iterator[Element]:
        """Yield the boxes labelled as ads. The word in a sentence, table or title is no label."""
        for label in _LABELLED.all(self._block.root):
            word = words_of(label).partition("·")[0].strip()
            if word not in _AD_WORDS or (word not in _SURE_AD_WORDS and _IS_A_TITLE.any(label)):
                continue
            is_stressed = label.tag in EMPHASIS and (
                _HAS_WORDS_BESIDE.any(label) or _IN_A_LIST.any(label)
            )
            if is_stressed or is_in_a_sentence(label) or _IN_A_TABLE.any(label):
                continue
            holder = next(filter(_LINKS.any, self._block.outwards(label)), None)
            if holder is not None and first_words(holder) == first_words(label):
                yield holder

    def _location_controls(self) -> Iterator[Element]:
        """Yield the location controls. An answer about them has a link, a list or a sentence."""
        for control in self._block.scope.all(anchors.BUTTON | anchors.LINK):
            if "/" in value_of(control, "href") or control in self._block.text_holders:
                continue
            words = words_of(control)
            if len(words) > _CONTROL_LENGTH or not _WORD_FOR_LOCATION.search(words):
                continue
            box = self._with_its_caption(control)
            if not (_IN_A_LIST.any(control) or ends_a_sentence(words_of(box))):
                yield control

    def _with_its_caption(self, control: Element) -> Element:
        """Return the box around a control and its caption, since the town stands beside it."""
        most = len(words_of(control)) + _CAPTION_LENGTH
        return [box for box in self._block.outwards(control) if len(words_of(box)) <= most][-1]

    def _picture_links(self) -> Iterator[Element]:
        """Yield the links and credits of pictures. A video's link differs in having words."""
        for link in self._block.hrefs:
            if _PICTURES.any(link) and not words_of(link):
                yield link
            for caption in self._block.outwards(link)[1:2]:
                if _BESIDE_A_PICTURE.any(caption) and _CREDIT.fullmatch(words_of(caption)):
                    yield caption


def _ad_link(link: Element, href: str) -> PaidLink:
    stated = parameter(href, "adurl") or value_of(link, "data-pcu").partition(",")[0]
    return PaidLink(href, first_words(link) or label_of(link) or None, stated or None)
