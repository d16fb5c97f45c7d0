"""Decides when a page has finished, from its requests and from successive looks at it.

A request that is known to carry the answer is waited for until it ends. Any other may be the rest
of the answer or a long poll, and only time can tell: the more likely it is to matter, the longer
it is given.
"""

import math
from dataclasses import dataclass

from capture.browser import traffic
from capture.browser.traffic import ABORTED, BLOCKED_BY_CLIENT, Exchange, Traffic
from capture.browser.view import PageView
from capture.profile import Profile
from capture.study.records import Ending
from extractors.google.walls import REFUSALS

_NOT_OFFERED = (401, 404, 405, 501)
"""Statuses that say that the server has no such service for this visitor, not that it failed."""
_OK, _NO_CONTENT = 200, 204
_SHOW_ALL = "show-all"
_REACTION_SECONDS = 1.0
"""A request that begins within this many seconds of a press is taken to come from it."""
_SCRIPT_RUN_SECONDS = 0.1
"""Seconds from a script's arrival to its having run."""


@dataclass(frozen=True, slots=True)
class LoadVerdict:
    """How a load ended, and the reason if it did not finish."""

    ending: Ending
    reason: str | None = None


class Settling:
    """The state of one load. Every time is in seconds on the monotonic clock."""

    def __init__(self, traffic: Traffic, profile: Profile, now: float) -> None:
        self.view = PageView()
        self.pressed: list[str] = []
        self._traffic = traffic
        self._profile = profile
        # A paced run would only be pausing, so it spends that time watching for stragglers.
        self._watch_seconds = profile.pause
        self._changed_at = now
        self._saw_block = False
        self._answered_at: float | None = None
        self._show_all_at = math.inf
        self._was_parsed = False
        self._words_added_at: float | None = None
        """The last time that the page showed words that had not come with the document."""
        self._is_held_back = False
        """Whether the page went out of sight unsettled. A page may put off its answer then."""

    @property
    def last_change(self) -> float:
        """The last time that the page, or a request that adds to its answer, did anything."""
        requests = self._traffic.streams() + self._show_all_requests() + self._late_scripts()
        return max([self._changed_at, *(request.latest for request in requests)])

    def hurry(self) -> None:
        """Stops spending the run's pause on watching, because the run has been asked to stop."""
        self._watch_seconds = min(self._watch_seconds, self._profile.patience)

    def observe(self, view: PageView, now: float) -> None:
        if view.words != self.view.words and (phrases := view.phrases() - self.view.phrases()):
            self._traffic.credit(phrases)
            self._words_added_at = now if self._was_parsed else None
        self._was_parsed = view.parsed
        has_changed = view.content != self.view.content
        is_recent = has_changed or now - self.last_change < self._least_wait()
        self._is_held_back = view.out_of_sight and (is_recent or self._is_held_back)
        if has_changed or self._is_held_back:
            self._changed_at = now
        if view.answered and self._answered_at is None:
            self._answered_at = now
        self._saw_block |= view.block or view.withdrawn
        self.view = view

    def take_control(self, now: float) -> str | None:
        """Returns the next control to press, once the answer has arrived, and counts it pressed."""
        if not (self.view.answered or self.view.unknown) or self._sign_of_more() or self._failure():
            return None
        if _SHOW_ALL in self.view.controls and self._pressed_too_soon(now):
            self.pressed.remove(_SHOW_ALL)
        control = next((kind for kind in self.view.controls if kind not in self.pressed), None)
        if control:
            self.pressed.append(control)
            self._changed_at = now
        if control == _SHOW_ALL:
            self._show_all_at = now
        return control

    def verdict(self, now: float) -> LoadVerdict | None:
        """Returns how the load ended, or None while there is reason to wait."""
        still_for = now - self.last_change
        if any(not stream.ended for stream in self._traffic.streams()):
            return None
        if failure := self._failure():
            return failure if still_for >= self._profile.quiet else None
        if self._sign_of_more() or self._sources_may_follow():
            return None
        view = self.view
        looks_done = view.looks_whole if view.block else view.results and not view.unknown
        patience = 0 if looks_done and not self.open_requests() else self._profile.patience
        return (
            self._settled_verdict()
            if still_for >= max(self._least_wait(), patience, self._watch_seconds)
            else None
        )

    def last_verdict(self, now: float) -> LoadVerdict:
        """Returns how the load ended when the time limit is reached.

        A short limit may end a wait that was only a precaution. If anything shows that more is to
        come, the load has timed out.
        """
        if failure := self._failure():
            return failure
        least = self._profile.patience if self._sources_may_follow() else self._least_wait()
        unsettled = "the page had not settled" if now - self.last_change < least else None
        if reason := self._sign_of_more() or unsettled:
            return LoadVerdict(Ending.TIMED_OUT, f"{reason} after {self._profile.timeout:g} s")
        return self._settled_verdict()

    def open_requests(self) -> list[Exchange]:
        """Returns the site's requests of unknown purpose that have not ended."""
        return [other for other in self._traffic.others() if not other.ended]

    def _least_wait(self) -> float:
        return self._profile.quiet if self.view.block else self._profile.absent_after

    def _settled_verdict(self) -> LoadVerdict:
        """Returns "finished" for a still page, unless its answer may have been replaced.

        A proxy or a filter answers in Google's place with HTTP 200, and the page drops that reply.
        """
        view, streams, expansions = self.view, self._answer_streams(), self._show_all_requests()
        others = [other for other in self._traffic.others() if other.status == _OK and other.ended]
        asked = [*streams, *expansions, *([] if view.looks_whole else others)]
        suspects = [request for request in asked if traffic.is_whole_page(request.body)]
        # Where the request changed nothing, any words that it brought are a notice.
        if not view.block:
            suspects += streams
            if self._saw_block and not streams:
                suspects += [other for other in others if not traffic.is_data(other.body)]
        elif self._changed_at <= self._show_all_at:
            suspects += [request for request in expansions if not traffic.is_data(request.body)]
        if any(traffic.is_missing_from_page(suspect.body, view.words) for suspect in suspects):
            reason = "a request for the answer brought something else, such as a proxy's notice"
            return LoadVerdict(Ending.CUT, reason)
        if not view.block and any(stream.is_unproven for stream in self._traffic.streams()):
            reason = "the page shows no answer, and what it was sent could not be checked"
            return LoadVerdict(Ending.CUT, reason)
        return LoadVerdict(Ending.FINISHED)

    def _sign_of_more(self) -> str | None:
        """Describes a sign that more is coming. Such a sign is waited on up to the time limit."""
        for stream in self._traffic.streams():
            if not stream.ended:
                return f"the {'page' if stream.is_document else 'answer'} was still arriving"
        view, unexplained = self.view, not self._answer_streams()
        delivering = any(other.size and not other.is_script for other in self.open_requests())
        expanding = any(not request.ended for request in self._show_all_requests())
        unseen = self._words_added_at is not None and self._traffic.may_be_arriving_unseen(
            self._words_added_at
        )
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
            '"Show all" was still loading': expanding and self._changed_at <= self._show_all_at,
        }
        return next((sign for sign, shows in signs.items() if shows), None)

    def _sources_may_follow(self) -> bool:
        """Whether the answer is not yet whole, and a request that followed it is still open.

        The request is waited on up to the time limit. If it is silent for that long, it is a poll.
        """
        lacking = self.view.answered and not self.view.looks_whole
        return lacking and any(map(self._follows_answer, self.open_requests()))

    def _failure(self) -> LoadVerdict | None:
        for stream in self._traffic.streams():
            what = "the page" if stream.is_document else "the answer's stream"
            if _was_turned_down(stream):
                if stream.status in REFUSALS:
                    ending = Ending.REFUSED
                elif self.view.answered and not stream.is_document:
                    ending = Ending.CUT  # A part of the answer is there.
                else:
                    ending = Ending.FAILED
                return LoadVerdict(ending, f"{what} was answered with HTTP {stream.status}")
            if stream.error:
                return LoadVerdict(Ending.CUT, f"{what} was cut ({stream.error})")
        others = self._traffic.others()
        if any(other.status == 429 for other in others):
            return LoadVerdict(Ending.REFUSED, "a request of the page was answered with HTTP 429")
        failures = {
            "a script of the page": filter(_has_failed, self._traffic.scripts()),
            'the request behind "Show all"': filter(_has_failed, self._show_all_requests()),
            "a request that may carry the answer": filter(self._may_have_lost_answer, others),
        }
        for what, requests in failures.items():
            for request in requests:
                cause = f"HTTP {request.status}" if _was_turned_down(request) else request.error
                return LoadVerdict(Ending.CUT, f"{what} failed ({cause})")
        return None

    def _may_have_lost_answer(self, other: Exchange) -> bool:
        """Whether a request of unknown purpose failed in a way that may have cost the answer.

        It ignores the sources: discarding only the answers that have none would bias every rate.
        """
        if not _has_failed(other):
            return False
        if self._saw_block and not self.view.block:
            return True  # The page gave up, and withdrew its placeholder.
        if _was_turned_down(other):
            return other.status not in _NOT_OFFERED
        if other.error != ABORTED:
            return other.error != BLOCKED_BY_CLIENT  # An ad blocker stops some on every page.
        may_be_its_stream = self._follows_answer(other) or not self._answer_streams()
        return self.view.block and other.size > 0 and may_be_its_stream

    def _answer_streams(self) -> list[Exchange]:
        return [stream for stream in self._traffic.streams() if not stream.is_document]

    def _show_all_requests(self) -> list[Exchange]:
        others = self._traffic.others()
        return [
            other for other in others if 0 <= other.began - self._show_all_at < _REACTION_SECONDS
        ]

    def _pressed_too_soon(self, now: float) -> bool:
        return any(script.latest < now - _SCRIPT_RUN_SECONDS for script in self._late_scripts())

    def _late_scripts(self) -> list[Exchange]:
        """Returns the scripts that have arrived since a press of "Show all" that did nothing."""
        if self._changed_at > self._show_all_at:
            return []
        scripts = (other for other in self._traffic.others() if other.is_script and other.ended)
        return [script for script in scripts if script.latest > self._show_all_at]

    def _follows_answer(self, exchange: Exchange) -> bool:
        """Whether the request began after the answer did, and so may add to it.

        Background requests begin with the page.
        """
        first_data = (stream.first_data for stream in self._answer_streams())
        starts = [time for time in (self._answered_at, *first_data) if time]
        return bool(starts) and exchange.began >= min(starts)


def _was_turned_down(exchange: Exchange) -> bool:
    return exchange.status is not None and exchange.status >= 400


def _has_failed(exchange: Exchange) -> bool:
    """Whether the request failed. Chromium also calls a response with no content aborted."""
    return _was_turned_down(exchange) or (bool(exchange.error) and exchange.status != _NO_CONTENT)
