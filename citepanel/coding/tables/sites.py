"""The tables that count (trial, site) pairs: T6, T7 and T9."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate
from operator import itemgetter
from statistics import median
from typing import Any

import polars as pl

from citepanel.analysis.overlap.scores import Sides, scores, sides_of
from citepanel.analysis.sample import ANSWERED, EACH_CITATION, EACH_PROMPT, SERIES, Sample
from citepanel.coding.anonymity.allowed_sites import AllowList
from citepanel.coding.tables import specs
from citepanel.coding.tables.rounding import percent_of, rounded
from citepanel.coding.tables.scope import (
    TableScope,
    groups,
    paper_table,
    partly_read_notes,
    profile_notes,
)
from citepanel.tables.figures import TableLine, span
from citepanel.tables.table import Table
from citepanel.tables.traces import Count, Trace, tracer, tracers

_TOP = 10
_SERIES_KEYS = ["split", *SERIES]
_SERIES_KEY = itemgetter(*_SERIES_KEYS)
_EACH_SITE = Count(
    among=pl.col("site").is_not_null(), unit="site", label=pl.col("site"), each=["site"]
)
_EACH_PAIR = replace(_EACH_SITE, unit="citation", each=["trial", "site"])
_UNRESOLVED = replace(EACH_CITATION, among=pl.col("site").is_null())
_DRAWS_NOTE = "These figures move with the number of draws. Compare them only at the same number."


def platforms(scope: TableScope, allowed: AllowList) -> Table:
    """Makes T6, which ranks the most-cited of the sites that may be named."""
    answered, lines, notes = scope.main.where(ANSWERED), list[TableLine](), ["Engines are pooled."]
    for key, part in groups(answered, ["split"]):
        citations = scope.citations(part)
        pairs = citations.drop_nulls("site").select("trial", "site").n_unique()
        shared = {"of": pairs, "of_prompts": part.trials["prompt_id"].n_unique()}
        shared["unresolved"] = citations["site"].null_count()
        ranked = _ranked(citations.filter(pl.col("site").is_in(allowed.named)))
        lines += [
            key | site | shared | {"percent": percent_of(site["pairs"], pairs)}
            for site in ranked[:_TOP]
        ]
        if tied := sum(site["pairs"] == ranked[_TOP - 1]["pairs"] for site in ranked[_TOP:]):
            where = f" for {key['split']}" if key["split"] else ""
            notes.append(f"Further sites that tie with the last{where}: {tied:,}.")
    citations = scope.citations(answered)
    every_pair = citations.select("trial", "site").drop_nulls().unique()
    unnamed = every_pair.filter(~pl.col("site").is_in(allowed.named))["site"]
    withheld = int(unnamed.is_in(list(allowed.labels)).sum())
    undecided = len(unnamed) - withheld
    left_out = {
        "Pairs of withheld sites, which are not listed": withheld,
        "Pairs of sites that nobody has decided on yet, which are not listed": undecided,
        "Links of unknown site, left out": citations["site"].null_count(),
    }
    notes += [f"{text}: {count:,}." for text, count in left_out.items() if count]
    notes += scope.exploratory_notes() + partly_read_notes(answered) + profile_notes(answered)
    traced = {
        "pairs": tracer(citations, ["split"], _EACH_PAIR, share_of="site"),
        "prompts": tracer(answered.trials, ["split"], EACH_PROMPT, hits=every_pair),
    }
    return paper_table(specs.T6, lines, answered, notes, traced)


def _ranked(citations: pl.DataFrame) -> list[dict[str, Any]]:
    sites = citations.group_by("site").agg(
        pl.col("source_type").mode().min(),
        pairs=pl.col("trial").n_unique(),
        prompts=pl.col("prompt_id").n_unique(),
    )
    ranked = sites.with_columns(rank=pl.col("pairs").rank("min", descending=True))
    return ranked.sort("rank", "prompts", "site", descending=[False, True, False]).to_dicts()


def stability(scope: TableScope, pair: tuple[str, str] | None) -> Table:
    """Makes T7, which compares two windows' sites for each prompt, as `analyse overlap` does."""
    if pair is None:
        notes = list(scope.main.timeline.objections) or ["It takes two windows."]
        notes += partly_read_notes(scope.main, "are left out")
        return paper_table(specs.T7, [], scope.main, notes)
    sample = scope.main.in_windows(list(pair))
    lines, compared = list[TableLine](), {}
    for key, part in groups(sample, _SERIES_KEYS):
        prompts = compared[_SERIES_KEY(key)] = sides_of(part, "window", pair, "site")
        lines.append(key | {"first": pair[0], "second": pair[1]} | _overlap(part, prompts))
    notes = [
        f"From {pair[0]} to {pair[1]}. A prompt's sites are those of all its draws. It is left out "
        "unless both windows have an answer to it, and one of them cites a site.",
        _DRAWS_NOTE,
    ]
    notes += scope.exploratory_notes() + partly_read_notes(sample, "are left out")
    citations = scope.citations(sample)

    def kept(line: TableLine) -> Trace:
        trials = [trial for sides in compared[_SERIES_KEY(line)] for trial in sides.trials]
        pairs, windows = ["prompt_id", "site"], pl.col("window")
        links = citations.filter(pl.col("trial").is_in(trials))
        links = links.filter((windows == pair[0]).any().over(pairs))
        return replace(_EACH_PAIR, hit=windows == pair[1], each=pairs).trace(links)

    traced = {
        "median_jaccard": lambda line: _median_trace(compared[_SERIES_KEY(line)]),
        "kept": kept,
        "unresolved": tracer(citations, _SERIES_KEYS, _UNRESOLVED),
    }
    return paper_table(specs.T7, lines, sample, notes, traced)


