"""What the report shows of a study's verdicts and repairs."""

from collections.abc import Sequence
from dataclasses import dataclass

from capture.study.fetches import every_fetch
from capture.study.folder import Study
from capture.study.ledger import ledgers_in
from citepanel.analysis.sample import Sample
from citepanel.analysis.selection import Choice, study_sample
from citepanel.tables.table import Table
from citepanel.verification.claims import tables
from citepanel.verification.claims.answers import StudyClaims, checked_claims
from citepanel.verification.repairs.queue import RepairQueue, queue_of
from citepanel.verification.repairs.tables import ticket_table


@dataclass(frozen=True, slots=True)
class VerificationSummary:
    """The verdicts on a sample's claims, and the repairs that the study calls for."""

    """The claims that cite any page, and those that cite the user's own, under those labels."""
    counts: Table
    verdicts: Table
    queue: RepairQueue | None
    """The tickets of the whole study, or None if no site is named.

    It is not narrowed to the sample, since any window may confirm a ticket.
    """
    notes: list[str]
    warnings: list[str]

    @property
    def tables(self) -> list[Table]:
        return [self.counts, self.verdicts, *([ticket_table(self.queue)] if self.queue else [])]


def verification_summary(
    study: Study, sample: Sample, domains: Sequence[str]
) -> VerificationSummary | None:
    """Returns the summary for a sample, or None if no claim of the study has been checked."""
    if not (ledgers_in(study.verdicts) or any(fetch.window for fetch in every_fetch(study))):
        return None
    whole = checked_claims(study, study_sample(study.folder, Choice()))
    sampled = _narrowed(whole, sample)
    scopes = tables.scopes_of(sampled, domains, only_own=False)
    queue = queue_of(study, whole, domains) if domains else None
    return VerificationSummary(
        tables.count_table(sampled, scopes),
        tables.verdict_table(sampled, sampled.claims),
        queue,
        [*tables.claim_notes(sampled, sampled.claims), *(queue.gaps if queue else ())],
        list(tables.claim_warnings(sampled, sampled.claims)),
    )


def _narrowed(whole: StudyClaims, sample: Sample) -> StudyClaims:
    ids = set(sample.trials["attempt_id"])
    claims, uncited = (
        [claim for claim in of_study if claim.answer.attempt_id in ids]
        for of_study in (whole.claims, whole.uncited)
    )
    answers = [answer for answer in whole.answers if answer.attempt_id in ids]
    return StudyClaims(sample, answers, claims, uncited, whole.log, whole.windows)
