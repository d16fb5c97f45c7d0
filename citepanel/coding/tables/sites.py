"""The tables that count (trial, site) pairs: T6, T7 and T9."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from statistics import median
from typing import Any

import polars as pl

from citepanel.analysis.overlap.scores import scores, sides_of
from citepanel.analysis.sample import ANSWERED, Sample
from citepanel.coding.publishing.allowed_sites import AllowList
from citepanel.coding.tables import layouts
from citepanel.coding.tables.rounding import percent_of, rounded, share, two_places
from citepanel.coding.tables.scope import Scope, groups
from citepanel.coding.tables.table import Listing, Table, heading
from citepanel.tables.figures import Cell, Line, span

_TOP = 10
_OF_SERIES = ["split", "engine", "profile"]
_MOVES = "These figures move with the number of draws. Compare them only at the same number."


def platforms(scope: Scope, allowed: AllowList) -> Table:
    answered, lines, notes = scope.main.where(ANSWERED), list[Line](), ["Engines are pooled."]
    for key, part in groups(answered, ["split"]):
        rows = scope.rows(part)
        pairs = rows.drop_nulls("site").select("trial", "site").n_unique()
        shared = {"of": pairs, "of_prompts": part.trials["prompt_id"].n_unique()}
        shared["unresolved"] = rows["site"].null_count()
        ranked = _ranked(rows.filter(pl.col("site").is_in(allowed.named)))
        lines += [
            key | one | shared | {"percent": percent_of(one["pairs"], pairs)}
            for one in ranked[:_TOP]
        ]
        if tied := sum(one["pairs"] == ranked[_TOP - 1]["pairs"] for one in ranked[_TOP:]):
            where = f" for {key['split']}" if key["split"] else ""
            notes.append(f"Further sites that tie with the last{where}: {tied:,}.")
    rows = scope.rows(answered)
    others = (
        rows.drop_nulls("site")
        .unique(["trial", "site"])
        .filter(~pl.col("site").is_in(allowed.named))
    )
    withheld = others["site"].is_in(list(allowed.labels)).sum()
    left_out = {
        "Pairs of withheld sites, which are not listed": withheld,
        "Pairs of sites that nobody has decided on yet, which are not listed": others.height
        - withheld,
        "Links of unknown site, left out": rows["site"].null_count(),
    }
    notes += [f"{text}: {count:,}." for text, count in left_out.items() if count]
    figures = {
        "(trial, site) pairs": share("pairs", "of"),
        "prompts": share("prompts", "of_prompts"),
    }
    shape = Listing(["rank", "site", "source_type"], figures)
    hits = rows.select("trial", "site")
    return Table(layouts.T6, lines, shape, answered, notes + scope.kept_out(), hits=hits)


def _ranked(rows: pl.DataFrame) -> list[dict[str, Any]]:
    sites = rows.group_by("site").agg(
        pl.col("source_type").mode().min(),
        pairs=pl.col("trial").n_unique(),
        prompts=pl.col("prompt_id").n_unique(),
    )
    ranked = sites.with_columns(rank=pl.col("pairs").rank("min", descending=True))
    return ranked.sort("rank", "prompts", "site", descending=[False, True, False]).to_dicts()


def stability(scope: Scope, pair: tuple[str, str] | None) -> Table:
    """Prompts are compared as `analyse overlap` compares them."""
    figures: dict[str, str | Cell] = {
        "median Jaccard": two_places("median_jaccard"),
        "prompts": lambda line: f"{line['prompts']:,} of {line['prompts'] + line['left_out']:,}",
        "pairs kept": share("kept", "of"),
        "draws": _both("draws"),
        "citations": _both("citations"),
        "unresolved": "unresolved",
    }
    shape = Listing(["engine"], figures)
    if pair is None:
        reasons = list(scope.main.timeline.doubts) or ["It takes two windows."]
        return Table(layouts.T7, [], shape, scope.main, reasons)
    sample = scope.main.in_windows(list(pair))
    lines: list[Line] = [
        key | {"first": pair[0], "second": pair[1]} | _overlap(part, pair)
        for key, part in groups(sample, _OF_SERIES)
    ]
    notes = [
        f"From {pair[0]} to {pair[1]}. A prompt's sites are those of all its draws. It is left out "
        "unless both windows have an answer to it, and one of them cites a site.",
        _MOVES,
    ]
    return Table(layouts.T7, lines, shape, sample, notes + scope.kept_out())


def _both(name: str) -> Cell:
    return lambda line: f"{line[f'first_{name}']:,} and {line[f'second_{name}']:,}"


def _overlap(part: Sample, pair: tuple[str, str]) -> dict[str, object]:
    prompts = sides_of(part, "window", pair, "site")
    compared = [scores(one, of_engines=False) for one in prompts if one.rounds]

    def counts(name: str) -> list[int]:
        return [int(one[name] or 0) for one in compared]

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


def concentration(scope: Scope) -> Table:
    answered, lines = scope.main.where(ANSWERED), list[Line]()
    for key, part in groups(answered, _OF_SERIES):
        pairs = part.citations.drop_nulls("site").unique(["trial", "site"])
        counts = sorted(pairs.group_by("site").len()["len"], reverse=True)
        each = sorted(part.trials.group_by("prompt_id").len()["len"])
        lines.append(
            key
            | {f"sites_for_{level}": _fewest(counts, level * pairs.height) for level in (50, 80)}
            | {"sites": len(counts), "citations": pairs.height, "draws": part.trials.height}
            | {"draws_per_prompt": span(each[0], each[-1])}
            | {"unresolved": part.citations["site"].null_count()}
        )
    figures = {"for 50%": "sites_for_50", "for 80%": "sites_for_80", "of sites": "sites"}
    figures |= {
        heading(name): name for name in ("citations", "draws", "draws_per_prompt", "unresolved")
    }
    notes = [
        "Windows are pooled. A site counts once in a trial. Links of unknown site are left out.",
        _MOVES,
    ]
    return Table(
        layouts.T9, lines, Listing(["engine"], figures), answered, notes + scope.kept_out()
    )


def _fewest(counts: Iterable[int], hundredths: int) -> int | None:
    sums = enumerate(accumulate(counts), 1)
    return next((sites for sites, total in sums if 100 * total >= hundredths), None)
