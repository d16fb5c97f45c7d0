"""The lines of a package's CSV files, with nothing in them that is withheld."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from capture.study.fetches import latest_fetches
from capture.study.redirects import read_resolutions
from citepanel.analysis.panel_columns import BLANK
from citepanel.coding.anonymity.allowed_sites import UNNAMED, AllowList
from citepanel.coding.codebook import FIELDS
from citepanel.coding.coded import CodedStudy
from citepanel.coding.prompt_columns import prompt_column
from citepanel.coding.publishing.addresses import UNRESOLVED, WITHHELD, Addresses
from citepanel.coding.publishing.columns import PANEL_COLUMNS
from citepanel.coding.publishing.gate import Leaks
from citepanel.tables.citation_numbers import by_position
from citepanel.tables.figures import Value

Lines = list[list[Value]]


@dataclass(frozen=True)
class Mask:
    """Replaces the study's texts that would fail the gate and cannot be edited, for `--mask`."""

    faults: dict[str, str] = field(default_factory=dict)
    """The gate's objection to each text that must be replaced."""
    used: dict[str, str] = field(default_factory=dict)
    """The gate's objection to each thing that was replaced, by a description of the thing."""

    def __call__(self, text: str, what: str, instead: str = WITHHELD) -> str:
        if text not in self.faults:
            return text
        self.used[what] = self.faults[text]
        return instead


def mask_for(coded: CodedStudy, leaks: Leaks) -> Mask:
    """Returns a mask for the prompts, their ids and panel columns, and the deviation log."""
    texts = [*coded.sample.values("prompt"), *coded.sample.values("prompt_id")]
    texts += [cell for name in PANEL_COLUMNS for cell in prompt_column(coded, name).cells.values()]
    return Mask(leaks.in_texts({*texts, *(entry.text for entry in coded.sample.deviations())}))


def _prompt_cells(coded: CodedStudy, mask: Mask) -> dict[str, list[Value]]:
    """Returns each prompt's public id followed by its panel columns, by its real id."""
    columns = {name: prompt_column(coded, name).cells for name in PANEL_COLUMNS}
    return {
        key: [
            mask(key, f"the id {key}", f"[prompt {number}]"),
            *(
                None if cells[key] == BLANK else mask(cells[key], f"the {name} of {key}")
                for name, cells in columns.items()
            ),
        ]
        for number, key in enumerate(sorted(coded.sample.values("prompt_id")), 1)
    }


def trial_lines(
    coded: CodedStudy, allowed: AllowList, addresses: Addresses, mask: Mask
) -> Iterator[list[Value]]:
    """Yields a line for each citation, and one line for each trial that has none."""
    prompt_cells, cited = _prompt_cells(coded, mask), dict(_citations(coded, allowed, addresses))
    nothing: Lines = [[None] * (len(FIELDS) + 4)]
    names = ["trial", "window", "engine", "asked_model", "model", "prompt_id", "draw", "status"]
    for trial, *start, key, draw, status, searched in coded.sample.trials.select(
        *names, pl.col("searched").cast(pl.String)
    ).iter_rows():
        for citation in cited.get(trial, nothing):
            yield [*start, *prompt_cells[key], draw, status, searched, *citation]


def _citations(
    coded: CodedStudy, allowed: AllowList, addresses: Addresses
) -> Iterator[tuple[int, Lines]]:
    """Yields each trial that has citations, with the public cells of each citation."""
    statuses = {url: fetch.http_status for url, fetch in latest_fetches(coded.study).items()}
    resolutions = sorted(
        read_resolutions(coded.study), key=lambda resolution: resolution.resolved_at
    )
    statuses |= {resolution.raw_url: resolution.http_status for resolution in resolutions}

    def public(site: str | None, url: str | None, source_type: str) -> tuple[str, str]:
        if site in allowed.named and site:
            return site, addresses.public(site, url, source_type)
        label = UNRESOLVED if site is None else allowed.labels.get(site, UNNAMED)
        return label, label

    def resolved(site: str | None, url: str | None, key: str, source_type: str) -> str:
        state = "resolved" if url and site else "site-only" if site else "unresolved"
        status = statuses.get(key) if source_type == coded.codebook.unresolved else None
        return f"{state}, HTTP {status}" if status else state

    links = by_position(coded.rows).select("trial", "position", "site", "url", "key", *FIELDS)
    for trial, rows in links.rows_by_key("trial").items():
        yield (
            trial,
            [
                [at, *public(site, url, codes[0]), *codes, resolved(site, url, key, codes[0])]
                for at, site, url, key, *codes in rows
            ],
        )


def prompt_lines(coded: CodedStudy, mask: Mask) -> Lines:
    texts = dict(coded.sample.trials.select("prompt_id", "prompt").iter_rows())
    return [
        [public_id, mask(texts[key], f"the prompt {key}"), *cells]
        for key, (public_id, *cells) in _prompt_cells(coded, mask).items()
    ]


def codebook_lines(coded: CodedStudy) -> Lines:
    """Returns the codes and meanings, but not the lists of sites, which may name providers."""
    types = coded.codebook.source_types
    return [
        [name, code, types[code].group if name == "source_type" else None, meaning]
        for name, meanings in coded.codebook.meanings.items()
        for code, meaning in meanings.items()
    ]


def deviation_lines(coded: CodedStudy, mask: Mask) -> Lines:
    return [
        [
            f"{at:%Y-%m-%d}",
            entry.window,
            entry.topic,
            mask(entry.text, f"the entry of {at:%Y-%m-%d %X}"),
        ]
        for entry in coded.sample.deviations()
        for at in [entry.logged_at]
    ]
