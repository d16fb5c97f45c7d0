"""A window in numbers, for each profile and engine."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from capture.study.counting import counted, may_be_retried
from capture.study.openings import Opening
from capture.study.records import TrialKey
from capture.study.standing import Standing
from extractors.finding import Stamp
from extractors.outcomes import Engine, Outcome, Status


@dataclass(slots=True)
class Tally:
    window: str
    profile: str
    engine: Engine
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    """Of the attempt that counts for each trial."""
    remaining: int = 0
    retryable: int = 0
    lost_loads: int = 0
    late: int = 0
    imported: int = 0
    citations: int = 0
    """Of completed trials."""
    unresolved: int = 0
    mismatches: int = 0
    estimated_cost: float = 0
    """Of every attempt, in US dollars."""
    rules: Counter[Stamp] = field(default_factory=Counter)
    misread: TrialKey | None = None
    """The first trial that is `unrecognised` or has a mismatch."""

    @property
    def trials(self) -> int:
        return self.outcomes.total() + self.remaining

    @property
    def failed_wholly(self) -> bool:
        return {outcome.status for outcome in self.outcomes} == {Status.ERROR}


def tallies(
    opening: Opening | None, standing: Standing, max_attempts: int, resolved: Mapping[str, str]
) -> list[Tally]:
    found: dict[tuple[str, Engine], Tally] = {}

    def tally_of(window: str, profile: str, engine: Engine) -> Tally:
        if (profile, engine) not in found:
            found[profile, engine] = Tally(window, profile, engine)
        return found[profile, engine]

    for listed in opening.lists.values() if opening else ():
        remaining = sum(key not in standing.tries for key in listed)
        tally_of(listed.window, listed.profile, listed.part.engine).remaining = remaining
    # As the rows are: ledgers that were opened within a second are named in a random order.
    for tries in sorted(standing.tries.values(), key=lambda tries: counted(tries).started_at):
        window, _, engine, profile, _ = tries[0].key
        tally, counts = tally_of(window, profile, engine), counted(tries)
        tally.outcomes[counts.outcome] += 1
        tally.retryable += may_be_retried(tries, max_attempts)
        tally.late += counts.late or bool(opening and counts.started_at > opening.deadline)
        tally.imported += counts.imported
        tally.estimated_cost += sum(one.estimated_cost or 0 for one in tries)
        tally.mismatches += counts.is_short
        if counts.reading and (stamp := counts.reading.stamp):
            tally.rules[stamp] += 1
        unread = counts.reading is not None and counts.outcome is Outcome.UNRECOGNISED
        if tally.misread is None and (unread or counts.is_short):
            tally.misread = counts.key
        if counts.outcome is Outcome.RENDERED:
            cited, unresolved = counts.pages_cited(resolved)
            tally.citations += cited
            tally.unresolved += unresolved
    for (window, _, engine, profile, _), loads in standing.lost.items():
        tally_of(window, profile, engine).lost_loads += len(loads)
    return sorted(found.values(), key=lambda one: (one.profile, one.engine.order))
