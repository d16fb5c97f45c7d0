"""The overlap of one prompt's two sides."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations, product

from citepanel.analysis.overlap.draws import Draw, Sides

Scores = dict[str, float | None]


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
        **_mean("draws", (pair for a, b in sides.rounds for pair in product(a, b))),
        **_mean("a_floor", (pair for a, _ in sides.rounds for pair in combinations(a, 2))),
        **_mean("b_floor", (pair for _, b in sides.rounds for pair in combinations(b, 2))),
        "in_a": len(in_a),
        "in_b": len(in_b),
        "shared": len(in_a & in_b),
        "either": len(in_a | in_b),
        "jaccard": jaccard(in_a, in_b),
    }


def _mean(stem: str, pairs: Iterable[tuple[Draw, Draw]]) -> Scores:
    """The weight is the share of pairs that are defined.

    A prompt that mostly cites nothing would otherwise count for more as draws were added.
    """
    every = [jaccard(*pair) for pair in pairs]
    defined = [value for value in every if value is not None]
    return {
        f"{stem}_jaccard": sum(defined) / len(defined) if defined else None,
        f"{stem}_weight": len(defined) / len(every) if every else 0.0,
        f"{stem}_undefined": len(every) - len(defined),
        f"{stem}_pairs": len(defined),
    }
