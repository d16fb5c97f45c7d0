"""Each citation's rank among the ordinary results of a search."""

from collections.abc import Sequence

from extractors.citations import Citation, OrganicResult
from extractors.normaliser import plain_url


def ranked(citations: Sequence[Citation], organic: Sequence[OrganicResult]) -> list[Citation]:
    """Return the citations, each with the rank of the first result that is the same page."""
    by_site: dict[str | None, list[OrganicResult]] = {}
    for result in organic:
        by_site.setdefault(result.site, []).append(result)

    def with_rank(citation: Citation) -> Citation:
        near = by_site.get(citation.site, ())
        rank = next((result.rank for result in near if _is_same_page(citation, result)), None)
        is_right = rank == citation.organic_rank
        return citation if is_right else citation.model_copy(update={"organic_rank": rank})

    return list(map(with_rank, citations))


def _is_same_page(citation: Citation, result: OrganicResult) -> bool:
    if citation.url and result.url:
        return citation.url == result.url or plain_url(citation.url) == plain_url(result.url)
    return citation.raw_url == result.raw_url
