"""What the report says first: a few figures and sentences for each engine."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from capture.profile import is_loopback
from citepanel.analysis.audit.counts import CITED
from citepanel.analysis.conditions import other_servers
from citepanel.analysis.inference.pairing import change_range, is_clear
from citepanel.analysis.sample import ANSWERED, NOT_SET, SEARCHED, SERIES
from citepanel.analysis.sources.site_rates import OF_SEARCHES
from citepanel.report.findings import Findings
from citepanel.report.labels import engine_name, series_name
from citepanel.report.tracing import Behind, Tracer
from citepanel.tables.columns import Filled
from citepanel.tables.figures import Line, limits, percent, points, some
from extractors.outcomes import SURFACES
from extractors.rules import NOTED

_TILES = {"mentioned": "Mentioned", "cited": "Cited", "answered": "AI answer"}
_RATES_OF = {"mentioned": "mentions", "cited": "citations", "answered": "AI answers"}
_OTHER_ENGINES = ("AI Overview", "AI Mode", "ChatGPT", "Gemini", "Perplexity", "Copilot")


@dataclass(frozen=True, slots=True)
class Tile:
    name: str
    share: str
    count: str
    interval: str
    figure: int


@dataclass(frozen=True, slots=True)
class Sentence:
    before: str
    value: str = ""
    after: str = ""
    figure: int | None = None

    def __str__(self) -> str:
        return f"{self.before}{self.value}{self.after}"


@dataclass(frozen=True, slots=True)
class Headline:
    title: str
    tiles: list[Tile]
    sentences: list[Sentence]

    def lines(self) -> Iterator[str]:
        for tile in self.tiles:
            yield f"{self.title}. {tile.name}: {tile.count} = {tile.share} {tile.interval}."
        yield from (f"{self.title}. {sentence}" for sentence in self.sentences)


def headlines(findings: Findings, tracer: Tracer) -> list[Headline]:
    found = []
    for series in findings.sample.trials.select(SERIES).unique(maintain_order=True).to_dicts():
        name = series_name(series, findings.several_profiles)
        rates = {line["measure"]: line for line in _own(findings.now("rates"), series)}
        if not rates:
            found.append(Headline(name, [], [Sentence("Every trial failed, so there is no rate.")]))
            continue
        title = f"{name}, {rates['answered']['window']}"
        tiles = [_tile(title, rates[one], tracer) for one in _TILES if one in rates]
        found.append(
            Headline(title, tiles, list(_sentences(title, findings, rates["answered"], tracer)))
        )
    return found


def scope_notes(findings: Findings) -> list[str]:
    """What the figures are not."""
    run = [engine_name(one) for one in findings.sample.values("engine")]
    others = ", ".join(
        name for name in _OTHER_ENGINES if name.casefold() not in map(str.casefold, run)
    )
    others = others.replace("Gemini", "the Gemini app") if "Gemini API" in run else others
    unplaced = list(map(engine_name, findings.sample.where(market=NOT_SET).values("engine")))
    in_browser = set(findings.sample.values("engine")) <= set(SURFACES)
    in_browser &= NOTED.name not in findings.sample.values("rule")
    return [
        f"This report covers {_listed(run)}. Other engines ({others} and the rest) were not "
        "run for it.",
        "An API is not the consumer app: its answers can differ from what people see."
        + " These figures come from pages in a browser." * in_browser,
        "The figures describe this panel of prompts, in the market and on the dates given. "
        "Answers differ by person, place and moment."
        + f" {_listed(unplaced)} cannot be told a market."
        * bool(unplaced),
        f"Brackets hold 95% intervals that treat the {findings.sample.unit} as the unit. A range "
        "such as “3 to 5” means that a link hides its destination, or that not all of an "
        "answer's sources or text were read.",
        *findings.sample.timeline.notes,
    ]


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def stand_in_warnings(findings: Findings) -> list[str]:
    return [
        f"Answers came from {host}, not from Google or a vendor."
        + " The data is synthetic."
        * is_loopback(f"http://[{host}]" if ":" in host else f"http://{host}")
        for host in other_servers(findings.sample)
    ]


def _own(table: Filled, series: Line) -> list[Line]:
    return list(table.frame.filter(**series).to_dicts())


def _tile(title: str, line: Line, tracer: Tracer) -> Tile:
    ends = dict.fromkeys([line["hits"], line["hits_most"]])
    share = " to ".join(dict.fromkeys(percent(end / line["searches"]) for end in ends))
    count = f"{' to '.join(f'{end:,}' for end in ends)} of {line['searches']:,} searches"
    name = _TILES[line["measure"]]
    interval = limits(line["searches_low"], line["searches_high"], percent)
    figure = tracer.link(f"{title} · {name}: {count}", tracer.measure(line))
    return Tile(name, share, count, interval, figure)


def _sentences(title: str, findings: Findings, now: Line, tracer: Tracer) -> Iterator[Sentence]:
    """`now` has the window, the engine and the profile."""

    def said(before: str, value: str, after: str, behind: Behind) -> Sentence:
        return Sentence(before, value, after, tracer.link(f"{title} · {before}{value}", behind))

    series = {name: now[name] for name in SERIES}
    if not findings.sample.may_show_change:
        yield Sentence("No change is given: a window is missing, or their order is in doubt.")
    if steps := _own(findings.table("steps"), series | {"to_window": now["window"]}):
        step = steps[0]
        before = f"Since {step['from_window']}, the rate of {_RATES_OF[step['measure']]} moved by "
        interval = limits(step["change_low"], step["change_high"], points)
        after = f" {interval} on {step['prompts']:,} prompts, {_verdict(step)}."
        yield said(before, f"{change_range(step)} points", after, tracer.paired(step))
    if findings.marks:
        if gaps := _own(findings.table("gaps"), series):
            searches = tracer.trials(now, SEARCHED).lines
            held = ANSWERED & pl.col("prompt_id").is_in([one["prompt_id"] for one in gaps])
            before = f"A competitor is named or cited, and {findings.brands[0].label} is not, for "
            share = f"{len(gaps):,} of {searches['prompt_id'].n_unique():,} prompts"
            yield said(before, share, ".", Behind(searches, held))
        rivals = findings.now("brands").frame.filter(~pl.col("own"), **series)
        for line, opening in _most_cited(rivals, "brand", "competitor"):
            behind = tracer.brand(line, pl.col("cited"), pl.col("undetermined"))
            yield said(opening, CITED(line), ".", behind)
    for line, opening in _most_cited(
        findings.table("sites").frame.filter(**series), "site", "site"
    ):
        yield said(opening, OF_SEARCHES(line), ".", tracer.site(line))


def _verdict(step: Line) -> str:
    if step["change_low"] is None:
        return "which are too few to judge by"
    if is_clear(step):
        return "more than chance explains, though a whole window can shift for Google's own reasons"
    return "which chance could explain"


def _most_cited(lines: pl.DataFrame, column: str, what: str) -> Iterator[tuple[Line, str]]:
    """The leader, if any is cited, with the start of a sentence."""
    if lines.height and lines["cited"].max():
        leading = lines.filter(pl.col("cited") == pl.col("cited").max())
        first, *others = leading[column].to_list()
        tie = f" (level with {some(others, 2)})" if others else ""
        yield leading.row(0, named=True), f"The most-cited {what} is {first}{tie}: "
