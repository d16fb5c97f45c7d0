"""The tab of the current trial, in a person's own browser, as the extension reports it."""

import asyncio
import base64
import time
from contextlib import suppress
from typing import Any

from capture.browser.assist.pairing import Message, Pairing
from capture.browser.traffic import ABORTED, KEPT_BYTES, Exchange, RequestKind, Traffic
from capture.browser.view import ACCOUNT_COOKIES, JPEG_QUALITY, SNAPSHOT_OPTIONS, PageView
from capture.browser.visit import (
    BetweenPagesError,
    DisturbedError,
    TabError,
    is_same_query,
    is_same_search,
)
from extractors.addresses import parameter, split
from extractors.google.walls import wall_at
from extractors.outcomes import Engine

_ELSEWHERE = "the tab was taken to another page before this one was recorded"
_RELOADED = "the page was loaded again before it was recorded"
_ASKED_MORE = "the page was asked something else before it was recorded"
_REACTION_SECONDS = (-0.25, 3)
"""A request this many seconds after a click is taken to come from it. Neither time is exact."""
_KINDS: dict[str, RequestKind] = {
    "main_frame": "document",
    "script": "script",
    "xmlhttprequest": "data",
}
_TRY_EVERY = 0.05
_REPLY_SECONDS = 2


class AssistedTab:
    def __init__(self, pairing: Pairing, timeout: float) -> None:
        self.traffic = Traffic()
        self.url = ""
        self._pairing, self._timeout = pairing, timeout
        self._gone_reason: str | None = None
        self._is_open = False
        self._is_stuck = False
        """Whether the last script went unanswered, as the next search's would in this tab."""
        self._document_request = ""
        self._guard: _DisturbanceGuard | None = None
        self._ending_tasks: set[asyncio.Task[None]] = set()

    @property
    def is_closed(self) -> bool:
        return self._gone_reason is not None

    async def load(self, url: str) -> float:
        asked_at, self._guard = time.monotonic(), _DisturbanceGuard(url, self._document_request)
        if not self._is_open:
            self._is_open = self._is_stuck = True
            await self._pairing.ask("search", url=url)
        while time.monotonic() < asked_at + self._timeout:
            with suppress(BetweenPagesError):
                await self._run("look", {})
                if self.traffic.document:
                    return asked_at
            await asyncio.sleep(_TRY_EVERY)
        raise TabError(f"no page had come after {self._timeout:g} s")

    def release(self) -> None:
        """Ends the visit, so that the person may use the tab, as they must to clear a wall."""
        self._guard = None

    async def look(
        self, engine: Engine, press: str | None = None, *, rewind: bool = False
    ) -> PageView:
        uses = (await self._run("uses", None))["result"] if self._guard else []
        reply = await self._run("look", {"engine": engine.value, "press": press, "rewind": rewind})
        view = PageView(**reply["result"])
        if self._guard:
            self._guard.observe(view, reply["page"], uses)
        return view

    async def snapshot(self) -> bytes:
        return str((await self._run("snapshot", SNAPSHOT_OPTIONS))["result"]).encode()

    async def picture(self, engine: Engine) -> bytes:
        """Returns a screenshot of as much of the answer as the window shows."""
        view = await self.look(engine, rewind=True)
        options = {"clip": view.frame(), "size": view.size, "quality": JPEG_QUALITY}
        return base64.b64decode(await self._pairing.ask("picture", **options))

    async def is_signed_in(self) -> bool | None:
        with suppress(TabError):
            if not self._is_stuck:
                return bool((await self._run("hasCookie", ACCOUNT_COOKIES))["result"])
        return None

    async def close(self) -> None:
        """Ends the extension's watch. The tab stays, for the person to press the key in."""
        for ending in self._ending_tasks:
            ending.cancel()
        with suppress(TabError):
            await self._pairing.ask("leave", isStuck=self._is_stuck)

    def on_event(self, event: Message) -> None:
        exchange = self.traffic.exchanges.get(event.get("id", ""))
        match event["event"]:
            case "gone":
                self._gone_reason = self._gone_reason or event["reason"]
            case "request" if kind := _KINDS.get(event["type"]):
                self._on_request(event, kind)
            case "response" if exchange:
                _note_response(exchange, event)
            case "end" if exchange:
                self._ending_tasks.add(asyncio.create_task(self._on_end(exchange, event)))

    async def _run(self, script: str, argument: object) -> Any:
        """Runs a page script. The reply has its `result`, and which `page` it ran in."""
        failure = None
        try:
            reply = await self._reply_to(script, argument)
        except TabError as error:
            reply, failure = None, error
        if self._gone_reason:
            raise DisturbedError(self._gone_reason)
        if self._guard:
            self._guard.check(reply)
        if reply is None:
            raise self._why_no_page(failure)
        self.url = reply["url"]
        return reply

    async def _reply_to(self, script: str, argument: object) -> Any:
        """Waits for a script's reply, and gives up if the document has failed.

        A document that broke off before it was parsed never runs a script.
        """
        asking = asyncio.create_task(self._pairing.ask("run", script=script, argument=argument))
        self._is_stuck = True
        try:
            while not (await asyncio.wait([asking], timeout=_REPLY_SECONDS))[0]:
                if (document := self.traffic.document) and document.error:
                    raise TabError(document.error)
        finally:
            asking.cancel()
        self._is_stuck = False
        return asking.result()

    def _why_no_page(self, failure: TabError | None) -> TabError:
        document = self.traffic.document
        # One that was cut after its headers is still shown, a moment later.
        if document and document.error and (failure or document.status is None):
            return TabError(document.error)
        if failure is None:
            return BetweenPagesError("the tab had no page to read")
        # A wall may be on a host that the extension may not read, or be a refusal with no body.
        if not (document and document.status):
            return failure
        if document.status >= 400:
            return TabError(f"the page was answered with HTTP {document.status}")
        return DisturbedError(_ELSEWHERE)

    def _on_request(self, event: Message, kind: RequestKind) -> None:
        request_id, url = event["id"], event["url"]
        if exchange := self.traffic.begin(request_id, url, kind):
            exchange.is_opaque = not exchange.is_script
            if self._guard and exchange.carries_answer and kind == "data":
                self._guard.note_stream()
        if kind == "document":
            self._document_request = request_id
            if self._guard:
                self._guard.note_navigation(request_id, url, is_by_page=bool(event.get("isByPage")))

    async def _on_end(self, exchange: Exchange, event: Message) -> None:
        exchange.latest, error = time.monotonic(), event.get("error")
        if error and error != ABORTED and exchange.is_document and exchange.status is None:
            exchange.error = error
            with suppress(TabError):  # The browser would reload its error page, and so search.
                await self._pairing.ask("blank")
        elif exchange.is_script and not error:
            if exchange.is_html or not (exchange.has_framing or event["fromCache"]):
                error = "it is not known to be a whole script"
        elif (
            not (error or exchange.is_document) and exchange.is_opaque and event["method"] == "GET"
        ):
            await self._read_body(exchange)
        exchange.ended, exchange.error = True, error or exchange.error

    async def _read_body(self, exchange: Exchange) -> None:
        """Reads a body from the browser's cache, which sends nothing and lacks `no-store` data."""
        with suppress(TabError):
            wanted = [exchange.url, KEPT_BYTES]
            reply = await self._pairing.ask("run", script="cached", argument=wanted)
            if reply and reply["result"]["isKept"]:
                exchange.is_opaque, exchange.body[:] = False, reply["result"]["text"].encode()
                self.traffic.credit_again(exchange)


