"""One window's pages on one engine: their figures, and what their markup holds."""

import math
from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean

from capture.rules.kept import runnable
from capture.study.evidence import Evidence
from capture.study.rows import Row
from citepanel.cores import on_every_core
from citepanel.drift.marks import Marks, marks_of
from extractors.extraction import extract_or_explain
from extractors.outcomes import Outcome, Status
from extractors.rules import DEFAULT_RULES
from extractors.saved.unpacking import UnreadableError

SAMPLE = 100
_SURVEYED = ("anchors", "signs_seen", "signs_read", "mismatch")


@dataclass(slots=True)
class Side:
    window: str
    rows: list[Row] = field(default_factory=list)
    """Without those whose capture failed, which say nothing of the markup."""
    marks: list[Marks] = field(default_factory=list)
    missing: int = 0

    @property
    def unrecognised(self) -> list[Row]:
        return [row for row in self.rows if row.outcome is Outcome.UNRECOGNISED]

    @property
    def short(self) -> list[Row]:
        return [row for row in self.rows if row.is_short]

    def figures(self) -> dict[str, float | None]:
        searches = [row for row in self.rows if row.status is not Status.ERROR]
        answers = [row for row in searches if row.status is Status.COMPLETED]
        values: dict[str, list[float]] = {
            "answered": [row.status is Status.COMPLETED for row in searches],
            "with_citations": [row.outcome is Outcome.RENDERED for row in searches],
            "citations": [len(row.citations) for row in answers],
            "inline": [sum(c.placement == "inline" for c in row.citations) for row in answers],
            "characters": [len(row.text) for row in answers],
        }
        return {name: fmean(each) if each else None for name, each in values.items()}

    def signs(self) -> tuple[int, int]:
        """Read, and seen."""
        return (
            sum(row.signs_read or 0 for row in self.rows),
            sum(row.signs_seen or 0 for row in self.rows),
        )

    def anchors(self, *outcomes: Outcome) -> dict[str, float]:
        """The share of these pages that has each."""
        rows = [row for row in self.rows if row.outcome in outcomes and row.anchors is not None]
        met = Counter(name for row in rows for name in row.anchors or ())
        return {name: count / len(rows) for name, count in met.items()}


def side_of(window: str, rows: list[Row], evidence: Evidence) -> Side:
    seen = [row for row in rows if row.page_sha256 and not row.outcome.may_be_retried]
    step = math.ceil(len(seen) / SAMPLE)
    # Readings from before anchors were recorded have none, and their pages must tell.
    looks = {
        place: (row, evidence, place % step == 0)
        for place, row in enumerate(seen)
        if place % step == 0 or row.anchors is None
    }
    side = Side(window, seen)
    for place, found in zip(looks, on_every_core(_look, looks.values()), strict=True):
        if found is None:
            side.missing += 1
            continue
        seen[place] = seen[place].model_copy(update=found[0])
        side.marks += found[1]
    return side


def _look(job: tuple[Row, Evidence, bool]) -> tuple[dict[str, object], list[Marks]] | None:
    row, evidence, sampled = job
    if (page := evidence.intact_page(str(row.page_sha256))) is None:
        return None
    surveyed = {}
    if row.anchors is None:
        rule = (runnable(row.stamp) if row.stamp else None) or DEFAULT_RULES[row.engine]
        _, reading = extract_or_explain(page, rule=rule, url=row.final_url)
        surveyed = {name: getattr(reading, name) for name in _SURVEYED}
    try:
        return surveyed, [marks_of(page, row.engine)] if sampled else []
    except UnreadableError:
        return surveyed, []
