"""The loopback server that the extension pairs with, and the messages between them.

Its one address holds a secret. Opened as a page, that address gives the guide. Opened as a
WebSocket by an extension, it is spent, and the extension is handed the next secret, with which it
can connect again if the browser stops its worker.
"""

import asyncio
import base64
import html
import itertools
import json
import logging
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from capture.browser.view import EXTENSION, LOOK, SNAPSHOT
from capture.browser.visit import TabError
from capture.lane import LaneListener
from extractors.saved_files import MAX_BYTES

MANIFEST = json.loads((EXTENSION / "manifest.json").read_text("utf-8"))
_LOST = "contact with the browser was lost"

_HOST = "127.0.0.1"
_EXTENSION_ORIGIN = re.compile(r"(chrome-)?extension://[a-p]{32}")
_HELLO_SECONDS = 10
_RETURN_SECONDS = 5
"""The time that the extension has to connect again before the person is asked to pair again."""
_KEEP_AWAKE_SECONDS = 10
"""The browser stops a worker that has heard nothing for 30 s."""
_OUTDATED = "The extension in the browser belongs to another version of citepanel."
_REFUSED = (
    "This address is not the one to pair with, or has been used.\n"
    "Open the last address that `citepanel run --assist` printed.\n"
)
_PAGE_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'",
    "Cache-Control": "no-store",
}
_SILENT = logging.Logger("pairing", logging.CRITICAL + 1)
"""A logger that prints nothing. The library would log each refused request with a traceback."""

Message = dict[str, Any]


