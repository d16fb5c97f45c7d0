"""Telling when two links of one answer lead to the same page."""

import polars as pl

from citepanel.analysis.sample import CITATIONS
from extractors.normaliser import plain_url


def distinct_pages(citations: pl.DataFrame) -> pl.DataFrame:
    """Adds the column `plain_url`, and merges the links of one answer that lead to one page.

    The merged link is spelt as the first of them is.
    """
    urls = citations["url"].drop_nulls().unique()
    plain = urls.to_frame().with_columns(
        plain_url=urls.map_elements(plain_url, return_dtype=pl.String)
    )
    links = citations.select(*CITATIONS).join(plain, on="url", how="left", maintain_order="left")
    page = pl.coalesce("plain_url", "key").alias("page")
    # Grouping is slow, and few links need it.
    twice = links.select(pl.struct("trial", page).hash().is_duplicated()).to_series()
    if not twice.any():
        return links
    numbered = links.with_row_index("order")
    pages = (
        numbered.filter(twice)
        .group_by("trial", page)
        .agg(
            pl.col("key", "url", "plain_url", "site", "title").first(ignore_nulls=True),
            pl.col("entries").sum(),
            pl.col("position", "order").min(),
        )
    )
    merged = pl.concat([pages.select(numbered.columns), numbered.filter(~twice)])
    return merged.sort("order").drop("order")
