"""Rates with intervals that treat the sample's unit, not the trial, as independent."""

import polars as pl

from citepanel.analysis.sample import LINE
from citepanel.statistics.rates import rate_intervals, run_intervals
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


def unit_rate(
    lines: pl.DataFrame, by: list[str], stem: str, hits: pl.Expr, trials: pl.Expr
) -> pl.DataFrame:
    """Gives `STEM_rate`, `STEM_low` and `STEM_high` for each group, in the order of `lines`.

    `hits` and `trials` are sums, which are taken within each unit.
    """
    units = lines.group_by(*by, "unit", maintain_order=True).agg(hits=hits, trials=trials)
    sums = units.group_by(by, maintain_order=True).agg(**_HIT_SUMS, **_TRIAL_SUMS)
    return _with_intervals(sums, by, stem)


def ranged_rate(lines: pl.DataFrame, by: list[str], stem: str, count: Count) -> pl.DataFrame:
    """Gives `unit_rate`, with an interval that also covers the case that every `maybe` is a hit."""
    least = unit_rate(lines, by, stem, count.least, count.total)
    if count.maybe is None or not lines.select(count.maybe.any()).item():
        return least
    high = f"{stem}_high"
    most = unit_rate(lines, by, stem, count.most, count.total)[high]
    return least.with_columns(pl.max_horizontal(high, most).alias(high))


def rare_rate(
    hits: pl.DataFrame, totals: pl.DataFrame, by: list[str], each: str, stem: str
) -> pl.DataFrame:
    """Gives `unit_rate` for each of many things, such as sites, that most units lack.

    `totals` has each unit's `trials`, and the `base` of hits that it gives to every thing. `hits`
    has a line for a unit only where it has the thing.
    """
    base = pl.col("base").cast(pl.Float64)
    found = (
        hits.join(totals, on=[*by, "unit"], nulls_equal=True)
        .group_by(*by, each)
        .agg(**_HIT_SUMS | {"hits_squared": (_HITS * (_HITS + 2 * base)).sum()})
    )
    shared = totals.with_columns(hits=base).group_by(by).agg(**_HIT_SUMS, **_TRIAL_SUMS)
    sums = found.join(shared, on=by, nulls_equal=True, suffix="_base")
    sums = sums.with_columns(pl.col(name) + pl.col(f"{name}_base") for name in _HIT_SUMS)
    return _with_intervals(sums, [*by, each], stem)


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


def _with_intervals(sums: pl.DataFrame, keys: list[str], stem: str) -> pl.DataFrame:
    low, high = rate_intervals(**{name: sums[name].to_numpy() for name in _HIT_SUMS | _TRIAL_SUMS})
    return sums.select(
        *keys,
        (_HITS / _TRIALS).fill_nan(None).alias(f"{stem}_rate"),
        pl.Series(f"{stem}_low", low, nan_to_null=True),
        pl.Series(f"{stem}_high", high, nan_to_null=True),
    )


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
