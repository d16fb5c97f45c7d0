"""The parts of a reading: its citations and passages, and the places and ads kept apart."""

from collections.abc import Iterable, Mapping

from pydantic import BaseModel, ConfigDict, Field

from extractors.finding import Placement


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Citation(_Part):
    """A distinct page that the answer offers as a source."""

    url: str | None = Field(
        description="Its clean address; null behind an unresolved redirect, or for a bare site"
    )
    raw_url: str = Field(description="The link as the page has it, less `authuser`")
    site: str | None = Field(description="Its registrable domain")
    title: str | None = Field(description="Its title, as the engine shows it")
    placement: Placement = Field(description="`inline` if the text points to it, else `panel`")
    positions: list[int] = Field(description="Each of its places in the source list, from 1")

    @property
    def key(self) -> str:
        return self.url or self.raw_url

    @property
    def shown(self) -> str:
        """For people, to whom a redirect's token says nothing."""
        why = "behind a redirect" if "/" in self.raw_url else "no address given"
        return self.url or f"{self.site or 'unknown site'} ({why})"


class Passage(_Part):
    """A paragraph, list item or table row of the answer, or the part of one up to a chip."""

    text: str = Field(description="Its words, without a list's bullet or number")
    citations: list[str] = Field(
        description="The `url`, or else the `raw_url`, of each citation attached to it"
    )

    def rekeyed(self, keys: Mapping[str, str]) -> "Passage":
        cited = dict.fromkeys(keys.get(key, key) for key in self.citations)
        return Passage(text=self.text, citations=list(cited))


class Place(_Part):
    """A Google Maps place that the answer lists. It is not a citation."""

    name: str | None = Field(description="Its name, as Google shows it")
    position: int = Field(description="Its place among the answer's places, from 1")
    website: str | None = Field(description="The clean address behind its Website button")
    raw_website: str | None = Field(
        description="That button's link as the page has it, less `authuser`"
    )
    maps_url: str | None = Field(description="Its link to Google's own page about it")


class Ad(_Part):
    """A paid link inside the answer's block. It is not a citation."""

    url: str | None = Field(description="The advertiser's clean address, if the page gives it")
    raw_url: str = Field(description="The link as the page has it, less `authuser`")
    site: str | None = Field(description="The advertiser's registrable domain")
    title: str | None = Field(description="Its headline")


def merged(citations: Iterable[Citation]) -> list[Citation]:
    """Each page once, where it first appears."""
    pages: dict[str, Citation] = {}
    for citation in citations:
        if first := pages.get(citation.key):
            citation = first.model_copy(
                update={
                    "site": first.site or citation.site,
                    "title": first.title or citation.title,
                    "positions": sorted({*first.positions, *citation.positions}),
                }
            )
        pages[citation.key] = citation
    return list(pages.values())
