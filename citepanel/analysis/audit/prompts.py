"""The prompts to act on: those won or lost since the last window, and those competitors hold."""

import polars as pl

from citepanel.analysis.brands import BrandMatches
from citepanel.analysis.conditions import scope_of, table_with_conditions
from citepanel.analysis.sample import ANSWERED, GROUP, SEARCHED, SERIES, Sample
from citepanel.tables.figures import TableLine, first_few, fraction
from citepanel.tables.table import Table, TableSpec, View
from citepanel.tables.traces import Count, tracers

_PROMPT = {"prompt_id": "The prompt's id", "prompt": "The prompt's text"}
_MEASURE = {"measure": "What is counted for the brand: `cited` or `mentioned`"}
_CHANGES = ("lost", "won", "undetermined", "no-answer", "new-answer")
_RIVAL_CITED, _RIVAL_NAMED = (pl.col(name) & ~pl.col("own") for name in ("cited", "mentioned"))
_RIVALS = {
    "rival_cited": _RIVAL_CITED,
    "rival_mentioned": _RIVAL_NAMED,
    "rival_found": _RIVAL_CITED | _RIVAL_NAMED,
}
_SIDES = {
    side: Count(pl.col("hit"), pl.col("maybe"), pl.col("side") == side)
    for side in ("before", "after")
}
BEFORE = fraction("before", "before_searches", "before_most")
AFTER = fraction("after", "after_searches", "after_most")
_CAUSES = {
    "competitor": "the answer has a competitor and not the brand",
    "dropped": "the answer dropped the brand",
    "added": "the answer added the brand",
    "no-answer": "the engine showed no answer",
    "new-answer": "the engine had shown no answer before",
    "unread-sources": "a link is hidden or a source unread",
}


CHANCE_NOTE = (
    "Each prompt is compared on the same number of searches in both windows. "
    "Answers vary from draw to draw, so some prompts are won and lost by chance. "
    "`citepanel analyse stats` tests whether the rate has moved."
)


def cause(line: TableLine) -> str:
    """Says in words why a prompt of the table `changes` changed."""
    if line["cause"] == "competitor":
        return f"the answer has {first_few(line['competitors'], 2)}"
    return _CAUSES[line["cause"]]


TURNOVER = TableSpec(
    "turnover",
    "How many prompts the brand won and lost between the last two windows.",
    _MEASURE
    | {
        "compared": "Prompts with a search that did not fail in both windows",
        "won": "Prompts whose later answers have the brand, and whose earlier answers lacked it",
        "lost": "Prompts whose earlier answers had the brand, and whose later answers lack it",
        "lost_to_competitor": "Lost prompts whose later answers name or cite a competitor",
        "no_answer": (
            "Prompts whose earlier answers had the brand, and which got no answer in the later "
            "window"
        ),
        "new_answer": (
            "Prompts whose later answers have the brand, and which got no answer in the earlier "
            "window"
        ),
        "undetermined": "Prompts whose change depends on a hidden link or an unread source",
    },
    (
        View(
            "Since the last window",
            {
                "measure": "measure",
                "compared": "compared",
                "won": "won",
                "lost": "lost",
                "of which to a competitor": "lost_to_competitor",
                "no answer now": "no_answer",
                "no answer before": "new_answer",
                "undetermined": "undetermined",
            },
        ),
    ),
)
CHANGES = TableSpec(
    "changes",
    "Each prompt that changed, or may have changed, between the last two windows.",
    _MEASURE
    | {
        "change": (
            "How the prompt changed: `won`, `lost`, `no-answer`, `new-answer` or `undetermined`"
        )
    }
    | {
        "cause": "The reason for the change: "
        + "; ".join(f"`{name}` if {why}" for name, why in _CAUSES.items())
    }
    | {"competitors": "The competitors that the later answers name or cite"}
    | _PROMPT
    | {
        "before": "Trials with the brand in the earlier window",
        "before_searches": "The searches compared in the earlier window",
        "after": "Trials with the brand in the later window",
        "after_searches": "The searches compared in the later window, as many as in the earlier",
        "after_completed": "The later window's compared searches that showed an answer",
        "before_most": "The value of `before` if every undetermined trial has the brand",
        "after_most": "The value of `after` if every undetermined trial has the brand",
        "before_page": "A saved page of the earlier window",
        "after_page": "A saved page of the later window",
    },
    (
        View(
            "Prompts won and lost",
            {"measure": "measure", "change": "change", "id": "prompt_id"}
            | {"before": BEFORE, "after": AFTER, "cause": cause, "prompt": "prompt"},
            capped_by=(*SERIES, "measure"),
        ),
    ),
)
GAPS = TableSpec(
    "gaps",
    "Prompts of the latest window for which a competitor is named or cited, and the brand is not.",
    _PROMPT
    | {
        "completed": "The prompt's trials with an answer",
        "rival_cited": "Answers that cite a competitor. It is empty if no competitor has a domain",
        "rival_mentioned": "Answers that name a competitor",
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
            {"id": "prompt_id", "prompt": "prompt", "competitors": "competitors"}
            | {"named in": fraction("rival_mentioned", "completed")}
            | {"cited in": fraction("rival_cited", "completed")}
            | {"brand named in": fraction("mentioned", "completed")},
            capped_by=tuple(SERIES),
        ),
    ),
)


