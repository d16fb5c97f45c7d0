"""When a page is finished, judged from its requests and from successive looks at it."""

from dataclasses import dataclass

from capture.browser.traffic import ABORTED, Exchange, Traffic
from capture.browser.view import View
from capture.profile import Profile
from capture.study.records import Ending

_REFUSALS = (403, 429)
_SERVER_TROUBLE = frozenset({429, *range(500, 600)})
_LONGEST_PACED_WATCH = 2.5


@dataclass(frozen=True, slots=True)
class Verdict:
    ending: Ending
    reason: str | None = None


class Settling:
    def __init__(self, traffic: Traffic, profile: Profile, now: float) -> None:
        self.view = View()
        self.pressed: list[str] = []
        self._traffic = traffic
        self._profile = profile
        # A paced run is in no hurry, so it watches for stragglers a little longer.
        self._quiet = max(profile.quiet, min(profile.pause, _LONGEST_PACED_WATCH))
        self._changed = now
        self._answered: float | None = None

    @property
    def last_change(self) -> float:
        """When the page, or a request that carries its answer, last did anything."""
        return max([self._changed, *(stream.latest for stream in self._traffic.streams())])

    def observe(self, view: View, now: float) -> None:
        if view.words != self.view.words:
            self._traffic.credit(view.phrases() - self.view.phrases())
        if view.content != self.view.content:
            self._changed = now
        if view.answered and self._answered is None:
            self._answered = now
        self.view = view

    def take_control(self, now: float) -> str | None:
        """The next control to press, once the answer has arrived. Each is pressed once."""
        if not self.view.answered or self._unfinished() or self._fault():
            return None
        control = next((kind for kind in self.view.controls if kind not in self.pressed), None)
        if control:
            self.pressed.append(control)
            self._changed = now
        return control

    def verdict(self, now: float) -> Verdict | None:
        """None while there is reason to wait."""
        still = now - self.last_change
        if any(not stream.ended for stream in self._traffic.streams()):
            return None
        if fault := self._fault():
            return fault if still >= self._profile.quiet else None
        if self._unfinished() or still < max(self._least_wait(), self._benefit_of_doubt()):
            return None
        return Verdict(Ending.FINISHED)

    def last_verdict(self, now: float) -> Verdict:
        """At the time limit. A short limit cuts the benefit of the doubt, not the least wait."""
        if fault := self._fault():
            return fault
        least = self._profile.quiet if self.view.block else self._profile.absent_after
        unsettled = "the page had not settled" if now - self.last_change < least else None
        if reason := self._unfinished() or unsettled:
            return Verdict(Ending.TIMED_OUT, f"{reason} after {self._profile.timeout:g} s")
        return Verdict(Ending.FINISHED)

    def _unfinished(self) -> str | None:
        """A positive sign that more is coming, which is waited on right up to the time limit."""
        for stream in self._traffic.streams():
            if not stream.ended:
                return f"the {'page' if stream.is_document else 'answer'} was still arriving"
        if not self.view.parsed:
            return "the page was still loading"
        if self.view.loading:
            return "the answer still showed its loading state"
        if self.view.placeholder and not self._knows_stream():
            return "the answer's placeholder was still empty"
        if self.view.block and not self.view.footer and self._unknown_streams():
            return "a request that may carry the answer was still open"
        return None

    def _least_wait(self) -> float:
        return self._quiet if self.view.block else self._profile.absent_after

    def _benefit_of_doubt(self) -> float:
        """A longer wait wherever more may yet come, though nothing says so."""
        pending = [other for other in self._traffic.others() if not other.ended]
        if not self.view.block:
            in_doubt = not self.view.loaded or any(other.same_origin for other in pending)
        elif not self.view.looks_whole:
            in_doubt = True
        else:
            in_doubt = any(map(self._is_late, pending)) or bool(self._unknown_streams())
        return self._profile.patience if in_doubt else 0

    def _fault(self) -> Verdict | None:
        for stream in self._traffic.streams():
            what = "the page" if stream.is_document else "the answer's stream"
            if stream.status and stream.status >= 400:
                ending = Ending.REFUSED if stream.status in _REFUSALS else Ending.FAILED
                return Verdict(ending, f"{what} was answered with HTTP {stream.status}")
            # A page may let go of a stream once it has read the last of it.
            if stream.error and not (stream.error == ABORTED and self.view.looks_whole):
                return Verdict(Ending.CUT, f"{what} was cut ({stream.error})")
        for other in filter(self._may_have_lost_answer, self._traffic.others()):
            cause = other.error or f"HTTP {other.status}"
            return Verdict(Ending.CUT, f"a request that may carry the answer failed ({cause})")
        return None

    def _may_have_lost_answer(self, other: Exchange) -> bool:
        if other.is_script or not other.same_origin:
            return False
        if other.dropped:
            return self.view.block and not (self.view.looks_whole or self._knows_stream())
        failed = other.error not in (None, ABORTED) or other.status in _SERVER_TROUBLE
        accounted_for = self.view.looks_whole and self._knows_stream() and not self._is_late(other)
        return failed and not accounted_for

    def _knows_stream(self) -> bool:
        return any(not stream.is_document for stream in self._traffic.streams())

    def _unknown_streams(self) -> list[Exchange]:
        """If no request is known to have brought the answer, any that is delivering might have."""
        if self._knows_stream():
            return []
        others = self._traffic.others()
        return [other for other in others if other.size and not (other.ended or other.is_script)]

    def _is_late(self, exchange: Exchange) -> bool:
        """Background requests begin with the page. One that follows the answer may add to it."""
        streams = (stream for stream in self._traffic.streams() if not stream.is_document)
        starts = [time for time in (self._answered, *(s.first_data for s in streams)) if time]
        return exchange.same_origin and bool(starts) and exchange.began >= min(starts)
