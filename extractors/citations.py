"""The parts of a reading: citations and passages, and the results, places and ads beside them."""

from collections.abc import Iterable, Mapping

from pydantic import BaseModel, ConfigDict, Field

from extractors.finding import Placement


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Citation(_Part):
    """A distinct page that the answer offers as a source."""

    url: str | None = Field(
        description="The page's clean address; null for an unresolved redirect or a bare site"
    )
    raw_url: str = Field(description="The link as the page has it, without `authuser`")
    site: str | None = Field(description="The page's registrable domain")
    title: str | None = Field(description="The page's title, as the engine shows it")
    placement: Placement = Field(
        description="`inline` if the text points to the page, else `panel`"
    )
    positions: list[int] = Field(
        description="Each of the page's positions in the source list, from 1"
    )
    organic_rank: int | None = Field(
        None,
        description="The page's rank in `organic`, or for AI Mode in that of `ranked_against`; "
        "null if it is not there, or cannot be told to be",
    )

    @property
    def key(self) -> str:
        """The address that identifies the citation: `url`, or else `raw_url`."""
        return self.url or self.raw_url

    @property
    def shown(self) -> str:
        """The citation as people are shown it, since a redirect's token tells them nothing."""
        why = "behind a redirect" if "/" in self.raw_url else "no address given"
        return self.url or f"{self.site or 'unknown site'} ({why})"


class OrganicResult(_Part):
    """One of a results page's ordinary results."""

    rank: int = Field(description="The result's place among the page's ordinary results, from 1")
    url: str | None = Field(description="The page's clean address; null behind an opaque link")
    raw_url: str = Field(description="The link as the page has it, without `authuser`")
    site: str | None = Field(description="The page's registrable domain")
    title: str | None = Field(description="The result's heading")


class Passage(_Part):
    """A paragraph, list item or table row of the answer, or the part of one up to a chip."""

    text: str = Field(description="The passage's words, without a list's bullet or number")
    citations: list[str] = Field(
        description="The `url`, or else the `raw_url`, of each citation attached to the passage"
    )

    def rekeyed(self, keys: Mapping[str, str]) -> "Passage":
        """Return a copy whose citations are replaced according to `keys`, without repeats."""
        cited = dict.fromkeys(keys.get(key, key) for key in self.citations)
        return Passage(text=self.text, citations=list(cited))


class Place(_Part):
    """A Google Maps place that the answer lists. It is not a citation."""

    name: str | None = Field(description="The place's name, as Google shows it")
    position: int = Field(description="The place's position among the answer's places, from 1")
    website: str | None = Field(description="The clean address behind the place's Website button")
    raw_website: str | None = Field(
        description="The Website button's link as the page has it, without `authuser`"
    )
    maps_url: str | None = Field(description="The link to Google's own page about the place")


class Ad(_Part):
    """A paid link inside the answer's block. It is not a citation."""

    url: str | None = Field(description="The advertiser's clean address, if the page gives it")
    raw_url: str = Field(description="The link as the page has it, without `authuser`")
    site: str | None = Field(description="The advertiser's registrable domain")
    title: str | None = Field(description="The ad's headline")


def merged(citations: Iterable[Citation]) -> list[Citation]:
    """Return one citation for each page, in order of first appearance, with all its positions."""
    pages: dict[str, Citation] = {}
    positions: dict[str, set[int]] = {}
    for citation in citations:
        if first := pages.get(citation.key):
            positions.setdefault(first.key, set(first.positions)).update(citation.positions)
            citation = first.model_copy(
                update={"site": first.site or citation.site, "title": first.title or citation.title}
            )
        pages[citation.key] = citation
    for key, of_page in positions.items():
        pages[key] = pages[key].model_copy(update={"positions": sorted(of_page)})
    return list(pages.values())
