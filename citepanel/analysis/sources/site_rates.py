"""How often each site, or each type of site, is cited for each prompt and over the whole panel.

Prompts and sites go by number here: grouping a million citations by text is several times slower.
"""

from dataclasses import dataclass

import polars as pl

from citepanel.analysis.rates import rare_rate, reaching
from citepanel.analysis.sample import ANSWERED, SEARCHED, SERIES, Sample
from citepanel.tables.figures import rate
from citepanel.tables.table import rate_columns
from citepanel.tables.traces import Count, Tracer, tracer

UNKNOWN = pl.col("site").is_null()
OF_PROMPT = [*SERIES, "prompt_id"]
_SUMS = ("cited", "hidden", "entries", "known_entries", "position_sum", "positions")
_DENOMINATORS = ("searches", "completed", "all_entries", "all_hidden", "hidden_entries")


RATE_COLUMNS = {
    "searches": "Trials that did not fail",
    "completed": "Trials with an answer",
    "cited": "Trials that cite the site or type",
    "undetermined": (
        "Trials not seen to cite it, which have a link of unknown site or unread sources"
    ),
    "cited_most": "The most trials that could cite it: `cited` + `undetermined`",
    **rate_columns("cited", "The share of searches made that cite the site or type"),
    **rate_columns("answers", "The share of answers shown that cite the site or type"),
    "entries": "Entries of the site or type in the answers' source lists, repeats included",
    "entries_most": "The value of `entries` if every entry of unknown site is counted too",
    "all_entries": "All entries in the answers' source lists",
    **rate_columns("entries", "The share of all entries that belong to the site or type"),
    "pages": "Distinct cited pages of the site or type, among those with a known address",
    "first_position": (
        "The mean position of the first entry of the site or type, in the source lists that have it"
    ),
    "page": "The saved page of the latest trial that cites the site or type",
}
OF_SEARCHES = rate("cited", "searches", most="cited_most")
OF_ANSWERS = rate("cited", "completed", "answers", most="cited_most")
OF_ENTRIES = rate("entries", "all_entries", most="entries_most")
SOME_UNANSWERED = pl.col("completed") < pl.col("searches")
# Each rate's stem, hits and denominator, then the two parts of the most hits it could have: the
# hits that are certain, and the trials or entries that could belong to any site.
_RATES = (
    ("entries", "entries", "all_entries", pl.col("known_entries"), "hidden_entries"),
    ("cited", "cited", "searches", pl.col("cited") - pl.col("hidden"), "all_hidden"),
    ("answers", "cited", "completed", pl.col("cited") - pl.col("hidden"), "all_hidden"),
)


@dataclass(frozen=True)
class SiteCounts:
    """The counts behind the rates. A trial is `hidden` if it is open-ended (may cite any site)."""

    names: pl.Series
    """The sites or types, in order. A `code` is an index into them."""
    prompts: pl.DataFrame
    """The `_DENOMINATORS` of each engine, profile and prompt. A `group` is an index into them."""
    cells: pl.DataFrame
    """The `_SUMS`, distinct `pages` and latest `trial` of each `group` and cited `code`."""
    pages: pl.DataFrame
    """The number of distinct pages for each `series` and `code`."""


