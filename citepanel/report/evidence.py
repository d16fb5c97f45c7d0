"""Each trial's answer, citations and screenshot, as far as they fit in the file."""

import base64
import gzip
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import polars as pl

from citepanel.analysis.matching.domains import could_match, link_match, web_host
from citepanel.analysis.matching.names import NameFinder
from citepanel.report.findings import Findings
from citepanel.report.labels import series_name
from citepanel.report.pictures import Pictures
from citepanel.tables.figures import Line

IN_THE_PAGE = 600
"""So many trials are plain markup, and need no script. A page with many more is slow to open."""
_BLOCK = 200
_SHARE_FOR_SCREENSHOTS = 0.75


@dataclass
class Enclosed:
    plain: list[str] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    """Further trials, packed. The page unpacks a block when one of its trials is opened."""
    block_of: dict[int, int] = field(default_factory=dict)
    private: int = 0
    """Screenshots that are left out because they may show an account."""
    no_room: int = 0

    @property
    def trials(self) -> int:
        return len(self.plain) + len(self.block_of)


def packed(value: object) -> str:
    data = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def index(findings: Findings, enclosed: Enclosed) -> dict[str, object]:
    """What it takes to list every trial. Each column gives its values once."""
    trials = findings.sample.trials
    series = [
        series_name(line, findings.several_profiles)
        for line in trials["engine", "profile"].to_dicts()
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
    blocks = [enclosed.block_of.get(number, -1) for number in numbers]
    return {"numbers": numbers, "columns": columns, "blocks": blocks}


def enclose(
    findings: Findings, render: Callable[[Line], str], room: int, *, signed_in: bool
) -> Enclosed:
    """The newest windows come first. `room` is in bytes."""
    enclosed = Enclosed()
    newest = -pl.col("trial").cast(pl.Int64).min().over("window")
    trials = findings.sample.trials.sort(newest, "prompt_id", "draw", "trial")
    pictures = Pictures(findings.sample.study, int(room * _SHARE_FOR_SCREENSHOTS), signed_in)
    finder = NameFinder(findings.brands)
    for part in trials.iter_slices(_BLOCK):
        if room <= 0:
            break
        written = {
            line["trial"]: render({**line, **pictures.of(line)})
            for line in _with_details(findings, part, finder)
        }
        if enclosed.trials < IN_THE_PAGE:
            enclosed.plain += written.values()
            room -= sum(len(text.encode()) for text in written.values())
        else:
            enclosed.block_of |= dict.fromkeys(written, len(enclosed.blocks))
            enclosed.blocks.append(packed(written))
            room -= len(enclosed.blocks[-1])
    enclosed.private, enclosed.no_room = pictures.private, pictures.no_room
    return enclosed


def _with_details(findings: Findings, trials: pl.DataFrame, finder: NameFinder) -> Iterator[Line]:
    own = pl.col("trial").is_in(trials["trial"].implode())
    citations = findings.sample.citations.filter(own)
    domains = [domain for brand in findings.brands for domain in brand.domains]
    tracked = {
        site for site in citations["site"].drop_nulls().unique() if could_match(site, domains)
    }
    links, places = defaultdict(list), defaultdict(list)
    for trial, url, site, title in citations["trial", "url", "site", "title"].rows():
        owners = [
            one.label
            for one in findings.brands
            if site in tracked and link_match(url, site, one.domains)
        ]
        address = url if url and web_host(url) else None
        links[trial].append(
            {"url": url, "href": address, "site": site, "title": title, "owners": owners}
        )
    for trial, name in findings.sample.places.filter(own)["trial", "name"].rows():
        places[trial].append(name or "(no name)")
    for line in trials.to_dicts():
        text = (line["text"] or "") if line["status"] == "completed" else ""
        yield line | {
            "series": series_name(line, findings.several_profiles),
            "pieces": list(_pieces(text, finder)),
            "links": links[line["trial"]],
            "places": places[line["trial"]],
        }


def _pieces(text: str, finder: NameFinder) -> Iterator[tuple[str, bool]]:
    """The text in order, with whether each piece is a tracked name."""
    done = 0
    for mention in finder.find(text):
        yield text[done : mention.start], False
        yield text[max(mention.start, done) : mention.end], True
        done = mention.end
    if text:
        yield text[done:], False
