"""The prompts to act on: those won and lost since the last window, and those that rivals hold."""

import polars as pl

from citepanel.analysis.conditions import scope_of, stated
from citepanel.analysis.marks import Marks
from citepanel.analysis.sample import ANSWERED, GROUP, SEARCHED, SERIES, Sample
from citepanel.results.figures import Line, fraction
from citepanel.results.layouts import Filled, Layout, View

_PROMPT = {"prompt_id": "The prompt's id", "prompt": "Its text"}
_MEASURE = {"measure": "`cited` or `mentioned`"}
_CHANGES = ("lost", "won", "undetermined")

TURNOVER = Layout(
    "turnover",
    "How many prompts the brand won and lost between the last two windows.",
    _MEASURE
    | {
        "compared": "Prompts with a search that did not fail in both windows",
        "won": "Those with the brand in a draw of the later window, and in none of the earlier",
        "lost": "The reverse",
        "undetermined": "Those for which it depends on a hidden link or an unread source",
    },
    (View("Since the last window", {name: name for name in ("measure", "compared", *_CHANGES)}),),
)
CHANGES = Layout(
    "changes",
    "Each of those prompts.",
    _MEASURE
    | {"change": "`won`, `lost` or `undetermined`"}
    | _PROMPT
    | {
        "before": "Trials with the brand in the earlier window",
        "before_searches": "Out of so many searches",
        "after": "Trials with the brand in the later window",
        "after_searches": "Out of so many searches",
        "after_completed": "Of which so many had an answer",
        "before_most": "`before`, with the trials that may cite the brand unseen",
        "after_most": "`after`, with the trials that may cite the brand unseen",
        "before_page": "A saved page of the earlier window",
        "after_page": "A saved page of the later window",
    },
    (
        View(
            "Prompts won and lost",
            {"measure": "measure", "change": "change", "id": "prompt_id"}
            | {"before": fraction("before", "before_searches", "before_most")}
            | {"after": fraction("after", "after_searches", "after_most"), "prompt": "prompt"},
            capped_by=(*SERIES, "measure"),
        ),
    ),
)
GAPS = Layout(
    "gaps",
    "Prompts of the latest window for which a competitor is cited and the brand certainly is not.",
    _PROMPT
    | {
        "completed": "Its trials with an answer",
        "rival_cited": "Those that cite a competitor",
        "competitors": "The competitors that they cite",
        "mentioned": "Those that name the brand all the same",
        "page": "The saved page of one that cites a competitor",
    },
    (
        View(
            "Competitors cited, and the brand not",
            {"id": "prompt_id", "prompt": "prompt", "competitors": "competitors"}
            | {"in answers": fraction("rival_cited", "completed")},
            capped_by=tuple(SERIES),
        ),
    ),
)
CHANCE_NOTE = (
    "Answers vary from draw to draw, so some prompts are won and lost by chance. "
    "`citepanel analyse stats` tests whether the rate has moved."
)


def change_tables(pairs: list[Sample], marks: Marks, sample: Sample) -> list[Filled]:
    brand = marks.brands[0]
    measures = [
        name for name, known in (("cited", brand.domains), ("mentioned", brand.name)) if known
    ]
    counts: list[Line] = []
    lines = []
    for pair in pairs:
        scope = scope_of(pair)
        for measure in measures:
            compared = _compared(marks.within(pair).own, pair.windows(), measure)
            tally = {name: (compared["change"] == name).sum() for name in _CHANGES}
            counts.append(scope | tally | {"measure": measure, "compared": compared.height})
            changed = compared.drop_nulls("change").sort("change", "prompt_id")
            stated_as = {name: pl.lit(cell, pl.String) for name, cell in scope.items()}
            lines.append(
                pair.with_prompts(changed).with_columns(**stated_as, measure=pl.lit(measure))
            )
    return [
        stated(sample, TURNOVER, counts),
        stated(sample, CHANGES, pl.concat(lines) if lines else []),
    ]


def _compared(own: pl.DataFrame, windows: list[str], measure: str) -> pl.DataFrame:
    hit, maybe = pl.col(measure), pl.col("undetermined") & (measure == "cited")
    before, after = (
        own.filter(SEARCHED, window=window)
        .group_by("prompt_id")
        .agg(
            hit.sum().alias(side),
            pl.len().alias(f"{side}_searches"),
            ANSWERED.sum().alias(f"{side}_completed"),
            pl.col("page").sort_by(hit, maintain_order=True).last().alias(f"{side}_page"),
            (hit | maybe).sum().alias(f"{side}_most"),
            (maybe.any() & ~hit.any()).alias(f"{side}_unsure"),
        )
        for side, window in zip(("before", "after"), windows, strict=True)
    )
    had, has = pl.col("before") > 0, pl.col("after") > 0
    change = (
        pl.when(pl.col("before_unsure") | pl.col("after_unsure"))
        .then(pl.lit("undetermined"))
        .when(has & ~had)
        .then(pl.lit("won"))
        .when(had & ~has)
        .then(pl.lit("lost"))
    )
    return before.join(after, on="prompt_id").with_columns(change=change)


def gap_table(sample: Sample, marks: Marks) -> Filled:
    if not marks.brands[0].domains:
        return stated(sample, GAPS, [])
    own, cited = pl.col("own"), pl.col("cited")
    rival = cited & ~own
    frame = (
        marks.within(sample.latest())
        .lines.filter(ANSWERED)
        .group_by(*GROUP, "prompt_id", maintain_order=True)
        .agg(
            pl.col("prompt").first(),
            pl.col("page").filter(rival).first(),
            pl.col("trial").min(),
            completed=own.sum(),
            may_be_cited=((cited | pl.col("undetermined")) & own).any(),
            rival_cited=pl.col("trial").filter(rival).n_unique(),
            competitors=pl.col("brand").filter(rival).unique(maintain_order=True),
            mentioned=(pl.col("mentioned") & own).sum(),
        )
        .with_columns(series=pl.col("trial").min().over(SERIES))
        .filter(~pl.col("may_be_cited"), pl.col("rival_cited") > 0)
    )
    weight = pl.col("rival_cited") / pl.col("completed"), pl.col("competitors").list.len()
    in_order = frame.sort("series", *weight, descending=[False, True, True], maintain_order=True)
    return stated(sample, GAPS, in_order)
