"""What each draw of a prompt cited on the two sides of a comparison."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from citepanel.analysis.sample import ANSWERED, PARTLY_READ, Sample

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
