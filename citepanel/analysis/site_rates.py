"""How often each site, or each type of site, is cited over the whole panel."""

import polars as pl

from citepanel.analysis.rates import rare_rate
from citepanel.analysis.sample import ANSWERED, SEARCHED, SERIES, Sample
from citepanel.results.figures import rate
from citepanel.results.layouts import rate_columns

UNKNOWN = pl.col("site").is_null()

RATE_COLUMNS = {
    "searches": "Trials that did not fail",
    "completed": "Of these, trials with an answer",
    "cited": "Trials that cite it",
    "undetermined": "Trials that do not, but have a link of unknown site",
    "cited_most": "`cited` + `undetermined`",
    **rate_columns("cited", "`cited` of searches made"),
    **rate_columns("answers", "`cited` of answers shown"),
    "entries": "Its entries in the answers' source lists, repeats included",
    "all_entries": "Every entry in those lists",
    **rate_columns("entries", "Its share of entries"),
    "pages": "Its distinct pages, of those with a known address",
    "first_position": "The mean place of its first entry in a list, over the trials that list it",
    "page": "The saved page of the latest trial that cites it",
}
OF_SEARCHES = rate("cited", "searches", most="cited_most")
OF_ANSWERS = rate("cited", "completed", "answers", most="cited_most")
OF_ENTRIES = rate("entries", "all_entries")


def by_trial(sample: Sample, citations: pl.DataFrame, each: str) -> pl.DataFrame:
    """A line for each trial and each site, or type, that it cites."""
    found = citations.drop_nulls(each).group_by("trial", each)
    lines = found.agg(pl.col("entries").sum(), pl.col("position").min())
    hidden = pl.col("trial").is_in(citations.filter(UNKNOWN)["trial"].implode())
    return sample.keyed(lines.with_columns(hidden=hidden), *SERIES, "prompt_id", "unit")


def totals(sample: Sample, by: list[str]) -> pl.DataFrame:
    """The denominators, with `hidden` for the trials that have a link of unknown site."""
    links = sample.citations.group_by("trial").agg(pl.col("entries").sum(), hidden=UNKNOWN.any())
    return (
        sample.trials.join(links, on="trial", how="left", maintain_order="left")
        .group_by(by, maintain_order=True)
        .agg(
            searches=SEARCHED.sum(),
            completed=ANSWERED.sum(),
            all_entries=pl.col("entries").sum(),
            all_hidden=pl.col("hidden").sum(),
        )
    )


def summed(
    sample: Sample, citations: pl.DataFrame, lines: pl.DataFrame, by: list[str], each: str
) -> pl.DataFrame:
    """The counts of `RATE_COLUMNS`, most cited first within each group of `by`."""
    keys = [*by, each]
    known = sample.keyed(citations.select("trial", "url", each).drop_nulls(), *by)
    pages = known.group_by(keys).agg(pages=pl.col("url").n_unique())
    latest = sample.trials.select("page", "trial", latest=pl.format("{}/{}", "window", "prompt_id"))
    undetermined = pl.col("all_hidden") - pl.col("hidden")
    return (
        lines.group_by(keys)
        .agg(
            pl.col("entries", "hidden").sum(),
            pl.col("trial").max(),
            cited=pl.len(),
            prompts=pl.col("prompt_id").n_unique(),
            first_position=pl.col("position").mean(),
        )
        .join(totals(sample, by).with_row_index("group"), on=by, nulls_equal=True)
        .join(pages, on=keys, how="left", nulls_equal=True)
        .join(latest, on="trial")
        .with_columns(
            pl.col("pages").fill_null(0),
            undetermined=undetermined,
            cited_most=pl.col("cited") + undetermined,
        )
        .sort("group", "cited", "entries", each, descending=[False, True, True, False])
    )


def panel_rates(sample: Sample, citations: pl.DataFrame, each: str) -> pl.DataFrame:
    """`RATE_COLUMNS` for each engine and profile."""
    lines = by_trial(sample, citations, each)
    frame = summed(sample, citations, lines, SERIES, each)
    units = lines.group_by(*SERIES, each, "unit").agg(
        pl.col("entries").sum(), cited=pl.len(), unhidden=(~pl.col("hidden")).sum()
    )
    whole = totals(sample, [*SERIES, "unit"])

    def joined(stem: str, hits: str, trials: str, base: pl.Expr) -> pl.DataFrame:
        found = units.select(*SERIES, each, "unit", hits=hits)
        sizes = whole.select(*SERIES, "unit", trials=trials, base=base)
        rates = rare_rate(found, sizes, SERIES, each, stem)
        return frame.join(rates, on=[*SERIES, each], nulls_equal=True, maintain_order="left")

    frame = joined("entries", "entries", "all_entries", pl.lit(0))
    for stem, trials in (("cited", "searches"), ("answers", "completed")):
        frame = joined(stem, "cited", trials, pl.lit(0))
        if whole["all_hidden"].sum():
            # The interval must also cover the case that every hidden link leads to this site.
            most = joined("most", "unhidden", trials, pl.col("all_hidden"))["most_high"]
            frame = frame.with_columns(
                pl.max_horizontal(f"{stem}_high", most).alias(f"{stem}_high")
            )
    return frame