class _DisturbanceGuard:
    """Notices a person using the tab during a visit, which would change the sample or question.

    `request_id` is the id of the document's request, if the tab has the document already.
    """

    def __init__(self, url: str, request_id: str) -> None:
        self._url, self._request_id = url, request_id
        self._disturbance: str | None = None
        self._is_walled = False
        self._shown_page: str | None = None
        self._is_answered = False
        self._late_streams: list[float] = []

    def note_navigation(self, request_id: str, url: str, *, is_by_page: bool) -> None:
        """Notes a new document. Google may redirect, or go on to the same search or to a wall."""
        is_redirect = request_id == (self._request_id or request_id)
        moves_on = is_by_page and is_same_query(self._url, parameter(url, "q"))
        self._request_id, self._is_walled = request_id, wall_at(url) is not None
        if self._is_walled:
            self._shown_page = None
        elif not (is_redirect or moves_on or is_same_search(self._url, url)):
            self._disturbance = self._disturbance or _ELSEWHERE
        elif self._shown_page:
            self._disturbance = self._disturbance or _RELOADED

    def note_stream(self) -> None:
        """Notes that a request has begun at an address that carries answers."""
        if self._is_answered:
            self._late_streams.append(time.monotonic())

    def check(self, reply: Message | None) -> None:
        """Raises `DisturbedError` if the tab has been disturbed.

        It checks the reply too, since going back or changing the query in a page requests no
        document.
        """
        if reply and self._shown_page:
            query = parameter(reply["url"], "q")
            if reply["page"] != self._shown_page:
                self._disturbance = self._disturbance or _ELSEWHERE
            elif query is not None and not is_same_query(self._url, query):
                self._disturbance = self._disturbance or _ASKED_MORE
        if self._disturbance:
            raise DisturbedError(self._disturbance)

    def observe(self, view: PageView, page: str, seconds_since_uses: list[float]) -> None:
        if (view.results or view.block) and not self._is_walled:
            self._shown_page = page
        self._is_answered |= view.answered
        uses = [time.monotonic() - seconds for seconds in seconds_since_uses]
        delays = (began - used for began in self._late_streams for used in uses)
        if any(_REACTION_SECONDS[0] < delay < _REACTION_SECONDS[1] for delay in delays):
            raise DisturbedError(_ASKED_MORE)


def _note_response(exchange: Exchange, event: Message) -> None:
    headers = event["headers"]
    # The extension is not told the protocol. Only HTTP/1 has that header, or goes unencrypted.
    is_http1 = "connection" in headers or split(exchange.url).scheme == "http"
    exchange.respond(event["status"], headers, is_http1=is_http1)
    exchange.is_html = "html" in headers.get("content-type", "")
    if headers.get("content-length") == "0":
        exchange.is_opaque = False
    else:  # Nor is it told of each chunk, so something is taken to have come.
        exchange.size, exchange.first_data = 1, time.monotonic()
