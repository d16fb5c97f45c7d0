"""Where verification stands in a study: what the report shows of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from capture.study.fetches import every_fetch
from capture.study.folder import Study
from capture.study.ledger import ledgers_in
from citepanel.analysis.sample import Sample
from citepanel.analysis.selection import Choice, study_sample
from citepanel.tables.columns import Filled
from citepanel.verification.claims import tables
from citepanel.verification.claims.answers import Claim, Said, checked_in
from citepanel.verification.repairs.queue import Queue, queue_of
from citepanel.verification.repairs.tables import ticket_table


@dataclass(frozen=True, slots=True)
class Verified:
    scopes: dict[str, list[Claim]]
    counts: Filled
    verdicts: Filled
    queue: Queue | None
    """Of the whole study, since any window may confirm a ticket. None if no site is named."""
    notes: list[str]
    warnings: list[str]

    @property
    def tables(self) -> list[Filled]:
        return [self.counts, self.verdicts, *([ticket_table(self.queue)] if self.queue else [])]


def verified_in(study: Study, sample: Sample, domains: Sequence[str]) -> Verified | None:
    """None if no claim has been checked."""
    if not (ledgers_in(study.verdicts) or any(one.window for one in every_fetch(study))):
        return None
    whole = checked_in(study, study_sample(study.folder, Choice()))
    said = _narrowed(whole, sample)
    scopes = tables.scopes_of(said, domains, only_own=False)
    queue = queue_of(study, whole, domains) if domains else None
    return Verified(
        scopes,
        tables.count_table(said, scopes),
        tables.verdict_table(said, said.claims),
        queue,
        [*tables.claim_notes(said, said.claims), *(queue.gaps if queue else ())],
        list(tables.claim_warnings(said, said.claims)),
    )


def _narrowed(whole: Said, sample: Sample) -> Said:
    ids = set(sample.trials["attempt_id"])
    claims, uncited = (
        [one for one in own if one.answer.attempt_id in ids]
        for own in (whole.claims, whole.uncited)
    )
    answers = [one for one in whole.answers if one.attempt_id in ids]
    return Said(sample, answers, claims, uncited, whole.log, whole.windows)
