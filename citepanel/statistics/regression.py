"""Logistic regression with errors clustered by a column, from cells of text."""

import math
import warnings
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from capture.errors import InputError
from citepanel.statistics.columns import (
    Column,
    Position,
    is_flag,
    is_of_every_pair,
    is_position,
    read_binary,
    read_column,
    read_labels,
    read_position,
)
from citepanel.statistics.design import (
    Design,
    Label,
    build_design,
    check_factor,
    check_rank,
    check_together,
    check_universe,
)
from citepanel.statistics.units import Floats, critical_t, effective_units, floats, two_sided_p

ALL_PAIRS = "all pairs"
CITED_PAIRS = "cited pairs"
FEWEST_CLUSTERS = 10
AMPLE_CLUSTERS = 30
_EVENTS_FOR_A_TERM = 10
_FEWEST_CLUSTERS_FOR_A_LEVEL = 5
_ONE_CLUSTER = 1.5

_Rows = NDArray[np.bool_]


@dataclass(frozen=True)
class Term:
    """`level` and `reference` are None for a number, and for yes against no.

    `low` and `high` bound the odds ratio. Each of the three is None if too large for a float.
    A term that rests on one cluster has no limits and no p.
    """

    factor: str
    level: str | None
    reference: str | None
    coefficient: float
    error: float
    odds_ratio: float | None
    low: float | None
    high: float | None
    p: float | None


@dataclass(frozen=True)
class Model:
    """`rows` and the counts in `dropped` add up to the rows given."""

    name: str
    rows: int
    clusters: int
    events: int
    dropped: dict[str, int]
    terms: list[Term]
    notes: list[str]


def regress(cells: pl.DataFrame, outcome: str, factors: list[str], cluster: str) -> list[Model]:
    """Fits all pairs without any position, then the cited pairs with it."""
    _check_names(cells, outcome, factors, cluster)
    response, groups = read_binary(cells[outcome]), read_labels(cells[cluster])
    plain, positions = _read_factors(cells, factors, outcome)
    if not plain:
        return [_among_cited(response, plain, positions, groups)]

    check_universe(response, [one for one in plain if is_flag(one.name)])
    first = _model(ALL_PAIRS, response, plain, groups, {})
    if not positions:
        return [first]
    try:
        return [first, _among_cited(response, plain, positions, groups)]
    except InputError as error:
        note = f"Position could not be modelled among the cited pairs. {error}"
        return [replace(first, notes=[*first.notes, note])]


def _read_factors(
    cells: pl.DataFrame, factors: list[str], outcome: str
) -> tuple[list[Column], list[Position]]:
    plain = [read_column(cells[name]) for name in factors if not is_position(name)]
    plain = [read_binary(cells[f.name]) if f.levels and is_flag(f.name) else f for f in plain]
    positions = []
    for name in filter(is_position, factors):
        position = read_position(cells, name, factors, outcome)
        if is_of_every_pair(position, plain):
            plain.append(position.column)
        else:
            positions.append(position)
    return plain, positions


def _check_names(cells: pl.DataFrame, outcome: str, factors: list[str], cluster: str) -> None:
    if not factors:
        raise InputError("There is no factor to model. Name at least one column as a factor.")
    names = [outcome, *factors, cluster]
    for name in names:
        if name not in cells.columns:
            raise InputError(
                f"There is no column '{name}'. Use one of: {', '.join(cells.columns)}."
            )
        if names.count(name) > 1:
            raise InputError(
                f"Column '{name}' is named twice. Use it once: as outcome, factor or cluster."
            )


def _among_cited(
    outcome: Column, plain: list[Column], positions: list[Position], cluster: Column
) -> Model:
    flags = {each.flag.name: each.flag for each in positions if each.flag}
    excluded = {"not cited": np.any([each.uncited for each in positions], axis=0)}
    excluded |= {f"missing {name}": np.isnan(flag.values) for name, flag in flags.items()}
    # Whatever its name, a factor that is 1 for just the cited pairs says nothing among them.
    others = [f for f in plain if not np.array_equal(f.values, ~excluded["not cited"])]
    factors = [each.column for each in positions] + [f for f in others if f.name not in flags]
    model = _model(CITED_PAIRS, outcome, factors, cluster, excluded)
    return replace(model, notes=model.notes + [note for each in positions for note in each.notes])


def _model(
    name: str, outcome: Column, factors: list[Column], cluster: Column, excluded: dict[str, _Rows]
) -> Model:
    dropped, (outcome, cluster, *factors) = _complete_rows([outcome, cluster, *factors], excluded)
    rows, events = outcome.values.size, int(outcome.values.sum())
    if events in (0, rows):
        raise InputError(
            f"The outcome '{outcome.name}' never varies: it is {int(events > 0)} in all {rows} "
            "rows used. A model needs rows of both kinds."
        )
    group = np.unique(cluster.values, return_inverse=True)[1]
    clusters = int(group.max()) + 1
    _check_clusters(cluster.name, clusters, FEWEST_CLUSTERS, "clustered errors")
    design = build_design(outcome, factors)
    size = len(design.labels)
    _check_clusters(cluster.name, clusters, size + 1, f"{size} terms")
    check_rank(design)
    for factor in factors:
        check_factor(outcome, factor)
    check_together(outcome, design)

    terms = [
        _term(label, float(coefficient), float(error), _freedom(float(effective), clusters))
        for label, coefficient, error, effective in zip(
            design.labels, *_fit(design, group), strict=True
        )
    ]
    notes = _cautions(clusters, min(events, rows - events), size)
    notes += [note for factor in factors for note in _thin_levels(factor, group)]
    return Model(name, rows, clusters, events, dropped, terms, notes)


