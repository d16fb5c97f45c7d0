"""Reads a file of answers from another tool as a sample, and puts its windows in order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import starmap
from pathlib import Path

import polars as pl

from capture.errors import InputError
from capture.files.safe_names import engine_named
from capture.importing.answers import UNNAMED_ENGINE, ParsedAnswer, ParseOptions
from capture.importing.columns import ANSWERS_FILE, AnswerLine
from capture.importing.dates import DateOrder, Period, spans_windows
from capture.importing.headings import named_columns
from capture.importing.input_files import answers_to_audit
from capture.study.records import WINDOW_HOURS, now
from capture.study.timeline import DateBasis, WindowDate, dated, middle, timeline_of
from citepanel.analysis.file_columns import prompt_columns
from citepanel.analysis.matching.domains import web_host
from citepanel.analysis.sample import (
    CITATIONS,
    HASH_SHOWN,
    LINE,
    PLACES,
    TRIALS,
    Sample,
    distinct_pages,
)
from extractors import normaliser
from extractors.addresses import unwrap
from extractors.citations import Citation
from extractors.finding import FIRST_REVISION, Finding, Link
from extractors.imported.record import Noted, NotedSource
from extractors.outcomes import Outcome
from extractors.rules.noted_v1 import finding_of

_CACHE_SIZE = 65536
"""The number of cleaned addresses to keep. A file cites the same pages again and again."""
_HASH = f"^([0-9a-f]{{{HASH_SHOWN}}})[0-9a-f]{{{64 - HASH_SHOWN}}}$"


def file_sample(
    path: Path,
    engines: Sequence[str] = (),
    columns: Sequence[str] = (),
    dates: str | None = None,
    kept: Sequence[str | None] = (),
) -> Sample:
    """Reads the file. The other arguments are as typed after `--engine`, `--column`, `--dates`.

    `kept` names the file's columns that are to serve as a panel's, as for `--by` and `--weight`.
    """
    order = DateOrder(dates) if dates else None
    options = ParseOptions(list(map(engine_named, engines)), named_columns(columns), order)
    table, answers, warnings = answers_to_audit(path, options)
    if not answers:
        raise InputError(f"The {ANSWERS_FILE} {path} has no answers that count.")
    has_markets = len({answer.market for answer in answers}) > 1
    draws: Counter[tuple[str | None, ...]] = Counter()
    trials, citations, places, lines = [], [], [], []
    for trial, (window, answer) in enumerate(_in_windows(answers, warnings)):
        line, noted, place = answer.line, answer.noted, f"{table.unit} {answer.line.number}"
        if isinstance(noted, str):
            raise InputError(f"In the {ANSWERS_FILE} {path}, {place} {noted}.")
        finding = finding_of(noted)
        prompt_id = line.text("prompt_id") or noted.prompt or place
        engine = _engine(line, noted, table.is_json)
        profile = answer.market.name if has_markets else line.text("profile") or None
        lines.append((prompt_id, line))
        draws[key := (prompt_id, window, engine, profile)] += 1
        trials.append(
            {name: line.text(name) or None for name in ("prompt", "panel", "language", "mismatch")}
            | {"window": window, "engine": engine, "profile": profile, "model": noted.model}
            | {"trial": trial, "prompt_id": prompt_id, "unit": prompt_id, "draw": draws[key]}
            | {"market": line.text("country") or answer.market.country or None, "page": place}
            | {"status": finding.outcome.status.value, "text": finding.text, **_rule(line)}
            | {"started_at": answer.time and answer.time.isoformat(timespec="seconds")}
        )
        citations += [
            (trial, citation.key, citation.url, citation.site, None, 1, position, None)
            for position, citation in enumerate(_citations(noted, finding, table.is_json), 1)
        ]
        places += [(trial, *listing) for listing in _places(line, f"In {path}, {place}")]
    short_hash = pl.col("panel").str.replace(_HASH, "$1")
    return Sample(
        pl.DataFrame(trials, TRIALS).with_columns(short_hash),
        distinct_pages(pl.DataFrame(citations, CITATIONS, orient="row")),
        pl.DataFrame(places, PLACES, orient="row"),
        columns=prompt_columns(table, lines, filter(None, kept)),
        warnings=tuple(warnings),
        unit="prompt" if any(trial["prompt_id"] != trial["page"] for trial in trials) else LINE,
    )


def in_window_order(sample: Sample, stated: Sequence[str]) -> Sample:
    """Orders the file's windows as a study's are. `stated` is the setting `window_order`."""
    windows = sample.trials.drop_nulls("window").group_by("window", maintain_order=True)
    lines, start = windows.agg(pl.col("started_at").drop_nulls()).rows(), now()
    dates = [
        _dated(window, times, start + timedelta(microseconds=place))
        for place, (window, times) in enumerate(lines)
    ]
    timeline = timeline_of(dates, stated)
    sample = replace(sample, timeline=timeline, warnings=(*sample.warnings, *timeline.warnings))
    if sample.windows() == list(timeline.windows):
        return sample
    places = {window: timeline.place(window) for window in timeline.windows}
    trials = sample.trials.sort(pl.col("window").replace_strict(places), maintain_order=True)
    # Tables take a higher trial number for a later answer.
    numbers = pl.col("trial").replace(trials["trial"], trials["trial"].sort())
    return replace(
        sample,
        trials=trials.with_columns(numbers),
        every_citation=sample.every_citation.with_columns(numbers).sort(
            "trial", maintain_order=True
        ),
        every_place=sample.every_place.with_columns(numbers).sort("trial", maintain_order=True),
    )


def _in_windows(
    answers: list[ParsedAnswer], warnings: list[str]
) -> list[tuple[str | None, ParsedAnswer]]:
    """Pairs each answer with its window.

    If the answers name no window, and are dated too far apart for one, each day becomes a window.
    """
    named = [(answer.line.text("window") or None, answer) for answer in answers]
    draws = [
        ((noted.engine, noted.prompt.casefold(), answer.market), answer.time)
        if isinstance(noted := answer.noted, Noted)
        else (None, None)
        for answer in answers
    ]
    timed = ((asked, time) for asked, time in draws if time)
    if any(window for window, _ in named) or not spans_windows(timed, WINDOW_HOURS):
        return named
    warnings.append("The answers are dated days apart, so each day is taken as a window.")
    days = zip((day or None for day in Period.DAY.windows_of(draws)), answers, strict=True)
    return sorted(days, key=lambda pair: pair[0] or "")


def _engine(line: AnswerLine, noted: Noted, is_json: bool) -> str | None:
    """Returns the answer's engine. In JSON it may be any label, and stays as it was typed."""
    if is_json and line.text("engine") and not line.text("mode"):
        return line.text("engine")
    return None if noted.engine is UNNAMED_ENGINE else noted.engine.value


