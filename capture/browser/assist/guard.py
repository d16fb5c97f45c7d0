"""Noticing a person's hand on the tab, which would make the page another sample or question."""

import time

from capture.browser.assist.pairing import Message
from capture.browser.view import View
from capture.browser.visit import DisturbedError, is_same_query, is_same_search
from extractors.addresses import parameter
from extractors.walls import wall_at

ELSEWHERE = "the tab was taken to another page before this one was recorded"
_RELOADED = "the page was loaded again before it was recorded"
_ASKED_MORE = "the page was asked something else before it was recorded"
_REACTION = (-0.25, 3)
"""A request this many seconds after a click is taken to come from it. Neither time is exact."""


class Guard:
    """For one visit. `request_id` is that of the document, if the tab has it already."""

    def __init__(self, url: str, request_id: str) -> None:
        self._url, self._request_id = url, request_id
        self._fault: str | None = None
        self._is_walled = False
        self._shown_page: str | None = None
        self._is_answered = False
        self._late_streams: list[float] = []

    def note_navigation(self, request_id: str, url: str, *, is_by_page: bool) -> None:
        """Google may redirect, or move on from a blank page to the same search, or to a wall."""
        is_redirect = request_id == (self._request_id or request_id)
        moves_on = is_by_page and is_same_query(self._url, parameter(url, "q"))
        self._request_id, self._is_walled = request_id, wall_at(url) is not None
        if self._is_walled:
            self._shown_page = None
        elif not (is_redirect or moves_on or is_same_search(self._url, url)):
            self._fault = self._fault or ELSEWHERE
        elif self._shown_page:
            self._fault = self._fault or _RELOADED

    def note_stream(self) -> None:
        """A request has begun at an address that carries answers."""
        if self._is_answered:
            self._late_streams.append(time.monotonic())

    def check(self, reply: Message | None) -> None:
        """Going back, or changing the query within a page, requests no document."""
        if reply and self._shown_page:
            query = parameter(reply["url"], "q")
            if reply["page"] != self._shown_page:
                self._fault = self._fault or ELSEWHERE
            elif query is not None and not is_same_query(self._url, query):
                self._fault = self._fault or _ASKED_MORE
        if self._fault:
            raise DisturbedError(self._fault)

    def observe(self, view: View, page: str, seconds_since_uses: list[float]) -> None:
        if (view.results or view.block) and not self._is_walled:
            self._shown_page = page
        self._is_answered |= view.answered
        uses = [time.monotonic() - seconds for seconds in seconds_since_uses]
        delays = (began - used for began in self._late_streams for used in uses)
        if any(_REACTION[0] < delay < _REACTION[1] for delay in delays):
            raise DisturbedError(_ASKED_MORE)
