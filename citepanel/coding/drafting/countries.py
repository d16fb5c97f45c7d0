"""Drafts a publisher's country from its host, or else from the address or company it states."""

import re
from collections.abc import Iterator
from functools import cache

from capture.profile import iso_countries
from citepanel.analysis.site_types.classifier import listed_country, suffix_kind
from citepanel.cited_pages.publisher import PageFacts
from citepanel.cited_pages.text import plain_words
from citepanel.coding.codebook import FOREIGN, PLATFORM, HomeCountry, iso_country
from citepanel.coding.drafting.phrases import phrases
from citepanel.coding.drafting.site_pages import Publisher
from citepanel.coding.drafting.suggestion import Suggestion, agreed

_TELEPHONE = re.compile(r"(?<![\w+])\(?\+ ?\(?([1-9](?:[ ().-]{0,2}\d){8,13})(?!\d)")
_BASED_IN = "based|headquartered in|in-the"
# What may stand before "based in" for it to be said of the publisher, and not of its clients.
_ABOUT_ITSELF = re.compile(
    r"(?:.*\b(?:we are|were|is|i am|im) (?:\S+ ){0,6}|founded (?:\S+ ){1,3})?"
)
_ABOUT_OTHERS = re.compile(
    r"\b(?:for|to|with|help\w*|serv(?:e|es|ing)|support\w*|clients?|customers?|partners?|you\w*)\b"
)
_COUNTRY_OF_ENDING = {
    "gov": "US",
    "mil": "US",
    "edu": "US",
    "scot": "GB",
    "wales": "GB",
    "cymru": "GB",
}
_OTHER_NAMES = {"GB": ("United Kingdom", "UK", "England"), "US": ("USA",), "AE": ("UAE",)}


def by_host(site: str, home: HomeCountry) -> Suggestion | None:
    """Returns the country that a site's ending or the bundled list gives, if either does."""
    ending = site.rpartition(".")[2]
    if home.owns_ending(site):
        return Suggestion(home.country, f"host: it ends in .{ending}")
    if base := listed_country(site):
        return Suggestion(_code(base, home), f"host: based in {base}, by bundled list")
    if suffix_kind(site) and (base := _COUNTRY_OF_ENDING.get(ending) or country_named(ending)):
        return Suggestion(_code(base, home), f"host: a public body of {base}, by suffix")
    return None


def by_own_words(publisher: Publisher, home: HomeCountry) -> Suggestion:
    """Returns the country on which the addresses, telephones and statements of a site agree."""
    found: list[Suggestion] = []
    for name, page in (("contact", publisher.contact), ("about", publisher.about)):
        found += _stated_base(page, f"{name} page", home) if page else ()
    if publisher.contact:
        found += _in_imprint(publisher.contact.text, "contact page", home)
    for page in publisher.pages:
        found += _in_imprint(page.imprint, "footer", home)
    for page in filter(None, (publisher.home, publisher.about, publisher.contact)):
        found += _structured(page, home)
    return agreed(found, "its pages state no address or company")


def of_profile(headings: str, facts: PageFacts | None, home: HomeCountry) -> Suggestion:
    """Returns the country of the business that a platform's page is about."""
    found = list(_structured(facts, home)) if facts else []
    if match := phrases(home.entities).search(plain_words(headings)):
        found.append(Suggestion(home.country, f'title: "{match[0]}"'))
    if match := phrases(home.foreign_entities).search(plain_words(headings)):
        found.append(Suggestion(FOREIGN, f'title: "{match[0]}"'))
    clear = agreed(found, "")
    return clear if clear.code else Suggestion(PLATFORM, "a profile that states no one country")


def _in_imprint(text: str, where: str, home: HomeCountry) -> Iterator[Suggestion]:
    """Yields a country for each postal address, form of company and telephone number in a text."""
    addresses = [f"{home.postcode} {place}" for place in home.places if home.postcode]
    addresses += [f"{place} {home.postcode}" for place in home.places if home.postcode]
    signs = {home.country: [*addresses, *home.entities], FOREIGN: home.foreign_entities}
    # The firm that made the site is not its publisher.
    text = re.sub(
        r"(?im)\b(?:design(?:ed)?|developed|powered|built|hosted|website) by\b.*", "", text
    )
    for code, code_phrases in signs.items():
        if match := phrases(code_phrases).search(plain_words(text)):
            yield Suggestion(code, f'{where}: "{match[0]}"')
    for number in _TELEPHONE.findall(text) if home.calling_code else ():
        at_home = re.sub(r"\D", "", number).startswith(home.calling_code)
        yield Suggestion(home.country if at_home else FOREIGN, f"{where}: telephone +{number}")


def _stated_base(page: PageFacts, where: str, home: HomeCountry) -> Iterator[Suggestion]:
    """Yields a country for each statement such as "we are based in Penang"."""
    abroad = [name for name, letters in _countries().items() if letters != home.iso]
    for code, places in ((home.country, home.places), (FOREIGN, abroad)):
        based = phrases(f"{_BASED_IN} {place}" for place in places)
        for line in map(plain_words, re.split(r"\n|\. ", page.text)):
            before = line[: match.start()] if (match := based.search(line)) else ""
            if match and _ABOUT_ITSELF.fullmatch(before) and not _ABOUT_OTHERS.search(before):
                yield Suggestion(code, f'{where}: "{match[0]}"')


def _structured(page: PageFacts, home: HomeCountry) -> Iterator[Suggestion]:
    for base in sorted(filter(None, map(country_named, page.schema_countries))):
        yield Suggestion(_code(base, home), f"structured data: an address in {base}")


def _code(base: str, home: HomeCountry) -> str:
    return home.country if base == home.iso else FOREIGN


def country_named(text: str) -> str | None:
    """Returns the ISO code of a country that is given by its two letters or its English name."""
    letters = iso_country(text)
    return letters if letters in _countries().values() else _countries().get(plain_words(text))


@cache
def _countries() -> dict[str, str]:
    rows = iso_countries()
    rows += [(letters, name) for letters, names in _OTHER_NAMES.items() for name in names]
    return {plain_words(name): letters for letters, name in rows}
