"""Rates with intervals that treat the sample's unit, not the trial, as independent.

A rate is weighted if its lines have a `weight`. Each prompt's weight is then shared equally among
its searches, so that it neither grows with its draws nor shrinks with its failed trials.
"""

import polars as pl

from citepanel.analysis.sample import LINE, SEARCHED
from citepanel.statistics.rates import rate_intervals, run_intervals
from citepanel.tables.figures import most_column
from citepanel.tables.table import rate_columns
from citepanel.tables.traces import Count

_HITS, _TRIALS = pl.col("hits").cast(pl.Float64), pl.col("trials").cast(pl.Float64)
_HIT_SUMS = {
    "hits": _HITS.sum(),
    "hits_squared": (_HITS * _HITS).sum(),
    "hits_by_trials": (_HITS * _TRIALS).sum(),
}
_TRIAL_SUMS = {
    "trials": _TRIALS.sum(),
    "units": (_TRIALS > 0).sum(),
    "trials_squared": (_TRIALS * _TRIALS).sum(),
}


_FACTOR = pl.col("factor")
_DECIMALS = 12
"""The decimals kept of a weighted figure. Further ones depend on the order of the sums."""


def unit_rate(
    lines: pl.DataFrame,
    by: list[str],
    stem: str,
    hits: pl.Expr,
    trials: pl.Expr,
    searched: pl.Expr = SEARCHED,
) -> pl.DataFrame:
    """Gives `STEM_rate`, `STEM_low` and `STEM_high` for each group, in the order of `lines`.

    `hits` and `trials` are sums, which are taken within each unit. Lines with a `weight` also need
    `prompt_id`, `trial` and `status`. The weight is shared among the trials that are `searched`,
    and the result has the further column `STEM_rate_most`.
    """
    if is_weighted := has_weights(lines):
        searches = pl.col("trial").filter(searched).n_unique()
        prompts = lines.group_by(*dict.fromkeys([*by, "unit", "prompt_id"]), maintain_order=True)
        counts = prompts.agg(pl.first("weight"), hits=hits, trials=trials, searches=searches)
        lines = _with_factors(counts, by)
        hits, trials = (_HITS * _FACTOR).sum(), (_TRIALS * _FACTOR).sum()
    units = lines.group_by(*by, "unit", maintain_order=True).agg(hits=hits, trials=trials)
    sums = units.group_by(by, maintain_order=True).agg(**_HIT_SUMS, **_TRIAL_SUMS)
    return _with_intervals(sums, by, stem, is_weighted)


def ranged_rate(
    lines: pl.DataFrame, by: list[str], stem: str, count: Count, searched: pl.Expr = SEARCHED
) -> pl.DataFrame:
    """Gives `unit_rate`, with an interval that also covers the case that every `maybe` is a hit."""
    least = unit_rate(lines, by, stem, count.least, count.total, searched)
    if count.maybe is None or not lines.select(count.maybe.any()).item():
        return least
    return reaching(least, unit_rate(lines, by, stem, count.most, count.total, searched), stem)


def reaching(least: pl.DataFrame, most: pl.DataFrame, stem: str) -> pl.DataFrame:
    """Raises the upper ends of the rates `least` to those of the same lines of `most`."""
    ends = [name for name in (f"{stem}_high", most_column(f"{stem}_rate")) if name in least]
    return least.with_columns(pl.max_horizontal(name, most[name]).alias(name) for name in ends)


