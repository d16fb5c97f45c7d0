"""Which sites each engine cited for a prompt, where several engines answered it in one window."""

from dataclasses import dataclass

import polars as pl

from citepanel.analysis.sample import ANSWERED, Sample
from citepanel.analysis.stats.universe import Possible, check_size

ROUND = ["window", "prompt_id"]
_PAIR = [*ROUND, "site"]


@dataclass(frozen=True)
class Pairs:
    rounds: pl.DataFrame
    """Each window and prompt that is compared, with its `unit`."""
    cited: pl.DataFrame
    """Each pair that an engine cites. `cited N`, `share N` and `position N` are engine N's."""
    left_out: dict[str, int]
    """Windows and prompts, by reason."""

    def compared_in(self, sample: Sample) -> Sample:
        """Without the windows in which nothing was compared, unless that is all of them."""
        return sample.in_windows(self.rounds["window"].unique().to_list() or sample.windows())

    def within(self, universe: Possible) -> pl.DataFrame:
        sizes = self.rounds.join(universe.pairs.group_by("prompt_id").len(), on="prompt_id")
        check_size(int(sizes["len"].sum()))
        every = self.rounds.join(universe.pairs, on="prompt_id")
        lines = every.join(self.cited.drop("unit"), on=_PAIR, how="left").sort(_PAIR)
        return lines.with_columns(pl.col("^cited .*$").fill_null(False))

    def outside(self, universe: Possible) -> int:
        return self.cited.join(universe.pairs, on=["prompt_id", "site"], how="anti").height


def cited_pairs(sample: Sample, engines: list[str]) -> Pairs:
    """Of one profile. An engine cites a site if any of its draws in the window does."""
    sample = sample.where(pl.col("engine").is_in(engines))
    trial = pl.col("trial")
    maps_only = trial.is_in(sample.places["trial"].implode()) & (pl.col("outcome") == "zero-link")
    usable = ANSWERED & ~maps_only
    every = sample.trials.group_by(*ROUND, "unit").agg(
        *(
            (usable & (pl.col("engine") == one)).sum().alias(f"draws {n}")
            for n, one in enumerate(engines)
        ),
        hidden=sample.is_open_ended.any(),
    )
    answered = every.filter(pl.all_horizontal(pl.col("^draws .*$") > 0))
    # Dropping only the pairs that such a trial leaves open would let the outcome choose them.
    rounds = answered.filter(~pl.col("hidden"))
    links = sample.keyed(sample.citations, *ROUND, "engine").join(rounds, on=ROUND)
    columns = {}
    for n, engine in enumerate(engines):
        own = pl.col("engine") == engine
        columns[f"cited {n}"] = own.any()
        columns[f"share {n}"] = trial.filter(own).n_unique() / pl.col(f"draws {n}").first()
        columns[f"position {n}"] = pl.col("position").filter(own).min()
    left_out = {
        "unanswered": every.height - answered.height,
        "hidden": answered.height - rounds.height,
    }
    return Pairs(
        rounds.select(*ROUND, "unit"), links.group_by(*_PAIR, "unit").agg(**columns), left_out
    )


def left_out_note(pairs: Pairs, profile: str) -> str:
    return (
        f"Prompts compared ({profile}), once for each window: {pairs.rounds.height:,}. Left out: "
        f"{pairs.left_out['unanswered']:,} with no answer, or only Maps places, on an engine, and "
        f"{pairs.left_out['hidden']:,} with a link of unknown site or unread sources."
    )
