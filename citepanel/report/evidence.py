"""Each trial's answer, citations and screenshot, as far as they fit in the file."""

import base64
import gzip
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.matching.domains import could_match, link_match, web_host
from citepanel.analysis.matching.names import NameFinder
from citepanel.report.data import ReportData
from citepanel.report.labels import series_name
from citepanel.report.screenshots import Screenshots
from citepanel.tables.citation_numbers import by_position
from citepanel.tables.figures import TableLine

IN_THE_PAGE = 600
"""The number of trials that are plain markup, and need no script. Many more are slow to open."""
_TRIALS_IN_A_BLOCK = 200
_SHARE_FOR_SCREENSHOTS = 0.75

_Describer = Callable[[str | None, str | None], dict[str, object]]
"""A function that gives what the page shows of a link, from its address and its site."""


@dataclass
class EmbeddedTrials:
    plain: list[str] = field(default_factory=list)
    """The markup of the trials that are in the page itself."""
    blocks: list[str] = field(default_factory=list)
    """Further trials, packed. The page unpacks a block when one of its trials is opened."""
    block_of: dict[int, int] = field(default_factory=dict)
    """The block that holds each packed trial."""
    private: int = 0
    """The number of screenshots left out because they may show an account."""
    no_room: int = 0
    """The number of screenshots left out to keep the file small."""

    @property
    def trials(self) -> int:
        return len(self.plain) + len(self.block_of)


def packed(value: object) -> str:
    """Writes JSON, gzipped and in base64, which the page's script unpacks."""
    data = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def trial_index(data: ReportData, embedded: EmbeddedTrials) -> dict[str, object]:
    """Gives what the script needs to list every trial. Each column states its values once."""
    trials = data.sample.trials
    series = [
        series_name(line, data.several_profiles) for line in trials["engine", "profile"].to_dicts()
    ]
    named = trials.select(
        "window", "prompt_id", "prompt", "draw", "outcome", engine=pl.Series(series)
    )
    columns = {}
    for column in named:
        values = column.unique(maintain_order=True)
        codes = column.replace_strict(values, range(len(values)), return_dtype=pl.UInt32)
        columns[column.name] = {"values": values.to_list(), "codes": codes.to_list()}
    numbers = trials["trial"].to_list()
    blocks = [embedded.block_of.get(number, -1) for number in numbers]
    return {"numbers": numbers, "columns": columns, "blocks": blocks}


def embed_trials(
    data: ReportData, render: Callable[[TableLine], str], room: int, *, signed_in: bool
) -> EmbeddedTrials:
    """Renders trials, the newest window first, until `room` bytes are used up."""
    embedded = EmbeddedTrials()
    newest = -pl.col("trial").cast(pl.Int64).min().over("window")
    trials = data.sample.trials.sort(newest, "prompt_id", "draw", "trial")
    screenshots = Screenshots(data.sample.study, int(room * _SHARE_FOR_SCREENSHOTS), signed_in)
    finder, describe = NameFinder(data.brands), _link_describer(data.brands)
    for part in trials.iter_slices(_TRIALS_IN_A_BLOCK):
        if room <= 0:
            break
        written = {
            line["trial"]: render({**line, **screenshots.for_trial(line)})
            for line in _with_details(data, part, finder, describe)
        }
        if embedded.trials < IN_THE_PAGE:
            embedded.plain += written.values()
            room -= sum(len(text.encode()) for text in written.values())
        else:
            embedded.block_of |= dict.fromkeys(written, len(embedded.blocks))
            embedded.blocks.append(packed(written))
            room -= len(embedded.blocks[-1])
    embedded.private, embedded.no_room = screenshots.private, screenshots.no_room
    return embedded


def _link_describer(brands: list[Brand]) -> _Describer:
    """Makes a describer that remembers, since the same pages are cited in window after window."""

    @cache
    def possible_owners(site: str | None) -> list[Brand]:
        return [brand for brand in brands if site is not None and could_match(site, brand.domains)]

    @cache
    def describe(url: str | None, site: str | None) -> dict[str, object]:
        owners = [
            brand.label for brand in possible_owners(site) if link_match(url, site, brand.domains)
        ]
        address = url if url and web_host(url) else None
        return {"url": url, "href": address, "site": site, "owners": owners}

    return describe


def _with_details(
    data: ReportData, trials: pl.DataFrame, finder: NameFinder, describe: _Describer
) -> Iterator[TableLine]:
    """Yields each trial with the further values that its template shows."""
    chosen = pl.col("trial").is_in(trials["trial"].implode())
    citations = by_position(data.sample.citations.filter(chosen))
    links, places = defaultdict(list), defaultdict(list)
    shown = citations["trial", "url", "site", "title", "position"]
    for trial, url, site, title, position in shown.rows():
        links[trial].append(describe(url, site) | {"title": title, "number": position})
    for trial, name in data.sample.places.filter(chosen)["trial", "name"].rows():
        places[trial].append(name or "(no name)")
    for line in trials.to_dicts():
        text = (line["text"] or "") if line["status"] == "completed" else ""
        yield line | {
            "series": series_name(line, data.several_profiles),
            "pieces": list(_pieces(text, finder)),
            "links": links[line["trial"]],
            "places": places[line["trial"]],
        }


def _pieces(text: str, finder: NameFinder) -> Iterator[tuple[str, bool]]:
    """Yields the text in pieces, each with whether it is a tracked name."""
    done = 0
    for mention in finder.find(text):
        yield text[done : mention.start], False
        yield text[max(mention.start, done) : mention.end], True
        done = mention.end
    if text:
        yield text[done:], False
