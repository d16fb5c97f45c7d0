"""What is known of each brand in each trial: whether it is named, cited and ranks, and where."""

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.brands import BrandMatches, brand_links
from citepanel.analysis.sample import HAS_RESULTS, SEARCHED, SHOWN_LINK, Sample

_TRIAL_BRAND = ["trial", "brand"]


def brand_facts(sample: Sample, matches: BrandMatches) -> pl.DataFrame:
    """Gives the lines of `matches`, in which a flag is null wherever its value is not known.

    They gain `ranks`, `organic_rank` and `ranking_url` from the ordinary results, and
    `best_position` and `cited_url` from the citations.
    """
    lines = matches.within(sample).lines
    cited = _best(sample.citations, matches.brands, "position")
    ranking = _best(sample.results, matches.brands, "rank")
    for part in (
        cited.select(*_TRIAL_BRAND, best_position="best", cited_url="url"),
        ranking.rename({"best": "organic_rank", "url": "ranking_url"}),
    ):
        lines = lines.join(part, on=_TRIAL_BRAND, how="left", maintain_order="left")
    has_name, has_domain, found = pl.col("has_name"), pl.col("has_domain"), pl.col("found")
    has_list = pl.col("trial").is_in(sample.trials.filter(HAS_RESULTS)["trial"].implode())

    def flag(value: pl.Expr, *known: pl.Expr) -> pl.Expr:
        return pl.when(SEARCHED, *known).then(value)

    return lines.with_columns(
        flag(pl.col("mentioned"), has_name, pl.col("text_known"), ~pl.col("may_mention")),
        flag(pl.col("cited"), has_domain, ~pl.col("undetermined")),
        flag(pl.col("undetermined"), has_domain),
        flag(pl.col("listed")),
        # `found` is false where the only links that may be the brand's hide too much to tell.
        ranks=flag(found.is_not_null(), has_domain, has_list, found.fill_null(True)),
    )


def _best(links: pl.DataFrame, brands: list[Brand], place: str) -> pl.DataFrame:
    """Gives each brand's lowest `place` in each trial, unless a hidden link has a lower one."""
    match = pl.col("match")
    lowest = pl.col(place).filter(match).min()
    return (
        brand_links(links, brands)
        .sort(place, nulls_last=True, maintain_order=True)
        .group_by(_TRIAL_BRAND)
        .agg(
            best=pl.when(lowest == pl.col(place).min()).then(lowest),
            url=SHOWN_LINK.filter(match).first(),
            found=match.any(),
        )
    )
