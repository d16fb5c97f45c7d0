"""Prints a result's views in the terminal."""

import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace

import polars as pl

from citepanel.cli.analysis_options import TOP
from citepanel.cli.display.tables import print_table
from citepanel.cli.output import one_line, say
from citepanel.tables.display import DisplayTable
from citepanel.tables.figures import NOTHING, first_few
from citepanel.tables.table import AnalysisResult, Table, View

_WIDTH = 120
_SHORTEST = {"prompt": 40, "example": 40, "address": 40, "claim": 40, "title": 24}
"""The columns that may be cut short so that lines do not wrap, with the least width of each."""
_SCHEME = re.compile(r"^https?://(?:www\.)?")
_ONLY_IF_FILLED = ("trend", "beyond noise")


def print_result(result: AnalysisResult, top: int, *, every_column: bool = False) -> None:
    """Prints a result. With `every_column`, a table that no view shows is printed whole."""
    _print_sentences(result.findings)
    for table in result.every_table:
        name = table.name
        printed = [print_view(table, view, top, result.has_markets) for view in table.spec.views]
        if every_column and not any(printed):
            whole = View(name, {column: column for column in table.spec.own_columns}, capped_by=())
            if not print_view(table, whole, top, result.has_markets):
                print(f"\nThe table {name} is empty.")
    _print_sentences(["", *result.notes])
    sys.stdout.flush()
    if names := ", ".join(name for name, table in result.by_name.items() if len(table)):
        say(f"The tables for --table, --csv and --json are: {names}.")


def print_overview(result: AnalysisResult, views: Mapping[str, View]) -> None:
    """Prints only these views, each of the table that its key names, and lists all the tables."""
    _print_sentences(result.findings)
    for name, view in views.items():
        print_view(result.by_name[name], view, sys.maxsize, result.has_markets)
    print()
    print(one_line(" ".join([*result.notes, *_conditions(result.conditions)])))
    sizes = (f"{name} ({len(table):,})" for name, table in result.by_name.items() if len(table))
    print(f"More with --table NAME, or all with --top {TOP}: {', '.join(sizes)}.")
    sys.stdout.flush()


def _conditions(conditions: Table) -> list[str]:
    """States on one line the conditions that the table gives for each window and engine."""
    rule = pl.format("{} revision {}", "rule", "rule_revision")
    frame = conditions.frame.select("panel", "language", "market", rule=rule)
    values = {own.name: own.drop_nulls().unique(maintain_order=True).to_list() for own in frame}
    known = [f"{name} {first_few(own)}" for name, own in values.items() if own]
    return [f"Conditions: {'; '.join(known)}."] if known else []


def print_view(table: Table, view: View, top: int, has_markets: bool = False) -> bool:
    """Prints one view of a table, and returns whether it had a line to show."""
    shown = table.display(view, top, has_markets=has_markets)
    if not shown.rows:
        return False
    print(f"\n{one_line(shown.title)}\n")
    shown = _without_unused_columns(shown)
    if view.as_records:
        _print_records(shown)
    else:
        print_table(shown.header, _fitted(shown), labels=0, words=shown.text_columns)
    if shown.left_out:
        print(f"See {shown.left_out:,} more with `--table {table.name} --csv`.")
    return True


def _print_sentences(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        print(one_line(sentence))


def _print_records(shown: DisplayTable) -> None:
    width = max(map(len, shown.header))
    for number, line in enumerate(shown.texts):
        cells = zip(shown.header, line, strict=True)
        filled = (f"{name:<{width}}  {text}" for name, text in cells if text not in ("", NOTHING))
        _print_sentences([*[""] * bool(number), *filled])


def _without_unused_columns(shown: DisplayTable) -> DisplayTable:
    kept = [
        at
        for at, name in enumerate(shown.header)
        if name not in _ONLY_IF_FILLED or any(row[at].text != NOTHING for row in shown.rows)
    ]
    rows = [[row[at] for at in kept] for row in shown.rows]
    return replace(shown, header=[shown.header[at] for at in kept], rows=rows)


def _fitted(shown: DisplayTable) -> list[list[str]]:
    """Cuts long prompts, addresses and titles short, the last column first. No figure is cut."""
    widths = [max(map(len, column)) for column in zip(shown.header, *shown.texts, strict=True)]
    for at, name in reversed(list(enumerate(shown.header))):
        excess = max(sum(widths) + 2 * len(widths) - _WIDTH, 0)
        widths[at] = min(widths[at], max(widths[at] - excess, _SHORTEST.get(name, widths[at])))
    return [list(map(_cut, line, widths)) for line in shown.texts]


def _cut(text: str, width: int) -> str:
    """Shortens a text. An address loses its middle, since its end tells it from its neighbours."""
    if len(text) <= width:
        return text
    if not _SCHEME.match(text):
        return f"{text[: width - 1]}\u2026"
    text, half = _SCHEME.sub("", text), width // 2
    return text if len(text) <= width else f"{text[:half]}\u2026{text[half + 1 - width :]}"
