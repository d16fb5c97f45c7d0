"""What each draw of a prompt cited on the two sides of a comparison, and how far they overlap."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

import polars as pl

from citepanel.analysis.sample import ANSWERED, GROUP, PARTLY_READ, Sample

LEVELS = ("site", "url")

Draw = frozenset[int]
"""The codes of the sites or addresses that one answer cites."""
Scores = dict[str, float | None]


@dataclass(slots=True)
class Sides:
    """The draws of one prompt on both sides. Only draws of the same round are compared."""

    prompt_id: str
    unit: str
    rounds: list[tuple[list[Draw], list[Draw]]] = field(default_factory=list)
    """The two sides' draws. Two windows make one round, and others one for each window."""
    trials: list[int] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """The answers and links that are not compared, counted by reason."""

    def draws(self, side: int) -> list[Draw]:
        return [draw for both in self.rounds for draw in both[side]]


class _RoundScores(NamedTuple):
    """The sum of the Jaccard indices in one round, and how many of its pairs have one."""

    total: float
    defined: int
    pairs: int


def sides_of(sample: Sample, by: str, names: tuple[str, str], level: str) -> list[Sides]:
    """Collects the draws of every prompt, compared or not. The sides differ in the column `by`."""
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
        # If an engine has only unknown links in a window, its answers that cite nothing would be
        # all that is compared, and would overlap with nothing.
        has_no_known_link=(
            (pl.col("unknown").sum() > 0) & (pl.col("code").list.len().sum() == 0)
        ).over(GROUP),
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
        has_no_known_link,
    ) in trials.iter_rows():
        if prompt_id not in prompts:
            prompts[prompt_id] = Sides(prompt_id, unit)
        if not answered:
            continue
        if partly_read:
            # Every site that it does not show would be taken as one that it does not cite.
            prompts[prompt_id].left_out["partly_read"] += 1
        elif codes is None and places:
            prompts[prompt_id].left_out["maps_only"] += 1
        elif has_no_known_link or (unknown and not codes):
            # Taken as citing nothing, it would overlap with nothing.
            prompts[prompt_id].left_out["unreadable"] += 1
        else:
            both = rounds.setdefault((prompt_id, window), ([], []))
            both[side].append((trial, frozenset(codes or ()), unknown or 0))
    for (prompt_id, _), (first, second) in rounds.items():
        if first and second:
            sides = prompts[prompt_id]
            sides.rounds.append(([draw for _, draw, _ in first], [draw for _, draw, _ in second]))
            sides.trials += [trial for trial, _, _ in (*first, *second)]
            sides.left_out["unknown_links"] += sum(unknown for _, _, unknown in (*first, *second))
    return list(prompts.values())


def jaccard(first: Draw, second: Draw) -> float | None:
    """Returns the share of all items that both sets have, or None if both are empty."""
    shared = len(first & second)
    either = len(first) + len(second) - shared
    return shared / either if either else None


def scores(sides: Sides, *, of_engines: bool) -> Scores:
    """Scores the overlap of one prompt.

    A side's set is all that its runs cite. Between engines, A's set is only what it cites in at
    least half of its runs.
    """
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
    """Scores pairs of single draws. `a_matched` is A with B in the rounds that have A's floor."""
    across = [_jaccards(product(*both)) for both in sides.rounds]
    found = _mean("draws", across)
    for side, name in enumerate("ab"):
        floors = [_jaccards(combinations(both[side], 2)) for both in sides.rounds]
        matched = [own for own, floor in zip(across, floors, strict=True) if floor.defined]
        found |= _mean(f"{name}_floor", floors) | _mean(f"{name}_matched", matched)
    return found


def _jaccards(pairs: Iterable[tuple[Draw, Draw]]) -> _RoundScores:
    every = [jaccard(*pair) for pair in pairs]
    defined = [value for value in every if value is not None]
    return _RoundScores(sum(defined), len(defined), len(every))


def _mean(stem: str, rounds: list[_RoundScores]) -> Scores:
    """Averages the rounds, each weighted by the share of its pairs that are defined.

    A window with more draws, or a prompt that mostly cites nothing, would otherwise count for more
    as draws were added.
    """
    rounds = [scored for scored in rounds if scored.pairs]
    weight = sum(scored.defined / scored.pairs for scored in rounds)
    total = sum(scored.total / scored.pairs for scored in rounds)
    return {
        f"{stem}_jaccard": total / weight if weight else None,
        f"{stem}_weight": weight / len(rounds) if rounds else 0.0,
        f"{stem}_undefined": sum(scored.pairs - scored.defined for scored in rounds),
        f"{stem}_pairs": sum(scored.defined for scored in rounds),
    }
