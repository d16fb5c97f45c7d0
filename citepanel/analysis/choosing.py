"""The trials that a command is asked about, from a study or from a file of answers."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from capture.errors import InputError
from capture.names import plain_name
from capture.study.folder import open_study
from citepanel.analysis.loading import load_sample
from citepanel.analysis.panel_columns import clustered_by
from citepanel.analysis.sample import Sample


@dataclass(frozen=True, slots=True)
class Choice:
    """Empty means all."""

    windows: Sequence[str] = ()
    engines: Sequence[str] = ()
    profile: str | None = None
    cluster: str | None = None


def study_sample(folder: Path, choice: Choice, *, every_window: bool = False) -> Sample:
    """With `every_window`, the caller narrows the windows itself, and may look at the others."""
    study = open_study(folder)
    known = study.windows()
    if not known:
        raise InputError("The study has no window yet. Capture one with `citepanel run W1`.")
    named = [one_of(known, name, "window") for name in choice.windows]
    sample = load_sample(study, known if every_window or not named else list(dict.fromkeys(named)))
    if sample.trials.is_empty():
        raise InputError("There is no trial to analyse yet. See `citepanel status`.")
    return narrowed(sample, choice)


def narrowed(sample: Sample, choice: Choice) -> Sample:
    """To the engines and the profile."""
    profiles = [choice.profile] if choice.profile else []
    for column, names in (("engine", choice.engines), ("profile", profiles)):
        if names:
            chosen = [one_of(sample.values(column), name, column) for name in names]
            sample = sample.where(pl.col(column).is_in(chosen))
    return clustered_by(sample, choice.cluster)


def in_chosen_windows(sample: Sample, names: Sequence[str]) -> Sample:
    chosen = [one_of(sample.values("window"), name, "window") for name in names]
    return sample.in_windows(chosen) if chosen else sample


def spelling_in(known: list[str], name: str) -> str | None:
    alike = (one for one in known if one and plain_name(one) == plain_name(_composed(name)))
    return name if name in known else next(alike, None)


def one_of(known: list[str], name: str, what: str) -> str:
    if (found := spelling_in(known, name)) is None:
        others = ", ".join(filter(None, known))
        remedy = f"Choose from {others}." if others else "None is stated, so leave it out."
        raise InputError(f"There is no trial with the {what} {name}. {remedy}")
    return found


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
