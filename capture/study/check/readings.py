"""Recomputing readings from their pages, with a count of those for which that cannot be done."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from capture.rules.trusted import runnable_rule
from capture.study.check.findings import CheckFinding, FindingKind
from capture.study.check.ledgers import ReadingDigest, StudyContents, hash_of
from capture.study.folder import Study
from capture.study.records import Attempt, trial_name
from capture.study.rule_copies import how_to_run
from capture.version import VERSION
from extractors import normaliser
from extractors.extraction import extract_or_explain
from extractors.finding import Stamp

_UPDATE = "`citepanel reextract` brings the study up to date."


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Why a reading cannot be recomputed, and what the user can do about it."""

    cause: str
    remedy: str


@dataclass(frozen=True, slots=True)
class Task:
    """A reading that this installation must arrive at too."""

    trial: str
    url: str | None
    reading: ReadingDigest


@dataclass(slots=True)
class Recomputed:
    """How many of a study's readings were made again from their pages."""

    done: int = 0
    hindered: Counter[Obstacle] = field(default_factory=Counter)
    hindered_rows: Counter[Obstacle] = field(default_factory=Counter)
    """How many of the hindered readings rows are made from."""

    def notes(self) -> Iterator[CheckFinding]:
        for obstacle, count in self.hindered.items():
            in_rows = self.hindered_rows[obstacle]
            some, them = ("reading was", "it") if count == 1 else ("readings were", "them")
            use = f"No row uses {them} any more."
            if in_rows:
                use = f"Rows affected: {in_rows:,}. {obstacle.remedy}"
            yield CheckFinding(
                FindingKind.NOTE, f"{count:,} {some} not recomputed: {obstacle.cause}. {use}"
            )


class TaskMaker:
    """Makes a task of each reading that can be recomputed, and counts the others."""

    def __init__(self, study: Study, contents: StudyContents, recomputed: Recomputed) -> None:
        self._study, self._contents, self._recomputed = study, contents, recomputed
        self._runnable = cache(runnable_rule)

    def tasks(self, attempt: Attempt) -> Iterator[Task]:
        for reading in self._contents.readings.get(attempt.attempt_id, []):
            if obstacle := self._obstacle(reading.stamp, reading.normaliser):
                self._recomputed.hindered[obstacle] += 1
                self._recomputed.hindered_rows[obstacle] += reading.is_in_row
            else:
                yield Task(trial_name(attempt.key), attempt.final_url, reading)

    def _obstacle(self, stamp: Stamp | None, cleaned_by: str | None) -> Obstacle | None:
        if stamp is None:
            return Obstacle("no rule is named", _UPDATE)
        if (rule := self._runnable(stamp)) is None:
            remedy = how_to_run(stamp, self._study) + " to `reextract`." * bool(stamp.sha256)
            return Obstacle(f"{stamp} has not run here", remedy)
        if rule.revision > stamp.revision:
            corrected = "citepanel has since corrected the rule, and has only its latest revision"
            return Obstacle(corrected, _UPDATE)
        if rule.revision < stamp.revision:
            later = f"{stamp.with_revision} is later than this citepanel's revision {rule.revision}"
            return Obstacle(later, "Upgrade citepanel.")
        if cleaned_by not in (None, current := normaliser.version()):
            other = f"addresses were cleaned by {cleaned_by}, and this citepanel has {current}"
            return Obstacle(other, _UPDATE)
        return None


def recompute(task: Task, page: bytes, path: Path) -> CheckFinding | None:
    """Reads a page again. A difference proves an edit only if this version made the reading."""
    reading = task.reading
    assert reading.stamp is not None  # No task is made of a reading that names no rule.
    _, extraction = extract_or_explain(page, rule=runnable_rule(reading.stamp), url=task.url)
    if hash_of(extraction) == reading.sha256:
        return None
    differs = f"of {task.trial} is not what {reading.stamp.with_revision} reads in {path}"
    if reading.tool_version == VERSION:
        return CheckFinding(FindingKind.EDITED, f"The row {differs}.")
    cause = (
        f"It was made by citepanel {reading.tool_version or 'of an unknown version'}, and this is "
        f"{VERSION}, so the cause may be a change in citepanel."
    )
    if reading.is_in_row:
        return CheckFinding(
            FindingKind.DIFFERS, f"The row {differs}. {cause} `citepanel reextract` reads it again."
        )
    return CheckFinding(FindingKind.NOTE, f"A reading {differs}. {cause} No row uses it any more.")
