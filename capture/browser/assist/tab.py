"""The tab of the current trial, in a person's own browser, as the extension reports it."""

import asyncio
import base64
import time
from contextlib import suppress
from typing import Any

from capture.browser.assist.pairing import Message, Pairing
from capture.browser.traffic import ABORTED, KEPT_BYTES, Exchange, Kind, Traffic
from capture.browser.view import ACCOUNT_COOKIES, JPEG_QUALITY, MARKS, View
from capture.browser.visit import (
    BetweenPagesError,
    DisturbedError,
    TabError,
    is_same_query,
    is_same_search,
)
from extractors.addresses import parameter, split
from extractors.outcomes import Engine
from extractors.walls import wall_at

_KINDS: dict[str, Kind] = {"main_frame": "document", "script": "script", "xmlhttprequest": "data"}
_TRY_EVERY = 0.05
_ELSEWHERE = "the tab was taken to another page before this one was recorded"
_RELOADED = "the page was loaded again before it was recorded"
_ASKED_MORE = "the page was asked something else before it was recorded"


class AssistedTab:
    def __init__(self, pairing: Pairing, timeout: float) -> None:
        self.traffic = Traffic()
        self.url = ""
        self._pairing, self._timeout = pairing, timeout
        self._gone: str | None = None
        self._is_open = False
        self._document_request = ""
        self._guard: _Guard | None = None
        self._endings: set[asyncio.Task[None]] = set()

    @property
    def is_closed(self) -> bool:
        return self._gone is not None

    async def load(self, url: str) -> float:
        asked_at, self._guard = time.monotonic(), _Guard(url, self._document_request)
        if not self._is_open:
            self._is_open = True
            await self._pairing.ask("search", url=url)
        while time.monotonic() < asked_at + self._timeout:
            with suppress(BetweenPagesError):
                await self._run("look", {})
                if self.traffic.document:
                    return asked_at
            await asyncio.sleep(_TRY_EVERY)
        raise TabError(f"no page had come after {self._timeout:g} s")

    def release(self) -> None:
        """The visit is over, so the person may use the tab, as they must to clear a wall."""
        self._guard = None

    async def look(self, engine: Engine, press: str | None = None, *, rewind: bool = False) -> View:
        reply = await self._run("look", {"engine": engine.value, "press": press, "rewind": rewind})
        view = View(**reply["result"])
        if self._guard:
            self._guard.observe(view, reply["page"], self.traffic)
        return view

    async def snapshot(self) -> bytes:
        return str((await self._run("snapshot", MARKS))["result"]).encode()

    async def picture(self, engine: Engine) -> bytes:
        """As much of the answer as the window shows."""
        view = await self.look(engine, rewind=True)
        options = {"clip": view.frame(), "size": view.size, "quality": JPEG_QUALITY}
        return base64.b64decode(await self._pairing.ask("picture", **options))

    async def is_signed_in(self) -> bool | None:
        with suppress(TabError):
            return bool((await self._run("hasCookie", ACCOUNT_COOKIES))["result"])
        return None

    async def close(self) -> None:
        """Ends the extension's watch. The tab stays, for the person to press the key in."""
        for ending in self._endings:
            ending.cancel()
        with suppress(TabError):
            await self._pairing.ask("leave")

    def hear(self, event: Message) -> None:
        exchange = self.traffic.exchanges.get(event.get("id", ""))
        match event["event"]:
            case "gone":
                self._gone = self._gone or event["reason"]
            case "request" if kind := _KINDS.get(event["type"]):
                self._on_request(event, kind)
            case "response" if exchange:
                _note_response(exchange, event)
            case "end" if exchange:
                self._endings.add(asyncio.create_task(self._on_end(exchange, event)))

    async def _run(self, script: str, argument: object) -> Any:
        """Runs a page script. The reply has its `result`, and which `page` it ran in."""
        failure = None
        try:
            reply = await self._pairing.ask("run", script=script, argument=argument)
        except TabError as error:
            reply, failure = None, error
        if self._gone:
            raise DisturbedError(self._gone)
        if self._guard:
            self._guard.check(reply)
        if reply is None:
            raise self._why_no_page(failure)
        self.url = reply["url"]
        return reply

    def _why_no_page(self, failure: TabError | None) -> TabError:
        document = self.traffic.document
        if document and document.error:
            return TabError(document.error)
        if failure is None:
            return BetweenPagesError("the tab had no page to read")
        # A wall may be on a host that the extension may not read, or be a refusal with no body.
        has_come = document and (document.status or 400) < 400
        return DisturbedError(_ELSEWHERE) if has_come else failure

    def _on_request(self, event: Message, kind: Kind) -> None:
        request_id, url = event["id"], event["url"]
        if exchange := self.traffic.begin(request_id, url, kind):
            exchange.is_opaque = not exchange.is_script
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
        elif exchange.is_script and not error and (exchange.is_html or not exchange.has_framing):
            error = "it is not known to be a whole script"
        elif exchange.is_opaque and not error and event["method"] == "GET":
            await self._read_body(exchange)
        exchange.ended, exchange.error = True, error or exchange.error

    async def _read_body(self, exchange: Exchange) -> None:
        """From the browser's cache, which sends nothing. It lacks what was marked `no-store`."""
        reply, kept = None, 0 if exchange.is_document else KEPT_BYTES
        with suppress(TabError):
            # A short document has ended before the tab shows it.
            while reply is None and exchange in self.traffic.exchanges.values():
                reply = await self._pairing.ask(
                    "run", script="cached", argument=[exchange.url, kept]
                )
                await asyncio.sleep(0 if reply else _TRY_EVERY)
        if reply is None or not reply["result"]["isKept"]:
            return
        exchange.is_opaque, body = False, reply["result"]["text"].encode()
        if exchange.is_document:
            self.traffic.check_whole(exchange, body)
        else:
            exchange.body[:] = body
            self.traffic.credit_again(exchange)


