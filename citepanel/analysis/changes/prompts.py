"""The prompts that the brand has won or lost between the last two windows."""

from dataclasses import dataclass

import polars as pl

from citepanel.analysis.brands import BrandMatches
from citepanel.analysis.changes.pairs import SIDES, like_for_like, with_sides
from citepanel.analysis.conditions import scope_of, table_with_conditions
from citepanel.analysis.inference.measures import measured
from citepanel.analysis.inference.pairing import TEST_COLUMNS, is_clear
from citepanel.analysis.inference.trends import steps
from citepanel.analysis.sample import ANSWERED, PROMPT, SERIES, Sample
from citepanel.tables.figures import TableLine, first_few, fraction
from citepanel.tables.table import Table, TableSpec, View
from citepanel.tables.traces import Count, Tracer, tracers

MEASURE = {"measure": "What is counted for the brand: `cited` or `mentioned`"}
_CHANGES = ("lost", "won", "undetermined", "no-answer", "new-answer")
_SIDES = {side: Count(pl.col("hit"), pl.col("maybe"), pl.col("side") == side) for side in SIDES}
BEFORE = fraction("before", "before_searches", "before_most")
AFTER = fraction("after", "after_searches", "after_most")
_CAUSES = {
    "competitor": "a competitor came in as the brand went",
    "dropped": "the answer dropped the brand",
    "added": "the answer added the brand",
    "no-answer": "the engine showed no answer",
    "new-answer": "the engine had shown no answer before",
    "unread-sources": "a link is hidden, or a source or text unread",
    "draws-differ": "a further draw, not compared, has the brand",
}
_BOTH_SIDES = {
    "before": "Trials with the brand in the earlier window",
    "before_searches": "The searches compared in the earlier window",
    "after": "Trials with the brand in the later window",
    "after_searches": "The searches compared in the later window, as many as in the earlier",
    "after_completed": "The later window's compared searches that showed an answer",
    "before_most": "The value of `before` if every undetermined trial has the brand",
    "after_most": "The value of `after` if every undetermined trial has the brand",
}


def cause(line: TableLine) -> str:
    """Says in words why a prompt of the table `changes` changed."""
    if line["cause"] == "competitor":
        return f"{first_few(line['new_competitors'], 2)} came in"
    return _CAUSES[line["cause"]]


