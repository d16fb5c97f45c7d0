"""A study's ledgers to a sample: the same trials as `read_rows` gives, many times quicker."""

import gc
import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import polars as pl

from capture.study.counting import counted, forced_outcome, in_order, selected, selected_rules
from capture.study.folder import Study
from capture.study.gleaning import GleanedAttempt, GleanedReading, gleaned
from capture.study.ledger import Doubts, checked_ledger, header_of, records_in
from capture.study.openings import Opening, openings
from capture.study.records import Header, Resolution, Selection, TrialKey
from capture.study.redirects import destinations
from capture.study.skimming import SkimmedSelection
from capture.study.timeline import Timeline, read_timeline
from capture.window.conditions import same_code
from citepanel.analysis.links import Links
from citepanel.analysis.sample import HASH_SHOWN, NOT_KNOWN, NOT_SET, TRIALS, Sample
from extractors.finding import Stamp
from extractors.outcomes import Outcome, Status


@dataclass
class _Records:
    attempts: dict[str, GleanedAttempt] = field(default_factory=dict)
    readings: dict[str, list[GleanedReading]] = field(default_factory=lambda: defaultdict(list))
    selections: list[Selection] = field(default_factory=list)
    headers: list[Header] = field(default_factory=list)
    links: Links = field(default_factory=Links)


def load_sample(
    study: Study, windows: list[str] | None = None, timeline: Timeline | None = None
) -> Sample:
    timeline = timeline or read_timeline(study)
    # The records hold no cycles, and looking for some among so many takes long.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _loaded(study, study.windows() if windows is None else windows, timeline)
    finally:
        if was_collecting:
            gc.enable()


def _loaded(study: Study, windows: list[str], timeline: Timeline) -> Sample:
    doubts = Doubts()
    records = _read(study, windows, doubts)
    opened = openings(records.headers)
    counting = _counting(records)
    engines = {engine: engine.order for engine in {key[2] for key in counting}}
    attempts = sorted(
        counting.values(),
        key=lambda one: (
            timeline.place(one.window),
            one.window,
            engines[one.engine],
            one.profile,
            one.prompt_id,
            one.draw,
        ),
    )
    resolutions = records_in(study.resolutions, doubts)
    found = destinations(one for one in resolutions if isinstance(one, Resolution))
    numbers = [one.reading.number if one.reading else None for one in attempts]
    waiting = (key for one in opened.values() for own in one.lists.values() for key in own)
    lines = _lines(attempts, opened, timeline)
    return Sample(
        pl.DataFrame(list(zip(*lines, strict=True)), TRIALS, orient="col"),
        *records.links.tables(numbers, found),
        study=study,
        columns={one.prompt_id: one.columns for one in attempts},
        not_asked=Counter((key[0], key[2].value, key[3]) for key in waiting if key not in counting),
        warnings=(*timeline.warnings, *doubts.warnings()),
        timeline=timeline,
    )


def _read(study: Study, windows: list[str], doubts: Doubts) -> _Records:
    records = _Records()
    for path in (path for window in windows for path in study.window_ledgers(window)):
        header = header_of(path)
        records.headers += [header] if header else []
        locality = _locality(header) if header else ""
        for line in checked_ledger(path, gleaned, doubts):
            if isinstance(line, GleanedAttempt):
                line.locality = locality
                line.base_url = header.server(line.engine) if header else None
                records.attempts[line.attempt_id] = line
            elif isinstance(line, GleanedReading):
                records.links.take(line)
                records.readings[line.attempt_id].append(line)
            elif isinstance(line, SkimmedSelection):
                records.selections.append(line.whole())
    return records


def _locality(header: Header) -> str:
    """What narrows the market within its country. A `uule` is too long to show, but must count."""
    city, params = (header.profile_values.get(name) for name in ("city", "params"))
    parts = [str(city)] if city else []
    if isinstance(params, dict) and params:
        digest = hashlib.sha256(json.dumps(params, sort_keys=True).encode()).hexdigest()
        parts.append(f"{'&'.join(sorted(params))} {digest[:6]}")
    return f" ({', '.join(parts)})" if parts else ""


def _counting(records: _Records) -> dict[TrialKey, GleanedAttempt]:
    rules = selected_rules(records.selections)
    tries: defaultdict[TrialKey, list[GleanedAttempt]] = defaultdict(list)
    for one in records.attempts.values():
        rule = rules.get((one.window, one.engine), ())
        one.reading = selected(records.readings.get(one.attempt_id, ()), rule)
        read = one.reading.outcome if one.reading else Outcome.UNRECOGNISED
        one.outcome, one.reason = read, one.reading.reason if one.reading else "not yet read"
        if forced := forced_outcome(one.ending, read):
            one.outcome, one.reason = forced, one.ending_reason
        tries[one.key].append(one)
    return {key: own[0] if len(own) == 1 else _among(own) for key, own in tries.items()}


def _among(tries: list[GleanedAttempt]) -> GleanedAttempt:
    chosen = counted(in_order(tries))
    others = (one for one in tries if one is not chosen)
    chosen.other_failures = sum(one.outcome.status is Status.ERROR for one in others)
    return chosen


def _lines(
    attempts: list[GleanedAttempt], opened: dict[str, Opening], timeline: Timeline
) -> Iterator[tuple[object, ...]]:
    words = {one: one.value for one in (*{one.engine for one in attempts}, *Outcome)}
    statuses = {outcome: outcome.status.value for outcome in Outcome}
    for number, one in enumerate(attempts):
        reading, page, picture = one.reading, one.page_sha256, one.screenshot_sha256
        signs = {one.signed_in, reading and reading.signed_in} - {None}
        given_at = timeline.answer_time(one.window, one.started_at, imported=one.imported)
        yield (
            number,
            one.window,
            words[one.engine],
            one.profile,
            one.prompt_id,
            one.prompt,
            one.draw,
            words[one.outcome],
            statuses[one.outcome],
            one.reason,
            reading and reading.text,
            reading and reading.mismatch,
            one.panel_sha256[:HASH_SHOWN],
            one.requested_language if one.engine.is_surface else NOT_SET,
            _market(one),
            *_rule(reading.stamp if reading else None),
            one.base_url,
            reading and reading.model_version,
            one.attempt_id,
            given_at.isoformat(timespec="seconds"),
            page and f"evidence/{page[:2]}/{page}.{one.page_type}.gz",
            picture,
            any(signs) if signs else None,
            one.late or (one.window in opened and one.started_at > opened[one.window].deadline),
            one.imported,
            _is_misplaced(one),
            reading and reading.searched,
            one.prompt_id,
            one.model,
            one.other_failures,
            one.assisted,
            one.viewport,
        )


def _market(one: GleanedAttempt) -> str:
    if one.location_control == "none":
        return NOT_SET
    is_known = one.engine.is_surface or not one.imported
    return one.requested_country + one.locality if is_known else NOT_KNOWN


@cache
def _rule(stamp: Stamp | None) -> tuple[str | None, str | None]:
    return (str(stamp), str(stamp.revision)) if stamp else (None, None)


def _is_misplaced(one: GleanedAttempt) -> bool:
    """Whether Google answered for another language or country than it was asked for."""
    if one.reading is None:
        return False
    shown = one.reading.page_language, one.reading.page_country
    return _differ(one.outcome, shown, (one.requested_language, one.requested_country))


@cache
def _differ(outcome: Outcome, shown: tuple[str | None, ...], asked: tuple[str, ...]) -> bool:
    if outcome.may_be_retried:
        return False
    return any(code and not same_code(code, own) for code, own in zip(shown, asked, strict=True))
