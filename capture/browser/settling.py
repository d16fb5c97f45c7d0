"""When a page is finished, judged from its requests and from successive looks at it.

A request that is known to carry the answer is waited for until it ends. Any other may be the rest
of the answer or a long poll, and only time can tell: the more likely it is to matter, the longer
it is given.
"""

import math
from dataclasses import dataclass

from capture.browser import traffic
from capture.browser.traffic import ABORTED, BLOCKED_BY_CLIENT, Exchange, Traffic
from capture.browser.view import View
from capture.profile import Profile
from capture.study.records import Ending
from extractors.google.walls import REFUSALS

_NOT_OFFERED = (401, 404, 405, 501)
"""These say that the server has no such service for this visitor, not that one has failed."""
_OK, _NO_CONTENT = 200, 204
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
        self._watch = profile.pause
        self._changed = now
        self._saw_block = False
        self._answered: float | None = None
        self._asked_for_all = math.inf
        self._was_parsed = False
        self._added: float | None = None
        """When words last showed that had not come with the document."""
        self._is_held_back = False
        """A page may put off its answer while nobody sees it, so its stillness proves nothing."""

    @property
    def last_change(self) -> float:
        """When the page, or a request that adds to its answer, last did anything."""
        requests = self._traffic.streams() + self._expansions() + self._late_scripts()
        return max([self._changed, *(request.latest for request in requests)])

    def hurry(self) -> None:
        """The run has been asked to stop, so there is no pause left to spend."""
        self._watch = min(self._watch, self._profile.patience)

    def observe(self, view: View, now: float) -> None:
        if view.words != self.view.words and (phrases := view.phrases() - self.view.phrases()):
            self._traffic.credit(phrases)
            self._added = now if self._was_parsed else None
        self._was_parsed = view.parsed
        has_changed = view.content != self.view.content
        is_recent = has_changed or now - self.last_change < self._least_wait()
        self._is_held_back = view.out_of_sight and (is_recent or self._is_held_back)
        if has_changed or self._is_held_back:
            self._changed = now
        if view.answered and self._answered is None:
            self._answered = now
        self._saw_block |= view.block or view.withdrawn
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
        view = self.view
        looks_done = view.looks_whole if view.block else view.results and not view.unknown
        patience = 0 if looks_done and not self.open_requests() else self._profile.patience
        return self._settled() if still >= max(self._least_wait(), patience, self._watch) else None

    def last_verdict(self, now: float) -> Verdict:
        """At the time limit. A short limit cuts mere doubt short, but no sign of more to come."""
        if fault := self._fault():
            return fault
        least = self._profile.patience if self._sources_may_follow() else self._least_wait()
        unsettled = "the page had not settled" if now - self.last_change < least else None
        if reason := self._unfinished() or unsettled:
            return Verdict(Ending.TIMED_OUT, f"{reason} after {self._profile.timeout:g} s")
        return self._settled()

    def open_requests(self) -> list[Exchange]:
        """Those of unknown purpose."""
        return [other for other in self._traffic.others() if not other.ended]

    def _least_wait(self) -> float:
        return self._profile.quiet if self.view.block else self._profile.absent_after

    def _settled(self) -> Verdict:
        """A proxy or a filter answers in Google's place with HTTP 200, and the page drops that."""
        view, streams, expansions = self.view, self._answer_streams(), self._expansions()
        others = [other for other in self._traffic.others() if other.status == _OK and other.ended]
        asked = [*streams, *expansions, *([] if view.looks_whole else others)]
        suspects = [request for request in asked if traffic.is_whole_page(request.body)]
        # Where the request changed nothing, any words that it brought are a notice.
        if not view.block:
            suspects += streams
            if self._saw_block and not streams:
                suspects += [other for other in others if not traffic.is_data(other.body)]
        elif self._changed <= self._asked_for_all:
            suspects += [request for request in expansions if not traffic.is_data(request.body)]
        if any(traffic.went_unshown(suspect.body, view.words) for suspect in suspects):
            reason = "a request for the answer brought something else, such as a proxy's notice"
            return Verdict(Ending.CUT, reason)
        if not view.block and any(stream.is_unproven for stream in self._traffic.streams()):
            reason = "the page shows no answer, and what it was sent could not be checked"
            return Verdict(Ending.CUT, reason)
        return Verdict(Ending.FINISHED)

    def _unfinished(self) -> str | None:
        """A positive sign that more is coming, which is waited on right up to the time limit."""
        for stream in self._traffic.streams():
            if not stream.ended:
                return f"the {'page' if stream.is_document else 'answer'} was still arriving"
        view, unexplained = self.view, not self._answer_streams()
        delivering = any(other.size and not other.is_script for other in self.open_requests())
        expanding = any(not request.ended for request in self._expansions())
        unseen = self._added is not None and self._traffic.may_be_arriving_unseen(self._added)
        signs = {
            "the tab was out of sight": self._is_held_back,
            "the page was still loading": not (view.parsed and (view.block or view.loaded)),
            "a script of the page was still loading": (
                not view.looks_whole and any(other.is_script for other in self.open_requests())
            ),
            "the answer still showed its loading state": view.loading,
            "the answer's placeholder was still empty": view.placeholder and unexplained,
            "a request that may carry the answer was still open": (
                view.block and unexplained and (unseen or (delivering and not view.footer))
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
            if _was_turned_down(stream):
                if stream.status in REFUSALS:
                    ending = Ending.REFUSED
                elif self.view.answered and not stream.is_document:
                    ending = Ending.CUT  # A part of the answer is there.
                else:
                    ending = Ending.FAILED
                return Verdict(ending, f"{what} was answered with HTTP {stream.status}")
            if stream.error:
                return Verdict(Ending.CUT, f"{what} was cut ({stream.error})")
        others = self._traffic.others()
        if any(other.status == 429 for other in others):
            return Verdict(Ending.REFUSED, "a request of the page was answered with HTTP 429")
        failures = {
            "a script of the page": filter(_has_failed, self._traffic.scripts()),
            'the request behind "Show all"': filter(_has_failed, self._expansions()),
            "a request that may carry the answer": filter(self._may_have_lost_answer, others),
        }
        for what, requests in failures.items():
            for request in requests:
                cause = f"HTTP {request.status}" if _was_turned_down(request) else request.error
                return Verdict(Ending.CUT, f"{what} failed ({cause})")
        return None

    def _may_have_lost_answer(self, other: Exchange) -> bool:
        """Asks nothing about sources: discarding only the answers without would bias every rate."""
        if not _has_failed(other):
            return False
        if self._saw_block and not self.view.block:
            return True  # The page gave up, and withdrew its placeholder.
        if _was_turned_down(other):
            return other.status not in _NOT_OFFERED
        if other.error != ABORTED:
            return other.error != BLOCKED_BY_CLIENT  # An ad blocker stops some on every page.
        may_be_its_stream = self._is_late(other) or not self._answer_streams()
        return self.view.block and other.size > 0 and may_be_its_stream

    def _answer_streams(self) -> list[Exchange]:
        return [stream for stream in self._traffic.streams() if not stream.is_document]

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
        first_data = (stream.first_data for stream in self._answer_streams())
        starts = [time for time in (self._answered, *first_data) if time]
        return bool(starts) and exchange.began >= min(starts)


def _was_turned_down(exchange: Exchange) -> bool:
    return exchange.status is not None and exchange.status >= 400


def _has_failed(exchange: Exchange) -> bool:
    """Chromium calls a request aborted when its response has no content."""
    return _was_turned_down(exchange) or (bool(exchange.error) and exchange.status != _NO_CONTENT)
