"""The pages that one set of answers cites and another does not."""

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.brands import brand_links
from citepanel.analysis.sample import SHOWN_LINK, Sample

TURN_COLUMNS = {
    "dropped": (
        "The pages cited before and not after: the brand's first, then competitors'. A page that "
        "an opaque link may hide is left out"
    ),
    "came_in": "The pages cited after and not before, in the same order",
}


def page_turns(sample: Sample, sides: pl.DataFrame, brands: list[Brand]) -> pl.DataFrame:
    """Gives `dropped` and `came_in` for each `case`. `sides` has its each `trial` and `side`.

    A list is null where the other side may cite any site.
    """
    links = sides.select("case", "trial", "side").join(
        sample.citations.drop_nulls("site"), on="trial", maintain_order="left_right"
    )
    places = {brand.label: min(place, 1) for place, brand in enumerate(brands)}
    owners = (
        brand_links(links.select("url", "site").unique(), brands)
        .filter("match")
        .group_by("url", "site")
        .agg(owner=pl.col("brand").replace_strict(places, return_dtype=pl.Int64).min())
    )
    links = links.join(owners, on=["url", "site"], how="left", nulls_equal=True).sort(
        "owner", "position", "trial", "key", nulls_last=True
    )
    cases = sides.select("case").unique(maintain_order=True)
    for name, side in (("dropped", "before"), ("came_in", "after")):
        is_other, is_opaque = pl.col("side") != side, pl.col("url").is_null()
        other, of_site = links.filter(is_other), ["case", "site"]
        unmatched = (
            links.filter(side=side)
            .join(other, on=["case", "plain_url"], how="anti", maintain_order="left")
            .join(other.filter(is_opaque), on=of_site, how="anti", maintain_order="left")
            .join(
                other.select(of_site).unique().with_columns(shared=True),
                of_site,
                "left",
                maintain_order="left",
            )
            .filter(~is_opaque | pl.col("shared").is_null())
            .unique(["case", "site", "plain_url"], keep="first", maintain_order=True)
        )
        lists = unmatched.group_by("case").agg(SHOWN_LINK.alias(name))
        unsure = sides.filter(is_other, sample.is_open_ended)["case"].implode()
        cases = cases.join(lists, on="case", how="left", maintain_order="left").with_columns(
            pl.when(~pl.col("case").is_in(unsure)).then(pl.col(name).fill_null([]))
        )
    return cases
