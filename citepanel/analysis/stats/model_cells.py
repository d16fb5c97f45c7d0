"""The columns that a model names, from a study or from the user's own table."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from capture.errors import InputError
from capture.study.subpanels import plain_heading
from capture.tables.columns import read_sheet
from citepanel.analysis.panel_columns import BLANK, panel_column
from citepanel.analysis.sample import CITATIONS, PLACES, TRIALS, Sample
from citepanel.analysis.site_typing import Typing
from citepanel.analysis.stats.pairs import cited_pairs, left_out_note
from citepanel.analysis.stats.universe import WHY_NEEDED, Universe

_OF_PAIRS = {"sourcetype": "type", "site": "site", "window": "window"}
_POSITION = "firstposition"


@dataclass(frozen=True, slots=True)
class Formula:
    outcome: str
    factors: list[str]
    cluster: str

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self.outcome, *self.factors, self.cluster]))


@dataclass(frozen=True)
class Cells:
    sample: Sample
    frame: pl.DataFrame
    """A column of text for each name of the formula."""
    universe: str
    notes: list[str]
    warnings: list[str]


def file_cells(path: Path, formula: Formula) -> Cells:
    wanted = {name: [name] for name in formula.names}
    if plain_heading(formula.cluster) == "prompt":
        wanted[formula.cluster] += ["prompt_id", "query"]
    sheet = read_sheet(path, "table", wanted)
    nothing = Sample(TRIALS.to_frame(), CITATIONS.to_frame(), PLACES.to_frame())
    note = (
        "The odds ratios hold only if the rows were chosen without regard to the outcome: "
        "a table of just the sites that one engine or the other cited will mislead."
    )
    frame = pl.DataFrame(sheet.columns, dict.fromkeys(sheet.columns, pl.String))
    return Cells(nothing, frame, f"the rows of {path.name}", [note], sheet.warnings)


def study_cells(
    sample: Sample, formula: Formula, universe: Universe | None, typing: Typing
) -> Cells:
    if universe is None:
        raise InputError(f"A model needs a universe, and there is none. {WHY_NEEDED}")
    if len(profiles := sample.values("profile")) > 1:
        raise InputError(f"A model is of one market. Give --profile: {', '.join(profiles)}.")
    possible = universe.by_profile[profiles[0]]
    engines = _engines(sample.values("engine"), formula)
    sample = possible.applied_to(sample).where(pl.col("engine").is_in(engines))
    pairs = cited_pairs(sample, engines)
    if (within := pairs.within(possible)).is_empty():
        raise InputError(
            f"No prompt with an answer on {' and '.join(engines)} has a pair in the universe "
            f"({possible.name}). {left_out_note(pairs, profiles[0])} Choose other windows."
        )
    warnings = [*universe.warnings, *typing.warnings]
    columns = {name: _column(name, engines, sample, warnings) for name in formula.names}
    frame = typing.with_types(within).select(**columns).cast(pl.String)
    # A blank cell of the panel is a missing value of a factor, though a cluster like any other.
    frame = frame.with_columns(pl.exclude(formula.cluster).replace(BLANK, None))
    outside = f"Cited pairs outside the universe, which are left out: {pairs.outside(possible):,}."
    notes = [left_out_note(pairs, profiles[0]), outside]
    return Cells(pairs.compared_in(sample), frame, possible.name, notes, warnings)


def _engine_of(name: str, engines: list[str]) -> str | None:
    plain = plain_heading(name)
    endings = ("", "cited", _POSITION, "position")
    return next(
        (one for one in engines if plain in (plain_heading(one) + end for end in endings)), None
    )


def _engines(known: list[str], formula: Formula) -> list[str]:
    """The outcome's comes first."""
    outcome = _engine_of(formula.outcome, known)
    if outcome is None or "position" in plain_heading(formula.outcome):
        names = ", ".join(one.replace("-", "_") for one in known)
        raise InputError(
            f"No engine here is called {formula.outcome}. Choose --outcome from {names}."
        )
    named = dict.fromkeys(filter(None, (_engine_of(name, known) for name in formula.factors)))
    if outcome in named:
        raise InputError(f"A factor comes from {outcome}, which is the outcome. Leave it out.")
    if _POSITION not in map(plain_heading, formula.factors):
        return [outcome, *named]
    others = list(named) or [one for one in known if one != outcome]
    if len(others) != 1:
        raise InputError(
            "first_position needs exactly one other engine. Name it, as in aio_first_position."
        )
    return [outcome, *others]


def _column(name: str, engines: list[str], sample: Sample, warnings: list[str]) -> pl.Expr:
    plain = plain_heading(name)
    if engine := _engine_of(name, engines):
        return pl.col(
            f"{'position' if plain.endswith('position') else 'cited'} {engines.index(engine)}"
        )
    if plain == _POSITION:
        return pl.col("position 1")
    if plain in _OF_PAIRS:
        return pl.col(_OF_PAIRS[plain])
    try:
        column = panel_column(sample, name)
    except InputError as error:
        raise InputError(
            f"{name} is not ENGINE_cited for an engine with trials here, first_position, "
            f"source_type, site or window. {error}"
        ) from None
    warnings += column.warnings
    return column.of_trial
