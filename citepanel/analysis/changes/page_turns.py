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
_SIDE_OF_TURN = {"dropped": "before", "came_in": "after"}


def page_turns(sample: Sample, sides: pl.DataFrame, brands: list[Brand]) -> pl.DataFrame:
    """Gives `dropped` and `came_in` for each `case`. `sides` has its each `trial` and `side`.

    A list is null where the other side may cite any site.
    """
    places = {brand.label: min(place, 1) for place, brand in enumerate(brands)}
    cases = sides.select("case").unique(maintain_order=True)
    for name, turned in turned_links(sample, sides).items():
        links = sample.citations[turned["row"]].with_columns(turned["case"])
        owners = (
            brand_links(links.select("url", "site").unique(), brands)
            .filter("match")
            .group_by("url", "site")
            .agg(owner=pl.col("brand").replace_strict(places, return_dtype=pl.Int64).min())
        )
        lists = (
            links.join(owners, on=["url", "site"], how="left", nulls_equal=True)
            .sort("owner", "position", "trial", "key", nulls_last=True)
            .unique(["case", "site", "plain_url"], keep="first", maintain_order=True)
            .group_by("case")
            .agg(SHOWN_LINK.alias(name))
        )
        cases = cases.join(lists, on="case", how="left", maintain_order="left").with_columns(
            pl.when(_is_certain(sample, sides, name)).then(pl.col(name).fill_null([]))
        )
    return cases


def turned_links(sample: Sample, sides: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Gives the citations that certainly `dropped` in each `case`, and those that `came_in`.

    Each is given by its `row` in the sample's citations, since a whole study has very many.
    """
    is_opaque, of_site = pl.col("is_opaque"), ["case", "site"]
    cited = (
        sample.citations.with_row_index("row")
        .drop_nulls("site")
        .select(
            "row", "trial", pl.col("plain_url", "site").hash(), is_opaque=pl.col("url").is_null()
        )
    )
    turned = {}
    for name, side in _SIDE_OF_TURN.items():
        own, other = (
            sides.filter(is_chosen).select("case", "trial").join(cited, on="trial")
            for is_chosen in (
                _is_certain(sample, sides, name) & (pl.col("side") == side),
                pl.col("side") != side,
            )
        )
        known = (
            own.filter(~is_opaque)
            .join(other, on=["case", "plain_url"], how="anti")
            .join(other.filter(is_opaque), on=of_site, how="anti")
        )
        hidden = own.filter(is_opaque).join(other, on=of_site, how="anti")
        turned[name] = pl.concat([known, hidden]).select("case", "row")
    return turned


def _is_certain(sample: Sample, sides: pl.DataFrame, turn: str) -> pl.Expr:
    """Whether all the sites on the other side of a case are known."""
    unsure = sides.filter(pl.col("side") != _SIDE_OF_TURN[turn], sample.is_open_ended)
    return ~pl.col("case").is_in(unsure["case"].implode())
