"""A site's type, and the basis for it. Nothing is guessed from the look of the site's name.

The bundled list and a site's suffix give a finer kind, such as `marketplace`, and each kind belongs
to one type.
"""

import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from types import MappingProxyType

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


@dataclass(frozen=True, slots=True)
class SiteType:
    type: str
    basis: str
    """What decided the type: the user's file, the bundled list, the suffix or a known business."""
    kind: str = ""
    """The finer kind, if the bundled list or the suffix decided the type."""


_BUSINESS = SiteType("business", "tracked brand or Maps place")
_UNKNOWN = SiteType(UNCLASSIFIED, "")


class Classifier:
    """Gives each site a type. Sites are registrable domains, as `site_of` gives them.

    The user's `own` types come first, then the bundled list, then the suffix, and then the sites
    that are known to be `businesses`.
    """

    def __init__(
        self, own: Mapping[str, str] = MappingProxyType({}), businesses: Iterable[str] = ()
    ) -> None:
        self._user_types = own
        self._businesses = frozenset(businesses)

    def type_of(self, site: str) -> SiteType:
        if site in self._user_types:
            return SiteType(self._user_types[site], "your file")
        if kind := listed_kind(site):
            return SiteType(TYPE_OF_KIND[kind], "bundled list", kind)
        if kind := suffix_kind(site):
            return SiteType(TYPE_OF_KIND[kind], "suffix", kind)
        return _BUSINESS if site in self._businesses else _UNKNOWN


def listed_kind(site: str) -> str | None:
    return bundled_kinds().get(site)


def suffix_kind(site: str) -> str | None:
    """Return the kind that a site's ending proves. Only endings closed to all other kinds count."""
    match = _SUFFIXES.search(site)
    return match.lastgroup if match else None


def listed_country(site: str) -> str | None:
    """Return the ISO 3166 code of the country where a site's owner is based, if the list has it."""
    return _bundled_sites().get(site, {}).get("base") or None


@cache
def bundled_kinds() -> dict[str, str]:
    return {site: row["kind"] for site, row in _bundled_sites().items()}


@cache
def _bundled_sites() -> dict[str, dict[str, str]]:
    """Return the bundled list's row for each site.

    A row's `also` gives the other endings under which the same owner has that name.
    """
    lines = files(__package__).joinpath("sites.csv").read_text("utf-8").splitlines()
    rows = {}
    for row in csv.DictReader(lines):
        name = row["site"].partition(".")[0]
        for site in (row["site"], *(f"{name}.{ending}" for ending in row["also"].split())):
            rows[site] = row
    return rows
