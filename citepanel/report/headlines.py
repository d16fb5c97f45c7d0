"""What the report says first: a few figures and sentences for each engine."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import polars as pl

from citepanel.analysis.audit.counts import CITED
from citepanel.analysis.conditions import other_servers
from citepanel.analysis.inference.pairing import change_range, is_clear
from citepanel.analysis.sample import ANSWERED, NOT_SET, SEARCHED, SERIES
from citepanel.analysis.sources.site_rates import OF_SEARCHES
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name, series_name
from citepanel.tables.display import DisplayCell
from citepanel.tables.figures import (
    ColumnFormatter,
    TableLine,
    first_few,
    interval_text,
    percent,
    points,
)
from citepanel.tables.table import Table
from citepanel.tables.traces import Count
from extractors.addresses import is_loopback
from extractors.outcomes import SURFACES
from extractors.rules import NOTED

_TILE_NAMES = {"mentioned": "Mentioned", "cited": "Cited", "answered": "AI answer"}
_RATE_NOUNS = {"mentioned": "mentions", "cited": "citations", "answered": "AI answers"}
_KNOWN_ENGINES = ("AI Overview", "AI Mode", "ChatGPT", "Gemini", "Perplexity", "Copilot")


@dataclass(frozen=True, slots=True)
class Tile:
    """A rate in large type, with its count and its interval beneath."""

    name: str
    share: DisplayCell
    count: str
    interval: str


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence around one figure, which may be empty."""

    before: str
    figure: DisplayCell = field(default=DisplayCell(""))
    after: str = ""

    def __str__(self) -> str:
        return f"{self.before}{self.figure.text}{self.after}"


@dataclass(frozen=True, slots=True)
class Headline:
    title: str
    tiles: list[Tile]
    sentences: list[Sentence]

    def lines(self) -> Iterator[str]:
        """Yields the same as plain sentences, for a workbook or JSON."""
        for tile in self.tiles:
            yield f"{self.title}. {tile.name}: {tile.count} = {tile.share.text} {tile.interval}."
        yield from (f"{self.title}. {sentence}" for sentence in self.sentences)


def headlines(data: ReportData) -> Iterator[Headline]:
    """Yields a headline for each engine and profile, about its latest window."""
    table = data.latest_lines("rates")
    for series in data.sample.trials.select(SERIES).unique(maintain_order=True).to_dicts():
        name = series_name(series, data.several_profiles)
        rates = {line["measure"]: line for line in table.where(**series).lines}
        if not rates:
            yield Headline(name, [], [Sentence("Every trial failed, so there is no rate.")])
            continue
        window = rates["answered"]["window"]
        tiles = [_tile(table, rates[measure]) for measure in _TILE_NAMES if measure in rates]
        yield Headline(f"{name}, {window}", tiles, list(_sentences(data, series, window)))


def scope_notes(data: ReportData) -> list[str]:
    """Says what the figures do not cover, and how to read their brackets and ranges."""
    sample = data.sample
    covered = list(map(engine_name, sample.values("engine")))
    others = ", ".join(
        name for name in _KNOWN_ENGINES if name.casefold() not in map(str.casefold, covered)
    )
    others = others.replace("Gemini", "the Gemini app") if "Gemini API" in covered else others
    unplaced = list(map(engine_name, sample.where(market=NOT_SET).values("engine")))
    in_browser = set(sample.values("engine")) <= set(SURFACES)
    in_browser &= NOTED.name not in sample.values("rule")
    return [
        f"This report covers {_with_and(covered)}. Other engines ({others} and the rest) were not "
        "run for it.",
        "An API is not the consumer app: its answers can differ from what people see."
        + (" These figures come from pages in a browser." if in_browser else ""),
        "The figures describe this panel of prompts, in the market and on the dates given. "
        "Answers differ by person, place and moment."
        + (f" {_with_and(unplaced)} cannot be told a market." if unplaced else ""),
        f"Brackets hold 95% intervals that treat the {sample.unit} as the unit. A range "
        "such as “3 to 5” means that a link hides its destination, or that not all of an "
        "answer's sources or text were read.",
        *sample.timeline.notes,
    ]


def stand_in_warnings(data: ReportData) -> Iterator[str]:
    """Warns of each server that answered in place of Google or a vendor."""
    for host in other_servers(data.sample):
        is_synthetic = is_loopback(f"http://[{host}]" if ":" in host else f"http://{host}")
        warning = f"Answers came from {host}, not from Google or a vendor."
        yield f"{warning} The data is synthetic." if is_synthetic else warning


def _with_and(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _tile(rates: Table, line: TableLine) -> Tile:
    ends = dict.fromkeys([line["hits"], line["hits_most"]])
    share = " to ".join(dict.fromkeys(percent(end / line["searches"]) for end in ends))
    return Tile(
        _TILE_NAMES[line["measure"]],
        replace(rates.cell("searches_rate", line), text=share),
        f"{' to '.join(f'{end:,}' for end in ends)} of {line['searches']:,} searches",
        interval_text(line["searches_low"], line["searches_high"], percent),
    )


def _sentences(data: ReportData, series: TableLine, window: str) -> Iterator[Sentence]:
    if not data.sample.may_show_change:
        yield Sentence("No change is given: a window is missing, or their order is in doubt.")
    if len(steps := data.table("steps").where(**series, to_window=window)):
        yield _change(steps, steps.lines[0])
    if data.brands:
        if len(gaps := data.table("gaps").where(**series, window=window)):
            yield _held_prompts(data, gaps, series)
        rivals = data.latest_lines("brands").where(~pl.col("own"), **series)
        yield from _most_cited(rivals, "brand", "competitor", CITED)
    yield from _most_cited(data.table("sites").where(**series), "site", "site", OF_SEARCHES)


def _change(steps: Table, step: TableLine) -> Sentence:
    if step["change_low"] is None:
        judgement = "That is too few prompts to judge by."
    elif is_clear(step):
        judgement = (
            "That is more than chance would explain, though a whole window can shift for "
            "Google's own reasons."
        )
    else:
        judgement = "That is too small a change to be sure of."
    interval = interval_text(step["change_low"], step["change_high"], points)
    return Sentence(
        f"Since {step['from_window']}, the rate of {_RATE_NOUNS[step['measure']]} changed by ",
        replace(steps.cell("change", step), text=f"{change_range(step)} points"),
        f" {interval} on {step['prompts']:,} prompts. {judgement}",
    )


def _held_prompts(data: ReportData, gaps: Table, series: TableLine) -> Sentence:
    """Says how many of the prompts are held by competitors."""
    searches = data.latest.where(SEARCHED, **series).trials
    held = Count(ANSWERED & pl.col("prompt_id").is_in(gaps.frame["prompt_id"].implode()))
    share = f"{len(gaps):,} of {searches['prompt_id'].n_unique():,} prompts"
    return Sentence(
        f"A competitor is named or cited, and {data.brands[0].label} is not, for ",
        DisplayCell(share, lambda: held.trace(searches)),
        ".",
    )


def _most_cited(
    table: Table, column: str, noun: str, figure: ColumnFormatter
) -> Iterator[Sentence]:
    """Names the table's most-cited brand or site, if any is cited."""
    if len(table) and table.frame["cited"].max():
        first, *others = table.where(pl.col("cited") == pl.col("cited").max()).lines
        tie = f" (level with {first_few([line[column] for line in others], 2)})" if others else ""
        opening = f"The most-cited {noun} is {first[column]}{tie}: "
        yield Sentence(opening, table.cell(figure, first), ".")
