"""A tab's requests, and which of them carry the answer.

A request carries the answer if it has one of the known addresses, if the answer's words are in
its body, or if it shares its path with one that does. That keeps a renamed stream in, and a
background request that never ends out.
"""

import base64
import html
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession, Error, Page

from extractors.addresses import split

ABORTED = "net::ERR_ABORTED"

_KNOWN_STREAM = re.compile(r"/async/fol(srch|wr|if)")
_DATA_TYPES = ("XHR", "Fetch", "EventSource")
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(?=[\"'/]))")
_SHORTEST_PHRASE = 12
_PHRASE = 24
_KEPT_BYTES = 500_000
_BODY_SIZES = "url => performance.getEntriesByName(url).map(entry => entry.decodedBodySize)"

Event = dict[str, Any]


@dataclass(slots=True)
class Exchange:
    url: str
    began: float
    is_document: bool = False
    is_script: bool = False
    carries_answer: bool = False
    same_origin: bool = True
    status: int | None = None
    first_data: float | None = None
    latest: float = 0
    size: int = 0
    body: bytearray = field(default_factory=bytearray)
    ended: bool = False
    error: str | None = None

    @property
    def dropped(self) -> bool:
        """Whether the page gave up on it part of the way through."""
        return self.error == ABORTED and self.size > 0


class Traffic:
    def __init__(self) -> None:
        self.exchanges: dict[str, Exchange] = {}
        self.document: Exchange | None = None
        self._frame = ""
        self._stream_paths: set[str] = set()

    async def follow(self, session: CDPSession) -> None:
        self._session = session
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.responseReceived", self._on_response)
        session.on("Network.dataReceived", self._on_data)
        session.on("Network.loadingFinished", self._on_end)
        session.on("Network.loadingFailed", self._on_end)
        self._frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        await session.send("Network.enable")

    def streams(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges.values() if exchange.carries_answer]

    def others(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges.values() if not exchange.carries_answer]

    def credit(self, phrases: set[str]) -> None:
        """Find the requests that brought these newly shown words."""
        samples = [phrase[:_PHRASE] for phrase in phrases if len(phrase) >= _SHORTEST_PHRASE]
        for exchange in self.others() if samples else []:
            body = _readable(exchange.body)
            if any(sample in body for sample in samples):
                self._stream_paths.add(split(exchange.url).path)
        for exchange in self.others():
            exchange.carries_answer = self._is_stream(exchange.url) and not exchange.is_script

    async def clear_false_aborts(self, page: Page) -> None:
        """Chromium calls a whole `no-store` stream aborted, yet times it with its full size.

        A stream that the page really gave up on is timed with a size of 0.
        """
        for exchange in [exchange for exchange in self.exchanges.values() if exchange.dropped]:
            if exchange.size in await page.evaluate(_BODY_SIZES, exchange.url):
                exchange.error = None

    def _is_stream(self, url: str) -> bool:
        path = split(url).path
        return bool(_KNOWN_STREAM.match(path)) or path in self._stream_paths

    def _on_request(self, event: Event) -> None:
        url, kind, now = event["request"]["url"], event.get("type"), time.monotonic()
        if kind == "Document" and event.get("frameId") == self._frame:
            # Google's first response can be a script that moves on to the real page.
            self.document = Exchange(url, now, is_document=True, carries_answer=True, latest=now)
            self.exchanges = {event["requestId"]: self.document}
        elif kind in (*_DATA_TYPES, "Script") and event["requestId"] not in self.exchanges:
            self.exchanges[event["requestId"]] = Exchange(
                url,
                now,
                is_script=kind == "Script",
                carries_answer=kind != "Script" and self._is_stream(url),
                same_origin=bool(self.document and split(self.document.url)[:2] == split(url)[:2]),
                latest=now,
            )

    async def _on_response(self, event: Event) -> None:
        exchange = self.exchanges.get(event["requestId"])
        if exchange is None:
            return
        exchange.status = event["response"]["status"]
        if exchange.carries_answer or exchange.is_script:
            return
        request = {"requestId": event["requestId"]}
        try:
            reply = await self._session.send("Network.streamResourceContent", request)
            exchange.body[:0] = base64.b64decode(reply["bufferedData"])
        except Error:  # It has ended already.
            with suppress(Error):
                reply = await self._session.send("Network.getResponseBody", request)
                decode = base64.b64decode if reply["base64Encoded"] else _encode
                exchange.body[:] = decode(reply["body"])[-_KEPT_BYTES:]

    def _on_data(self, event: Event) -> None:
        exchange = self.exchanges.get(event["requestId"])
        if exchange and event["dataLength"]:
            exchange.latest = time.monotonic()
            exchange.first_data = exchange.first_data or exchange.latest
            exchange.size += event["dataLength"]
            exchange.body += base64.b64decode(event.get("data", ""))
            del exchange.body[:-_KEPT_BYTES]

    def _on_end(self, event: Event) -> None:
        if exchange := self.exchanges.get(event["requestId"]):
            exchange.ended, exchange.latest = True, time.monotonic()
            exchange.error = event.get("errorText")


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")


def _readable(body: bytearray) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1] or match[2]
        return chr(int(code, 16)) if code else ""

    return html.unescape(_ESCAPE.sub(character, body.decode(errors="replace")))
