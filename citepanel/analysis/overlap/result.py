"""The overlap of two engines, windows or markets, in tables and in words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from capture.errors import InputError
from citepanel.analysis.conditions import (
    JOINER,
    condition_warnings,
    on_series,
    result_of,
    scope_of,
    table_with_conditions,
)
from citepanel.analysis.overlap.scores import LEVELS, Sides, scores, sides_of
from citepanel.analysis.overlap.tables import BY_PROMPT, LEFT_OUT, MEANS, OVERLAP
from citepanel.analysis.panel_columns import PanelColumn
from citepanel.analysis.rates import interval_note
from citepanel.analysis.sample import GROUP, NOT_SET, SERIES, Sample
from citepanel.analysis.selection import spelling_in
from citepanel.statistics.rates import (
    UNDEFINED,
    Interval,
    mean_interval,
    median_interval,
    rate_interval,
)
from citepanel.tables.figures import TableLine, counted, decimal, estimate
from citepanel.tables.table import ALL, AnalysisResult, Table
from citepanel.tables.traces import Trace, of_line

_SUMMED = ("a_draws", "b_draws", "a_citations", "b_citations", "draws_pairs", "draws_undefined")
_SUMMED_SETS = ("in_a", "in_b", "shared", "either")


@dataclass(frozen=True, slots=True)
class Pair:
    """The two engines, windows or markets to compare."""

    by: str
    """The column in which the two sides differ: `engine`, `window` or `profile`."""
    names: tuple[str, str]

    @property
    def within(self) -> list[str]:
        """The columns for each of whose values the pair is compared by itself."""
        return [column for column in SERIES if column != self.by]


@dataclass(frozen=True)
class _Comparison:
    """One pair, compared at one level within one part of the sample."""

    summaries: list[TableLine]
    """The lines of the table `overlap`: one for all prompts, and one for each value of `--by`."""
    prompts: pl.DataFrame
    scored: pl.LazyFrame
    """Each compared prompt's scores and trials, with the columns that name its summary."""


def pair_of(sample: Sample, first: str, second: str) -> Pair:
    """Finds what two names mean. A name may say what it is, as in `profile:us`."""
    pairs = []
    for by in GROUP:
        known = sample.values(by)
        a, b = (spelling_in(known, name.removeprefix(f"{by}:")) for name in (first, second))
        pairs += [Pair(by, (a, b))] if a and b else []
    if not pairs:
        choices = [f"{by.title()}s: {', '.join(sample.values(by))}." for by in GROUP]
        raise InputError(
            f"{first} and {second} are not two engines, nor two windows, nor two profiles, with "
            f"trials here. {' '.join([*choices, *sample.warnings])}"
        )
    a, b = pairs[0].names
    if a == b:
        raise InputError(
            f"{a} is named twice. Give two engines, two windows or two profiles: "
            "the overlap of each with itself is shown beside theirs."
        )
    if len(pairs) > 1:
        raise InputError(
            f"{a} and {b} are both {' and '.join(f'{pair.by}s' for pair in pairs)} here. Say "
            f"which to compare, as in {pairs[-1].by}:{a} {pairs[-1].by}:{b}."
        )
    return pairs[0]


def overlap(sample: Sample, pair: Pair, split: PanelColumn | None = None) -> AnalysisResult:
    sample = sample.where(pl.col(pair.by).is_in(pair.names))
    parts, one_sided = _parts(sample, pair)
    if not parts:
        both = " and ".join(pair.within)
        raise InputError(
            f"{' and '.join(pair.names)} have no {both} in common, and so nothing to compare. "
            + " ".join([*one_sided, "See `citepanel status`."])
        )
    comparisons = [_compare(part, pair, level, split) for part in parts for level in LEVELS]
    summaries = [summary for comparison in comparisons for summary in comparison.summaries]
    by_prompt = pl.concat(comparison.prompts for comparison in comparisons)
    return result_of(
        sample,
        [_overlap_table(sample, comparisons), table_with_conditions(sample, BY_PROMPT, by_prompt)],
        headline=dict(zip("ab", pair.names, strict=True)) | {"by": split and split.name},
        findings=[f"A is {pair.names[0]}, and B is {pair.names[1]}.", *_findings(summaries)],
        notes=_notes(summaries, sample.unit, pair),
        warnings=[
            *(split.warnings if split else ()),
            *one_sided,
            *_unlike_conditions(sample, pair),
            *_warnings(summaries),
        ],
    )


def overlap_table(sample: Sample, asked: Iterable[tuple[Sample, Pair]]) -> Table:
    """Puts the overlap of several pairs in one table. A pair with nothing in common has no line."""
    comparisons = [
        _compare(part, pair, level, None)
        for trials, pair in asked
        for part in _parts(trials.where(pl.col(pair.by).is_in(pair.names)), pair)[0]
        for level in LEVELS
    ]
    return _overlap_table(sample, comparisons)