class Pairing:
    """The connection to the extension, each of whose events is passed to `on_event`.

    The caller calls `open` first, and `aclose` at the end.
    """

    def __init__(self, listener: LaneListener, on_event: Callable[[Message], None]) -> None:
        self.browser_version = ""
        self._listener, self._on_event = listener, on_event
        self._secret = secrets.token_hex(16)
        self._host = ""
        self._server: Server | None = None
        self._socket: ServerConnection | None = None
        self._paired = asyncio.Event()
        self._keep_alive: asyncio.Task[None] | None = None
        self._numbers = itertools.count()
        self._replies: dict[int, asyncio.Future[Message]] = {}
        self._panel: Message = {}

    async def open(self) -> None:
        """Starts the server, and returns once the person has paired."""
        self._server = await serve(
            self._greet,
            _HOST,
            0,
            process_request=self._check_request,
            max_size=MAX_BYTES,
            compression=None,
            close_timeout=2,
            server_header=None,
            logger=_SILENT,
        )
        self._host = f"{_HOST}:{next(iter(self._server.sockets)).getsockname()[1]}"
        await self._wait_for_person()
        self._keep_alive = asyncio.create_task(self._keep_paired())

    async def aclose(self) -> None:
        if self._keep_alive:
            self._keep_alive.cancel()
        if self._server:
            self._server.close()
            with suppress(TimeoutError):  # A browser keeps idle connections open.
                await asyncio.wait_for(self._server.wait_closed(), 2)
        self._server = None

    async def ask(self, command: str, **arguments: object) -> Any:
        """Runs a command of `trial.js` and returns its result. Raises `TabError` if it fails."""
        number = next(self._numbers)
        self._replies[number] = asyncio.get_running_loop().create_future()
        try:
            if not await self._send({"number": number, "command": command, **arguments}):
                raise TabError(_LOST)
            reply = await self._replies[number]
        finally:
            del self._replies[number]
        if "error" in reply:
            raise TabError(str(reply["error"]))
        return reply.get("result")

    async def show(self, **changes: object) -> None:
        """Updates what the extension's panel shows."""
        self._panel |= changes
        await self._send({"panel": self._panel})

    async def _send(self, message: Message) -> bool:
        if self._socket:
            with suppress(ConnectionClosed):
                await self._socket.send(json.dumps(message))
                return True
        return False

    async def _wait_for_person(self) -> None:
        self._listener.pairing(f"http://{self._host}{self._path()}")
        await self._paired.wait()

    async def _keep_paired(self) -> None:
        while self._socket:
            try:
                await asyncio.wait_for(self._socket.wait_closed(), _KEEP_AWAKE_SECONDS)
            except TimeoutError:
                await self.show()
                continue
            await asyncio.sleep(_RETURN_SECONDS)
            if not self._paired.is_set():
                self._listener.news("Contact with the browser is lost.")
                await self._wait_for_person()

    def _path(self) -> str:
        return f"/citepanel/{self._secret}"

    def _is_current(self, request: Request | None) -> bool:
        path = request.path.encode(errors="replace") if request else b""
        return secrets.compare_digest(path, self._path().encode())

    def _check_request(self, connection: ServerConnection, request: Request) -> Response | None:
        """Refuses the request, serves the guide, or returns None to let it become a WebSocket."""
        origins = request.headers.get_all("Origin")
        is_socket = "Upgrade" in request.headers
        is_extension = len(origins) == 1 and _EXTENSION_ORIGIN.fullmatch(origins[0])
        if not (
            request.headers.get_all("Host") == [self._host]
            and (is_extension if is_socket else not origins)
            and self._is_current(request)
        ):
            return connection.respond(HTTPStatus.FORBIDDEN, _REFUSED)
        if is_socket:
            return None
        response = connection.respond(HTTPStatus.OK, _guide())
        del response.headers["Content-Type"]
        response.headers.update(_PAGE_HEADERS)
        return response

    async def _greet(self, socket: ServerConnection) -> None:
        with suppress(ConnectionClosed, TimeoutError, ValueError, LookupError, TypeError):
            hello = json.loads(await asyncio.wait_for(socket.recv(), _HELLO_SECONDS))
            if not _is_this_version(hello):
                self._listener.warning(f"{_OUTDATED} Remove it, and load {EXTENSION} in its place.")
                await socket.close(reason=f"{_OUTDATED} Remove it, and load it again as below.")
            elif self._is_current(socket.request):
                self.browser_version = str(hello["browser"])
                await self._listen_to(socket)

    async def _listen_to(self, socket: ServerConnection) -> None:
        self._drop_connection()
        self._socket, self._secret = socket, secrets.token_hex(16)
        try:
            await self._send({"next": f"ws://{self._host}{self._path()}", "panel": self._panel})
            self._paired.set()
            async for text in socket:
                if self._socket is not socket:
                    break
                if "event" in (message := json.loads(text)):
                    self._on_event(message)
                elif (reply := self._replies.get(message["number"])) and not reply.done():
                    reply.set_result(message)
        finally:
            if self._socket is socket:
                self._drop_connection()

    def _drop_connection(self) -> None:
        """Fails the trial and the commands under way, since the tab now goes unwatched."""
        if self._paired.is_set():
            self._paired.clear()
            self._on_event({"event": "gone", "reason": _LOST})
        for reply in self._replies.values():
            if not reply.done():
                reply.set_result({"error": _LOST})


def _is_this_version(hello: Message) -> bool:
    """Whether the extension runs this version's scripts.

    The browser keeps the scripts that it loaded, even after an upgrade has replaced their files.
    """
    loaded = [str(hello[name]).replace("\r\n", "\n") for name in ("look", "snapshot")]
    is_same = (
        ours.rstrip().endswith(theirs)
        for ours, theirs in zip((LOOK, SNAPSHOT), loaded, strict=True)
    )
    return hello["version"] == MANIFEST["version"] and all(is_same)


def _guide() -> str:
    """Returns the guide with its pictures inside it, since the server has no other address."""

    def as_data_url(match: re.Match[str]) -> str:
        picture = base64.b64encode((EXTENSION / match[1]).read_bytes()).decode()
        return f'"data:image/png;base64,{picture}"'

    page = re.sub(r'"([\w-]+\.png)"', as_data_url, (EXTENSION / "guide.html").read_text("utf-8"))
    folder = html.escape(str(EXTENSION))
    return re.sub(r'(?<=id="folder">)[^<]*', lambda _: folder, page)
