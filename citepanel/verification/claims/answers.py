"""The claims in a study's answers, joined to the study's log of verdicts and repairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from capture.study.fetches import every_fetch
from capture.study.folder import Study
from capture.study.ledger import LedgerFlaws, records_in
from capture.study.records import moment_after
from capture.study.rows import window_rows
from capture.study.verdict_records import Repair, Verdict
from citepanel.analysis.matching.domains import link_match
from citepanel.analysis.sample import ANSWERED, Sample
from citepanel.verification.claims.splitting import claims_in
from citepanel.verification.judging.statements import Statement
from extractors.citations import Citation

ClaimKey = tuple[str, str, frozenset[str]]
"""The attempt's id, the claim's hash, and the citations attached to it."""


@dataclass(frozen=True, slots=True)
class VerdictLog:
    """The verdicts and repairs of a study, with warnings about lines that could not be read."""

    verdicts: list[Verdict]
    """The verdicts, oldest first."""
    repairs: list[Repair]
    warnings: list[str]

    def latest(self) -> dict[ClaimKey, Verdict]:
        """Returns the latest verdict on each claim."""
        return {
            (
                verdict.attempt_id,
                verdict.claim_sha256,
                frozenset(page.url for page in verdict.pages),
            ): verdict
            for verdict in self.verdicts
        }

    def next_moment(self) -> datetime:
        """Returns a time for a new record that is later than every record in the log."""
        return moment_after(
            records[-1].logged_at for records in (self.verdicts, self.repairs) if records
        )


def read_verdict_log(study: Study) -> VerdictLog:
    doubts = LedgerFlaws()
    every = (
        record
        for record in records_in(study.verdicts, doubts)
        if isinstance(record, Verdict | Repair)
    )
    records = sorted(every, key=lambda record: record.logged_at)
    return VerdictLog(
        [record for record in records if isinstance(record, Verdict)],
        [record for record in records if isinstance(record, Repair)],
        doubts.warnings(),
    )


@dataclass(frozen=True, slots=True)
class ClaimedAnswer:
    attempt_id: str
    window: str
    engine: str
    profile: str
    prompt_id: str
    given_at: datetime
    citations: list[Citation]


@dataclass(slots=True)
class Claim:
    """One statement of an answer, with the citations attached to it and its verdict, if any."""

    answer: ClaimedAnswer
    text: str
    sha256: str
    citations: list[Citation]
    verdict: Verdict | None = None

    @property
    def urls(self) -> tuple[str, ...]:
        return tuple(citation.key for citation in self.citations)

    @property
    def key(self) -> ClaimKey:
        return self.answer.attempt_id, self.sha256, frozenset(self.urls)

    def cites(self, domains: Sequence[str]) -> bool:
        return any(link_match(citation.url, citation.site, domains) for citation in self.citations)


@dataclass(frozen=True, slots=True)
class StudyClaims:
    """The answers of a sample, split into claims."""

    sample: Sample
    answers: list[ClaimedAnswer]
    """The answers, in the order of their windows and then of capture."""
    claims: list[Claim]
    """The claims that have a citation attached."""
    uncited: list[Claim]
    log: VerdictLog
    windows: list[str]
    """The windows of the sample whose answers were read."""


def checked_claims(study: Study, sample: Sample) -> StudyClaims:
    """Returns the claims of the windows in which `verify claims` has been run."""
    log = read_verdict_log(study)
    begun = {verdict.window for verdict in log.verdicts} | {
        fetch.window for fetch in every_fetch(study)
    }
    return claims_of_windows(
        study, sample, log, [window for window in sample.windows() if window in begun]
    )


def claims_of_windows(
    study: Study, sample: Sample, log: VerdictLog, windows: list[str]
) -> StudyClaims:
    """Returns the claims of the sample's answers in these windows, with their verdicts.

    A verdict holds for as long as its answer has that claim, with those citations.
    """
    trials = set(sample.trials.filter(ANSWERED)["attempt_id"])
    found, verdicts = StudyClaims(sample, [], [], [], log, windows), log.latest()
    for window in windows:
        for row in window_rows(study, window, LedgerFlaws()):
            if row.attempt_id not in trials:
                continue
            at = sample.timeline.answer_time(row.window, row.started_at, imported=row.imported)
            facts = (row.window, str(row.engine), row.profile, row.prompt_id, at)
            answer = ClaimedAnswer(row.attempt_id, *facts, row.citations)
            found.answers.append(answer)
            by_key = {citation.key: citation for citation in row.citations}
            for text, keys in claims_in(row.passages).items():
                cited = [by_key[key] for key in keys if key in by_key]
                claim = Claim(answer, text, Statement(text).sha256, cited)
                claim.verdict = verdicts.get(claim.key)
                (found.claims if cited else found.uncited).append(claim)
    return found