def _compare(part: Sample, pair: Pair, level: str, split: PanelColumn | None) -> _Comparison:
    prompts = sides_of(part, pair.by, pair.names, level)
    named = _scope(part, prompts) | dict(zip("ab", pair.names, strict=True)) | {"level": level}
    lines = _prompt_lines(part, prompts, pair, split)
    groups = [(ALL, lines)]
    if split:
        groups += sorted((group["split"][0], group) for group in lines.partition_by("split"))
    cells = {name: pl.lit(cell, pl.String) for name, cell in named.items()}
    return _Comparison(
        [named | {"split": name} | _summary(group, pair) for name, group in groups],
        part.with_prompts(lines).with_columns(**cells),
        pl.concat(
            group.lazy()
            .filter("compared")
            .select("trial", pl.col("^.*_(jaccard|weight)$").cast(pl.Float64))
            .with_columns(**cells, split=pl.lit(name))
            for name, group in groups
        ),
    )


def _overlap_table(sample: Sample, comparisons: list[_Comparison]) -> Table:
    if not comparisons:
        return table_with_conditions(sample, OVERLAP, [])
    summaries = [summary for comparison in comparisons for summary in comparison.summaries]
    scored = pl.concat(comparison.scored for comparison in comparisons)

    def trace(stem: str, line: TableLine) -> Trace:
        prompts = of_line(scored, [*GROUP, "a", "b", "level", "split"], line)
        values = prompts.select("trial", value=f"{stem}_jaccard", weight=f"{stem}_weight")
        return Trace(values.drop_nulls("value").collect(), "prompt")

    traced = {f"{stem}_jaccard": partial(trace, stem) for stem in MEANS}
    return table_with_conditions(sample, OVERLAP, summaries, traced)


def _parts(sample: Sample, pair: Pair) -> tuple[list[Sample], list[str]]:
    """Splits the sample into the parts to compare, and warns of any that has only one side."""
    parts, warnings = [], []
    for trials in sample.trials.partition_by(pair.within, maintain_order=True):
        part = replace(sample, trials=trials)
        scope = scope_of(part)
        if pair.by == "profile" and scope["market"] == NOT_SET:
            warnings.append(f"{scope['engine']} is left out, since it cannot be told a market.")
        elif len(part.values(pair.by)) == 2:
            parts.append(part)
        else:
            lacking = next(name for name in pair.names if name != scope[pair.by])
            warnings.append(
                f"The trials of {scope['engine']} ({scope['profile']}) in {scope['window']} are "
                f"left out, since {lacking} has none to compare with them."
            )
    return parts, warnings


def _scope(part: Sample, prompts: list[Sides]) -> dict[str, str | None]:
    """Returns the part's scope, without the windows in which nothing was compared."""
    compared = [trial for sides in prompts for trial in sides.trials]
    return scope_of(part.where(pl.col("trial").is_in(compared)) if compared else part)


def _split_names(split: PanelColumn | None) -> pl.Expr:
    if split is None:
        return pl.lit(ALL)
    cell = split.of_trial
    is_taken = cell.str.to_lowercase() == ALL
    return pl.when(is_taken).then(pl.lit(f"{split.name}=") + cell).otherwise(cell)


def _prompt_lines(
    sample: Sample, prompts: list[Sides], pair: Pair, split: PanelColumn | None
) -> pl.DataFrame:
    ids = dict(sample.trials.select("trial", "attempt_id").iter_rows())
    lines = [
        {"prompt_id": sides.prompt_id, "unit": sides.unit, "compared": bool(sides.rounds)}
        | scores(sides, of_engines=pair.by == "engine")
        | {name: sides.left_out[name] for name in LEFT_OUT}
        | {"attempt_ids": " ".join(ids[trial] for trial in sides.trials)}
        | {"trial": sides.trials}
        for sides in prompts
    ]
    shares = {name: pl.Float64 for name in lines[0] if name.endswith("jaccard")}
    return pl.DataFrame(
        lines, schema_overrides={**shares, "trial": pl.List(pl.UInt32)}
    ).with_columns(
        split=_split_names(split),
        recall=(pl.col("shared") / pl.col("in_b")).fill_nan(None),
        precision=(pl.col("shared") / pl.col("in_a")).fill_nan(None),
    )