class _Guard:
    """Notices a person's hand on the tab, which would make the page another sample or question."""

    def __init__(self, url: str, request_id: str) -> None:
        self._url, self._request_id = url, request_id
        self._fault: str | None = None
        self._shown_page: str | None = None
        self._answered_at: float | None = None
        self._unused_at = time.monotonic()

    def note_navigation(self, request_id: str, url: str, *, is_by_page: bool) -> None:
        """Google may redirect, or move on from a blank page to the same search, or to a wall."""
        is_redirect = request_id == (self._request_id or request_id)
        self._request_id = request_id
        moves_on = is_by_page and is_same_query(self._url, parameter(url, "q"))
        if wall_at(url):
            self._shown_page = None
        elif not (is_redirect or moves_on or is_same_search(self._url, url)):
            self._fault = self._fault or _ELSEWHERE
        elif self._shown_page:
            self._fault = self._fault or _RELOADED

    def check(self, reply: Message | None) -> None:
        """Going back, or changing the query within a page, requests no document."""
        if reply and self._shown_page:
            query = parameter(reply["url"], "q")
            if reply["page"] != self._shown_page:
                self._fault = self._fault or _ELSEWHERE
            elif query is not None and not is_same_query(self._url, query):
                self._fault = self._fault or _ASKED_MORE
        if self._fault:
            raise DisturbedError(self._fault)

    def observe(self, view: View, page: str, traffic: Traffic) -> None:
        now = time.monotonic()
        if (view.results or view.block) and not (
            traffic.document and wall_at(traffic.document.url)
        ):
            self._shown_page = page
        if view.answered and self._answered_at is None:
            self._answered_at = now
        if not view.was_used:
            self._unused_at = now
        elif self._answered_at is not None:
            since = max(self._answered_at, self._unused_at)
            if any(stream.began > since for stream in traffic.streams()):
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
