"""Which trials each table is made from, and how they are split."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from capture.study.subpanels import matcher
from citepanel.analysis.sample import Sample
from citepanel.coding.coded import Coded
from citepanel.coding.prompt_columns import prompt_column
from citepanel.tables.figures import some
from extractors.outcomes import Engine

_OF_TRIALS = ("window", "engine", "profile", "prompt_id", "split", "arm", "intent")


@dataclass(frozen=True)
class Scope:
    coded: Coded
    every: Sample
    """Its trials also have `split`, `arm` and `intent`."""
    main: Sample
    exploratory: Sample
    main_arms: Sample
    """Of every engine."""
    split_name: str | None
    splits: dict[str, str]
    """Each prompt's, for the whole study, since a round may be of other windows."""
    warnings: list[str]

    def rows(self, sample: Sample) -> pl.DataFrame:
        return sample.keyed(self.coded.every_row, *_OF_TRIALS)

    def kept_out(self) -> list[str]:
        """The note for a table that leaves out what is exploratory."""
        count = self.exploratory.trials.height
        return [f"Exploratory trials are left out: {count:,}. They are in T10."] if count else []


def scope_of(coded: Coded, by: str | None) -> Scope:
    whole = replace(coded, sample=coded.whole)
    arm, intent = (prompt_column(whole, name) for name in ("arm", "intent"))
    split = prompt_column(whole, by, needed=True) if by else None
    trials = coded.sample.trials.with_columns(
        split=split.of_trial if split else pl.lit(None, pl.String),
        arm=arm.of_trial,
        intent=intent.of_trial,
    )
    every, settings = replace(coded.sample, trials=trials), coded.settings
    arms = sorted(set(arm.cells.values()))
    side_arms = [
        one for one in arms if any(matcher([own])(one) for own in settings.exploratory_arms)
    ]
    in_side_arm = pl.col("arm").is_in(side_arms)
    is_side = in_side_arm | pl.col("engine").is_in(list(map(str, settings.exploratory_engines)))
    warnings = [*arm.warnings, *intent.warnings, *(split.warnings if split else ())]
    warnings += [
        f"exploratory_arms in study.toml has {own}, but the panel's arms are {some(arms)}."
        for own in settings.exploratory_arms
        if not any(map(matcher([own]), arms))
    ]
    warnings += [
        f"exploratory_engines in study.toml has {engine}, which no trial has."
        for engine in settings.exploratory_engines
        if engine not in coded.whole.values("engine")
    ]
    return Scope(
        coded,
        every,
        every.where(~is_side),
        every.where(is_side),
        every.where(~in_side_arm),
        split.name if split else None,
        split.cells if split else {},
        warnings,
    )


def groups(sample: Sample, keys: Sequence[str]) -> Iterator[tuple[dict[str, Any], Sample]]:
    """Windows by their dates, engines in their usual order, and anything else by the alphabet."""
    windows = sample.windows()

    def place(values: tuple[Any, ...]) -> list[Any]:
        orders: dict[str, Callable[[Any], Any]] = {
            "window": windows.index,
            "engine": lambda one: Engine(one).order,
        }
        return [orders.get(key, str)(value) for key, value in zip(keys, values, strict=True)]

    parts = sample.trials.partition_by(list(keys), as_dict=True)
    for values in sorted(parts, key=place):
        yield dict(zip(keys, values, strict=True)), replace(sample, trials=parts[values])
