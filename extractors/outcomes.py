"""The engines, and the eight ways in which a trial can end."""

from enum import StrEnum


class Engine(StrEnum):
    AIO = "aio"
    AI_MODE = "ai-mode"


class Status(StrEnum):
    """Which denominators a trial belongs to. `ERROR` belongs to none."""

    COMPLETED = "completed"
    NO_ANSWER = "no-answer"
    ERROR = "error"


class Outcome(StrEnum):
    RENDERED = "rendered"
    ZERO_LINK = "zero-link"
    ABSENT = "absent"
    DECLINED = "declined"
    WALLED = "walled"
    INCOMPLETE = "incomplete"
    ERROR = "error"
    UNRECOGNISED = "unrecognised"

    @property
    def status(self) -> Status:
        if self in (Outcome.RENDERED, Outcome.ZERO_LINK):
            return Status.COMPLETED
        if self in (Outcome.ABSENT, Outcome.DECLINED):
            return Status.NO_ANSWER
        return Status.ERROR

    @property
    def may_be_retried(self) -> bool:
        """Only failures of capture: asking until an answer appears would be cherry-picking."""
        return self in (Outcome.WALLED, Outcome.INCOMPLETE, Outcome.ERROR)


MEANINGS = {
    Outcome.RENDERED: "A finished answer with at least one citation",
    Outcome.ZERO_LINK: "A finished answer with no citation",
    Outcome.ABSENT: "A normal results page with no AI block",
    Outcome.DECLINED: "Google said that it has no answer",
    Outcome.WALLED: "A captcha, consent, sign-in, enable-JavaScript or usage-limit page",
    Outcome.INCOMPLETE: "The answer was still loading, or was cut off",
    Outcome.ERROR: "The network, the browser or Google failed",
    Outcome.UNRECOGNISED: "The page is saved, but the rule cannot read it",
}
