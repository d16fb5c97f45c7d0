"""A site's type, and what that rests on. Nothing is guessed from the look of its name."""

import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from types import MappingProxyType

# JOINED: The finer kind of a well-known site, and its base, from the bundled list or its suffix.

_COUNTRY = "[a-z]{2}"
_SUFFIXES = re.compile(
    rf"""(?:^|\.)(?:
    (?P<government>
        gov | mil | (?:gov|gob|gouv|govt)\.{_COUNTRY} | (?<=\.)mil\.{_COUNTRY}
        | go\.(?:cr|id|jp|ke|kr|th|tz|ug) | gov\.(?:scot|wales) | gov\.(?:bc|mb|nl|ns|nt|sk)\.ca
        | (?:nhs|police|parliament|mod|judiciary)\.uk | nhs\.(?:scot|wales) | llyw\.cymru
        | gc\.ca | gouv\.qc\.ca | gv\.at | admin\.ch | bund\.de | fgov\.be | gub\.uy | lg\.jp
        | nic\.in | (?:jus|leg)\.br | state\.{_COUNTRY}\.us | europa\.eu | int
    ) | (?P<education>
        edu | (?<=\.)edu\.{_COUNTRY} | sch\.(?:uk|id) | k12\.{_COUNTRY}\.us
        | ac\.(?:ae|at|bd|be|cn|cr|cy|id|il|in|ir|jp|ke|kr|lk|nz|rs|th|tz|ug|uk|za|zw)
    ) | (?P<google>google)
    )$""",
    re.VERBOSE,
)


def listed_kind(site: str) -> str | None:
    return bundled_kinds().get(site)


def suffix_kind(site: str) -> str | None:
    """Only endings whose registries admit no one else."""
    match = _SUFFIXES.search(site)
    return match.lastgroup if match else None


def listed_base(site: str) -> str | None:
    """The country in which its owner is based, as in ISO 3166."""
    return _listed().get(site, {}).get("base") or None


@cache
def bundled_kinds() -> dict[str, str]:
    return {site: row["kind"] for site, row in _listed().items()}


@cache
def _listed() -> dict[str, dict[str, str]]:
    """A row's `also` gives the other endings under which the same owner has that name."""
    lines = files(__package__).joinpath("sites.csv").read_text("utf-8").splitlines()
    rows = {}
    for row in csv.DictReader(lines):
        name = row["site"].partition(".")[0]
        for site in (row["site"], *(f"{name}.{ending}" for ending in row["also"].split())):
            rows[site] = row
    return rows


TYPES = ("business", "directory-review", "public-body", "forum", "publisher", "video")
UNCLASSIFIED = "unclassified"

TYPE_OF_KIND = {
    "vendor": "business",
    "google": "business",
    "directory": "directory-review",
    "marketplace": "directory-review",
    "company-profile": "directory-review",
    "government": "public-body",
    "education": "public-body",
    "association": "public-body",
    "forum": "forum",
    "social": "forum",
    "news": "publisher",
    "reference": "publisher",
    "blog-platform": "publisher",
    "press-release": "publisher",
    "video": "video",
}


@dataclass(frozen=True, slots=True)
class SiteType:
    type: str
    basis: str
    kind: str = ""
    """The finer kind, where the bundled list or the suffix decided."""


_BUSINESS = SiteType("business", "tracked brand or Maps place")
_UNKNOWN = SiteType(UNCLASSIFIED, "")


class Classifier:
    """Sites are registrable domains, as `site_of` gives them."""

    def __init__(
        self, own: Mapping[str, str] = MappingProxyType({}), businesses: Iterable[str] = ()
    ) -> None:
        self._own = own
        self._businesses = frozenset(businesses)

    def type_of(self, site: str) -> SiteType:
        if site in self._own:
            return SiteType(self._own[site], "your file")
        if kind := listed_kind(site):
            return SiteType(TYPE_OF_KIND[kind], "bundled list", kind)
        if kind := suffix_kind(site):
            return SiteType(TYPE_OF_KIND[kind], "suffix", kind)
        return _BUSINESS if site in self._businesses else _UNKNOWN
