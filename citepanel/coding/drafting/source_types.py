"""Drafts a site's source type from its host, or else from what its publisher calls itself."""

import re
from collections.abc import Iterator

from citepanel.analysis.site_types.classifier import Classifier
from citepanel.cited_pages.text import plain_words
from citepanel.coding.codebook import Codebook, SourceType, plain_code
from citepanel.coding.drafting.countries import country_named
from citepanel.coding.drafting.phrases import phrases, plain_sentences
from citepanel.coding.drafting.site_pages import Publisher
from citepanel.coding.drafting.suggestion import Suggestion, agreed

_FIRST_PERSON = "we are|were an?|i am|im an?|kami (?:ialah|adalah)|saya (?:ialah|adalah)"
# "Software for your marketing agency" and "we are not an SEO agency" present no agency.
_ABOUT_OTHERS = re.compile(
    r"\b(?:not|no|for|your|find|finding|hire|hiring|compare|choose|choosing|start|grow|why|how|"
    r"what|need|without|than|instead|with|by|to|of a|of an|former|bukan|cari)\b"
)
_GOES_ON = re.compile(
    r"(?:in|for|near|that|which|who|with|and|from|since|based|located|founded|established|trusted|"
    r"focused|dedicated|helping|offering|providing|serving|delivering|speciali[sz]ing|di|yang|kl)\b"
)
_NEAR = 6
"""The most words that may stand between "we are" and what they are."""


def by_host(site: str, classifier: Classifier, codebook: Codebook) -> Suggestion | None:
    """Returns the type that the user's file, the codebook or the site classifier gives a host."""
    types, found = codebook.source_types, classifier.type_of(site)
    if found.basis == "your file":
        own = [name for name in types if plain_code(name) == plain_code(found.type)]
        own = own or [
            name for name, source_type in types.items() if found.type in source_type.kinds
        ]
        return Suggestion(own[0], f"host: {found.type} in your file of types") if own else None
    if listed := [name for name, source_type in types.items() if site in source_type.sites]:
        return Suggestion(listed[0], "host: listed in the codebook")
    of_kind = [name for name, source_type in types.items() if found.kind in source_type.kinds]
    return Suggestion(of_kind[0], f"host: {found.kind}, by {found.basis}") if of_kind else None


def by_own_words(site: str, publisher: Publisher, codebook: Codebook) -> Suggestion:
    """Returns the type on which a site's descriptions of itself agree."""
    found = [
        Suggestion(name, basis)
        for name, kind in codebook.source_types.items()
        for basis in _self_descriptions(site, publisher, kind, codebook.home.places)
    ]
    return agreed(found, "its pages do not say what it is")


def _self_descriptions(
    site: str, publisher: Publisher, kind: SourceType, places: list[str]
) -> Iterator[str]:
    """Yields each place where the site calls itself a publisher of this kind."""

    def is_head(match: re.Match[str]) -> bool:
        """Whether the match ends its noun phrase: a "marketing agency reporting tool" is a tool."""
        rest = match.string[match.end() :].strip()
        is_placed = phrases(places).match(rest) or country_named(rest)
        return not rest or not rest.isascii() or bool(_GOES_ON.match(rest) or is_placed)

    home, words = publisher.home, phrases(kind.calls_itself)
    headings = {"title": home.title, "H1": home.heading} if home else {}
    if phrases(kind.unless).search(plain_words(" ".join(headings.values()))):
        return
    for name, text in headings.items():
        for sentence in plain_sentences(text):
            match = words.search(sentence)
            if match and not _ABOUT_OTHERS.search(sentence[: match.start()]) and is_head(match):
                yield f'home page {name}: "{match[0]}"'
    own_name = " ?".join(map(re.escape, site.partition(".")[0].replace("-", "")))
    speaker = re.compile(
        rf"\b(?:{_FIRST_PERSON}|{own_name}(?: sdn bhd| ltd)? (?:is|ialah|adalah))\b"
    )
    for name, page in (("about page", publisher.about), ("home page", home)):
        for sentence in plain_sentences(page.text) if page else ():
            if (opening := speaker.search(sentence)) and (
                match := words.search(sentence, opening.end())
            ):
                between = sentence[opening.end() : match.start()]
                if (
                    len(between.split()) <= _NEAR
                    and not _ABOUT_OTHERS.search(between)
                    and is_head(match)
                ):
                    yield f'{name}: "{sentence[opening.start() : match.end()]}"'
