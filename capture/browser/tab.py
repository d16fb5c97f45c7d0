"""A tab that Playwright drives, whose requests are followed through the DevTools protocol."""

import asyncio
import base64
import json
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import CDPSession, Error, Page

from capture.browser import traffic
from capture.browser.attach import resize, set_conditions
from capture.browser.driver import Browser, first_line
from capture.browser.traffic import ABORTED, KEPT_BYTES, Exchange, RequestKind, Traffic
from capture.browser.view import JPEG_QUALITY, LOOK, SNAPSHOT, SNAPSHOT_OPTIONS, PageView
from capture.browser.visit import BetweenPagesError, TabError
from capture.profile import Profile
from extractors.outcomes import Engine

_KINDS: dict[str, RequestKind] = {
    "Document": "document",
    "Script": "script",
    "XHR": "data",
    "Fetch": "data",
    "EventSource": "data",
}
_ANSWER_SECONDS = 10
_TIMING_SECONDS = 3
# Timings come from an observer, because the page's own buffer of them fills up. It runs in an
# isolated world, which the page cannot see.
_WORLD = "citepanel"
_REPORT_TIMINGS = """
new PerformanceObserver((list) => {
  for (const { name, initiatorType, decodedBodySize } of list.getEntries()) {
    if (initiatorType !== "img") timed(JSON.stringify([name, decodedBodySize]));
  }
}).observe({ type: "resource" });
"""

_Event = dict[str, Any]


class DrivenTab:
    _page: Page
    _session: CDPSession

    def __init__(self, browser: Browser, profile: Profile) -> None:
        self.traffic = Traffic()
        self._browser, self._profile = browser, profile
        self._is_open = False

    @property
    def url(self) -> str:
        return self._page.url

    @property
    def is_closed(self) -> bool:
        return not self._is_open or self._page.is_closed()

    async def load(self, url: str) -> float:
        if self._is_open:
            return time.monotonic()
        with self._as_tab_error():
            self._page = await self._browser.context.new_page()
            self._is_open = True
            self._session = await self._browser.context.new_cdp_session(self._page)
            if self._browser.attached:
                await set_conditions(self._page, self._session, self._profile)
            await _RequestWatcher(self._session, self.traffic).follow()
            asked_at = time.monotonic()
            await self._page.goto(url, wait_until="commit", timeout=self._profile.timeout * 1000)
        return asked_at

    async def look(
        self, engine: Engine, press: str | None = None, *, rewind: bool = False
    ) -> PageView:
        options = {"engine": engine.value, "press": press, "rewind": rewind}
        with self._as_tab_error():
            return PageView(**await self._page.evaluate(f"({LOOK})", options))

    async def snapshot(self) -> bytes:
        with self._as_tab_error():
            return str(await self._page.evaluate(f"({SNAPSHOT})", SNAPSHOT_OPTIONS)).encode()

    async def picture(self, engine: Engine) -> bytes:
        """Returns a screenshot of the whole answer, or of the top of a page that has none.

        The page is made as tall as the answer for a moment. That takes a quarter of the time of a
        full-page screenshot, and also unfolds an answer that scrolls in a box of its own.
        """
        window = self._profile.viewport
        usual = [window.width, window.height]  # A page that is zoomed out reports a larger size.
        clip = replace(await self.look(engine, rewind=True), size=usual).frame()
        with self._as_tab_error():
            if (bottom := math.ceil(clip["y"] + clip["height"])) > window.height:
                await resize(self._session, window.width, bottom)
                clip = replace(await self.look(engine), size=usual).frame()
            options = {"format": "jpeg", "quality": JPEG_QUALITY, "clip": clip | {"scale": 1}}
            shot = await self._session.send("Page.captureScreenshot", options)
            await resize(self._session, window.width, window.height)
        return base64.b64decode(shot["data"])

    async def bring_to_front(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self._page.bring_to_front(), _ANSWER_SECONDS)

    async def close(self) -> None:
        with suppress(Exception):  # The browser, or Playwright's driver, may be gone.
            await asyncio.wait_for(self._page.close(), _ANSWER_SECONDS)

    @contextmanager
    def _as_tab_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._is_open &= isinstance(error, Error)  # Otherwise Playwright's driver is gone.
            kind = BetweenPagesError if "context was destroyed" in str(error) else TabError
            raise kind(first_line(error)) from None


class _RequestWatcher:
    """Records a tab's DevTools events in its `Traffic`."""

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

    def _on_request(self, event: _Event) -> None:
        kind = _KINDS.get(event.get("type", ""))
        if kind and (kind != "document" or event.get("frameId") == self._frame):
            self._traffic.begin(event["requestId"], event["request"]["url"], kind)

    async def _on_response(self, event: _Event) -> None:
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

    def _on_data(self, event: _Event) -> None:
        exchange = self._traffic.exchanges.get(event["requestId"])
        if exchange and event["dataLength"]:
            exchange.latest = time.monotonic()
            exchange.first_data = exchange.first_data or exchange.latest
            exchange.size += event["dataLength"]
            exchange.body += base64.b64decode(event.get("data", ""))
            del exchange.body[:-KEPT_BYTES]

    async def _on_end(self, event: _Event) -> None:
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
            if traffic.ends_early(document, has_framing=exchange.has_framing):
                error = "it ends before its last tag"
        exchange.ended, exchange.error = True, error or exchange.error

    async def _whole_body(self, event: _Event) -> bytes:
        """Returns the body of a request that has ended, or b"" if the browser has dropped it."""
        with suppress(Error):
            request = {"requestId": event["requestId"]}
            reply = await self._session.send("Network.getResponseBody", request)
            body = str(reply["body"]).encode(errors="replace")
            return base64.b64decode(body) if reply["base64Encoded"] else body
        return b""

    async def _arrived_whole(self, exchange: Exchange) -> bool:
        """Whether a stream that Chromium calls aborted did arrive whole.

        Chromium calls a whole `no-store` stream aborted, yet times it with its full size. A stream
        that the page really gave up on is timed with a size of 0.
        """
        with suppress(TimeoutError):
            async with asyncio.timeout(_TIMING_SECONDS):
                while size := await self._timings[exchange.url].get():
                    if size == exchange.size:
                        return True
        return False

    def _on_exception(self, event: _Event) -> None:
        """Fails a script that does not parse, since it was cut short or is a proxy's notice."""
        details = event["exceptionDetails"]
        if details.get("exception", {}).get("className") != "SyntaxError":
            return
        if not details.get("stackTrace", {}).get("callFrames"):  # Otherwise it was running.
            for script in self._traffic.scripts():
                if script.url == details.get("url"):
                    script.error = "it is not a whole script"

    def _on_timing(self, event: _Event) -> None:
        url, size = json.loads(event["payload"])
        self._timings[url].put_nowait(size)
