"""Every evidence file against its hash, and every reading against the page that it came from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from capture.rules.kept import runnable
from capture.study import evidence
from capture.study.folder import Study
from capture.study.records import Attempt, trial_name
from capture.version import VERSION
from citepanel.checking.findings import Finding, Kind
from citepanel.checking.ledgers import Contents, Read, digest
from citepanel.cores import on_every_core
from extractors import normaliser
from extractors.extraction import extract_or_explain

_SHOWN = 3


@dataclass(frozen=True, slots=True)
class _Use:
    trial: str
    url: str | None
    readings: list[Read]


def check_evidence(study: Study, contents: Contents) -> Iterator[Finding]:
    uses: defaultdict[Path, list[_Use]] = defaultdict(list)
    for attempt in contents.attempts.values():
        name = trial_name(attempt.key)
        if attempt.page_sha256:
            use = _Use(name, attempt.final_url, _repeatable(attempt, contents))
            uses[study.evidence.page_path(attempt.page_sha256, attempt.page_type)].append(use)
        if attempt.screenshot_sha256:
            uses[study.evidence.screenshot_path(attempt.screenshot_sha256)].append(
                _Use(name, None, [])
            )
    for fetch in contents.fetches:
        if fetch.page_sha256:
            path = study.evidence.page_path(fetch.page_sha256, fetch.page_type)
            uses[path].append(_Use(fetch.url, None, []))
    for findings in on_every_core(_check_file, list(uses.items())):
        yield from findings
    if spare := [path for path in contents.evidence if path not in uses]:
        yield _of_spare_files(spare, contents)


def _of_spare_files(spare: list[Path], contents: Contents) -> Finding:
    """A load, import or fetch that died leaves one page at most. More mean lost records."""
    named = ", ".join(map(str, spare[:_SHOWN])) + (" and more" if spare[_SHOWN:] else "")
    found = f"No row points to {len(spare):,} of the evidence files: {named}."
    lost = len(contents.started.keys() - contents.attempts.keys())
    imports = sum(not (header.asks or header.rereads) for header in contents.headers)
    if sum(path.suffix == ".gz" for path in spare) <= lost + imports + contents.cut_fetches:
        return Finding(Kind.NOTE, found)
    cause = "A ledger was deleted, cut short or replaced by an older copy."
    return Finding(Kind.MISSING, f"{found} No crash explains so many. {cause}")


def _repeatable(attempt: Attempt, contents: Contents) -> list[Read]:
    """Readings that this installation must arrive at too."""
    readings = contents.readings.get(attempt.attempt_id, [])
    same = [one for one in readings if one.normaliser == normaliser.version()]
    return same if attempt.tool_version == VERSION else []


def _check_file(item: tuple[Path, list[_Use]]) -> list[Finding]:
    path, uses = item
    trials = list(dict.fromkeys(use.trial for use in uses))
    owners = "; ".join(trials[:_SHOWN]) + ("; and more" if trials[_SHOWN:] else "")
    if not path.is_file():
        return [Finding(Kind.MISSING, f"The evidence {path} of {owners} is missing.")]
    if (data := evidence.contents(path)) is None:
        harm = "was damaged or edited: it no longer has its hash"
        return [Finding(Kind.DAMAGED, f"The evidence {path} of {owners} {harm}.")]
    return [
        Finding(Kind.EDITED, f"The row of {use.trial} is not what {read.rule} reads in {path}.")
        for use in uses
        for read in use.readings
        if read.rule and (rule := runnable(read.rule))
        if digest(extract_or_explain(data, rule=rule, url=use.url)[1]) != read.digest
    ]
