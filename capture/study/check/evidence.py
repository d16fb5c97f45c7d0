"""Checks every evidence file against its hash, and every reading against its page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from capture.cores import on_every_core
from capture.study import evidence
from capture.study.check.findings import CheckFinding, FindingKind
from capture.study.check.ledgers import StudyContents
from capture.study.check.readings import Recomputed, Task, TaskMaker, recompute
from capture.study.folder import Study
from capture.study.records import trial_name

_SHOWN = 3


@dataclass(frozen=True, slots=True)
class _Use:
    trial: str
    tasks: tuple[Task, ...] = ()


def check_evidence(
    study: Study, contents: StudyContents, recomputed: Recomputed
) -> Iterator[CheckFinding]:
    maker = TaskMaker(study, contents, recomputed)
    uses: defaultdict[Path, list[_Use]] = defaultdict(list)
    for attempt in contents.attempts.values():
        name = trial_name(attempt.key)
        if attempt.page_sha256:
            use = _Use(name, tuple(maker.tasks(attempt)))
            uses[study.evidence.page_path(attempt.page_sha256, attempt.page_type)].append(use)
        if attempt.screenshot_sha256:
            uses[study.evidence.screenshot_path(attempt.screenshot_sha256)].append(_Use(name))
    for fetch in contents.fetches:
        if fetch.page_sha256:
            path = study.evidence.page_path(fetch.page_sha256, fetch.page_type)
            uses[path].append(_Use(fetch.url))
    checked = on_every_core(_check_file, list(uses.items()))
    for own, (findings, is_intact) in zip(uses.values(), checked, strict=True):
        if is_intact:
            recomputed.done += sum(len(use.tasks) for use in own)
        yield from findings
    yield from recomputed.notes()
    if spare := [path for path in contents.evidence if path not in uses]:
        yield _spare_files_finding(spare, contents)


def _spare_files_finding(spare: list[Path], contents: StudyContents) -> CheckFinding:
    """Reports files that no row points to. A load, import or fetch that died leaves at most one."""
    named = ", ".join(map(str, spare[:_SHOWN])) + (" and more" if spare[_SHOWN:] else "")
    found = f"No row points to {len(spare):,} of the evidence files: {named}."
    if contents.removed:
        return CheckFinding(
            FindingKind.NOTE, f"{found} They may be those of {', '.join(contents.removed)}."
        )
    lost = len(contents.lost_loads)
    imports = sum(not (header.asks or header.rereads) for header in contents.headers)
    if sum(path.suffix == ".gz" for path in spare) <= lost + imports + contents.cut_fetches:
        return CheckFinding(FindingKind.NOTE, found)
    cause = "A ledger was deleted, cut short or replaced by an older copy."
    return CheckFinding(FindingKind.MISSING, f"{found} No crash explains so many. {cause}")


def _check_file(item: tuple[Path, list[_Use]]) -> tuple[list[CheckFinding], bool]:
    """Returns what is wrong with a file and its readings, and whether the file is intact."""
    path, uses = item
    trials = list(dict.fromkeys(use.trial for use in uses))
    owners = "; ".join(trials[:_SHOWN]) + ("; and more" if trials[_SHOWN:] else "")
    if not path.is_file():
        return [
            CheckFinding(FindingKind.MISSING, f"The evidence {path} of {owners} is missing.")
        ], False
    if (data := evidence.contents(path)) is None:
        harm = "was damaged or edited: it no longer has its hash"
        return [
            CheckFinding(FindingKind.DAMAGED, f"The evidence {path} of {owners} {harm}.")
        ], False
    found = (recompute(task, data, path) for use in uses for task in use.tasks)
    return list(filter(None, found)), True