def _complete_rows(
    columns: list[Column], excluded: dict[str, _Rows]
) -> tuple[dict[str, int], list[Column]]:
    """Counts each dropped row once, under the first reason that applies to it."""
    kept = np.ones(columns[0].values.size, dtype=bool)
    dropped = {}
    missing = {f"missing {column.name}": np.isnan(column.values) for column in columns}
    for reason, rows in (excluded | missing).items():
        if count := int((kept & rows).sum()):
            dropped[reason] = count
            kept &= ~rows
    if not kept.any():
        reasons = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
        raise InputError(
            f"No row is left to model ({reasons or 'the table is empty'}). "
            "Fill in the missing values, or choose other columns."
        )
    return dropped, [replace(column, values=column.values[kept]) for column in columns]


def _check_clusters(name: str, clusters: int, fewest: int, purpose: str) -> None:
    if clusters < fewest:
        raise InputError(
            f"Too few clusters: '{name}' has {clusters} among the rows used, and {purpose} need "
            f"at least {fewest}. Add prompts, or cluster by a column with more values."
        )


def _fit(design: Design, group: NDArray[np.intp]) -> tuple[Floats, Floats, Floats]:
    """The coefficients, their cluster-robust errors, and how many clusters each rests on."""
    model = GLM(
        design.outcome, design.matrix, Binomial(), freq_weights=design.counts, hasconst=True
    )
    with warnings.catch_warnings():
        # Separation has been ruled out, and convergence is checked below.
        warnings.simplefilter("ignore")
        fit = model.fit(tol=1e-10, tol_criterion="params")
    if not fit.converged:
        raise InputError(
            "The model did not converge, as happens close to separation. "
            "Leave out a factor, or merge rare levels."
        )

    # Statsmodels fits the distinct lines, which span clusters, so the scores are summed here.
    # The result and its small-sample factor are those of its cov_type="cluster" on every row.
    fitted = floats(fit.fittedvalues)
    residuals = design.outcome - fitted
    scores = np.column_stack(
        [np.bincount(group, (column * residuals)[design.line_of_row]) for column in design.matrix.T]
    )
    information = (design.matrix.T * (design.counts * fitted * (1 - fitted))) @ design.matrix
    influence = design.unscale @ np.linalg.solve(information, scores.T)
    clusters, size = scores.shape
    correction = clusters / (clusters - 1) * (group.size - 1) / (group.size - size)
    errors = np.sqrt(correction * (influence**2).sum(axis=1))
    # Each line's part in each term's variance, if the rows were independent.
    parts = (design.unscale @ np.linalg.solve(information, design.matrix.T)) ** 2
    effective = [
        effective_units(floats(np.bincount(group, part[design.line_of_row])))
        for part in parts * (fitted * (1 - fitted))
    ]
    return design.unscale @ floats(fit.params), errors, floats(effective)


def _freedom(effective: float, clusters: int) -> float | None:
    """A term that rests on a few clusters is as unsure as a study of that few. One gives none."""
    if effective < _ONE_CLUSTER:
        return None
    return max(effective - 1, 1) if effective < FEWEST_CLUSTERS else clusters - 1


def _term(label: Label, coefficient: float, error: float, freedom: float | None) -> Term:
    margin = critical_t(freedom) * error if freedom else None
    return Term(
        label.factor,
        label.level,
        label.reference,
        coefficient,
        error,
        odds_ratio=_odds(coefficient),
        low=None if margin is None else _odds(coefficient - margin),
        high=None if margin is None else _odds(coefficient + margin),
        p=two_sided_p(coefficient / error, freedom) if error and freedom else None,
    )


def _odds(logit: float) -> float | None:
    try:
        return math.exp(logit)
    except OverflowError:
        return None


def _cautions(clusters: int, rarer: int, terms: int) -> list[str]:
    notes = []
    if clusters < AMPLE_CLUSTERS:
        notes.append(
            f"There are only {clusters} clusters. With fewer than {AMPLE_CLUSTERS}, the intervals "
            "are only approximate."
        )
    if rarer < _EVENTS_FOR_A_TERM * (terms - 1):
        notes.append(
            f"The rarer outcome occurs in only {rarer} rows, fewer than {_EVENTS_FOR_A_TERM} for "
            "each term, so the odds ratios may be exaggerated."
        )
    return notes


def _thin_levels(factor: Column, group: NDArray[np.intp]) -> list[str]:
    """A level's error comes from the clusters that hold it, however many others there are."""
    if factor.levels is None and not factor.is_binary:
        return []
    names = factor.levels or ("0", "1")
    pairs = np.flatnonzero(np.bincount(group * len(names) + factor.values.astype(np.intp)))
    return [
        f"'{factor.name}' is '{names[level]}' in only {count} of the clusters, so intervals that "
        "rest on that level are wide, or blank."
        for level, count in enumerate(np.bincount(pairs % len(names)))
        if 0 < count < _FEWEST_CLUSTERS_FOR_A_LEVEL
    ]
