"""What a page's markup held, beside what the rule made of it, so that a new layout is noticed."""

from dataclasses import dataclass

from extractors.finding import Finding
from extractors.google import anchors
from extractors.google.answer_parts import answer_parts
from extractors.outcomes import Engine, Outcome, Status
from extractors.page import Page
from extractors.survey.outside_links import links_in_stray_cards, results_cited
from extractors.survey.source_counts import Census, Count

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
    if furniture:
        met += [name for name, mark in anchors.NAMED.items() if furniture.block.scope.has(mark)]
    # A notice can be followed by ordinary results, which are no sources.
    if finding.outcome in (Outcome.DECLINED, Outcome.WALLED, Outcome.ERROR):
        return Survey(met, [])
    counts = []
    if furniture:
        counts = Census(furniture, finding, page.trail.rejected).counts(links_in_stray_cards(page))
    # Such a row is out of the figures already, and has its own reason.
    if finding.outcome.status is Status.ERROR:
        return Survey(met, counts)
    short = [f"{one.read} of {one.seen} {one.kind}" for one in counts if one.read < one.seen]
    faults = [f"read only {' and '.join(short)}"] if short else []
    if finding.links and (organic := results_cited(page, finding)):
        faults.append(f"cited {organic} of the ordinary results")
    return Survey(met, counts, f"the rule {', and '.join(faults)}" if faults else None)