def rare_rate(
    hits: pl.DataFrame, totals: pl.DataFrame, by: list[str], each: str, stem: str
) -> pl.DataFrame:
    """Gives `unit_rate` for each of many things, such as sites, that most units lack.

    `totals` has each unit's `trials`, and the `base` of hits that it gives to every thing. `hits`
    has a line for a unit only where it has the thing. If `totals` has a `weight`, the lines of both
    are for a `prompt_id`, and `totals` also has its `searches`.
    """
    base = pl.col("base").cast(pl.Float64)
    if is_weighted := has_weights(totals):
        prompts, prompt = _with_factors(totals, by), [*by, "prompt_id"]
        hits = (
            hits.join(prompts.select(*prompt, "factor"), on=prompt, nulls_equal=True)
            .group_by(*by, each, "unit")
            .agg(hits=(_HITS * _FACTOR).sum())
        )
        totals = prompts.group_by(*by, "unit").agg((pl.col("trials", "base") * _FACTOR).sum())
    found = (
        hits.join(totals.select(*by, "unit", "trials", "base"), on=[*by, "unit"], nulls_equal=True)
        .group_by(*by, each)
        .agg(**_HIT_SUMS | {"hits_squared": (_HITS * (_HITS + 2 * base)).sum()})
    )
    shared = totals.with_columns(hits=base).group_by(by).agg(**_HIT_SUMS, **_TRIAL_SUMS)
    sums = found.join(shared, on=by, nulls_equal=True, suffix="_base")
    sums = sums.with_columns(pl.col(name) + pl.col(f"{name}_base") for name in _HIT_SUMS)
    return _with_intervals(sums, [*by, each], stem, is_weighted)


def run_rate(
    frame: pl.DataFrame, hits: str, runs: str, stem: str, most: str | None = None
) -> pl.DataFrame:
    """Adds the rate over one prompt's runs. Its interval reaches up to that of `most` hits."""
    cases = frame.select(*dict.fromkeys([hits, runs, most or hits])).unique()
    low, _ = run_intervals(cases[hits].to_numpy(), cases[runs].to_numpy())
    _, high = run_intervals(cases[most or hits].to_numpy(), cases[runs].to_numpy())
    rates = cases.with_columns(
        (pl.col(hits) / pl.col(runs)).fill_nan(None).alias(f"{stem}_rate"),
        pl.Series(f"{stem}_low", low, nan_to_null=True),
        pl.Series(f"{stem}_high", high, nan_to_null=True),
    )
    of_lines = frame.select(cases.columns).join(rates, cases.columns, maintain_order="left")
    return frame.hstack(of_lines.drop(cases.columns))


def has_weights(lines: pl.DataFrame) -> bool:
    return "weight" in lines.columns and lines["weight"].null_count() < lines.height


def _with_factors(prompts: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """Adds the `factor` by which each prompt's hits and trials are multiplied.

    A group's trials then add up to the number of equal trials that would tell as much, by Kish's
    formula, and the interval for plain counts holds for them.
    """
    share = pl.when(pl.col("searches") > 0).then(pl.col("weight") / pl.col("searches")).otherwise(0)
    scale = (_FACTOR * _TRIALS).sum() / (_FACTOR**2 * _TRIALS).sum()
    return prompts.with_columns(factor=share).with_columns(
        factor=_FACTOR * scale.over(by or pl.lit(0)).fill_nan(0)
    )


def _with_intervals(
    sums: pl.DataFrame, keys: list[str], stem: str, is_weighted: bool
) -> pl.DataFrame:
    if is_weighted:
        is_whole = (_HITS / _TRIALS).round(_DECIMALS).fill_nan(0) >= 1
        sums = sums.with_columns(hits=pl.when(is_whole).then(_TRIALS).otherwise(_HITS))
    low, high = rate_intervals(**{name: sums[name].to_numpy() for name in _HIT_SUMS | _TRIAL_SUMS})
    rates = sums.select(
        *keys,
        (_HITS / _TRIALS).fill_nan(None).alias(f"{stem}_rate"),
        pl.Series(f"{stem}_low", low, nan_to_null=True),
        pl.Series(f"{stem}_high", high, nan_to_null=True),
    )
    if not is_weighted:
        return rates
    rates = rates.with_columns(pl.col(list(rate_columns(stem, ""))).round(_DECIMALS))
    return rates.with_columns(pl.col(f"{stem}_rate").alias(most_column(f"{stem}_rate")))


def interval_note(unit: str) -> str:
    if unit == LINE:
        return (
            "Brackets hold 95% intervals that treat each line as independent. If a prompt was "
            'asked more than once, they are too narrow: give each line its "prompt".'
        )
    return (
        f"Brackets hold 95% intervals. They treat the {unit} as the unit, since repeated searches "
        "for one prompt are not independent."
    )
