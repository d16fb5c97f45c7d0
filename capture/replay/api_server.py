"""A stand-in for both vendors' APIs, on the loopback server that plays Google's pages."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from capture.api.service import Access
from capture.replay.scenes import HangUp, NoBlock, Scene, Search, Verbatim
from capture.replay.server import Handler, ReplayServer
from extractors.outcomes import Engine


@dataclass(frozen=True, slots=True)
class ApiCall:
    engine: Engine
    path: str
    prompt: str
    body: dict[str, Any]
    key: str = field(repr=False)
    at: float
    """By `time.monotonic`."""

    @property
    def is_check(self) -> bool:
        return "tools" not in self.body


def as_json(body: object, status: int = 200, **headers: str) -> Verbatim:
    """An underscore in a header's name stands for a hyphen."""
    named = ((name.replace("_", "-"), value) for name, value in headers.items())
    data = json.dumps(body, ensure_ascii=False, indent=1).encode()
    return Verbatim(data, status, (("Content-Type", "application/json"), *named))


class ApiServer(ReplayServer):
    def __init__(
        self,
        answer: Callable[[ApiCall], Verbatim | HangUp],
        direct: Callable[[Search], Scene] = lambda _: NoBlock(),
    ) -> None:
        super().__init__(direct, _ApiHandler)
        self.answer = answer
        self.calls: list[ApiCall] = []

    def access(self, key: str) -> dict[Engine, Access]:
        return {Engine.GEMINI: Access(key, self.url), Engine.OPENAI: Access(key, f"{self.url}/v1")}


class _ApiHandler(Handler):
    server: ApiServer

    def do_POST(self) -> None:  # noqa: N802
        try:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        except ValueError:  # The client died in mid-request.
            self.close_connection = True
            return
        if self.path.endswith("/responses"):
            engine, prompt = Engine.OPENAI, body["input"]
            key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        else:
            engine, prompt = Engine.GEMINI, body["contents"][0]["parts"][0]["text"]
            key = self.headers.get("x-goog-api-key", "")
        self.server.calls.append(
            call := ApiCall(engine, self.path, prompt, body, key, time.monotonic())
        )
        self.as_is(self.server.answer(call))
