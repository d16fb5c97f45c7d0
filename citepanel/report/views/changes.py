"""The view of the prompts that the brand has won and lost since the last window."""

from dataclasses import replace

import polars as pl

from citepanel.analysis.changes.pairs import SIDES
from citepanel.report.content import (
    MAX_ROWS,
    Section,
    TableBlock,
    Text,
    View,
    count,
    count_of,
    joined,
    small,
    strong,
)
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name, first_two
from citepanel.report.markets import Market
from citepanel.report.views.layout import by_market, prompt_link, screen_only
from citepanel.report.views.movement import last_time, pairs_of
from citepanel.report.views.standing import NOUNS, VERBS
from citepanel.tables.figures import TableLine
from citepanel.tables.table import Table

_KINDS = (
    ("Prompts lost", ["lost", "no-answer"], "No longer", " or "),
    ("Prompts won", ["won", "new-answer"], "Now", " and "),
)
_CAUSES = {
    "no-answer": "No AI answer was shown",
    "new-answer": "No AI answer was shown before",
}
_NOTE = (
    "Answers vary from one search to the next, so some prompts are won and lost by chance. A "
    "prompt is listed only if the brand was missing from all its searches in one of the windows."
)


def view(data: ReportData) -> View:
    sections = by_market(data, _section) if data.brands else []
    return View("changes", "Changes", "Which prompts were won and lost?", sections, [_NOTE])


def _section(data: ReportData, market: Market) -> Section:
    engines = list(pairs_of(data, market))
    changes = data.table("changes").where(pl.col("engine").is_in(engines), profile=market.profile)
    changes = changes.where(pl.col("cause") != "draws-differ")
    blocks = [
        _table(f"{title} since {last_time(data, market)}", own, engines, *words)
        for title, kinds, *words in _KINDS
        if len(own := changes.where(pl.col("change").is_in(kinds)))
    ]
    blocks[:1] = [replace(block, anchor=market.anchor("changes")) for block in blocks[:1]]
    return Section(screen_only(blocks))


def _table(
    title: str, changes: Table, engines: list[str], opening: str, conjunction: str
) -> TableBlock:
    """Makes a row for each prompt, with those that changed in the most ways first."""
    by_prompt: dict[str, list[TableLine]] = {}
    for line in changes.lines:
        by_prompt.setdefault(line["prompt_id"], []).append(line)
    prompts = sorted(by_prompt.values(), key=len, reverse=True)

    def cell(lines: list[TableLine]) -> Text:
        if not lines:
            return ""
        verbs = conjunction.join(
            verb for name, verb in VERBS.items() if any(line["measure"] == name for line in lines)
        )
        causes = dict.fromkeys(filter(None, map(_cause, lines)))
        counts = (_counts(changes, line) for line in lines if line["after_searches"] > 1)
        return [strong(f"{opening} {verbs}"), *map(small, causes or [""]), *joined(counts, ", ")]

    rows = [
        [
            [prompt_link(lines[0])],
            *(cell([line for line in lines if line["engine"] == engine]) for engine in engines),
        ]
        for lines in prompts[:MAX_ROWS]
    ]
    header = ["Prompt", *map(engine_name, engines)]
    return TableBlock(title, header, rows, left_out=len(prompts) - len(rows), is_list=True)


def _counts(changes: Table, line: TableLine) -> Text:
    before, after = (changes.tracers[side](line) for side in SIDES)
    return [f"{NOUNS[line['measure']]} from ", count(before), " to ", count_of(after)]


def _cause(line: TableLine) -> str | None:
    if line["cause"] == "competitor":
        return f"{first_two(line['new_competitors'])} came in"
    return _CAUSES.get(line["cause"])
