"""How often each prompt's answers cite each site, or each type of site.

Prompts and sites go by number here: grouping a million citations by text is several times slower.
"""

from dataclasses import dataclass

import polars as pl

from citepanel.analysis.sample import ANSWERED, SEARCHED, SERIES, Sample

UNKNOWN = pl.col("site").is_null()
OF_PROMPT = [*SERIES, "prompt_id"]
SUMS = ("cited", "hidden", "entries", "known_entries", "position_sum", "positions")
DENOMINATORS = ("searches", "completed", "all_entries", "all_hidden", "hidden_entries")


@dataclass(frozen=True)
class SiteCounts:
    """A trial is `hidden` if it is open-ended, and so may cite any site."""

    names: pl.Series
    """The sites or types, in order. A `code` is a place among them."""
    prompts: pl.DataFrame
    """`DENOMINATORS` for each engine, profile and prompt. A `group` is a place among them."""
    cells: pl.DataFrame
    """`SUMS`, distinct `pages` and the latest `trial`, for each `group` and cited `code`."""
    pages: pl.DataFrame
    """Distinct pages for each `series` and `code`."""


def site_counts(sample: Sample, citations: pl.DataFrame, each: str) -> SiteCounts:
    names = citations[each].drop_nulls().unique().sort()
    hiding = citations.filter(UNKNOWN).group_by("trial").agg(hidden_entries=pl.col("entries").sum())
    trials = (
        sample.trials.select("trial", *OF_PROMPT, "unit", "status")
        .join(citations.group_by("trial").agg(pl.col("entries").sum()), on="trial", how="left")
        .join(hiding, on="trial", how="left")
        .sort("trial")
        .with_columns(
            series=_number(*SERIES),
            group=_number(*OF_PROMPT),
            hidden=sample.is_open_ended,
        )
    )
    links = (
        citations.filter(pl.col(each).is_not_null())
        .select(
            "trial",
            "entries",
            "position",
            code=code_among(names, pl.col(each)),
            known_entries=pl.col("entries") * ~UNKNOWN,
            # Two of a million addresses share 64 bits once in thirty million studies.
            url=pl.when(pl.col("url").is_not_null()).then(pl.col("plain_url").hash()),
        )
        .join(trials.select("trial", "series", "group", "hidden"), on="trial")
    )
    pages = links.select("series", "code", "url").drop_nulls().group_by("series", "code")
    return SiteCounts(
        names, _prompts(trials), _cells(links), pages.agg(pages=pl.col("url").n_unique())
    )


def code_among(names: pl.Series, values: pl.Expr) -> pl.Expr:
    return values.cast(pl.Enum(names), strict=False).to_physical().cast(pl.UInt32)


def paired(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    """Two numbers as one, which is quicker to group by or look up."""
    return first.cast(pl.UInt64) * 2**32 + second


def _number(*columns: str) -> pl.Expr:
    """From 0, in the order of the trials."""
    return pl.col("trial").min().over(columns).rank("dense") - 1


def _prompts(trials: pl.DataFrame) -> pl.DataFrame:
    return (
        trials.group_by("group")
        .agg(
            pl.col("series", *OF_PROMPT, "unit").first(),
            searches=SEARCHED.sum(),
            completed=ANSWERED.sum(),
            all_entries=pl.col("entries").sum(),
            all_hidden=pl.col("hidden").sum(),
            hidden_entries=pl.col("hidden_entries").sum(),
        )
        .sort("group")
    )


def _cells(links: pl.DataFrame) -> pl.DataFrame:
    code, position, url = pl.col("code"), pl.col("position"), pl.col("url")
    cell = paired(pl.col("group"), code)
    # A site counts once in a trial, at its first entry.
    first = paired(pl.col("trial"), code).is_first_distinct()
    return (
        links.sort("position", nulls_last=True)
        .with_columns(
            cell=cell,
            cited=first,
            hidden=first & pl.col("hidden"),
            position_sum=position * first,
            positions=first & position.is_not_null(),
            pages=(url ^ cell.hash()).is_first_distinct() & url.is_not_null(),
        )
        .group_by("cell")
        .agg(pl.col(*SUMS, "pages").sum(), pl.col("trial", "group", "code").max())
    )
