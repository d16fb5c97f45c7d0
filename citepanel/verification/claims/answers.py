"""The claims of a study's answers, as they are read today, with the verdicts that stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from capture.study.fetches import every_fetch
from capture.study.folder import Study
from capture.study.ledger import Doubts, records_in
from capture.study.records import moment_after
from capture.study.rows import window_rows
from capture.study.verdict_records import Repair, Verdict
from citepanel.analysis.matching.domains import link_match
from citepanel.analysis.sample import ANSWERED, Sample
from citepanel.verification.claims.splitting import claims_in
from citepanel.verification.judging.statements import Statement
from extractors.citations import Citation

# JOINED: The study's log of verdicts and repairs.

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


@dataclass(frozen=True, slots=True)
class Answer:
    attempt_id: str
    window: str
    engine: str
    profile: str
    prompt_id: str
    given_at: datetime
    citations: list[Citation]


@dataclass(slots=True)
class Claim:
    answer: Answer
    text: str
    sha256: str
    citations: list[Citation]
    verdict: Verdict | None = None

    @property
    def urls(self) -> tuple[str, ...]:
        return tuple(one.key for one in self.citations)

    @property
    def key(self) -> ClaimKey:
        return self.answer.attempt_id, self.sha256, frozenset(self.urls)

    def cites(self, domains: Sequence[str]) -> bool:
        return any(link_match(one.url, one.site, domains) for one in self.citations)


@dataclass(frozen=True, slots=True)
class Said:
    sample: Sample
    answers: list[Answer]
    """In the order of their windows, and of capture."""
    claims: list[Claim]
    """Those with a citation attached."""
    uncited: list[Claim]
    log: Log
    windows: list[str]
    """Those of the sample that were read."""


def checked_in(study: Study, sample: Sample) -> Said:
    """Of the windows in which `verify claims` has been run."""
    log = read_log(study)
    begun = {one.window for one in log.verdicts} | {one.window for one in every_fetch(study)}
    return said_in(study, sample, log, [one for one in sample.windows() if one in begun])


def said_in(study: Study, sample: Sample, log: Log, windows: list[str]) -> Said:
    """A verdict stands for as long as its answer has that claim, with those citations."""
    trials = set(sample.trials.filter(ANSWERED)["attempt_id"])
    said, verdicts = Said(sample, [], [], [], log, windows), log.latest()
    for window in windows:
        for row in window_rows(study, [window], Doubts()):
            if row.attempt_id not in trials:
                continue
            at = sample.timeline.answer_time(row.window, row.started_at, imported=row.imported)
            facts = (row.window, str(row.engine), row.profile, row.prompt_id, at)
            answer = Answer(row.attempt_id, *facts, row.citations)
            said.answers.append(answer)
            by_key = {one.key: one for one in row.citations}
            for text, keys in claims_in(row.passages).items():
                cited = [by_key[key] for key in keys if key in by_key]
                claim = Claim(answer, text, Statement(text).sha256, cited)
                claim.verdict = verdicts.get(claim.key)
                (said.claims if cited else said.uncited).append(claim)
    return said
