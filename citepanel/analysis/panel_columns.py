"""The panel's own columns, which split, weight or cluster the prompts, or choose controls."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

import polars as pl

from capture.errors import InputError
from capture.panel.panel_file import read_panel
from capture.panel.prompts import same_text
from capture.study.subpanels import column_key, pattern_matcher
from citepanel.analysis.sample import Sample
from citepanel.tables.figures import first_few

BLANK = "(blank)"
_PROMPT_HEADINGS = ("prompt", "promptid", "id")


@dataclass(frozen=True, slots=True)
class PanelColumn:
    name: str
    cells: dict[str, str]
    """Each prompt's cell, by prompt id. Cells that differ only in case have one spelling."""
    warnings: tuple[str, ...] = ()

    @property
    def of_trial(self) -> pl.Expr:
        """The cell of each line's prompt, in any table that has the column `prompt_id`."""
        return pl.col("prompt_id").replace_strict(self.cells, return_dtype=pl.String)


def names_the_prompt(name: str) -> bool:
    return column_key(name) in _PROMPT_HEADINGS


def panel_column(sample: Sample, name: str) -> PanelColumn:
    """Returns a column of the panel.

    The panel file is preferred to the rows, since a column may be added after the last window.
    """
    ids, wanted = sample.values("prompt_id"), column_key(name)
    if names_the_prompt(name):
        return PanelColumn("prompt", {prompt_id: prompt_id for prompt_id in ids})
    recorded, current = {key: sample.columns.get(key, {}) for key in ids}, _cells_in_file(sample)
    every = (*recorded.values(), *current.values())
    headings = {column_key(text): text for text in dict.fromkeys(chain.from_iterable(every))}
    if wanted not in headings and sample.study is None:
        raise InputError(
            f"The column {name} cannot be taken from a file of answers. Make a study of the file "
            "with `citepanel study import`, and give its panel that column."
        )
    if wanted not in headings:
        known = ", ".join(["prompt", *headings.values()])
        raise InputError(f"The panel has no filled column {name}. Choose from {known}, or add it.")
    then, now = _cells(recorded, wanted), _cells(current, wanted)
    now = now if any(now.values()) else {}
    spellings: dict[str, str] = {}
    cells = {
        key: spellings.setdefault(cell.casefold(), cell) if cell else BLANK
        for key, cell in (then | now).items()
    }
    changed = sum(bool(then[key]) and then[key].casefold() != now[key].casefold() for key in now)
    warning = (
        f"In the panel file, {headings[wanted]} has changed since the last capture for "
        f"{changed:,} of the prompts. The file's cells are used."
    )
    return PanelColumn(headings[wanted], cells, (warning,) if changed else ())


def clustered_by(sample: Sample, name: str | None) -> Sample:
    """Makes the named panel column the unit that intervals treat as independent."""
    if name is None or names_the_prompt(name):
        return sample
    column = panel_column(sample, name)
    return replace(
        sample,
        trials=sample.trials.with_columns(unit=column.of_trial),
        unit=column.name,
        warnings=(*sample.warnings, *column.warnings),
    )


def _cells(columns: dict[str, dict[str, str]], wanted: str) -> dict[str, str]:
    names = {name for own in columns.values() for name in own}
    spellings = [name for name in names if column_key(name) == wanted]
    return {
        key: next((own[name] for name in spellings if name in own), "")
        for key, own in columns.items()
    }


def _cells_in_file(sample: Sample) -> dict[str, dict[str, str]]:
    """Reads the panel file's cells by prompt id, or gives none if the file cannot be read."""
    if sample.study is None:
        return {}
    asked = dict(sample.trials.select("prompt_id", "prompt").iter_rows())
    with suppress(InputError):
        panel = read_panel(sample.study.folder / sample.study.settings().panel, asked)
        known = (prompt for prompt in panel.prompts if prompt.id in asked)
        return {
            prompt.id: prompt.columns
            for prompt in known
            if same_text(prompt.text, asked[prompt.id])
        }
    return {}


def prompts_matching(
    sample: Sample, choices: Sequence[str], flag: str, warnings: list[str]
) -> set[str]:
    """Returns the ids of the prompts that fit any `COLUMN=VALUE`, which may have `*` and `?`."""
    chosen = set()
    for choice in choices:
        name, equals, pattern = choice.partition("=")
        if not equals:
            raise InputError(f"{flag} {choice} names no column. Write it as {flag} group={choice}.")
        column, matches = panel_column(sample, name), pattern_matcher([pattern or BLANK])
        warnings += column.warnings
        if not (own := {key for key, cell in column.cells.items() if matches(cell)}):
            known = first_few(sorted(set(column.cells.values())), 10)
            raise InputError(f"No prompt has {pattern} as its {column.name}. Choose from {known}.")
        chosen |= own
    return chosen
