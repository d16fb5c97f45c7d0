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
from citepanel.statistics.data_columns import (
    DataColumn,
    PositionFactor,
    applies_to_every_pair,
    is_cited_flag,
    is_position,
    read_binary,
    read_column,
    read_labels,
    read_position,
)
from citepanel.statistics.design_matrix import (
    DesignMatrix,
    TermLabel,
    build_design,
    check_joint_separation,
    check_rank,
    check_separation,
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

_RowMask = NDArray[np.bool_]


@dataclass(frozen=True)
class Term:
    """One coefficient of a model, with its odds ratio.

    `level` and `reference` are None for a number, and for yes against no. `low` and `high` bound
    the odds ratio, and each of the three is None if it is too large for a float. A term that rests
    on one cluster has no limits and no p.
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
class FittedModel:
    """A fitted regression. Its `rows` and the counts in `dropped` add up to the rows given."""

    name: str
    rows: int
    clusters: int
    events: int
    dropped: dict[str, int]
    terms: list[Term]
    notes: list[str]


def regress(
    cells: pl.DataFrame, outcome: str, factors: list[str], cluster: str
) -> list[FittedModel]:
    """Fit a model of all pairs without any position, and then one of the cited pairs with it."""
    _check_names(cells, outcome, factors, cluster)
    response, groups = read_binary(cells[outcome]), read_labels(cells[cluster])
    ordinary, positions = _read_factors(cells, factors, outcome)
    if not ordinary:
        return [_model_of_cited_pairs(response, ordinary, positions, groups)]

    check_universe(response, [factor for factor in ordinary if is_cited_flag(factor.name)])
    first = _fitted_model(ALL_PAIRS, response, ordinary, groups, {})
    if not positions:
        return [first]
    try:
        return [first, _model_of_cited_pairs(response, ordinary, positions, groups)]
    except InputError as error:
        note = f"Position could not be modelled among the cited pairs. {error}"
        return [replace(first, notes=[*first.notes, note])]


def _read_factors(
    cells: pl.DataFrame, factors: list[str], outcome: str
) -> tuple[list[DataColumn], list[PositionFactor]]:
    ordinary = [read_column(cells[name]) for name in factors if not is_position(name)]
    ordinary = [
        read_binary(cells[factor.name]) if factor.levels and is_cited_flag(factor.name) else factor
        for factor in ordinary
    ]
    positions = []
    for name in filter(is_position, factors):
        position = read_position(cells, name, factors, outcome)
        if applies_to_every_pair(position, ordinary):
            ordinary.append(position.column)
        else:
            positions.append(position)
    return ordinary, positions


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


def _model_of_cited_pairs(
    outcome: DataColumn,
    ordinary: list[DataColumn],
    positions: list[PositionFactor],
    cluster: DataColumn,
) -> FittedModel:
    flags = {position.flag.name: position.flag for position in positions if position.flag}
    excluded = {"not cited": np.any([position.uncited for position in positions], axis=0)}
    excluded |= {f"missing {name}": np.isnan(flag.values) for name, flag in flags.items()}
    # Whatever its name, a factor that is 1 for just the cited pairs says nothing among them.
    others = [
        factor for factor in ordinary if not np.array_equal(factor.values, ~excluded["not cited"])
    ]
    factors = [position.column for position in positions] + [
        factor for factor in others if factor.name not in flags
    ]
    model = _fitted_model(CITED_PAIRS, outcome, factors, cluster, excluded)
    return replace(
        model, notes=model.notes + [note for position in positions for note in position.notes]
    )


def _fitted_model(
    name: str,
    outcome: DataColumn,
    factors: list[DataColumn],
    cluster: DataColumn,
    excluded: dict[str, _RowMask],
) -> FittedModel:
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
        check_separation(outcome, factor)
    check_joint_separation(outcome, design)

    terms = [
        _term(
            label, float(coefficient), float(error), _degrees_of_freedom(float(effective), clusters)
        )
        for label, coefficient, error, effective in zip(
            design.labels, *_fit(design, group), strict=True
        )
    ]
    notes = _sample_size_notes(clusters, min(events, rows - events), size)
    notes += [note for factor in factors for note in _rare_level_notes(factor, group)]
    return FittedModel(name, rows, clusters, events, dropped, terms, notes)


def _complete_rows(
    columns: list[DataColumn], excluded: dict[str, _RowMask]
) -> tuple[dict[str, int], list[DataColumn]]:
    """Return the count of dropped rows for each reason, and the columns without those rows.

    Each dropped row is counted once, under the first reason that applies to it.
    """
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


def _fit(design: DesignMatrix, group: NDArray[np.intp]) -> tuple[Floats, Floats, Floats]:
    """Return the coefficients, their cluster-robust errors, and how many clusters each rests on."""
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

    # Statsmodels fits the distinct patterns, which span clusters, so the scores are summed here.
    # The result and its small-sample factor are those of its cov_type="cluster" on every row.
    fitted = floats(fit.fittedvalues)
    residuals = design.outcome - fitted
    scores = np.column_stack(
        [
            np.bincount(group, (column * residuals)[design.pattern_of_row])
            for column in design.matrix.T
        ]
    )
    information = (design.matrix.T * (design.counts * fitted * (1 - fitted))) @ design.matrix
    influence = design.unscale @ np.linalg.solve(information, scores.T)
    clusters, size = scores.shape
    correction = clusters / (clusters - 1) * (group.size - 1) / (group.size - size)
    errors = np.sqrt(correction * (influence**2).sum(axis=1))
    # These are each pattern's parts in each term's variance, if the rows were independent.
    parts = (design.unscale @ np.linalg.solve(information, design.matrix.T)) ** 2
    effective = [
        effective_units(floats(np.bincount(group, part[design.pattern_of_row])))
        for part in parts * (fitted * (1 - fitted))
    ]
    return design.unscale @ floats(fit.params), errors, floats(effective)


def _degrees_of_freedom(effective: float, clusters: int) -> float | None:
    """Return a term's degrees of freedom, or None if it rests on a single cluster.

    A term that rests on a few clusters is as uncertain as a study with that few.
    """
    if effective < _ONE_CLUSTER:
        return None
    return max(effective - 1, 1) if effective < FEWEST_CLUSTERS else clusters - 1


def _term(label: TermLabel, coefficient: float, error: float, df: float | None) -> Term:
    margin = critical_t(df) * error if df else None
    return Term(
        label.factor,
        label.level,
        label.reference,
        coefficient,
        error,
        odds_ratio=_odds(coefficient),
        low=None if margin is None else _odds(coefficient - margin),
        high=None if margin is None else _odds(coefficient + margin),
        p=two_sided_p(coefficient / error, df) if error and df else None,
    )


def _odds(logit: float) -> float | None:
    try:
        return math.exp(logit)
    except OverflowError:
        return None


def _sample_size_notes(clusters: int, rarer: int, terms: int) -> list[str]:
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


def _rare_level_notes(factor: DataColumn, group: NDArray[np.intp]) -> list[str]:
    """Return a note for each level that few clusters hold.

    A level's error comes from the clusters that hold it, however many others there are.
    """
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
