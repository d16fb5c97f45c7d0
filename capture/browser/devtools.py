"""Following a driven tab's requests through the DevTools protocol."""

import asyncio
import base64
import json
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from capture.browser import bodies
from capture.browser.traffic import ABORTED, KEPT_BYTES, Exchange, Kind, Traffic

_KINDS: dict[str, Kind] = {
    "Document": "document",
    "Script": "script",
    "XHR": "data",
    "Fetch": "data",
    "EventSource": "data",
}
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


class Network:
    def __init__(self, session: CDPSession, traffic: Traffic) -> None:
        self._session, self._traffic = session, traffic
        self._frame = ""
        self._timings: defaultdict[str, asyncio.Queue[int]] = defaultdict(asyncio.Queue)

    async def follow(self) -> None:
        session = self._session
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

    def _on_request(self, event: Event) -> None:
        kind = _KINDS.get(event.get("type", ""))
        if kind and (kind != "document" or event.get("frameId") == self._frame):
            self._traffic.begin(event["requestId"], event["request"]["url"], kind)

    async def _on_response(self, event: Event) -> None:
        exchange = self._traffic.exchanges.get(event["requestId"])
        if exchange is None:
            return
        response = event["response"]
        is_http1 = response.get("protocol", "").startswith("http/1")
        exchange.respond(response["status"], response["headers"], is_http1=is_http1)
        if exchange.is_document or exchange.is_script:
            return
        request = {"requestId": event["requestId"]}
        try:
            reply = await self._session.send("Network.streamResourceContent", request)
            exchange.body[:0] = base64.b64decode(reply["bufferedData"])
        except Error:  # It has ended already.
            exchange.body[:] = (await self._whole_body(event))[-KEPT_BYTES:]
        self._traffic.credit_again(exchange)

    def _on_data(self, event: Event) -> None:
        exchange = self._traffic.exchanges.get(event["requestId"])
        if exchange and event["dataLength"]:
            exchange.latest = time.monotonic()
            exchange.first_data = exchange.first_data or exchange.latest
            exchange.size += event["dataLength"]
            exchange.body += base64.b64decode(event.get("data", ""))
            del exchange.body[:-KEPT_BYTES]

    async def _on_end(self, event: Event) -> None:
        exchange = self._traffic.exchanges.get(event["requestId"])
        if exchange is None:
            return
        if event.get("blockedReason") == "csp":  # The page's own policy kept it from asking.
            del self._traffic.exchanges[event["requestId"]]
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
            for script in self._traffic.scripts():
                if script.url == details.get("url"):
                    script.error = "it is not a whole script"

    def _on_timing(self, event: Event) -> None:
        url, size = json.loads(event["payload"])
        self._timings[url].put_nowait(size)
