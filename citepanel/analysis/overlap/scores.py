"""The overlap of one prompt's two sides."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations, product
from typing import NamedTuple

from citepanel.analysis.overlap.draws import Draw, Sides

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