def _rule(line: AnswerLine) -> dict[str, str | None]:
    rule = line.text("rule") or None
    return {
        "rule": rule,
        "rule_revision": rule and (line.text("rule_revision") or str(FIRST_REVISION)),
    }


def _citations(noted: Noted, finding: Finding, is_json: bool) -> list[Citation]:
    """Returns an answer's distinct citations.

    In JSON, text that is not a whole address shows no site, unless one is stated beside it.
    """
    listed = [source for source in noted.sources if is_json and isinstance(source, NotedSource)]
    unclear = {
        source.address
        for source in listed
        if not (source.site or source.title or _is_whole(source.address))
    }
    shown = (
        (link.raw_url, None, None)
        if link.raw_url in unclear
        else (link.raw_url, link.destination, link.origin)
        for link in finding.links
    )
    return list({citation.key: citation for citation in starmap(_citation, shown)}.values())


@lru_cache(maxsize=_CACHE_SIZE)
def _is_whole(address: str) -> bool:
    return web_host(unwrap(address)) is not None


@lru_cache(maxsize=_CACHE_SIZE)
def _citation(raw_url: str, destination: str | None, origin: str | None) -> Citation:
    link = Link(raw_url, destination=destination, origin=origin)
    return normaliser.citations(Finding(Outcome.RENDERED, links=(link,)), normaliser.stated_url)[0]


def _places(line: AnswerLine, where: str) -> list[tuple[str | None, int, str | None]]:
    """Returns the name, position and website of each Maps place."""
    listings = line.cells.get("places")
    if not listings or isinstance(listings, str):
        return []
    if not isinstance(listings, list) or not all(
        isinstance(listing, str | dict) for listing in listings
    ):
        raise InputError(
            f'{where} has "places" that are not a list of {{"name": ..., "website": ...}}.'
        )
    lines = (
        AnswerLine(0, {"name": listing} if isinstance(listing, str) else listing)
        for listing in listings
    )
    return [
        (place.text("name") or None, position, normaliser.clean_url(place.text("website")))
        for position, place in enumerate(lines, 1)
    ]


def _dated(window: str, times: list[str], arrived_at: datetime) -> WindowDate:
    if not times:
        return dated(window, arrived_at, DateBasis.ARRIVAL, arrived_at)
    moments = [at.replace(tzinfo=at.tzinfo or UTC) for at in map(datetime.fromisoformat, times)]
    return dated(window, middle(moments), DateBasis.ANSWERS, arrived_at)
