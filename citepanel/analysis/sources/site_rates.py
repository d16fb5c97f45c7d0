"""How often each site, or each type of site, is cited over the whole panel."""

from dataclasses import dataclass

import polars as pl

from citepanel.analysis.rates import rare_rate
from citepanel.analysis.sample import ANSWERED, SEARCHED, SERIES, Sample
from citepanel.tables.figures import rate
from citepanel.tables.table import rate_columns
from citepanel.tables.traces import Count, Tracer, tracer

# JOINED: How often each prompt's answers cite each site, or each type of site. Prompts and sites
# JOINED: go by number here: grouping a million citations by text is several times slower.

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


def site_tracers(sample: Sample) -> dict[str, Tracer]:
    """Traces the rates that `site_counts` gives for each site on each engine and profile."""
    citing = sample.citations.select("trial", "site")
    return {
        column: tracer(sample.trials, SERIES, Count(None, sample.is_open_ended, among), citing)
        for column, among in (
            ("cited_rate", SEARCHED),
            ("answers_rate", ANSWERED),
            ("pages", ANSWERED),
        )
    }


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


RATE_COLUMNS = {
    "searches": "Trials that did not fail",
    "completed": "Of these, trials with an answer",
    "cited": "Trials that cite it",
    "undetermined": "Trials that do not, but have a link of unknown site or unread sources",
    "cited_most": "`cited` + `undetermined`",
    **rate_columns("cited", "`cited` of searches made"),
    **rate_columns("answers", "`cited` of answers shown"),
    "entries": "Its entries in the answers' source lists, repeats included",
    "entries_most": "`entries`, if every entry of unknown site is its own",
    "all_entries": "Every entry in those lists",
    **rate_columns("entries", "Its share of entries"),
    "pages": "Its distinct pages, of those with a known address",
    "first_position": "The mean place of its first entry in a list, over the trials that list it",
    "page": "The saved page of the latest trial that cites it",
}
OF_SEARCHES = rate("cited", "searches", most="cited_most")
OF_ANSWERS = rate("cited", "completed", "answers", most="cited_most")
OF_ENTRIES = rate("entries", "all_entries", most="entries_most")
SOME_UNANSWERED = pl.col("completed") < pl.col("searches")
# A rate's stem, hits and denominator; then the hits beside, and those behind, unknown sites.
_RATES = (
    ("entries", "entries", "all_entries", pl.col("known_entries"), "hidden_entries"),
    ("cited", "cited", "searches", pl.col("cited") - pl.col("hidden"), "all_hidden"),
    ("answers", "cited", "completed", pl.col("cited") - pl.col("hidden"), "all_hidden"),
)


def ranked(sample: Sample, counts: SiteCounts, cells: pl.DataFrame, by: str) -> pl.DataFrame:
    """Most cited first within each `by`, with the name of each `code` and its latest trial."""
    cells = cells.sort(by, "cited", "entries", "code", descending=[False, True, True, False])
    latest = sample.trials.sort("trial").select(
        "trial", "page", latest=pl.format("{}/{}", "window", "prompt_id"), latest_draw="draw"
    )
    of_cells = latest.drop("trial")[latest["trial"].search_sorted(cells["trial"])]
    return cells.hstack(of_cells).with_columns(counts.names[cells["code"]])


def with_ranges(cells: pl.DataFrame) -> pl.DataFrame:
    """What follows from `SUMS` and `DENOMINATORS`."""
    undetermined = pl.col("all_hidden") - pl.col("hidden")
    return cells.with_columns(
        undetermined=undetermined,
        cited_most=pl.col("cited") + undetermined,
        entries_most=pl.col("known_entries") + pl.col("hidden_entries"),
        first_position=(pl.col("position_sum") / pl.col("positions")).fill_nan(None),
    )


def panel_rates(sample: Sample, citations: pl.DataFrame, each: str) -> pl.DataFrame:
    """`RATE_COLUMNS` for each engine and profile."""
    return rates_from(sample, site_counts(sample, citations, each))


def rates_from(sample: Sample, counts: SiteCounts) -> pl.DataFrame:
    keys = ["series", "code"]
    prompts = counts.prompts.with_columns(pl.col("unit").rank("dense"))
    cells = counts.cells.hstack(prompts.select("series", "unit")[counts.cells["group"]])
    totals = prompts.group_by("series").agg(pl.col(SERIES).first(), pl.col(DENOMINATORS).sum())
    frame = (
        cells.group_by(keys)
        .agg(pl.col(SUMS).sum(), pl.col("trial").max(), prompts=pl.len())
        .join(totals, on="series")
        .join(counts.pages, on=keys, how="left")
        .with_columns(pl.col("pages").fill_null(0))
    )
    frame = with_ranges(ranked(sample, counts, frame, "series"))
    units = prompts.group_by("series", "unit").agg(pl.col(DENOMINATORS).sum())
    if units.height < prompts.height:
        cells = cells.group_by(*keys, "unit").agg(pl.col(SUMS).sum())

    def rates(stem: str, hits: pl.Expr, trials: str, base: pl.Expr) -> pl.DataFrame:
        found = cells.select(*keys, "unit", hits=hits)
        sizes = units.select("series", "unit", trials=trials, base=base)
        each = rare_rate(found, sizes, ["series"], "code", stem)
        return frame.select(keys).join(each, on=keys, maintain_order="left").drop(keys)

    for stem, hits, trials, known, hidden in _RATES:
        frame = frame.hstack(rates(stem, pl.col(hits), trials, pl.lit(0)))
        if units[hidden].sum():
            # The interval must also cover the case that every open-ended trial cites this site.
            most = rates("most", known, trials, pl.col(hidden))["most_high"]
            high = f"{stem}_high"
            frame = frame.with_columns(pl.max_horizontal(high, most).alias(high))
    return frame
