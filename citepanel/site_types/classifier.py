"""A site's type, and what that rests on. Nothing is guessed from the look of its name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from citepanel.site_types.kinds import listed_kind, suffix_kind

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
