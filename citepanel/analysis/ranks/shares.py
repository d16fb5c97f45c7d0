"""The share of citations that rank, and the chance of being cited at each rank."""

from dataclasses import replace

import polars as pl

from citepanel.analysis.conditions import table_with_conditions
from citepanel.analysis.rates import ranged_rate
from citepanel.analysis.sample import ANSWERED, HAS_RESULTS, SERIES, SHOWN_LINK, Sample
from citepanel.tables.figures import rate
from citepanel.tables.table import Table, TableSpec, View, rate_columns
from citepanel.tables.traces import Count, tracers

_CARRIED = [*SERIES, "prompt_id", "unit", "weight", "status"]
_MATCHES = {
    name: Count(pl.col(name), pl.col(f"{name}_maybe"), pl.col(name).is_not_null())
    for name in ("by_page", "by_site")
}
_CITED = {
    "cited": _MATCHES["by_page"],
    "answers": replace(_MATCHES["by_page"], among=ANSWERED),
    "site_answers": replace(_MATCHES["by_site"], among=ANSWERED),
}
BY_PAGE = rate("by_page", "citations", most="by_page_most")
BY_SITE = rate("by_site", "citations", most="by_site_most")

SHARES = TableSpec(
    "ranked_citations",
    "The share of citations that are also among the ordinary results of the same search.",
    {
        "answers": "Answers that could be set against a list of ordinary results",
        "left_out": "Answers that could not, and so are in no figure here",
        "citations": "Pages that those answers cite, each counted once in an answer",
        "by_page": "Citations whose page is among the results",
        "by_page_most": "The value of `by_page` if every opaque link that could match does",
        **rate_columns("by_page", "`by_page` as a share of `citations`"),
        "by_site": "Citations whose site has any page among the results",
        "by_site_most": "The value of `by_site` if every link of unknown site matches",
        **rate_columns("by_site", "`by_site` as a share of `citations`"),
    },
    (
        View(
            "Citations that are also ordinary results",
            {"answers": "answers", "the same page": BY_PAGE, "the same site": BY_SITE},
        ),
    ),
)
BY_RANK = TableSpec(
    "by_rank",
    "The chance that the ordinary result at each rank is cited.",
    {
        "rank": "The rank among the ordinary results, from 1",
        "searches": "Searches that have a result at this rank",
        "completed": "Those searches that showed an answer",
        "cited": "Answers that cite the page at this rank",
        "cited_most": "The value of `cited` if every opaque link or unread source is that page",
        **rate_columns("cited", "`cited` as a share of `searches`"),
        **rate_columns("answers", "`cited` as a share of `completed`"),
        "site_cited": "Answers that cite any page of the site at this rank",
        "site_cited_most": "The value of `site_cited` if every link of unknown site matches",
        **rate_columns("site_answers", "`site_cited` as a share of `completed`"),
    },
    (
        View(
            "The chance of being cited at each rank, when there is an answer",
            {
                "rank": "rank",
                "the page is cited": rate("cited", "completed", "answers", most="cited_most"),
                "its site is cited": rate(
                    "site_cited", "completed", "site_answers", most="site_cited_most"
                ),
            },
            pl.col("completed") > 0,
            capped_by=tuple(SERIES),
        ),
    ),
)


def share_table(sample: Sample) -> Table:
    listed = sample.where(HAS_RESULTS)
    citations = _matched(_citations(listed), listed.results)
    # A search that cites nothing still takes its share of the prompt's weight.
    lines = listed.trials.select("trial", *_CARRIED).join(
        citations, on="trial", how="left", maintain_order="left_right"
    )
    counts = lines.group_by(SERIES, maintain_order=True).agg(
        citations=_MATCHES["by_page"].total,
        **{name: count.least for name, count in _MATCHES.items()},
        **{f"{name}_most": count.most for name, count in _MATCHES.items()},
    )
    for stem, count in _MATCHES.items():
        counts = counts.with_columns(ranged_rate(lines, SERIES, stem, count).drop(SERIES))
    frame = (
        sample.trials.group_by(SERIES, maintain_order=True)
        .agg(answers=(ANSWERED & HAS_RESULTS).sum(), left_out=(ANSWERED & ~HAS_RESULTS).sum())
        .join(counts, on=SERIES, how="left", maintain_order="left", nulls_equal=True)
        .with_columns(pl.col("citations").fill_null(0))
    )
    of_citations = {
        f"{name}_rate": replace(count, unit="citation", label=SHOWN_LINK)
        for name, count in _MATCHES.items()
    }
    traced = tracers(lines, SERIES, **of_citations)
    return table_with_conditions(sample, SHARES, frame, traced)


def rank_table(sample: Sample) -> Table:
    unread = sample.is_open_ended
    results = _matched(sample.results, _citations(sample)).with_columns(
        pl.col("by_page_maybe", "by_site_maybe") | unread
    )
    lines, by = sample.keyed(results, *_CARRIED), [*SERIES, "rank"]
    frame = lines.group_by(by, maintain_order=True).agg(
        searches=pl.len(),
        completed=ANSWERED.sum(),
        cited=_MATCHES["by_page"].least,
        cited_most=_MATCHES["by_page"].most,
        site_cited=_MATCHES["by_site"].least,
        site_cited_most=_MATCHES["by_site"].most,
        first=pl.col("trial").min(),
    )
    for stem, count in _CITED.items():
        frame = frame.with_columns(ranged_rate(lines, by, stem, count).drop(by))
    traced = tracers(lines, by, **{f"{stem}_rate": count for stem, count in _CITED.items()})
    in_order = frame.sort(pl.col("first").min().over(SERIES), "rank")
    return table_with_conditions(sample, BY_RANK, in_order, traced)


def _citations(sample: Sample) -> pl.DataFrame:
    return sample.citations.select("trial", "url", "plain_url", "site", rank="organic_rank")


def _matched(links: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Says of each citation whether it is among its trial's results, or the other way about.

    An opaque link that is matched to nothing may be any page of its site.
    """

    def among(lines: pl.DataFrame, *columns: str) -> pl.Expr:
        key = pl.struct("trial", *columns).hash()
        return key.is_in(lines.drop_nulls(columns).select(key).to_series().implode())

    is_opaque, is_unknown = pl.col("plain_url").is_null(), pl.col("site").is_null()
    free = others.filter(~among(links, "rank"))
    may_be_anything = among(free.filter(is_unknown)) | (is_unknown & among(free))
    by_page = among(others, "rank") | among(others, "plain_url")
    return links.select(
        "trial",
        "rank",
        "url",
        "site",
        by_page=by_page,
        by_page_maybe=may_be_anything
        | among(free.filter(is_opaque), "site")
        | (is_opaque & among(free, "site")),
        by_site=by_page | among(others, "site"),
        by_site_maybe=among(others.filter(is_unknown)) | (is_unknown & among(others)),
    )
