"""Each prompt's weight, from a panel column such as search volume."""

from dataclasses import replace

import polars as pl

from capture.errors import InputError
from citepanel.analysis.amounts import AmountError, read_amounts
from citepanel.analysis.panel_columns import BLANK, PanelColumn, names_the_prompt, panel_column
from citepanel.analysis.sample import SEARCHED, Sample
from citepanel.statistics.units import effective_units
from citepanel.tables.figures import counted, first_few, percent

_CELL_SHOWN = 60


def weighted(sample: Sample, name: str | None) -> Sample:
    """Gives each trial its prompt's weight, from the named panel column."""
    if name is None:
        return sample
    if names_the_prompt(name):
        raise InputError(f"--weight needs a column of numbers, such as volume, and not {name}.")
    column = panel_column(sample, name)
    weights = _weights(sample, column)
    if not any(weights.values()):
        raise InputError(
            f"Every prompt has 0 as its {column.name}, so there is nothing to weight. Fill in the "
            "column, or leave out --weight."
        )
    weight = pl.col("prompt_id").replace_strict(weights, return_dtype=pl.Float64)
    return replace(
        sample,
        trials=sample.trials.with_columns(weight=weight),
        weighted_by=column.name,
        warnings=(*sample.warnings, *column.warnings),
    )


def _weights(sample: Sample, column: PanelColumn) -> dict[str, float]:
    if blank := [key for key, cell in column.cells.items() if cell == BLANK]:
        raise InputError(
            f"The column {column.name} is blank for {counted(len(blank), 'prompt')}: "
            f"{first_few([_named(sample, key) for key in blank[:3]] + blank[3:], 3)}. Give each "
            "a number, or 0 to leave it out of the weighted rates. A retired prompt needs one too."
        )
    try:
        amounts = read_amounts(dict.fromkeys(column.cells.values()))
    except AmountError as error:
        key = next(key for key, cell in column.cells.items() if cell == error.cell)
        raise InputError(
            f'The prompt {_named(sample, key)} has "{error.cell[:_CELL_SHOWN]}" as its '
            f"{column.name}, which {error}."
        ) from None
    return {key: amounts[cell] for key, cell in column.cells.items()}


def _named(sample: Sample, prompt_id: str) -> str:
    text = sample.trials.filter(prompt_id=prompt_id)["prompt"][-1]
    return prompt_id if text in (None, prompt_id) else f'{prompt_id} ("{text[:_CELL_SHOWN]}")'


def with_weights(sample: Sample, lines: pl.DataFrame) -> pl.DataFrame:
    """Adds the `weight` of each line's `prompt_id`, unless the lines have it."""
    if "weight" in lines.columns:
        return lines
    weights = sample.trials.select("prompt_id", "weight").unique("prompt_id")
    return lines.join(weights, on="prompt_id", how="left", maintain_order="left")


def heaviest_first(sample: Sample, lines: pl.DataFrame, *within: str) -> pl.DataFrame:
    """Sorts lines by their prompts' weights, if any, and otherwise keeps their order.

    Lines that share the columns `within` stay together.
    """
    if sample.weighted_by is None or lines.is_empty():
        return lines
    block = [pl.int_range(pl.len()).min().over(within)] if within else []
    return with_weights(sample, lines).sort(*block, -pl.col("weight"), maintain_order=True)


def weight_notes(sample: Sample) -> list[str]:
    """Says what is weighted, and how few prompts the weights leave the intervals to rest on."""
    if sample.weighted_by is None:
        return []
    notes = [
        f"Rates over several prompts are weighted by {sample.weighted_by}: each prompt counts by "
        "its weight, however often it was asked. Counts and mean positions are not weighted."
    ]
    weights = sample.trials.filter(SEARCHED).unique("prompt_id")["weight"].sort().to_numpy()
    if weights.size > 1 and weights.any():
        equal = round(effective_units(weights))
        notes.append(
            f"The heaviest prompt holds {percent(weights[-1] / weights.sum())} of the weight, and "
            f"the {weights.size:,} prompts tell about as much as {equal:,} of equal weight would."
        )
    return notes
