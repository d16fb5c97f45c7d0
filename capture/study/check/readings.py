"""Recomputing readings from their pages, with a count of those for which that cannot be done."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from capture.rules.kept import how_to_run, runnable
from capture.study.check.findings import Finding, Kind
from capture.study.check.ledgers import Contents, Read, digest
from capture.study.counting import selected, selected_rules
from capture.study.folder import Study
from capture.study.records import Attempt, trial_name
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
    read: Read
    is_in_row: bool


@dataclass(slots=True)
class Recomputed:
    """How many of a study's readings were made again from their pages."""

    done: int = 0
    hindered: Counter[Obstacle] = field(default_factory=Counter)
    hindered_rows: Counter[Obstacle] = field(default_factory=Counter)
    """Of those hindered, the readings that rows are made from."""

    def notes(self) -> Iterator[Finding]:
        for obstacle, count in self.hindered.items():
            in_rows = self.hindered_rows[obstacle]
            some, them = ("reading was", "it") if count == 1 else ("readings were", "them")
            use = f"No row uses {them} any more."
            if in_rows:
                use = f"Rows affected: {in_rows:,}. {obstacle.remedy}"
            yield Finding(Kind.NOTE, f"{count:,} {some} not recomputed: {obstacle.cause}. {use}")


class Sorter:
    """Parts the readings that can be recomputed from the rest, which it counts."""

    def __init__(self, study: Study, contents: Contents, recomputed: Recomputed) -> None:
        self._study, self._contents, self._recomputed = study, contents, recomputed
        self._selected = selected_rules(contents.selections)
        self._runnable = cache(runnable)

    def tasks(self, attempt: Attempt) -> Iterator[Task]:
        readings = self._contents.readings.get(attempt.attempt_id, [])
        in_row = selected(readings, self._selected.get((attempt.window, attempt.engine), ()))
        for read in readings:
            is_in_row = read is in_row
            if obstacle := self._obstacle(read.stamp, read.normaliser):
                self._recomputed.hindered[obstacle] += 1
                self._recomputed.hindered_rows[obstacle] += is_in_row
            else:
                yield Task(trial_name(attempt.key), attempt.final_url, read, is_in_row)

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


def recompute(task: Task, page: bytes, path: Path) -> Finding | None:
    """A difference proves an edit only if this very version of citepanel made the reading."""
    read = task.read
    assert read.stamp is not None  # The sorter lets no other through.
    if digest(extract_or_explain(page, rule=runnable(read.stamp), url=task.url)[1]) == read.digest:
        return None
    differs = f"of {task.trial} is not what {read.stamp.with_revision} reads in {path}"
    if read.tool_version == VERSION:
        return Finding(Kind.EDITED, f"The row {differs}.")
    cause = (
        f"It was made by citepanel {read.tool_version or 'of an unknown version'}, and this is "
        f"{VERSION}, so the cause may be a change in citepanel."
    )
    if task.is_in_row:
        return Finding(
            Kind.DIFFERS, f"The row {differs}. {cause} `citepanel reextract` reads it again."
        )
    return Finding(Kind.NOTE, f"A reading {differs}. {cause} No row uses it any more.")
