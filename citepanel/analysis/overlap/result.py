"""The overlap of two engines or two windows, for each profile."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from capture.errors import InputError
from citepanel.analysis.choosing import spelling_in
from citepanel.analysis.conditions import result_of, scope_of, stated
from citepanel.analysis.overlap.draws import LEVELS, sides_of
from citepanel.analysis.overlap.scores import scores
from citepanel.analysis.overlap.tables import ALL, BY_PROMPT, OVERLAP
from citepanel.analysis.panel_columns import PanelColumn
from citepanel.analysis.rates import interval_note
from citepanel.analysis.sample import Sample
from citepanel.results.figures import Line
from citepanel.results.layouts import Result
from citepanel.statistics.rates import (
    UNDEFINED,
    Interval,
    mean_interval,
    median_interval,
    rate_interval,
)

_APART = ("maps_only", "unreadable", "unknown_links")
_SUMMED = ("a_draws", "b_draws", "a_citations", "b_citations", "draws_pairs", "draws_undefined")
_SUMMED_SETS = ("in_a", "in_b", "shared", "either")


@dataclass(frozen=True, slots=True)
class Pair:
    by: str
    """`engine` or `window`."""
    names: tuple[str, str]


def pair_of(sample: Sample, first: str, second: str) -> Pair:
    for by in ("window", "engine"):
        one, other = (spelling_in(sample.values(by), name) for name in (first, second))
        if one and one == other:
            raise InputError(
                f"{one} is named twice. Give two engines or two windows: "
                "the overlap of each with itself is shown beside theirs."
            )
        if one and other:
            return Pair(by, (one, other))
    raise InputError(
        f"{first} and {second} are not two engines, nor two windows, with trials here. "
        f"Engines: {', '.join(sample.values('engine'))}. Windows: {', '.join(sample.windows())}."
    )


def overlap(sample: Sample, pair: Pair, split: PanelColumn | None = None) -> Result:
    sample = sample.where(pl.col(pair.by).is_in(pair.names))
    summaries: list[Line] = []
    by_prompt = []
    for part in _parts(sample, pair):
        scope = scope_of(part) | dict(zip("ab", pair.names, strict=True))
        for level in LEVELS:
            lines = _prompt_lines(part, pair, level, split)
            groups = [(ALL, lines)]
            if split:
                groups += [
                    (one["split"][0], one) for one in lines.sort("split").partition_by("split")
                ]
            named = scope | {"level": level}
            summaries += [named | {"split": name} | _summary(own, pair) for name, own in groups]
            cells = {name: pl.lit(cell, pl.String) for name, cell in named.items()}
            by_prompt.append(part.with_prompts(lines).with_columns(**cells))
    if not by_prompt:
        both = "engine and profile" if pair.by == "window" else "profile"
        raise InputError(
            f"{' and '.join(pair.names)} have no {both} in common, and so nothing to compare. "
            "See `citepanel status`."
        )
    return result_of(
        sample,
        [stated(sample, OVERLAP, summaries), stated(sample, BY_PROMPT, pl.concat(by_prompt))],
        headline=dict(zip("ab", pair.names, strict=True)) | {"by": split and split.name},
        findings=[f"A is {pair.names[0]}, and B is {pair.names[1]}."],
        notes=_notes(sample, pair, summaries),
        warnings=[*(split.warnings if split else ()), *_doubts(summaries)],
    )


def _parts(sample: Sample, pair: Pair) -> list[Sample]:
    """Those of each profile, and for windows of each engine, that have both sides."""
    profiles = (sample.where(profile=name) for name in sample.values("profile"))
    parts = sample.series() if pair.by == "window" else profiles
    return [part for part in parts if len(part.values(pair.by)) == 2]


def _prompt_lines(
    sample: Sample, pair: Pair, level: str, split: PanelColumn | None
) -> pl.DataFrame:
    ids = dict(sample.trials.select("trial", "attempt_id").iter_rows())
    lines = [
        {"prompt_id": sides.prompt_id, "unit": sides.unit, "compared": bool(sides.rounds)}
        | scores(sides, of_engines=pair.by == "engine")
        | {name: sides.apart[name] for name in _APART}
        | {"attempt_ids": " ".join(ids[trial] for trial in sides.trials)}
        for sides in sides_of(sample, pair.by, pair.names, level)
    ]
    shares = {name: pl.Float64 for name in lines[0] if name.endswith("jaccard")}
    return pl.DataFrame(lines, schema_overrides=shares).with_columns(
        split=split.of_trial if split else pl.lit(ALL),
        recall=(pl.col("shared") / pl.col("in_b")).fill_nan(None),
        precision=(pl.col("shared") / pl.col("in_a")).fill_nan(None),
    )


def _summary(lines: pl.DataFrame, pair: Pair) -> dict[str, object]:
    compared = lines.filter("compared")
    found: dict[str, object] = {"prompts": compared.height}
    found["not_compared"] = lines.height - compared.height
    found |= lines.select(pl.col(*_SUMMED, *_SUMMED_SETS, *_APART).sum()).row(0, named=True)
    for stem in ("draws", "a_floor", "b_floor"):
        score, weight = pl.col(f"{stem}_jaccard"), pl.col(f"{stem}_weight")
        units = compared.group_by("unit").agg(total=(score * weight).sum(), weight=weight.sum())
        found |= _columns(mean_interval(units["total"], units["weight"]), stem, f"{stem}_jaccard")
        found[f"{stem}_prompts"] = compared[f"{stem}_jaccard"].count()
    units = compared.group_by("unit").agg(pl.col(_SUMMED_SETS).sum())
    wholes = {"jaccard": "either", "recall": "in_b", "precision": "in_a", "kept": "in_a"}
    for stem, whole in wholes.items():
        applies = stem == "jaccard" or (stem == "kept") == (pair.by == "window")
        interval = rate_interval(units["shared"], units[whole]) if applies else UNDEFINED
        found |= _columns(interval, stem, f"{stem}_rate")
    defined = compared["jaccard"].drop_nulls()
    found |= _columns(median_interval(defined), "median", "median_jaccard")
    return found | {"mean_jaccard": defined.mean(), "undefined": compared.height - len(defined)}


def _columns(interval: Interval, stem: str, name: str) -> dict[str, float | None]:
    return {name: interval.estimate, f"{stem}_low": interval.low, f"{stem}_high": interval.high}


def _notes(sample: Sample, pair: Pair, summaries: list[Line]) -> Iterator[str]:
    if pair.by == "engine" and len(sample.windows()) > 1:
        yield "The windows are pooled, and draws are paired only within a window."
    yield (
        "Single draws are the headline: the other figures move with the number of draws. "
        "A with A is the noise floor, or how far one side agrees with itself within a window."
    )
    if not any(line["a_floor_prompts"] and line["b_floor_prompts"] for line in summaries):
        yield "A noise floor needs two answers to a prompt in one window: `run --draws 2`."
    yield interval_note(sample.unit)


def _doubts(summaries: list[Line]) -> Iterator[str]:
    if not any(line["prompts"] for line in summaries):
        yield "No prompt has an answer to compare on both sides."
    for level in LEVELS:
        own = (line for line in summaries if (line["level"], line["split"]) == (level, ALL))
        if links := sum(line["unknown_links"] for line in own):
            yield (
                f"By {level}, links left out as unknown: {links:,}. "
                "Some may be shared, so the overlap may be understated."
            )
