"""The HTTP client that an SDK is given. It keeps each response just as it came."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx2

from capture.base_url import is_loopback


@dataclass(slots=True)
class Exchange:
    url: str | None = None
    sent: bool = False
    """Whether the request may have reached the service, and so may be billed."""
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None
    """None unless it came whole."""


class Wire:
    """For one call at a time. Set `exchange` afresh before each."""

    def __init__(self, server: str) -> None:
        self.exchange = Exchange()
        self.client = httpx2.AsyncClient(
            timeout=None,
            # A redirect would take the key to another server.
            follow_redirects=False,
            trust_env=not is_loopback(server),
            event_hooks={"request": [self._sending], "response": [self._received]},
        )

    async def _sending(self, request: httpx2.Request) -> None:
        exchange = self.exchange
        exchange.url = str(request.url)

        async def traced(event: str, _: object) -> None:
            exchange.sent |= event.endswith("send_request_body.complete")

        request.extensions["trace"] = traced

    async def _received(self, response: httpx2.Response) -> None:
        self.exchange.status, self.exchange.headers = response.status_code, response.headers
        self.exchange.body = await response.aread()
