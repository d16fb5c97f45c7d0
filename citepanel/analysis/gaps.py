"""The prompts that competitors hold: they are named or cited, and the brand is not."""

import polars as pl

from citepanel.analysis.brands import BrandMatches
from citepanel.analysis.conditions import table_with_conditions
from citepanel.analysis.sample import ANSWERED, GROUP, PROMPT, SERIES, Sample
from citepanel.tables.figures import fraction
from citepanel.tables.table import Table, TableSpec, View
from citepanel.tables.traces import Count, tracers

_RIVAL_CITED, _RIVAL_NAMED = (pl.col(name) & ~pl.col("own") for name in ("cited", "mentioned"))
_RIVALS = {
    "rival_cited": _RIVAL_CITED,
    "rival_mentioned": _RIVAL_NAMED,
    "rival_found": _RIVAL_CITED | _RIVAL_NAMED,
}

GAPS = TableSpec(
    "gaps",
    "Prompts for which a competitor is named or cited, and the brand is not, in the latest window. "
    "A prompt with no search there is given as it stood in the window before.",
    PROMPT
    | {
        "completed": "The prompt's trials with an answer",
        "rival_cited": "Answers that cite a competitor. It is empty if no competitor has a domain",
        "rival_mentioned": "Answers that name a competitor. It is empty if that is not known",
        "rival_found": "Answers that name or cite a competitor",
        "competitors": "The competitors that the answers name or cite",
        "mentioned": (
            "Answers that name the brand, though none cites it. It is empty if that is not known"
        ),
        "page": "The saved page of an answer that cites a competitor, or else names one",
    },
    (
        View(
            "Prompts where a competitor is named or cited, and the brand is not",
            {
                "id": "prompt_id",
                "prompt": "prompt",
                "competitors": "competitors",
            }
            | {"named in": fraction("rival_mentioned", "completed")}
            | {"cited in": fraction("rival_cited", "completed")}
            | {"brand named in": fraction("mentioned", "completed")},
            capped_by=tuple(SERIES),
        ),
    ),
)


def gap_table(sample: Sample, matches: BrandMatches) -> Table:
    own, trial, brand = pl.col("own"), pl.col("trial"), matches.brands[0]
    rival = _RIVAL_CITED | _RIVAL_NAMED
    is_outcited = (pl.col("rival_cited") > 0) & bool(brand.domains)
    is_unnamed = (pl.col("mentioned") == 0) & pl.col("all_read")
    is_outnamed = (pl.col("rival_mentioned") > 0) & is_unnamed & bool(brand.name)
    answers, by = (
        matches.within(sample.as_it_stands()).lines.filter(ANSWERED),
        [*GROUP, "prompt_id"],
    )
    frame = (
        answers.group_by(by, maintain_order=True)
        .agg(
            pl.col("prompt", "weight").first(),
            pl.col("page")
            .sort_by(_RIVAL_CITED, rival, descending=True, maintain_order=True)
            .first(),
            trial.min(),
            completed=own.sum(),
            may_be_cited=((pl.col("cited") | pl.col("undetermined")) & own).any(),
            all_read=(pl.col("text_known") & ~pl.col("may_mention")).all(),
            **{name: trial.filter(hit).n_unique() for name, hit in _RIVALS.items()},
            competitors=pl.col("brand").filter(rival).unique(maintain_order=True),
            mentioned=(pl.col("mentioned") & own).sum(),
        )
        .with_columns(series=trial.min().over(SERIES))
        .filter(~pl.col("may_be_cited"), is_outcited | is_outnamed)
    )
    is_known = (pl.col("all_read") | (pl.col("mentioned") > 0)) & bool(brand.name)
    has_domain = any(competitor.domains for competitor in matches.brands[1:])
    frame = frame.with_columns(
        mentioned=pl.when(is_known).then("mentioned"),
        rival_mentioned=pl.when(pl.col("all_read") | (pl.col("rival_mentioned") > 0)).then(
            "rival_mentioned"
        ),
        rival_cited=pl.when(has_domain).then("rival_cited"),
    )
    hold = pl.col("rival_found") / pl.col("completed"), pl.col("competitors").list.len()
    in_order = frame.sort("weight", *hold, descending=True, maintain_order=True).sort(
        "series", maintain_order=True
    )
    counts = {name: Count(hit, unit="answer", each=["trial"]) for name, hit in _RIVALS.items()}
    traced = tracers(answers, by, **counts)
    return table_with_conditions(sample, GAPS, in_order, traced)