TURNOVER = TableSpec(
    "turnover",
    "How many prompts the brand won and lost between the last two windows.",
    MEASURE
    | {
        "compared": "Prompts with a search that did not fail in both windows",
        "won": "Prompts whose later answers have the brand, and whose earlier answers lacked it",
        "lost": "Prompts whose earlier answers had the brand, and whose later answers lack it",
        "lost_to_competitor": "Lost prompts whose later answers newly name or cite a competitor",
        "no_answer": (
            "Prompts whose earlier answers had the brand, and which got no answer in the later "
            "window"
        ),
        "new_answer": (
            "Prompts whose later answers have the brand, and which got no answer in the earlier "
            "window"
        ),
        "undetermined": "Prompts whose change depends on a hidden link or an unread source",
        "from_window": "The earlier of the two windows",
        "to_window": "The later of the two windows",
    }
    | _BOTH_SIDES
    | {"change": "The change in the brand's rate, as `analyse stats` gives it in `steps`"}
    | TEST_COLUMNS
    | {"beyond_noise": "Whether the interval of `change` leaves out zero, if it has one"},
    (
        View(
            "Since the last window",
            {
                "measure": "measure",
                "before": BEFORE,
                "after": AFTER,
                "prompts": "compared",
                "won": "won",
                "lost": "lost",
                "to a competitor": "lost_to_competitor",
                "no answer now": "no_answer",
                "no answer before": "new_answer",
                "undetermined": "undetermined",
            },
        ),
    ),
    has_changes=True,
)
CHANGES = TableSpec(
    "changes",
    "Each prompt that changed, or may have changed, between the last two windows.",
    MEASURE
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
    | {"new_competitors": "Those that the later answers newly name, or newly cite"}
    | PROMPT
    | _BOTH_SIDES
    | {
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


@dataclass(frozen=True)
class Comparison:
    """One measure of the brand, in the two windows of one engine and profile."""

    pair: Sample
    matches: BrandMatches
    measure: str
    every_search: pl.DataFrame
    """The searches of both windows, each with its `side`, and whether it is a `hit`."""
    searches: pl.DataFrame
    """Those of them that are compared. What is said to be new or gone must hold for them all."""
    prompts: pl.DataFrame
    """A line for each prompt that is compared. Its `change` is null if it has none."""
    step: TableLine
    """The change in the rate, with its test."""

    @property
    def changed(self) -> pl.DataFrame:
        """The lines of the table `changes`, the heaviest prompt first."""
        scope = {name: pl.lit(cell, pl.String) for name, cell in scope_of(self.pair).items()}
        changed = self.prompts.drop_nulls("change").sort(-pl.col("weight"), "change", "prompt_id")
        return self.pair.with_prompts(changed).with_columns(**scope, measure=pl.lit(self.measure))


def comparisons(pairs: list[Sample], matches: BrandMatches) -> list[Comparison]:
    """Compares each pair of windows on citations and on mentions, as far as they are known."""
    found = []
    for pair in pairs:
        of_pair = matches.within(pair)
        lines = pair.keyed(measured(pair, of_pair), "page").filter(pl.col("measure") != "answered")
        for own in lines.partition_by("measure", maintain_order=True):
            measure, searches = own["measure"][0], like_for_like(own, pair.windows())
            step = next(iter(steps(pair, measure, own)), {})
            every = with_sides(own, pair.windows())
            prompts = _compared(of_pair, every, searches)
            found.append(Comparison(pair, of_pair, measure, every, searches, prompts, step))
    return found


def turnover_table(sample: Sample, compared: list[Comparison]) -> Table:
    return table_with_conditions(sample, TURNOVER, list(map(_turnover, compared)))


def change_table(sample: Sample, compared: list[Comparison]) -> Table:
    if not compared:
        return table_with_conditions(sample, CHANGES, [])
    lines = pl.concat(comparison.changed for comparison in compared)
    return table_with_conditions(sample, CHANGES, lines, side_tracers(compared))


def side_tracers(compared: list[Comparison]) -> dict[str, Tracer]:
    """Traces a prompt's `before` and `after`."""
    searches = pl.concat(comparison.searches for comparison in compared)
    return tracers(searches, ["measure", *SERIES, "prompt_id"], **_SIDES)


def _turnover(comparison: Comparison) -> TableLine:
    prompts, step = comparison.prompts, comparison.step
    earlier, later = comparison.pair.windows()
    return {
        **scope_of(comparison.pair),
        **{name.replace("-", "_"): (prompts["change"] == name).sum() for name in _CHANGES},
        **{name: prompts[name].sum() for name in _BOTH_SIDES},
        **{name: step.get(name) for name in ("change", *TEST_COLUMNS)},
        "measure": comparison.measure,
        "compared": prompts.height,
        "lost_to_competitor": (prompts["cause"] == "competitor").sum(),
        "from_window": earlier,
        "to_window": later,
        "beyond_noise": None if step.get("p") is None else is_clear(step),
    }


def _compared(matches: BrandMatches, every: pl.DataFrame, searches: pl.DataFrame) -> pl.DataFrame:
    """Says how each prompt of the like-for-like searches changed, and why."""
    hit, maybe = pl.col("hit"), pl.col("maybe")
    before, after = (
        searches.filter(count.among)
        .group_by("prompt_id", "weight")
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
    in_both = every.filter(hit).filter(pl.col("side").n_unique().over("prompt_id") == len(SIDES))
    varies = pl.col("prompt_id").is_in(in_both["prompt_id"].implode())
    had, has = pl.col("before") > 0, pl.col("after") > 0
    lost, won = had & ~has, has & ~had
    # The first that holds decides.
    cases = [
        (pl.col("before_unsure") | pl.col("after_unsure"), "undetermined", "unread-sources"),
        (lost & varies, "lost", "draws-differ"),
        (won & varies, "won", "draws-differ"),
        (lost & (pl.col("after_completed") == 0), "no-answer", "no-answer"),
        (lost & (pl.col("new_competitors").list.len() > 0), "lost", "competitor"),
        (lost, "lost", "dropped"),
        (won & (pl.col("before_completed") == 0), "new-answer", "new-answer"),
        (won, "won", "added"),
    ]
    return (
        before.join(after.drop("weight"), on="prompt_id")
        .join(_rivals(matches, every), on="prompt_id", how="left")
        .with_columns(
            change=pl.coalesce(pl.when(holds).then(pl.lit(change)) for holds, change, _ in cases),
            cause=pl.coalesce(pl.when(holds).then(pl.lit(why)) for holds, _, why in cases),
            competitors=pl.col("competitors").fill_null([]),
            new_competitors=pl.col("new_competitors").fill_null([]),
        )
    )


def _rivals(matches: BrandMatches, searches: pl.DataFrame) -> pl.DataFrame:
    """Lists the competitors that each prompt's later answers have, and those that came in."""
    is_later = pl.col("side") == "after"
    has = {way: (pl.col(way) & is_later).any() for way in ("cited", "mentioned")}
    came_in = (
        has[way] & ~((pl.col(way) | pl.col(maybe)) & ~is_later).any()
        for way, maybe in (("cited", "undetermined"), ("mentioned", "may_mention"))
    )
    return (
        matches.lines.filter(~pl.col("own"))
        .join(searches.select("trial", "side"), on="trial", maintain_order="left")
        .group_by("prompt_id", "brand", maintain_order=True)
        .agg(has=pl.any_horizontal(has.values()), came_in=pl.any_horizontal(came_in))
        .group_by("prompt_id")
        .agg(
            competitors=pl.col("brand").filter("has"),
            new_competitors=pl.col("brand").filter("came_in"),
        )
    )
