"""The HTTP side of the replay: pages, redirects, and chunked streams that stall or break."""

import base64
import itertools
import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self, assert_never
from urllib.parse import parse_qsl, urlsplit

from capture.replay import markup, scenes
from capture.replay.scenes import Scene, Search, StreamedAnswer
from extractors.outcomes import Engine

_HEARTBEAT_SECONDS = 0.2
_LONGEST_OPEN_REQUEST = 120
_REMEMBERED_ANSWERS = 64
_SINGLE_HEADERS = ("Content-Type", "Content-Length")
"""The headers that are sent only once, so that a scene's own value replaces the usual one."""


class ReplayServer(ThreadingHTTPServer):
    """A server on a free loopback port, which runs inside a `with` block.

    `direct` chooses the scene that answers each search.
    """

    def __init__(
        self, choose_scene: Callable[[Search], Scene], handler: "type[Handler] | None" = None
    ) -> None:
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.choose_scene = choose_scene
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.searches: list[Search] = []
        self.pages: dict[str, scenes.Verbatim | scenes.HangUp] = {}
        """The responses of addresses other than searches, keyed by path and query. A host
        before the path makes the server stand in for that site."""
        self.visits: list[str] = []
        """The key in `pages` of each request that was answered from there."""
        self.last_stream_end = 0.0
        """The time at which an answer's stream last ended, by `time.monotonic`."""
        self.closing = threading.Event()
        self.answers: dict[int, StreamedAnswer] = {}
        self.answer_ids = itertools.count()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: ReplayServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # The browser closes tabs in mid-request.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, so that requests do not clutter stderr."""

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        answer_id = query.get("ticket", "")
        answer = self.server.answers.get(int(answer_id)) if answer_id.isdecimal() else None
        keys = (f"{self.headers.get('Host', '')}{self.path}", self.path)
        if key := next((key for key in keys if key in self.server.pages), None):
            self.server.visits.append(key)
            self.send_verbatim(self.server.pages[key])
        elif address.path in ("/", "/search"):
            engine = Engine.AI_MODE if query.get("udm") == "50" else Engine.AIO
            self._search(Search(query.get("q", ""), engine, query, self.headers.get("Cookie", "")))
        elif address.path == "/sorry/index":
            self._send(markup.CAPTCHA.encode(), 429)
        elif address.path == "/poll":
            self._stay_open(heartbeat=query.get("kind") == "heartbeat")
        elif answer:
            self._stream(answer, query.get("part", ""))
        else:
            self._send(b"Nothing is here.", 404)

    def _search(self, search: Search) -> None:
        self.server.searches.append(search)
        match scene := self.server.choose_scene(search):
            case StreamedAnswer():
                self._send(self._page_before_stream(search, scene).encode())
            case scenes.NoBlock():
                self._send(markup.page(search, results=scene.results).encode())
            case scenes.Declined():
                block = markup.declined_block(search)
                self._send(markup.page(search, block, results=scene.results).encode())
            case scenes.Captcha():
                self.send_verbatim(scenes.redirect("/sorry/index?continue=search"))
            case scenes.HangUp() | scenes.Verbatim():
                self.send_verbatim(scene)
            case _:
                assert_never(scene)

    def send_verbatim(self, scene: scenes.Verbatim | scenes.HangUp) -> None:
        if isinstance(scene, scenes.HangUp):
            self.close_connection = True
            return
        self.server.closing.wait(scene.delay)
        if scene.has_length:
            self._send(scene.body, scene.status, scene.headers)
        else:
            self._begin(scene.status, ("Connection", "close"), *scene.headers)
            self.wfile.write(scene.body)

    def _page_before_stream(self, search: Search, answer: StreamedAnswer) -> str:
        answer_id = next(self.server.answer_ids)
        self.server.answers[answer_id] = answer
        self.server.answers.pop(answer_id - _REMEMBERED_ANSWERS, None)
        usual = "/async/folif" if search.engine is Engine.AI_MODE else "/async/folsrch"
        stream = f"{answer.address or usual}?ticket={answer_id}&part="
        block = markup.empty_block(search, loader=answer.loader)
        playback = {
            "block": block if answer.block_delay else None,
            "blockDelay": answer.block_delay,
            "text": f"{stream}text",
            "sources": None if answer.gap is None else f"{stream}sources",
            "gap": answer.gap,
            "showAll": f"/async/cards?ticket={answer_id}&part=show-all",
            "reader": answer.reader,
            "scrambled": answer.scrambled,
            "background": answer.background and f"/poll?kind={answer.background}",
            "abortAfter": answer.breaks_after if answer.breaks_by == "abort" else None,
        }
        shown = "" if answer.block_delay else block
        return markup.page(search, shown, playback, answer.backdrop, answer.ordinary_results)

    def _stream(self, answer: StreamedAnswer, part: str) -> None:
        chunks = list(enumerate([*markup.text_chunks(answer), markup.sources_chunk(answer)]))
        if part == "show-all":
            chunks = [(len(chunks), markup.show_all_chunk(answer))]
        elif answer.gap is not None:
            chunks = chunks[-1:] if part == "sources" else chunks[:-1]
        self._open_chunked("no-store" if answer.no_store else "private")
        for index, chunk in chunks:
            self.server.closing.wait(answer.stalls[index] if index < len(answer.stalls) else 0)
            if index == answer.breaks_after:
                if answer.breaks_by != "cut":
                    self.server.closing.wait(_LONGEST_OPEN_REQUEST)
                self.close_connection = True
                return
            line = json.dumps(chunk).encode()
            self._write_chunk((base64.b64encode(line) if answer.scrambled else line) + b"\n")
        self._write_chunk(b"")
        if part != "show-all":
            self.server.last_stream_end = time.monotonic()

    def _stay_open(self, *, heartbeat: bool) -> None:
        self._open_chunked("no-store")
        for _ in range(int(_LONGEST_OPEN_REQUEST / _HEARTBEAT_SECONDS)):
            if self.server.closing.wait(_HEARTBEAT_SECONDS):
                break
            if heartbeat:
                self._write_chunk(b"still here\n")
        self.close_connection = True

    def _send(
        self, body: bytes, status: int = 200, headers: tuple[tuple[str, str], ...] = ()
    ) -> None:
        self._begin(status, ("Content-Length", str(len(body))), *headers)
        self.wfile.write(body)
        # A length that is stated and not met is a body that breaks off.
        self.close_connection |= "Content-Length" in dict(headers)

    def _open_chunked(self, caching: str) -> None:
        self._begin(200, ("Transfer-Encoding", "chunked"), ("Cache-Control", caching))

    def _begin(self, status: int, *headers: tuple[str, str]) -> None:
        self.send_response(status)
        others = [(name, value) for name, value in headers if name not in _SINGLE_HEADERS]
        latest = {"Content-Type": "text/html; charset=utf-8"} | dict(headers)
        for name, value in (
            *((name, latest[name]) for name in _SINGLE_HEADERS if name in latest),
            *others,
        ):
            self.send_header(name, value)
        self.end_headers()

    def _write_chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
