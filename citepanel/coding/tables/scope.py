"""The trials that each of the tables is made from, and the notes that say so."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from capture.study.subpanels import pattern_matcher
from citepanel.analysis.conditions import with_conditions
from citepanel.analysis.sample import PARTLY_READ, Sample
from citepanel.coding.coded import CodedStudy
from citepanel.coding.prompt_columns import prompt_column
from citepanel.coding.tables.specs import column_type
from citepanel.tables.figures import TableLine, first_few
from citepanel.tables.table import Table, TableSpec
from citepanel.tables.traces import Tracer
from extractors.outcomes import Engine

_TRIAL_COLUMNS = ("window", "engine", "profile", "prompt_id", "split", "arm", "intent")


@dataclass(frozen=True)
class TableScope:
    """The chosen trials, divided into the main ones and the exploratory ones."""

    coded: CodedStudy
    every: Sample
    """All the chosen trials, with the further columns `split`, `arm` and `intent`."""
    main: Sample
    exploratory: Sample
    """The trials of an arm or engine that study.toml calls exploratory."""
    main_arms: Sample
    """The trials of the main arms on every engine, the exploratory engines included."""
    split_name: str | None
    """The panel column that `--by` names."""
    splits: dict[str, str]
    """Each prompt's cell in that column, over the whole study: a round may be of other windows."""
    warnings: list[str]

    def citations(self, sample: Sample) -> pl.DataFrame:
        """Gives the coded citations of these trials, each with its trial's columns."""
        return sample.keyed(self.coded.every_row, *_TRIAL_COLUMNS)

    def exploratory_notes(self) -> list[str]:
        """Gives the note for a table that leaves out the exploratory trials, if there are any."""
        count = self.exploratory.trials.height
        return [f"Exploratory trials are left out: {count:,}. They are in T10."] if count else []


def scope_of(coded: CodedStudy, by: str | None) -> TableScope:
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
    matching = {
        name: list(filter(pattern_matcher([name]), arms)) for name in settings.exploratory_arms
    }
    in_exploratory_arm = pl.col("arm").is_in(
        [name for found in matching.values() for name in found]
    )
    engines = list(map(str, settings.exploratory_engines))
    is_exploratory = in_exploratory_arm | pl.col("engine").is_in(engines)
    warnings = [*arm.warnings, *intent.warnings, *(split.warnings if split else ())]
    warnings += [
        f"exploratory_arms in study.toml has {name}, but the panel's arms are {first_few(arms)}."
        for name, found in matching.items()
        if not found
    ]
    warnings += [
        f"exploratory_engines in study.toml has {engine}, which no trial has."
        for engine in engines
        if engine not in coded.whole.values("engine")
    ]
    return TableScope(
        coded,
        every,
        every.where(~is_exploratory),
        every.where(is_exploratory),
        every.where(~in_exploratory_arm),
        split.name if split else None,
        split.cells if split else {},
        warnings,
    )


def groups(sample: Sample, keys: Sequence[str]) -> Iterator[tuple[dict[str, Any], Sample]]:
    """Yields each group's keys and trials.

    Windows come by date, engines in their usual order, and anything else by the alphabet.
    """
    orders: dict[str, Callable[[Any], Any]] = {
        "window": sample.windows().index,
        "engine": lambda name: Engine(name).order,
    }

    def place(values: tuple[Any, ...]) -> list[Any]:
        return [orders.get(key, str)(value) for key, value in zip(keys, values, strict=True)]

    parts = sample.trials.partition_by(list(keys), as_dict=True)
    for values in sorted(parts, key=place):
        yield dict(zip(keys, values, strict=True)), replace(sample, trials=parts[values])


def paper_table(
    spec: TableSpec,
    lines: list[TableLine],
    sample: Sample,
    notes: Sequence[str],
    traced: Mapping[str, Tracer] = {},
) -> Table:
    """Makes a table whose columns have fixed types, and which states the conditions of `sample`."""
    types = {name: column_type(spec, name) for name in spec.columns}
    frame = pl.DataFrame(schema=types)
    if lines:
        frame = pl.DataFrame(lines, {name: types[name] for name in lines[0]})
        frame = with_conditions(sample, frame).select(spec.columns)
    return Table(spec, frame, traced, list(notes))


def partly_read_notes(sample: Sample, effect: str = "may cite more than is counted") -> list[str]:
    count = sample.where(PARTLY_READ).trials.height
    return [f"Answers with unread sources, which {effect}: {count:,}."] if count else []


def profile_notes(sample: Sample) -> list[str]:
    """Gives the note for a table that pools profiles, if there are several."""
    profiles = sample.values("profile")
    return [f"Profiles are pooled: {', '.join(profiles)}."] if len(profiles) > 1 else []
