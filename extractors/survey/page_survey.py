"""What a page's markup held, beside what the rule made of it, so that a new layout is noticed."""

from dataclasses import dataclass

from extractors.finding import Finding
from extractors.google import anchors
from extractors.google.answer_parts import find_answer_parts
from extractors.outcomes import Engine, Outcome, Status
from extractors.page import Page
from extractors.survey.outside_links import links_in_outside_cards, results_cited
from extractors.survey.source_counts import SignCount, SignCounter

RESULTS = "results"


@dataclass(frozen=True, slots=True)
class Survey:
    """A page's known anchors and signs of sources, and any mismatch with the reading."""

    anchors: list[str]
    counts: list[SignCount]
    mismatch: str | None = None

    @property
    def seen(self) -> int:
        return sum(count.seen for count in self.counts)

    @property
    def read(self) -> int:
        return sum(count.read for count in self.counts)


def survey(page: Page, engine: Engine, finding: Finding) -> Survey:
    """Compare a rule's finding with the signs of sources on its page."""
    found = [] if page.by_id("rso") is None else [RESULTS]
    parts = find_answer_parts(page, engine, finding.outcome)
    if parts:
        found += [name for name, anchor in anchors.NAMED.items() if parts.block.scope.has(anchor)]
    # A notice can be followed by ordinary results, which are no sources.
    if finding.outcome in (Outcome.DECLINED, Outcome.WALLED, Outcome.ERROR):
        return Survey(found, [])
    counts = []
    if parts:
        counts = SignCounter(parts, finding, page.trail.rejected).counts(
            links_in_outside_cards(page)
        )
    # Such a row is out of the figures already, and has its own reason.
    if finding.outcome.status is Status.ERROR:
        return Survey(found, counts)
    short = [
        f"{count.read} of {count.seen} {count.kind}" for count in counts if count.read < count.seen
    ]
    faults = [f"read only {' and '.join(short)}"] if short else []
    if finding.links and (organic := results_cited(page, finding)):
        faults.append(f"cited {organic} of the ordinary results")
    return Survey(found, counts, f"the rule {', and '.join(faults)}" if faults else None)
