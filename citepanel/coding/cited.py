"""The sites and pages that there are to code."""

from dataclasses import dataclass, field

import polars as pl

from citepanel.analysis.sample import Sample
from citepanel.coding.codes import Unit


@dataclass(frozen=True, slots=True)
class CitedPage:
    url: str
    citations: int
    title: str | None
    """As an answer showed it."""


@dataclass(slots=True)
class CitedSite:
    site: str
    citations: int = 0
    pages: list[CitedPage] = field(default_factory=list)
    """Most cited first. A link with no address is in none."""

    @property
    def units(self) -> list[Unit]:
        return [(self.site, None), *((self.site, page.url) for page in self.pages)]


def cited_sites(sample: Sample) -> dict[str, CitedSite]:
    """Most cited first."""
    return sites_of(spelt_alike(sample, sample.citations))


def spelt_alike(sample: Sample, citations: pl.DataFrame) -> pl.DataFrame:
    """Each page under the address with which the study first cites it, so that it is coded once."""
    first = sample.every_citation.group_by("plain_url").agg(
        pl.col("url").sort_by("trial", maintain_order=True).first()
    )
    spelt = citations.drop("url").join(first, on="plain_url", how="left", maintain_order="left")
    return spelt.select(citations.columns)


def sites_of(citations: pl.DataFrame) -> dict[str, CitedSite]:
    pages = (
        citations.drop_nulls("site")
        .group_by("site", "url")
        .agg(pl.col("title").first(ignore_nulls=True), citations=pl.len())
        .with_columns(of_site=pl.col("citations").sum().over("site"))
        .sort("of_site", "site", "citations", "url", descending=[True, False, True, False])
    )
    sites: dict[str, CitedSite] = {}
    for site, url, title, citations_of_page, of_site in pages.iter_rows():
        own = sites.setdefault(site, CitedSite(site, of_site))
        if url:
            own.pages.append(CitedPage(url, citations_of_page, title))
    return sites
