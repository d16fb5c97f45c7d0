"""What a page's markup held, beside what the rule made of it, so that a new layout is noticed."""

from dataclasses import dataclass

from extractors.finding import Finding
from extractors.google import anchors
from extractors.google.census import Census, Count
from extractors.google.parts import answer_parts
from extractors.outcomes import Engine, Outcome, Status
from extractors.page import Page

RESULTS = "results"


@dataclass(frozen=True, slots=True)
class Survey:
    anchors: list[str]
    counts: list[Count]
    mismatch: str | None = None

    @property
    def seen(self) -> int:
        return sum(count.seen for count in self.counts)

    @property
    def read(self) -> int:
        return sum(count.read for count in self.counts)


def survey(page: Page, engine: Engine, finding: Finding) -> Survey:
    met = [] if page.by_id("rso") is None else [RESULTS]
    furniture = answer_parts(page, engine, finding.outcome)
    if furniture is None:
        return Survey(met, [])
    met += [name for name, anchor in anchors.NAMED.items() if furniture.block.scope.has(anchor)]
    # A notice can be followed by ordinary results, which are no sources.
    if finding.outcome in (Outcome.DECLINED, Outcome.WALLED, Outcome.ERROR):
        return Survey(met, [])
    counts = Census(furniture, finding, page.trail.rejected).counts()
    short = [f"{one.read} of {one.seen} {one.kind}" for one in counts if one.read < one.seen]
    # Any other row is out of the figures already, and has its own reason.
    if short and finding.outcome.status is not Status.ERROR:
        return Survey(met, counts, f"the rule read only {' and '.join(short)}")
    return Survey(met, counts)
