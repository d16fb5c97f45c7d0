"""A site's source type: by its host, or else by what its publisher calls itself."""

import re
from collections.abc import Iterator

from citepanel.analysis.site_types.classifier import Classifier
from citepanel.cited_pages.library import Publisher
from citepanel.coding.codebook import Codebook, SourceType, plain_code
from citepanel.coding.drafting.countries import country_named
from citepanel.coding.drafting.phrases import phrases, plain, sentences
from citepanel.coding.drafting.suggestion import Suggestion, agreed

_FIRST_PERSON = "we are|were an?|i am|im an?|kami (?:ialah|adalah)|saya (?:ialah|adalah)"
# "Software for your marketing agency" and "we are not an SEO agency" present no agency.
_OF_OTHERS = re.compile(
    r"\b(?:not|no|for|your|find|finding|hire|hiring|compare|choose|choosing|start|grow|why|how|"
    r"what|need|without|than|instead|with|by|to|of a|of an|former|bukan|cari)\b"
)
_GOES_ON = re.compile(
    r"(?:in|for|near|that|which|who|with|and|from|since|based|located|founded|established|trusted|"
    r"focused|dedicated|helping|offering|providing|serving|delivering|speciali[sz]ing|di|yang|kl)\b"
)
_NEAR = 6
"""Words between "we are" and what they are."""


def by_host(site: str, classifier: Classifier, codebook: Codebook) -> Suggestion | None:
    types, found = codebook.source_types, classifier.type_of(site)
    if found.basis == "your file":
        own = [name for name in types if plain_code(name) == plain_code(found.type)]
        own = own or [name for name, one in types.items() if found.type in one.kinds]
        return Suggestion(own[0], f"host: {found.type} in your file of types") if own else None
    if listed := [name for name, one in types.items() if site in one.sites]:
        return Suggestion(listed[0], "host: listed in the codebook")
    of_kind = [name for name, one in types.items() if found.kind in one.kinds]
    return Suggestion(of_kind[0], f"host: {found.kind}, by {found.basis}") if of_kind else None


def by_own_words(site: str, publisher: Publisher, codebook: Codebook) -> Suggestion:
    found = [
        Suggestion(name, basis)
        for name, kind in codebook.source_types.items()
        for basis in _claims(site, publisher, kind, codebook.home.places)
    ]
    return agreed(found, "its pages do not say what it is")


def _claims(site: str, publisher: Publisher, kind: SourceType, places: list[str]) -> Iterator[str]:
    def is_head(match: re.Match[str]) -> bool:
        """A "marketing agency reporting tool" is a tool."""
        rest = match.string[match.end() :].strip()
        is_placed = phrases(places).match(rest) or country_named(rest)
        return not rest or not rest.isascii() or bool(_GOES_ON.match(rest) or is_placed)

    home, words = publisher.home, phrases(kind.calls_itself)
    headings = {"title": home.title, "H1": home.heading} if home else {}
    if phrases(kind.unless).search(plain(" ".join(headings.values()))):
        return
    for name, text in headings.items():
        for sentence in sentences(text):
            match = words.search(sentence)
            if match and not _OF_OTHERS.search(sentence[: match.start()]) and is_head(match):
                yield f'home page {name}: "{match[0]}"'
    own_name = " ?".join(map(re.escape, site.partition(".")[0].replace("-", "")))
    speaker = re.compile(
        rf"\b(?:{_FIRST_PERSON}|{own_name}(?: sdn bhd| ltd)? (?:is|ialah|adalah))\b"
    )
    for name, page in (("about page", publisher.about), ("home page", home)):
        for sentence in sentences(page.text) if page else ():
            if (said := speaker.search(sentence)) and (match := words.search(sentence, said.end())):
                between = sentence[said.end() : match.start()]
                if (
                    len(between.split()) <= _NEAR
                    and not _OF_OTHERS.search(between)
                    and is_head(match)
                ):
                    yield f'{name}: "{sentence[said.start() : match.end()]}"'