def change_tables(pairs: list[Sample], matches: BrandMatches, sample: Sample) -> list[Table]:
    """Makes the tables `turnover` and `changes` from each engine's and profile's two windows."""
    brand = matches.brands[0]
    measures = [
        name for name, known in (("cited", brand.domains), ("mentioned", brand.name)) if known
    ]
    counts: list[TableLine] = []
    lines, records = [], []
    for pair in pairs:
        scope = scope_of(pair)
        for measure in measures:
            of_pair = matches.within(pair)
            records.append(_like_for_like(of_pair, pair.windows(), measure))
            compared = _compared(of_pair, records[-1])
            tally = {
                name.replace("-", "_"): (compared["change"] == name).sum() for name in _CHANGES
            }
            tally["lost_to_competitor"] = (compared["cause"] == "competitor").sum()
            counts.append(scope | tally | {"measure": measure, "compared": compared.height})
            changed = compared.drop_nulls("change").sort("change", "prompt_id")
            scope_cells = {name: pl.lit(cell, pl.String) for name, cell in scope.items()}
            lines.append(
                pair.with_prompts(changed).with_columns(**scope_cells, measure=pl.lit(measure))
            )
    if not lines:
        return [
            table_with_conditions(sample, TURNOVER, []),
            table_with_conditions(sample, CHANGES, []),
        ]
    traced = tracers(pl.concat(records), ["measure", *SERIES, "prompt_id"], **_SIDES)
    return [
        table_with_conditions(sample, TURNOVER, counts),
        table_with_conditions(sample, CHANGES, pl.concat(lines), traced),
    ]


def _like_for_like(matches: BrandMatches, windows: list[str], measure: str) -> pl.DataFrame:
    """Chooses the brand's searches in two windows, as many of a prompt in one as in the other.

    With more draws, a window would have more chances to show the brand.
    """
    of_side = ["prompt_id", "window"]
    lines = matches.own.filter(SEARCHED if measure == "cited" else "text_known").with_columns(
        searches=pl.len().over(of_side),
        measure=pl.lit(measure),
        side=pl.when(window=windows[0]).then(pl.lit("before")).otherwise(pl.lit("after")),
        hit=measure,
        maybe="undetermined" if measure == "cited" else "may_mention",
    )
    return lines.filter(
        pl.col("window").n_unique().over("prompt_id") == 2,
        pl.int_range(pl.len()).over(of_side) < pl.col("searches").min().over("prompt_id"),
    )


def _compared(matches: BrandMatches, searches: pl.DataFrame) -> pl.DataFrame:
    """Says how each prompt of the like-for-like searches changed, and why."""
    hit, maybe = pl.col("hit"), pl.col("maybe")
    before, after = (
        searches.filter(count.among)
        .group_by("prompt_id")
        .agg(
            count.least.alias(side),
            pl.len().alias(f"{side}_searches"),
            ANSWERED.sum().alias(f"{side}_completed"),
            pl.col("page").sort_by(hit, maintain_order=True).last().alias(f"{side}_page"),
            count.most.alias(f"{side}_most"),
            (maybe.any() & ~hit.any()).alias(f"{side}_unsure"),
        )
        for side, count in _SIDES.items()
    )
    later = pl.col("trial").is_in(searches.filter(side="after")["trial"].implode())
    rivals = (
        matches.lines.filter(later, _RIVAL_CITED | _RIVAL_NAMED)
        .group_by("prompt_id")
        .agg(competitors=pl.col("brand").unique(maintain_order=True))
    )
    had, has = pl.col("before") > 0, pl.col("after") > 0
    lost, won = had & ~has, has & ~had
    # The first that holds decides.
    cases = [
        (pl.col("before_unsure") | pl.col("after_unsure"), "undetermined", "unread-sources"),
        (lost & (pl.col("after_completed") == 0), "no-answer", "no-answer"),
        (lost & pl.col("competitors").is_not_null(), "lost", "competitor"),
        (lost, "lost", "dropped"),
        (won & (pl.col("before_completed") == 0), "new-answer", "new-answer"),
        (won, "won", "added"),
    ]
    return (
        before.join(after, on="prompt_id")
        .join(rivals, on="prompt_id", how="left")
        .with_columns(
            change=pl.coalesce(pl.when(holds).then(pl.lit(change)) for holds, change, _ in cases),
            cause=pl.coalesce(pl.when(holds).then(pl.lit(why)) for holds, _, why in cases),
            competitors=pl.col("competitors").fill_null([]),
        )
    )


def gap_table(sample: Sample, matches: BrandMatches) -> Table:
    own, trial, brand = pl.col("own"), pl.col("trial"), matches.brands[0]
    rival = _RIVAL_CITED | _RIVAL_NAMED
    is_outcited = (pl.col("rival_cited") > 0) & bool(brand.domains)
    is_unnamed = (pl.col("mentioned") == 0) & pl.col("all_read")
    is_outnamed = (pl.col("rival_mentioned") > 0) & is_unnamed & bool(brand.name)
    answers, by = matches.within(sample.latest()).lines.filter(ANSWERED), [*GROUP, "prompt_id"]
    frame = (
        answers.group_by(by, maintain_order=True)
        .agg(
            pl.col("prompt").first(),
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
        rival_cited=pl.when(has_domain).then("rival_cited"),
    )
    weight = pl.col("rival_found") / pl.col("completed"), pl.col("competitors").list.len()
    in_order = frame.sort("series", *weight, descending=[False, True, True], maintain_order=True)
    traced = tracers(answers, by, **{name: Count(hit) for name, hit in _RIVALS.items()})
    return table_with_conditions(sample, GAPS, in_order, traced)
