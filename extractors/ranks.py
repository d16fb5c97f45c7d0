"""Each citation's rank among the ordinary results of a search.

Google gives one page another token in the answer than among the results. So behind an opaque link,
a page is known only by its site and its whole title, and only where no other page shares them.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from extractors.addresses import link_key
from extractors.citations import Citation, OrganicResult
from extractors.normaliser import plain_url
from extractors.platforms import PLATFORMS

_SITES_THAT_REPEAT_TITLES = frozenset(PLATFORMS.values())
_LAST_PART = re.compile(r"(.+) [-|:\u00b7\u2013\u2014] (.+)")
_NOT_IN_A_NAME = re.compile(r"[\W_]+")
_CUT_SHORT = ("...", "\u2026")


def ranked(citations: Sequence[Citation], organic: Sequence[OrganicResult]) -> list[Citation]:
    """Return the citations, each with the rank of the first result that is the same page."""
    by_site: dict[str | None, list[OrganicResult]] = {}
    for result in organic:
        by_site.setdefault(result.site, []).append(result)

    def with_rank(citation: Citation) -> Citation:
        rank = None
        if near := by_site.get(citation.site):
            rank = next((result.rank for result in near if _has_same_link(citation, result)), None)
            rank = rank or _rank_by_title(citation, near, citations)
        is_right = rank == citation.organic_rank
        return citation if is_right else citation.model_copy(update={"organic_rank": rank})

    return list(map(with_rank, citations))


def _has_same_link(citation: Citation, result: OrganicResult) -> bool:
    if citation.url and result.url:
        return citation.url == result.url or plain_url(citation.url) == plain_url(result.url)
    return link_key(citation.raw_url) == link_key(result.raw_url)


def _rank_by_title(
    citation: Citation, on_its_site: Sequence[OrganicResult], citations: Sequence[Citation]
) -> int | None:
    """Return the rank of the only result with the citation's title, unless an address differs."""
    if citation.url and all(result.url for result in on_its_site):
        return None
    if not (page := _titled_page(citation.site, citation.title)):
        return None
    results = [result for result in on_its_site if _titled_page(result.site, result.title) == page]
    if len(results) != 1 or (citation.url and results[0].url):
        return None
    namesakes = sum(_titled_page(other.site, other.title) == page for other in citations)
    return results[0].rank if namesakes == 1 else None


@lru_cache(maxsize=4096)
def _titled_page(site: str | None, title: str | None) -> tuple[str, str] | None:
    """Return the site and the title without the site's name, or None if they identify no page."""
    if not site or not title or site in _SITES_THAT_REPEAT_TITLES or title.endswith(_CUT_SHORT):
        return None
    title = " ".join(title.casefold().split())
    names = {_NOT_IN_A_NAME.sub("", name) for name in (site, site.partition(".")[0])}
    if (parts := _LAST_PART.fullmatch(title)) and _NOT_IN_A_NAME.sub("", parts[2]) in names:
        title = parts[1]
    # Google calls any page by its site's name if it finds no better title.
    return None if _NOT_IN_A_NAME.sub("", title) in names else (site, title)