def site_counts(sample: Sample, citations: pl.DataFrame, each: str) -> SiteCounts:
    """Counts the citations by prompt and by the column `each`, which is `site` or `type`."""
    names = citations[each].drop_nulls().unique().sort()
    hiding = citations.filter(UNKNOWN).group_by("trial").agg(hidden_entries=pl.col("entries").sum())
    trials = (
        sample.trials.select("trial", *OF_PROMPT, "unit", "weight", "status")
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
    traced = {
        column: tracer(sample.trials, SERIES, Count(None, sample.is_open_ended, among), hits=citing)
        for column, among in (("cited_rate", SEARCHED), ("answers_rate", ANSWERED))
    }
    pages = Count(
        among=pl.col("url").is_not_null(), unit="page", label=pl.col("url"), each=["plain_url"]
    )
    links = sample.lazily_keyed(sample.citations)
    return traced | {"pages": tracer(links, [*SERIES, "site"], pages)}


def code_among(names: pl.Series, values: pl.Expr) -> pl.Expr:
    """Gives each value's index in `names`, or null if it is not there."""
    return values.cast(pl.Enum(names), strict=False).to_physical().cast(pl.UInt32)


def paired(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    """Packs two numbers into one, which is quicker to group by or look up."""
    return first.cast(pl.UInt64) * 2**32 + second


def _number(*columns: str) -> pl.Expr:
    """Numbers the distinct values of these columns from 0, in the order of the trials."""
    return pl.col("trial").min().over(columns).rank("dense") - 1


def _prompts(trials: pl.DataFrame) -> pl.DataFrame:
    return (
        trials.group_by("group")
        .agg(
            pl.col("series", *OF_PROMPT, "unit", "weight").first(),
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
        .agg(pl.col(*_SUMS, "pages").sum(), pl.col("trial", "group", "code").max())
    )


def ranked(sample: Sample, counts: SiteCounts, cells: pl.DataFrame, by: str) -> pl.DataFrame:
    """Sorts the most cited first within each `by`, and adds each one's name and latest trial."""
    cells = cells.sort(by, "cited", "entries", "code", descending=[False, True, True, False])
    latest = sample.trials.sort("trial").select(
        "trial", "page", latest=pl.format("{}/{}", "window", "prompt_id"), latest_draw="draw"
    )
    of_cells = latest.drop("trial")[latest["trial"].search_sorted(cells["trial"])]
    return cells.hstack(of_cells).with_columns(counts.names[cells["code"]])


def with_ranges(cells: pl.DataFrame) -> pl.DataFrame:
    """Adds the most that each count could be, and the mean first position."""
    undetermined = pl.col("all_hidden") - pl.col("hidden")
    return cells.with_columns(
        undetermined=undetermined,
        cited_most=pl.col("cited") + undetermined,
        entries_most=pl.col("known_entries") + pl.col("hidden_entries"),
        first_position=(pl.col("position_sum") / pl.col("positions")).fill_nan(None),
    )


def panel_rates(sample: Sample, citations: pl.DataFrame, each: str) -> pl.DataFrame:
    """Gives the `RATE_COLUMNS` of each site or type on each engine and profile."""
    return rates_from(sample, site_counts(sample, citations, each))


def rates_from(sample: Sample, counts: SiteCounts) -> pl.DataFrame:
    keys = ["series", "code"]
    prompts = counts.prompts.with_columns(pl.col("unit").rank("dense"))
    cells = counts.cells.hstack(prompts.select("series", "unit")[counts.cells["group"]])
    totals = prompts.group_by("series").agg(pl.col(SERIES).first(), pl.col(_DENOMINATORS).sum())
    frame = (
        cells.group_by(keys)
        .agg(pl.col(_SUMS).sum(), pl.col("trial").max(), prompts=pl.len())
        .join(totals, on="series")
        .join(counts.pages, on=keys, how="left")
        .with_columns(pl.col("pages").fill_null(0))
    )
    frame = with_ranges(ranked(sample, counts, frame, "series"))
    if sample.weighted_by:
        units, cells = (part.with_columns(prompt_id="group") for part in (prompts, cells))
    else:
        units = prompts.group_by("series", "unit").agg(pl.col(_DENOMINATORS).sum())
    if units.height < prompts.height:
        cells = cells.group_by(*keys, "unit").agg(pl.col(_SUMS).sum())

    def rates(stem: str, hits: pl.Expr, trials: str, base: pl.Expr) -> pl.DataFrame:
        found = cells.select(*keys, "unit", "^prompt_id$", hits=hits)
        sizes = units.with_columns(trials=trials, base=base)
        each = rare_rate(found, sizes, ["series"], "code", stem)
        return frame.select(keys).join(each, on=keys, maintain_order="left").drop(keys)

    for stem, hits, trials, known, hidden in _RATES:
        least = rates(stem, pl.col(hits), trials, pl.lit(0))
        if units[hidden].sum():
            # The interval must also cover the case that every open-ended trial cites this site.
            least = reaching(least, rates(stem, known, trials, pl.col(hidden)), stem)
        frame = frame.hstack(least)
    if sample.weighted_by:
        heaviest = (-pl.col(name).fill_null(0) for name in ("cited_rate", "entries_rate"))
        return frame.sort("series", *heaviest, maintain_order=True)
    return frame