def _median_trace(prompts: list[Sides]) -> Trace:
    things = [
        (sides.trials, scores(sides, of_engines=False)["jaccard"])
        for sides in prompts
        if sides.rounds
    ]
    schema = pl.Schema({"trial": pl.List(pl.UInt32), "value": pl.Float64()})
    return Trace(pl.DataFrame(things, schema, orient="row").drop_nulls(), "prompt", "median")


def _overlap(part: Sample, prompts: list[Sides]) -> dict[str, object]:
    compared = [scores(sides, of_engines=False) for sides in prompts if sides.rounds]

    def counts(name: str) -> list[int]:
        return [int(prompt[name] or 0) for prompt in compared]

    sizes = zip(counts("shared"), counts("either"), strict=True)
    jaccards = [Fraction(shared, either) for shared, either in sizes if either]
    kept, whole = sum(counts("shared")), sum(counts("in_a"))
    return {
        "prompts": len(jaccards),
        "left_out": len(prompts) - len(jaccards),
        "median_jaccard": rounded(median(jaccards) if jaccards else None, 2),
        "kept": kept,
        "of": whole,
        "percent": percent_of(kept, whole),
        "unresolved": part.citations["site"].null_count(),
        "first_draws": sum(counts("a_draws")),
        "second_draws": sum(counts("b_draws")),
        "first_citations": sum(counts("a_citations")),
        "second_citations": sum(counts("b_citations")),
    }


def concentration(scope: TableScope) -> Table:
    """Makes T9, which says how few sites account for most of the citations."""
    answered, lines = scope.main.where(ANSWERED), list[TableLine]()
    for key, part in groups(answered, _SERIES_KEYS):
        pairs = part.citations.drop_nulls("site").unique(["trial", "site"])
        sizes = sorted(pairs.group_by("site").len()["len"], reverse=True)
        draws = sorted(part.trials.group_by("prompt_id").len()["len"])
        lines.append(
            key
            | {f"sites_for_{level}": _fewest(sizes, level * pairs.height) for level in (50, 80)}
            | {"sites": len(sizes), "citations": pairs.height, "draws": part.trials.height}
            | {"draws_per_prompt": span(draws[0], draws[-1])}
            | {"unresolved": part.citations["site"].null_count()}
        )
    notes = [
        "Windows are pooled. A site counts once in a trial. Links of unknown site are left out.",
        _DRAWS_NOTE,
    ]
    notes += scope.exploratory_notes() + partly_read_notes(answered)
    counts = {"sites": _EACH_SITE, "citations": _EACH_PAIR, "unresolved": _UNRESOLVED}
    traced = tracers(scope.citations(answered), _SERIES_KEYS, **counts)
    traced["draws"] = tracer(answered.trials, _SERIES_KEYS)

    def leading(column: str, line: TableLine) -> Trace:
        sites = traced["sites"](line).things
        in_order = sites.sort(pl.col("trial").list.len(), "label", descending=[True, False])
        return Trace(in_order.head(line[column]), "site")

    traced |= {column: partial(leading, column) for column in ("sites_for_50", "sites_for_80")}
    return paper_table(specs.T9, lines, answered, notes, traced)


def _fewest(counts: Iterable[int], hundredths: int) -> int | None:
    """Counts the leading sites that it takes to reach a total, given in hundredths of a pair."""
    sums = enumerate(accumulate(counts), 1)
    return next((sites for sites, total in sums if 100 * total >= hundredths), None)
