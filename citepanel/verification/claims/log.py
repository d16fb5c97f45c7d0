"""The study's log of verdicts and repairs."""

from dataclasses import dataclass
from datetime import datetime

from capture.study.folder import Study
from capture.study.ledger import Doubts, records_in
from capture.study.records import moment_after
from capture.study.verdict_records import Repair, Verdict

ClaimKey = tuple[str, str, frozenset[str]]
"""The attempt's id, the claim's hash, and the citations attached to it."""


@dataclass(frozen=True, slots=True)
class Log:
    verdicts: list[Verdict]
    """Oldest first."""
    repairs: list[Repair]
    warnings: list[str]

    def latest(self) -> dict[ClaimKey, Verdict]:
        return {
            (one.attempt_id, one.claim_sha256, frozenset(page.url for page in one.pages)): one
            for one in self.verdicts
        }

    def next_moment(self) -> datetime:
        return moment_after(one[-1].logged_at for one in (self.verdicts, self.repairs) if one)


def read_log(study: Study) -> Log:
    doubts = Doubts()
    every = (one for one in records_in(study.verdicts, doubts) if isinstance(one, Verdict | Repair))
    records = sorted(every, key=lambda one: one.logged_at)
    return Log(
        [one for one in records if isinstance(one, Verdict)],
        [one for one in records if isinstance(one, Repair)],
        doubts.warnings(),
    )
