"""The overlap of one prompt's two sides."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

import polars as pl

from citepanel.analysis.sample import ANSWERED, PARTLY_READ, Sample

# JOINED: What each draw of a prompt cited on the two sides of a comparison.

LEVELS = ("site", "url")

Draw = frozenset[int]


@dataclass(slots=True)
class Sides:
    """One prompt. Only draws of the same round are set against each other."""

    prompt_id: str
    unit: str
    rounds: list[tuple[list[Draw], list[Draw]]] = field(default_factory=list)
    """One for two windows; one for each window for two engines."""
    trials: list[int] = field(default_factory=list)
    apart: Counter[str] = field(default_factory=Counter)

    def draws(self, side: int) -> list[Draw]:
        return [draw for both in self.rounds for draw in both[side]]


def sides_of(sample: Sample, by: str, names: tuple[str, str], level: str) -> list[Sides]:
    """Every prompt, compared or not. `by` is the column in which the two sides differ."""
    item = pl.col("plain_url" if level == "url" else level)
    links = sample.citations.with_columns(code=item.rank("dense"))
    sets = links.group_by("trial").agg(pl.col("code").drop_nulls(), unknown=item.null_count())
    trials = sample.trials.join(sets, on="trial", how="left", maintain_order="left").select(
        "trial",
        "prompt_id",
        "unit",
        pl.lit("") if by == "window" else pl.col("window"),
        pl.col(by) == names[1],
        ANSWERED,
        "code",
        "unknown",
        partly_read=PARTLY_READ,
        has_places=pl.col("trial").is_in(sample.places["trial"].implode()),
        # Its answers that cite nothing would be all that is left of it, and overlap with nothing.
        is_blind=((pl.col("unknown").sum() > 0) & (pl.col("code").list.len().sum() == 0)).over(
            "engine", "window"
        ),
    )
    prompts: dict[str, Sides] = {}
    rounds: dict[tuple[str, str], tuple[list[tuple[int, Draw, int]], ...]] = {}
    for (
        trial,
        prompt_id,
        unit,
        window,
        side,
        answered,
        codes,
        unknown,
        partly_read,
        places,
        is_blind,
    ) in trials.iter_rows():
        if prompt_id not in prompts:
            prompts[prompt_id] = Sides(prompt_id, unit)
        if not answered:
            continue
        if partly_read:
            # Every site that it does not show would be taken as one that it does not cite.
            prompts[prompt_id].apart["partly_read"] += 1
        elif codes is None and places:
            prompts[prompt_id].apart["maps_only"] += 1
        elif is_blind or (unknown and not codes):
            # Taken as citing nothing, it would overlap with nothing.
            prompts[prompt_id].apart["unreadable"] += 1
        else:
            both = rounds.setdefault((prompt_id, window), ([], []))
            both[side].append((trial, frozenset(codes or ()), unknown or 0))
    for (prompt_id, _), (first, second) in rounds.items():
        if first and second:
            sides = prompts[prompt_id]
            sides.rounds.append(([one[1] for one in first], [one[1] for one in second]))
            sides.trials += [one[0] for one in (*first, *second)]
            sides.apart["unknown_links"] += sum(one[2] for one in (*first, *second))
    return list(prompts.values())


Scores = dict[str, float | None]


class _Round(NamedTuple):
    """The Jaccard of some pairs of draws in one round."""

    total: float
    defined: int
    pairs: int


def jaccard(one: Draw, other: Draw) -> float | None:
    """Two empty sets are neither alike nor unlike."""
    shared = len(one & other)
    either = len(one) + len(other) - shared
    return shared / either if either else None


def scores(sides: Sides, *, of_engines: bool) -> Scores:
    """For engines, A's set is what it cites in at least half of its runs. Any other is a union."""
    first, second = sides.draws(0), sides.draws(1)
    times = Counter(item for draw in first for item in draw)
    in_a = frozenset(item for item, n in times.items() if not of_engines or 2 * n >= len(first))
    in_b = frozenset().union(*second)
    return {
        "a_draws": len(first),
        "b_draws": len(second),
        "a_citations": sum(map(len, first)),
        "b_citations": sum(map(len, second)),
        **_single_draws(sides),
        "in_a": len(in_a),
        "in_b": len(in_b),
        "shared": len(in_a & in_b),
        "either": len(in_a | in_b),
        "jaccard": jaccard(in_a, in_b),
    }


def _single_draws(sides: Sides) -> Scores:
    """`a_matched` is A with B in just the rounds that have A's floor."""
    across = [_jaccards(product(*both)) for both in sides.rounds]
    found = _mean("draws", across)
    for side, name in enumerate("ab"):
        floors = [_jaccards(combinations(both[side], 2)) for both in sides.rounds]
        matched = [own for own, floor in zip(across, floors, strict=True) if floor.defined]
        found |= _mean(f"{name}_floor", floors) | _mean(f"{name}_matched", matched)
    return found


def _jaccards(pairs: Iterable[tuple[Draw, Draw]]) -> _Round:
    every = [jaccard(*pair) for pair in pairs]
    defined = [value for value in every if value is not None]
    return _Round(sum(defined), len(defined), len(every))


def _mean(stem: str, rounds: list[_Round]) -> Scores:
    """Each round counts the same, by the share of its pairs that are defined.

    A window with more draws, or a prompt that mostly cites nothing, would otherwise count for more
    as draws were added.
    """
    rounds = [one for one in rounds if one.pairs]
    weight = sum(one.defined / one.pairs for one in rounds)
    total = sum(one.total / one.pairs for one in rounds)
    return {
        f"{stem}_jaccard": total / weight if weight else None,
        f"{stem}_weight": weight / len(rounds) if rounds else 0.0,
        f"{stem}_undefined": sum(one.pairs - one.defined for one in rounds),
        f"{stem}_pairs": sum(one.defined for one in rounds),
    }
