"""The lines of the log of verdicts. Fields may be added, but never changed."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from capture.study.fields import FrozenModel, Moment

FieldName = Literal["number", "unit", "currency", "date", "name"]
Stage = Literal["earlier", "page", "verbatim", "fields", "retrieval", "model"]


class Severity(StrEnum):
    EXACT = "exact"
    MINOR = "minor"
    MAJOR = "major"
    UNVERIFIABLE = "unverifiable"


class Quote(FrozenModel):
    """What one page says that comes nearest to a claim."""

    url: str
    section: str
    passage: str


class Judgement(FrozenModel):
    severity: Severity
    stage: Stage
    reason: str
    quotes: list[Quote] = Field(default_factory=list)
    """The nearest passages, with that of the deciding page first."""
    field: FieldName | None = None
    claimed: str | None = None
    stated: str | None = None
    model: str | None = None
    support: float | None = None

    @property
    def passage(self) -> str | None:
        return self.quotes[0].passage if self.quotes else None


class JudgedPage(FrozenModel):
    url: str
    """The citation's key, which is its raw link if the address is not known."""
    page_sha256: str | None
    text_sha256: str
    fetched_at: Moment | None
    doubt: str | None
    """Why the page, or some of it, was not read."""


class Verdict(Judgement):
    """The judgement of one claim in one answer, as it is logged."""

    kind: Literal["verdict"] = "verdict"
    logged_at: Moment
    window: str
    engine: str
    attempt_id: str
    claim: str
    claim_sha256: str
    pages: list[JudgedPage]
    method: str


class Repair(FrozenModel):
    """The user's word that a ticket is fixed, or that it is not after all."""

    kind: Literal["repair"] = "repair"
    logged_at: Moment
    ticket: str
    url: str
    claims: list[str]
    """The hashes of the ticket's claims. A dead address has none."""
    state: Literal["fixed", "dismissed", "open"]
    note: str = ""
    since: Moment
    windows_before: list[str]
    """The windows that cannot confirm or reopen the ticket. Nor can an answer before `since`."""


VerdictRecord = Verdict | Repair
