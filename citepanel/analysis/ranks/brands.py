"""Where each tracked brand ranks without being cited, and is cited without ranking."""

import polars as pl

from citepanel.analysis.brand_facts import brand_facts
from citepanel.analysis.brands import BrandMatches
from citepanel.analysis.conditions import table_with_conditions
from citepanel.analysis.sample import (
    ANSWERED,
    GROUP,
    HAS_RESULTS,
    PROMPT,
    SERIES,
    Sample,
)
from citepanel.tables.figures import first_few, fraction
from citepanel.tables.table import Table, TableSpec, View
from citepanel.tables.traces import Count, tracers

_CITED, _RANKS = pl.col("cited"), pl.col("ranks")
_UNSURE = _CITED.is_null() | _RANKS.is_null()
_KNOWN = ANSWERED & ~_UNSURE
_CASES = {
    "ranks_and_cited": (_KNOWN & _RANKS & _CITED, "Answers that cite the brand, where it ranks"),
    "ranks_not_cited": (
        _KNOWN & _RANKS & ~_CITED,
        "Answers that do not cite the brand, though it ranks",
    ),
    "cited_not_ranking": (
        _KNOWN & _CITED & ~_RANKS,
        "Answers that cite the brand, though it does not rank",
    ),
    "neither": (_KNOWN & ~_CITED & ~_RANKS, "Answers where the brand neither ranks nor is cited"),
    "undetermined": (
        ANSWERED & _UNSURE,
        "Answers that a hidden link or an unread source keeps out of those four counts",
    ),
    "ranks_no_answer": (~ANSWERED & _RANKS, "Searches with no answer, where the brand ranks"),
}

BRAND_RANKS = TableSpec(
    "brand_ranks",
    "Each tracked brand's searches, by whether any page of its domains ranks, and is cited.",
    {
        "brand": "The brand's name",
        "own": "Whether the brand is the user's own, and not a competitor",
        "searches": "Searches that did not fail, and that have a list of ordinary results",
        "completed": "Those searches that showed an answer",
    }
    | {name: meaning for name, (_, meaning) in _CASES.items()},
    (
        View(
            "Brands, by whether they rank and are cited",
            {
                "brand": "brand",
                "answers": "completed",
                "both": "ranks_and_cited",
                "only ranks": "ranks_not_cited",
                "only cited": "cited_not_ranking",
                "neither": "neither",
                "undetermined": "undetermined",
                "ranks, no answer": "ranks_no_answer",
            },
        ),
    ),
)
_ANSWERS = {"completed": "The prompt's answers in this window that have a list of ordinary results"}
RANKS_NOT_CITED = TableSpec(
    "ranks_not_cited",
    "Prompts for which the brand ranks and is not cited, as they last stood.",
    PROMPT
    | _ANSWERS
    | {
        "answers": "Those answers that do not cite the brand, though it ranks",
        "organic_rank": "The brand's best rank in those searches",
        "url": "The brand's page at that rank",
        "competitors": "The competitors that those answers cite",
        "page": "The saved page of one of those answers",
    },
    (
        View(
            "Ranks, but is not cited",
            {
                "id": "prompt_id",
                "prompt": "prompt",
                "rank": "organic_rank",
                "address": "url",
                "answers": fraction("answers", "completed"),
                "cited instead": lambda line: first_few(line["competitors"], 1),
            },
            capped_by=tuple(SERIES),
        ),
    ),
)
CITED_NOT_RANKING = TableSpec(
    "cited_not_ranking",
    "Prompts for which the brand is cited and does not rank, as they last stood.",
    PROMPT
    | _ANSWERS
    | {
        "answers": "Those answers that cite the brand, though none of its pages ranks",
        "url": "The brand's best-placed page in one of those answers",
        "page": "The saved page of that answer",
    },
    (
        View(
            "Is cited, but does not rank",
            {"id": "prompt_id", "prompt": "prompt", "address": "url"}
            | {"answers": fraction("answers", "completed")},
            capped_by=tuple(SERIES),
        ),
    ),
)


def brand_rank_tables(sample: Sample, matches: BrandMatches | None) -> list[Table]:
    specs = (RANKS_NOT_CITED, CITED_NOT_RANKING, BRAND_RANKS)
    if matches is None:
        return [table_with_conditions(sample, spec, []) for spec in specs]
    listed = sample.where(HAS_RESULTS)
    lines = brand_facts(listed, matches).filter("has_domain")
    by = [*SERIES, "brand", "own"]
    cases = {name: Count(hit) for name, (hit, _) in _CASES.items()}
    counts = lines.group_by(by, maintain_order=True).agg(
        searches=pl.len(),
        completed=ANSWERED.sum(),
        **{name: count.least for name, count in cases.items()},
    )
    standing = pl.col("trial").is_in(listed.as_it_stands().trials["trial"].implode())
    latest = lines.with_columns(
        competitors=pl.col("brand").filter(_CITED).implode().over("trial")
    ).filter("own", standing, ANSWERED)
    return [
        _prompt_table(listed, RANKS_NOT_CITED, latest, "ranking_url"),
        _prompt_table(listed, CITED_NOT_RANKING, latest, "cited_url"),
        table_with_conditions(listed, BRAND_RANKS, counts, tracers(lines, by, **cases)),
    ]


def _prompt_table(sample: Sample, spec: TableSpec, answers: pl.DataFrame, url: str) -> Table:
    """Lists the prompts that have an answer of the case for which the table is named."""
    by, (hit, _) = [*GROUP, "prompt_id"], _CASES[spec.name]
    frame = (
        answers.with_columns(completed=pl.len().over(by), series=pl.col("trial").min().over(SERIES))
        .filter(hit)
        .sort("organic_rank", "trial", nulls_last=True)
        .group_by(by, maintain_order=True)
        .agg(
            pl.col("series", "prompt", "weight", "completed", "organic_rank", "page").first(),
            pl.col("competitors").explode().drop_nulls().unique(maintain_order=True),
            url=pl.col(url).first(),
            answers=pl.len(),
        )
        .sort(
            "series",
            -pl.col("weight"),
            -(pl.col("answers") / pl.col("completed")),
            maintain_order=True,
        )
    )
    return table_with_conditions(
        sample, spec, frame, tracers(answers, by, answers=Count(hit, unit="answer"))
    )
