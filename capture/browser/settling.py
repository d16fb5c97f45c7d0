"""When a page is finished, judged from its requests and from successive looks at it.

A request that is known to carry the answer is waited for until it ends. Any other may be the rest
of the answer or a long poll, and only time can tell: the more likely it is to matter, the longer
it is given.
"""

import math
from dataclasses import dataclass

from capture.browser.traffic import ABORTED, Exchange, Traffic
from capture.browser.view import View
from capture.profile import Profile
from capture.study.records import Ending
from extractors.walls import REFUSALS

_SERVER_TROUBLE = (403, 500, 502, 503, 504)
_SHOW_ALL = "show-all"
_REACTION = 1.0
"""A request that begins within this many seconds of a press is taken to come from it."""
_RUNNING = 0.1
"""Seconds from a script's arrival to its having run."""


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
        # A paced run would only be pausing, so it spends that time watching for stragglers.
        self._quiet = max(profile.quiet, min(profile.pause, profile.patience))
        self._changed = now
        self._saw_block = False
        self._answered: float | None = None
        self._asked_for_all = math.inf

    @property
    def last_change(self) -> float:
        """When the page, or a request that adds to its answer, last did anything."""
        requests = self._traffic.streams() + self._expansions() + self._late_scripts()
        return max([self._changed, *(request.latest for request in requests)])

    def observe(self, view: View, now: float) -> None:
        if view.words != self.view.words:
            self._traffic.credit(view.phrases() - self.view.phrases())
        if view.content != self.view.content:
            self._changed = now
        if view.answered and self._answered is None:
            self._answered = now
        self._saw_block |= view.block
        self.view = view

    def take_control(self, now: float) -> str | None:
        """The next control to press, once the answer has arrived."""
        if not (self.view.answered or self.view.unknown) or self._unfinished() or self._fault():
            return None
        if _SHOW_ALL in self.view.controls and self._pressed_too_soon(now):
            self.pressed.remove(_SHOW_ALL)
        control = next((kind for kind in self.view.controls if kind not in self.pressed), None)
        if control:
            self.pressed.append(control)
            self._changed = now
        if control == _SHOW_ALL:
            self._asked_for_all = now
        return control

    def verdict(self, now: float) -> Verdict | None:
        """None while there is reason to wait."""
        still = now - self.last_change
        if any(not stream.ended for stream in self._traffic.streams()):
            return None
        if fault := self._fault():
            return fault if still >= self._profile.quiet else None
        if self._unfinished() or self._sources_may_follow():
            return None
        least = self._quiet if self.view.block else self._profile.absent_after
        partial = self.view.unknown or (self.view.block and not self.view.looks_whole)
        in_doubt = self.open_requests() or partial
        wait = max(least, self._profile.patience if in_doubt else 0)
        return Verdict(Ending.FINISHED) if still >= wait else None

    def last_verdict(self, now: float) -> Verdict:
        """At the time limit. A short limit cuts mere doubt short, but no sign of more to come."""
        if fault := self._fault():
            return fault
        least = self._profile.quiet if self.view.block else self._profile.absent_after
        least = self._profile.patience if self._sources_may_follow() else least
        unsettled = "the page had not settled" if now - self.last_change < least else None
        if reason := self._unfinished() or unsettled:
            return Verdict(Ending.TIMED_OUT, f"{reason} after {self._profile.timeout:g} s")
        return Verdict(Ending.FINISHED)

    def open_requests(self) -> list[Exchange]:
        """Those of unknown purpose."""
        return [other for other in self._traffic.others() if not other.ended]

    def _unfinished(self) -> str | None:
        """A positive sign that more is coming, which is waited on right up to the time limit."""
        for stream in self._traffic.streams():
            if not stream.ended:
                return f"the {'page' if stream.is_document else 'answer'} was still arriving"
        view, unexplained = self.view, not self._knows_stream()
        delivering = any(other.size and not other.is_script for other in self.open_requests())
        expanding = any(not request.ended for request in self._expansions())
        signs = {
            "the page was still loading": not (view.parsed and (view.block or view.loaded)),
            "the answer still showed its loading state": view.loading,
            "the answer's placeholder was still empty": view.placeholder and unexplained,
            "a request that may carry the answer was still open": (
                view.block and not view.footer and unexplained and delivering
            ),
            '"Show all" was still loading': expanding and self._changed <= self._asked_for_all,
        }
        return next((sign for sign, shows in signs.items() if shows), None)

    def _sources_may_follow(self) -> bool:
        """This too is waited on up to the limit, but a request silent for so long is a poll."""
        lacking = self.view.answered and not self.view.looks_whole
        return lacking and any(map(self._is_late, self.open_requests()))

    def _fault(self) -> Verdict | None:
        for stream in self._traffic.streams():
            what = "the page" if stream.is_document else "the answer's stream"
            if stream.status and stream.status >= 400:
                ending = Ending.REFUSED if stream.status in REFUSALS else Ending.FAILED
                return Verdict(ending, f"{what} was answered with HTTP {stream.status}")
            if stream.error:
                return Verdict(Ending.CUT, f"{what} was cut ({stream.error})")
        for other in self._traffic.others():
            if other.status == 429:
                return Verdict(Ending.REFUSED, "a request of the page was answered with HTTP 429")
            if not other.is_script and self._may_have_lost_answer(other):
                cause = other.error or f"HTTP {other.status}"
                return Verdict(Ending.CUT, f"a request that may carry the answer failed ({cause})")
        return None

    def _may_have_lost_answer(self, other: Exchange) -> bool:
        """Asks nothing about sources: discarding only the answers without would bias every rate."""
        if other.error != ABORTED:
            return bool(other.error) or other.status in _SERVER_TROUBLE
        if not self.view.block:
            return self._saw_block  # The page gave up, and withdrew its placeholder.
        return other.size > 0 and (self._is_late(other) or not self._knows_stream())

    def _knows_stream(self) -> bool:
        return any(not stream.is_document for stream in self._traffic.streams())

    def _expansions(self) -> list[Exchange]:
        others = self._traffic.others()
        return [other for other in others if 0 <= other.began - self._asked_for_all < _REACTION]

    def _pressed_too_soon(self, now: float) -> bool:
        return any(script.latest < now - _RUNNING for script in self._late_scripts())

    def _late_scripts(self) -> list[Exchange]:
        """Those that have arrived since a "Show all" that has changed nothing."""
        if self._changed > self._asked_for_all:
            return []
        scripts = (other for other in self._traffic.others() if other.is_script and other.ended)
        return [script for script in scripts if script.latest > self._asked_for_all]

    def _is_late(self, exchange: Exchange) -> bool:
        """Background requests begin with the page. One that follows the answer may add to it."""
        streams = (stream for stream in self._traffic.streams() if not stream.is_document)
        starts = [time for time in (self._answered, *(s.first_data for s in streams)) if time]
        return bool(starts) and exchange.began >= min(starts)
