"""A tab's requests, and which of them carry the answer.

A request carries the answer if it has one of the known addresses, if the answer's words are in
its body, or if it shares its path with one that does. That keeps a renamed stream in, and a
background request that never ends out.
"""

import asyncio
import base64
import json
import re
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession, Error

from capture.browser import bodies
from extractors.addresses import split

ABORTED = "net::ERR_ABORTED"

_KNOWN_STREAM = re.compile(r"/async/fol(srch|wr|if)")
_DATA_TYPES = ("XHR", "Fetch", "EventSource")
_SHORTEST_PHRASE = 12
_PHRASE = 24
_KEPT_BYTES = 500_000
_NEVER_THE_ANSWER = re.compile(
    r"/(complete/.*|favicon\.ico|(.*[/_])?(204|logs?|beacon|ping|telemetry|collect))"
)
_BLOCKED = re.compile("NAME_NOT_RESOLVED|BLOCKED_BY_CLIENT|CONNECTION_REFUSED|ADDRESS_|TUNNEL_")
_FRAMING_HEADERS = {"content-length", "transfer-encoding"}
_TIMING_SECONDS = 3
# Run in a world of its own, which the page cannot see. The page's own buffer of timings fills up.
_WORLD = "citepanel"
_REPORT_TIMINGS = """
new PerformanceObserver((list) => {
  for (const { name, initiatorType, decodedBodySize } of list.getEntries()) {
    if (initiatorType !== "img") timed(JSON.stringify([name, decodedBodySize]));
  }
}).observe({ type: "resource" });
"""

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
    has_framing: bool = True
    """Whether the response says where it ends, so that a lost connection is an error."""
    first_data: float | None = None
    latest: float = 0
    size: int = 0
    body: bytearray = field(default_factory=bytearray)
    ended: bool = False
    error: str | None = None


