"""The sites and pages that there are to code."""

from dataclasses import dataclass, field

import polars as pl

from citepanel.analysis.sample import Sample
from citepanel.coding.codes import CodingUnit


@dataclass(frozen=True, slots=True)
class CitedPage:
    url: str
    citations: int
    title: str | None
    """The page's title as an answer showed it."""


@dataclass(slots=True)
class CitedSite:
    site: str
    citations: int = 0
    pages: list[CitedPage] = field(default_factory=list)
    """The site's cited pages, most cited first. A link with no address has no page here."""

    @property
    def units(self) -> list[CodingUnit]:
        """The site itself and each of its pages, which are the things that get codes."""
        return [(self.site, None), *((self.site, page.url) for page in self.pages)]


def cited_sites(sample: Sample) -> dict[str, CitedSite]:
    """Returns the sample's sites by name, most cited first."""
    return sites_of(with_first_spellings(sample, sample.citations))


def with_first_spellings(sample: Sample, citations: pl.DataFrame) -> pl.DataFrame:
    """Gives each citation the address with which the study first cites its page.

    A page that is spelt in several ways is then coded once.
    """
    first = sample.every_citation.group_by("plain_url").agg(
        pl.col("url").sort_by("trial", maintain_order=True).first()
    )
    spelt = citations.drop("url").join(first, on="plain_url", how="left", maintain_order="left")
    return spelt.select(citations.columns)


def sites_of(citations: pl.DataFrame) -> dict[str, CitedSite]:
    """Groups citations into sites and their pages, most cited first."""
    pages = (
        citations.drop_nulls("site")
        .group_by("site", "url")
        .agg(pl.col("title").first(ignore_nulls=True), citations=pl.len())
        .with_columns(of_site=pl.col("citations").sum().over("site"))
        .sort("of_site", "site", "citations", "url", descending=[True, False, True, False])
    )
    sites: dict[str, CitedSite] = {}
    for site, url, title, citations_of_page, of_site in pages.iter_rows():
        cited = sites.setdefault(site, CitedSite(site, of_site))
        if url:
            cited.pages.append(CitedPage(url, citations_of_page, title))
    return sites
