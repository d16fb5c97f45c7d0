"""The sites and names that are new, or that more answers have than in the window before."""

from collections.abc import Callable

import polars as pl

from citepanel.analysis.changes.pairs import SIDES, like_for_like, side_counts
from citepanel.analysis.conditions import scope_of, table_with_conditions
from citepanel.analysis.inference.pairing import paired
from citepanel.analysis.sample import SEARCHED, SERIES, Sample
from citepanel.statistics.units import ALPHA
from citepanel.tables.figures import fraction
from citepanel.tables.table import Table, TableSpec, View

_FEWEST_TO_TEST = 6
"""With fewer prompts, even a change in every one of them could be chance."""


def _spec(name: str, title: str, verb: str, own: dict[str, str]) -> TableSpec:
    thing = next(iter(own))
    return TableSpec(
        name,
        f"The {thing}s that more searches {verb} in the later of the last two windows.",
        own
        | {
            "change": f"`new` if no earlier window's answers {verb} it, and otherwise `rising`",
            "before": f"Compared searches of the earlier window that {verb} it",
            "after": f"Compared searches of the later window that {verb} it",
            "searches": (
                "The searches compared in each window. A search that may have it unseen is left out"
            ),
            "prompt_ids": f"The prompts whose later answers {verb} it, and whose earlier did not",
            "weight": "The sum of those prompts' cells in the column that `--weight` names",
            "beyond_noise": (
                f"Whether the rise is more than chance, allowing for the number of {thing}s tested"
            ),
        },
        (
            View(
                title,
                {name: name for name in own}
                | {"change": "change"}
                | {side: fraction(side, "searches") for side in SIDES}
                | {"beyond noise": "beyond_noise", "new in": "prompt_ids"},
                capped_by=tuple(SERIES),
            ),
        ),
    )


RISING_SITES = _spec(
    "rising_sites",
    "Sites that are new or rising",
    "cite",
    {"site": "The site's registrable domain", "type": "The site's type"},
)
RISING_NAMES = _spec(
    "rising_names",
    "Names that are new or rising",
    "have",
    {
        "name": "A tracked competitor, or a name that `analyse names` suggests",
        "tracked": "Whether the name is a tracked competitor's",
    },
)


def riser_table(
    spec: TableSpec,
    whole: Sample,
    pairs: list[Sample],
    found: pl.DataFrame,
    unsure: pl.Expr,
    described: Callable[[pl.DataFrame], pl.DataFrame],
) -> Table:
    """Lists what rises in each pair of windows.

    `found` has a `trial` and a thing that it has, and `unsure` tells the trials that may have
    anything. `described` adds the table's other columns about each thing.
    """
    thing = next(iter(spec.own_columns))
    found = found.select("trial", thing).drop_nulls().unique()
    lines = [_risers(whole.same_series(pair), pair, found, thing, unsure) for pair in pairs]
    return table_with_conditions(whole, spec, described(pl.concat(lines)) if lines else [])


def _risers(
    series: Sample, pair: Sample, found: pl.DataFrame, thing: str, unsure: pl.Expr
) -> pl.DataFrame:
    searches = like_for_like(pair.trials.filter(SEARCHED, ~unsure), pair.windows())
    windows = series.windows()
    earlier = series.in_windows(windows[: windows.index(pair.windows()[-1])])
    seen = found.join(earlier.trials, on="trial", how="semi")[thing].implode()
    before, after = map(pl.col, SIDES)
    of_prompts = side_counts(
        searches, pair.keyed(found, "prompt_id", "weight"), [thing, "prompt_id", "weight"]
    )
    gained = (before == 0) & (after > 0)
    things = (
        of_prompts.sort(-pl.col("weight"), "prompt_id")
        .group_by(thing)
        .agg(
            pl.col(SIDES).sum(),
            prompts=pl.len(),
            prompt_ids=pl.col("prompt_id").filter(gained),
            weight=pl.col("weight").filter(gained).sum(),
        )
        .with_columns(weight=pl.when(bool(pair.weighted_by)).then("weight"))
    )
    can_test = searches.filter(pl.col("weight").fill_null(1) > 0)["unit"].n_unique() > 1
    tested = things.filter(pl.col("prompts") >= _FEWEST_TO_TEST)
    rising = tested.filter(after - before.cast(pl.Int64) >= _FEWEST_TO_TEST)[thing]
    clear = [
        name
        for name in rising
        if _p_of_rise(searches, found.filter(pl.col(thing) == name)) * tested.height < ALPHA
    ]
    return (
        things.filter(after > before)
        .with_columns(
            **{name: pl.lit(cell, pl.String) for name, cell in scope_of(pair).items()},
            change=pl.when(pl.col(thing).is_in(seen))
            .then(pl.lit("rising"))
            .otherwise(pl.lit("new")),
            searches=searches.height // len(SIDES),
            beyond_noise=pl.when(can_test).then(pl.col(thing).is_in(clear)),
        )
        .sort("weight", after - before, after, thing, descending=[True, True, True, False])
    )


def _p_of_rise(searches: pl.DataFrame, having: pl.DataFrame) -> float:
    hit = pl.col("trial").is_in(having["trial"].implode())
    common = paired(searches.with_columns(hit=hit, maybe=False), "side", SIDES)
    change = common.change() if common else {}
    return change["p"] if change.get("p") is not None and change["change"] > 0 else 1.0
