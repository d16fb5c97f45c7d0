"""Splits any analysis by a panel column: it is run on the whole, then on each cell's prompts."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import polars as pl

from capture.errors import InputError
from citepanel.analysis.panel_columns import BLANK, PanelColumn, panel_column
from citepanel.analysis.sample import Sample
from citepanel.tables.figures import TableLine, first_few
from citepanel.tables.table import ALL, SPLIT, AnalysisResult, Table
from citepanel.tables.traces import Trace, Tracer

MOST_GROUPS = 50
_NUMBERS_AND_PLURALS = re.compile(r"(?<![\w/-])[<>]?\d[\d,.]*%?(?![\w/-])|s\b")


def split_by(
    name: str | None, analyse: Callable[..., AnalysisResult], sample: Sample, *wider: Sample
) -> AnalysisResult:
    """Gives `analyse(sample, *wider)`, split by the named panel column if there is one.

    `wider` are any samples that hold `sample` and more, such as the window before. Each is narrowed
    to a group's prompts in the same way. The headline and the conditions stay those of the whole.
    """
    if name is None:
        return analyse(sample, *wider)
    column = panel_column(max((sample, *wider), key=lambda each: each.trials.height), name)
    groups = _groups(sample, column)
    whole = analyse(sample, *wider)
    parts: dict[str, AnalysisResult] = {}
    refusals: dict[str, list[str]] = {}
    for label, ids in groups.items():
        try:
            chosen = pl.col("prompt_id").is_in(ids)
            parts[label] = analyse(*(each.where(chosen) for each in (sample, *wider)))
        except InputError as error:
            refusals[label] = [f"There are no figures. {error}"]
    findings = [
        f"{_about(column, [label])} {finding}"
        for label, part in parts.items()
        for finding in part.findings
        if finding not in whole.findings
    ]
    notes = {label: part.notes for label, part in parts.items()}
    warnings = {label: part.warnings for label, part in parts.items()} | refusals
    return replace(
        whole,
        tables=[_joined(table, parts, column) for table in whole.tables],
        headline=whole.headline | {"by": column.name},
        findings=[*whole.findings, *findings],
        notes=[*whole.notes, *_further(whole.notes, notes, column)],
        warnings=[
            *dict.fromkeys([*whole.warnings, *column.warnings]),
            *_further(whole.warnings, warnings, column),
        ],
    )


def _groups(sample: Sample, column: PanelColumn) -> dict[str, list[str]]:
    """Lists the prompts of each cell that the sample has, in alphabetical order, blanks last."""
    cells = {column.cells[key] for key in sample.values("prompt_id")}
    if len(cells) > MOST_GROUPS:
        raise InputError(
            f"--by {column.name} would make {len(cells):,} groups, and the limit is {MOST_GROUPS}. "
            "Choose a column whose cells many prompts share, such as a topic."
        )
    return {
        f"{column.name}={cell}" if cell.casefold() == ALL else cell: [
            key for key, own in column.cells.items() if own == cell
        ]
        for cell in sorted(cells, key=lambda cell: (cell == BLANK, cell.casefold()))
    }


def _joined(whole: Table, parts: dict[str, AnalysisResult], column: PanelColumn) -> Table:
    """Joins one table of every group. Lines about one prompt are not given again for the whole."""
    if not whole.spec.may_be_split:
        return whole
    tables = {} if "prompt_id" in whole.spec.own_columns else {ALL: whole}
    tables |= {label: part.by_name[whole.name] for label, part in parts.items()}
    spec = replace(whole.spec, split_by=column.name)
    frames = [
        table.frame.select(pl.lit(label).alias(SPLIT), pl.all())
        for label, table in tables.items()
        if len(table)
    ]
    if not frames:
        return spec.table([])
    traced = {name: _tracer(tables, name) for name in whole.tracers}
    return Table(spec, pl.concat(frames, how="diagonal_relaxed"), traced, whole.notes)


def _tracer(tables: dict[str, Table], name: str) -> Tracer:
    def trace(line: TableLine) -> Trace:
        return tables[line[SPLIT]].tracers[name](line)

    return trace


def _further(
    said: list[str], of_groups: dict[str, list[str]], column: PanelColumn
) -> Iterator[str]:
    """Yields once each sentence of the groups that says more than the whole's, with its groups."""
    known = {_NUMBERS_AND_PLURALS.sub("", sentence) for sentence in said}
    labels = defaultdict(list)
    for label, sentences in of_groups.items():
        for sentence in sentences:
            if _NUMBERS_AND_PLURALS.sub("", sentence) not in known:
                labels[sentence].append(label)
    for sentence, own in labels.items():
        yield f"{_about(column, own)} {sentence}"


def _about(column: PanelColumn, labels: list[str]) -> str:
    quoted = [f'"{label}"' for label in labels]
    return f"For {column.name} {first_few(quoted, MOST_GROUPS)}:"