def _summary(lines: pl.DataFrame, pair: Pair) -> dict[str, object]:
    compared = lines.filter("compared")
    found: dict[str, object] = {"prompts": compared.height}
    found["not_compared"] = lines.height - compared.height
    found |= lines.select(pl.col(*_SUMMED, *_SUMMED_SETS, *LEFT_OUT).sum()).row(0, named=True)
    # A sum of floats depends on their order, so the units must come in the same one each time.
    by_unit = compared.group_by("unit", maintain_order=True)
    for stem in MEANS:
        score, weight = pl.col(f"{stem}_jaccard"), pl.col(f"{stem}_weight")
        units = by_unit.agg(total=(score * weight).sum(), weight=weight.sum())
        found |= _interval_cells(
            mean_interval(units["total"], units["weight"]), stem, f"{stem}_jaccard"
        )
        found[f"{stem}_prompts"] = compared[f"{stem}_jaccard"].count()
    units = by_unit.agg(pl.col(_SUMMED_SETS).sum())
    wholes = {"jaccard": "either", "recall": "in_b", "precision": "in_a", "kept": "in_a"}
    for stem, whole in wholes.items():
        applies = stem == "jaccard" or (stem == "kept") == (pair.by != "engine")
        interval = rate_interval(units["shared"], units[whole]) if applies else UNDEFINED
        found |= _interval_cells(interval, stem, f"{stem}_rate")
    defined, of_units = compared.drop_nulls("jaccard").select("jaccard", "unit")
    found |= _interval_cells(
        median_interval(defined, of_units.rank("dense")), "median", "median_jaccard"
    )
    return found | {"mean_jaccard": defined.mean(), "undefined": compared.height - len(defined)}


def _interval_cells(interval: Interval, stem: str, name: str) -> dict[str, float | None]:
    return {name: interval.estimate, f"{stem}_low": interval.low, f"{stem}_high": interval.high}


def _findings(summaries: list[TableLine]) -> Iterator[str]:
    for line in _all_prompts(summaries, "site"):
        if count := line["draws_prompts"]:
            yield (
                f"{on_series(line)}, the sites cited by one draw of A and one of B overlap by "
                f"{estimate('draws_jaccard', decimal, 'draws')(line)}. That is the mean Jaccard "
                f"index over {counted(count, 'prompt')}."
                f"{_floor_sentence(line, 'a')}{_floor_sentence(line, 'b')}"
            )


def _floor_sentence(line: TableLine, side: str) -> str:
    floor, matched = line[f"{side}_floor_jaccard"], line[f"{side}_matched_jaccard"]
    if floor is None:
        return ""
    sentence = f" Two draws of {side.upper()} overlap by {decimal(floor)}"
    if decimal(matched) == decimal(line["draws_jaccard"]):
        return f"{sentence}."
    return f"{sentence}, against {decimal(matched)} for A and B on the same prompts."


def _notes(summaries: list[TableLine], unit: str, pair: Pair) -> Iterator[str]:
    if pair.by != "window" and any(JOINER in line["window"] for line in summaries):
        sets = "G and S" if pair.by == "engine" else "of the two markets"
        yield (
            f"Draws are paired only within a window. The sets {sets} are made from the runs of "
            "all windows."
        )
    yield (
        "The Jaccard index is 0 if two sides share no source, and 1 if they share all. Quote the "
        "figure for single draws, since the others change with the number of draws. A with A is "
        "the noise floor: how far one side agrees with itself within a window."
    )
    if not any(line["a_floor_prompts"] and line["b_floor_prompts"] for line in summaries):
        yield (
            "A noise floor needs two answers to a prompt in one window. Collect them with "
            "`citepanel run --draws 2`."
        )
    yield interval_note(unit)


def _unlike_conditions(sample: Sample, pair: Pair) -> Iterable[str]:
    """Warns of whatever else sets two markets apart, such as an account that only one has."""
    if pair.by != "profile":
        return ()
    alike = dict.fromkeys(("profile", "market", "language"), pl.lit(""))
    return condition_warnings(replace(sample, trials=sample.trials.with_columns(**alike)))


def _warnings(summaries: list[TableLine]) -> Iterator[str]:
    for line in _all_prompts(summaries, "site"):
        if not line["prompts"]:
            yield f"{on_series(line)}, no prompt has an answer to compare on both sides."
        elif not line["draws_prompts"]:
            yield f"{on_series(line)}, neither side cites a site, so the overlap is undefined."
    if unread := sum(line["partly_read"] for line in _all_prompts(summaries, "site")):
        yield (
            f"The overlap leaves out {counted(unread, 'answer')} whose sources may not all have "
            "been read."
        )
    for level in LEVELS:
        links, answers = (
            sum(line[name] for line in _all_prompts(summaries, level))
            for name in ("unknown_links", "unreadable")
        )
        if links or answers:
            yield (
                f"The overlap by {level} leaves out {counted(links, 'unknown link')}, and "
                f"{counted(answers, 'answer')} with no known link. With them, it could be higher "
                "or lower."
            )


def _all_prompts(summaries: list[TableLine], level: str) -> list[TableLine]:
    return [line for line in summaries if (line["level"], line["split"]) == (level, ALL)]