class Traffic:
    def __init__(self) -> None:
        self.exchanges: dict[str, Exchange] = {}
        self.document: Exchange | None = None
        self._frame = ""
        self._stream_paths: set[str] = set()
        self._shown: list[tuple[float, list[str]]] = []
        self._timings: defaultdict[str, asyncio.Queue[int]] = defaultdict(asyncio.Queue)

    async def follow(self, session: CDPSession) -> None:
        self._session = session
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.responseReceived", self._on_response)
        session.on("Network.dataReceived", self._on_data)
        session.on("Network.loadingFinished", self._on_end)
        session.on("Network.loadingFailed", self._on_end)
        session.on("Runtime.bindingCalled", self._on_timing)
        session.on("Runtime.exceptionThrown", self._on_exception)
        self._frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        for domain in ("Network", "Page", "Runtime"):
            await session.send(f"{domain}.enable")
        await session.send("Runtime.addBinding", {"name": "timed", "executionContextName": _WORLD})
        script = {"source": _REPORT_TIMINGS, "worldName": _WORLD}
        await session.send("Page.addScriptToEvaluateOnNewDocument", script)

    def streams(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges.values() if exchange.carries_answer]

    def others(self) -> list[Exchange]:
        """The site's own requests of unknown purpose."""
        return [other for other in self._unclaimed() if other.same_origin]

    def scripts(self) -> list[Exchange]:
        """All but those of another host that the user's network or browser blocks."""
        scripts = (exchange for exchange in self.exchanges.values() if exchange.is_script)
        return [one for one in scripts if one.same_origin or not _BLOCKED.search(one.error or "")]

    def credit(self, phrases: set[str]) -> None:
        """Find the requests that brought these newly shown words."""
        samples = [phrase[:_PHRASE] for phrase in phrases if len(phrase) >= _SHORTEST_PHRASE]
        self._shown.append((time.monotonic(), samples))
        self._claim(self._unclaimed(), samples)

    def _claim(self, suspects: list[Exchange], samples: list[str]) -> None:
        for suspect in suspects if samples else []:
            body = bodies.readable(suspect.body)
            if any(sample in body for sample in samples):
                self._stream_paths.add(split(suspect.url).path)
        for exchange in self._unclaimed():
            exchange.carries_answer = self._is_stream(exchange.url) and not exchange.is_script

    def _unclaimed(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges.values() if not exchange.carries_answer]

    def _is_stream(self, url: str) -> bool:
        path = split(url).path
        return bool(_KNOWN_STREAM.match(path)) or path in self._stream_paths

    def _on_request(self, event: Event) -> None:
        url, kind, now = event["request"]["url"], event.get("type"), time.monotonic()
        if kind == "Document" and event.get("frameId") == self._frame:
            # Google's first response can be a script that moves on to the real page.
            self.document = Exchange(url, now, is_document=True, carries_answer=True, latest=now)
            self.exchanges = {event["requestId"]: self.document}
        elif _NEVER_THE_ANSWER.fullmatch(split(url).path):
            return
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
        response = event["response"]
        exchange.status = response["status"]
        if exchange.is_document:
            headers = {name.lower() for name in response["headers"]}
            is_plain_http = response.get("protocol", "").startswith("http/1")
            exchange.has_framing = not is_plain_http or bool(headers & _FRAMING_HEADERS)
            return
        if exchange.is_script:
            return
        request = {"requestId": event["requestId"]}
        try:
            reply = await self._session.send("Network.streamResourceContent", request)
            exchange.body[:0] = base64.b64decode(reply["bufferedData"])
        except Error:  # It has ended already.
            exchange.body[:] = (await self._whole_body(event))[-_KEPT_BYTES:]
        if exchange.carries_answer:
            return
        # The page may have shown the first words before their bytes were handed over.
        since = [
            sample for at, samples in self._shown if at >= exchange.began for sample in samples
        ]
        self._claim([exchange], since)

    def _on_data(self, event: Event) -> None:
        exchange = self.exchanges.get(event["requestId"])
        if exchange and event["dataLength"]:
            exchange.latest = time.monotonic()
            exchange.first_data = exchange.first_data or exchange.latest
            exchange.size += event["dataLength"]
            exchange.body += base64.b64decode(event.get("data", ""))
            del exchange.body[:-_KEPT_BYTES]

    async def _on_end(self, event: Event) -> None:
        exchange = self.exchanges.get(event["requestId"])
        if exchange is None:
            return
        if event.get("blockedReason") == "csp":
            del self.exchanges[event["requestId"]]  # The page's own policy kept it from asking.
            return
        exchange.latest, error = time.monotonic(), event.get("errorText")
        if error == ABORTED and exchange.size and await self._arrived_whole(exchange):
            error = None
        if exchange.is_document and not error:
            document = await self._whole_body(event)
            if bodies.ends_early(document, has_framing=exchange.has_framing):
                error = "it ends before its last tag"
        exchange.ended, exchange.error = True, error or exchange.error

    async def _whole_body(self, event: Event) -> bytes:
        """The body of a request that has ended. It is empty if the browser has let go of it."""
        with suppress(Error):
            request = {"requestId": event["requestId"]}
            reply = await self._session.send("Network.getResponseBody", request)
            body = str(reply["body"]).encode(errors="replace")
            return base64.b64decode(body) if reply["base64Encoded"] else body
        return b""

    async def _arrived_whole(self, exchange: Exchange) -> bool:
        """Chromium calls a whole `no-store` stream aborted, yet times it with its full size.

        A stream that the page really gave up on is timed with a size of 0.
        """
        with suppress(TimeoutError):
            async with asyncio.timeout(_TIMING_SECONDS):
                while size := await self._timings[exchange.url].get():
                    if size == exchange.size:
                        return True
        return False

    def _on_exception(self, event: Event) -> None:
        """A script that does not parse was cut short, or is a proxy's notice."""
        details = event["exceptionDetails"]
        if details.get("exception", {}).get("className") != "SyntaxError":
            return
        if not details.get("stackTrace", {}).get("callFrames"):  # Otherwise it was running.
            for script in self.scripts():
                if script.url == details.get("url"):
                    script.error = "it is not a whole script"

    def _on_timing(self, event: Event) -> None:
        url, size = json.loads(event["payload"])
        self._timings[url].put_nowait(size)
