"""A ticket: one thing to mend, every answer that bears on it, and its state."""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum

from capture.study.verdict_records import Repair, Severity
from citepanel.cited_pages.addresses import PageAddress
from citepanel.verification.claims.answers import ClaimedAnswer

_ID_LENGTH = 7


class TicketState(StrEnum):
    """The state of a ticket. The members are in the order of the queue."""

    REOPENED = "reopened"
    OPEN = "open"
    FIXED = "fixed"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


@dataclass(frozen=True, slots=True)
class Fault:
    """A fault as one answer showed it."""

    answer: ClaimedAnswer
    severity: Severity
    reason: str
    answer_said: str
    """The claim that the answer made, or how it listed the page."""
    page_says: str | None = None
    section: str | None = None
    claim_sha256: str | None = None
    field: str | None = None
    claimed: str | None = None
    stated: str | None = None


@dataclass
class Ticket:
    page: PageAddress
    url: str
    faults: list[Fault]
    """The faults, oldest first."""
    correct_answers: list[ClaimedAnswer] = field(default_factory=list)
    """The answers that got it right, or that cited the address when it was there."""
    repair: Repair | None = None
    """The user's last word on it."""
    later_windows: list[str] = field(default_factory=list)
    """The windows that certainly come after the repair, and so can confirm or reopen it."""

    @property
    def id(self) -> str:
        """The ticket's id. It starts with a letter, so no spreadsheet takes it for a number."""
        about = f"{self.page} {self.faults[0].claim_sha256}".encode(errors="replace")
        return f"T{hashlib.sha256(about).hexdigest()[:_ID_LENGTH]}"

    @property
    def claims(self) -> list[str]:
        return list(
            dict.fromkeys(fault.claim_sha256 for fault in self.faults if fault.claim_sha256)
        )

    @property
    def kind(self) -> str:
        return "misread claim" if self.faults[0].claim_sha256 else "dead address"

    @property
    def shown(self) -> Fault:
        """The fault to show, which is the latest of the most severe."""
        return max(reversed(self.faults), key=lambda fault: fault.severity is Severity.MAJOR)

    @property
    def answers(self) -> list[ClaimedAnswer]:
        return list({fault.answer.attempt_id: fault.answer for fault in self.faults}.values())

    @property
    def state_and_window(self) -> tuple[TicketState, str | None]:
        """The ticket's state, and the window that confirmed or reopened it.

        An answer that says nothing of the fact does neither.
        """
        repair = self.repair
        if repair is None or repair.state != "fixed":
            return TicketState(repair.state if repair else "open"), None
        for state, answers in (
            (TicketState.REOPENED, self.answers),
            (TicketState.CONFIRMED, self.correct_answers),
        ):
            for answer in answers:
                if answer.given_at > repair.since and answer.window in self.later_windows:
                    return state, answer.window
        return TicketState.FIXED, None

    @property
    def is_to_do(self) -> bool:
        return self.state_and_window[0] in (TicketState.OPEN, TicketState.REOPENED)

    @property
    def rank(self) -> tuple[int, bool, int, str]:
        """The key by which tickets are sorted in the queue."""
        place = 0 if self.is_to_do else list(TicketState).index(self.state_and_window[0])
        return place, self.shown.severity is not Severity.MAJOR, -len(self.answers), self.id
