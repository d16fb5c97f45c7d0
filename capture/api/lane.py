"""One API's lane: each call becomes a capture, whatever goes wrong."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx2

from capture.api.keys import without_key
from capture.api.terms import Terms
from capture.errors import InputError
from capture.lane import Capture
from capture.profile import Profile
from capture.study.records import Ending, Load
from capture.vendors.errors import LONG_WAIT, LONGEST_WAIT, fault_of, verdict_on
from capture.vendors.service import Question, Trouble, Usage, Verdict
from extractors.addresses import is_loopback
from extractors.api.origins import origin_of
from extractors.extraction import extract_or_explain
from extractors.outcomes import Outcome
from extractors.page import is_like_json, json_page

# JOINED: The HTTP client that an SDK is given. It keeps each response just as it came.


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


CHECK = "Reply with the word OK."
_CHECK_SECONDS = 30
"""Every other lane waits for the check."""


@dataclass(frozen=True, slots=True)
class Reply:
    capture: Capture
    verdict: Verdict | None
    """None if the service answered."""
    reached: bool = True
    """False if the request never left, or something else answered in the service's place."""


class ApiLane:
    def __init__(self, terms: Terms, profile: Profile) -> None:
        self._terms, self._profile = terms, profile
        try:
            self._wire = Wire(terms.access.server)
            self._ask = terms.service.connect(terms.access, self._wire.client)
        except (ImportError, OSError, ValueError) as error:
            raise InputError(
                f"The lane for {terms.service.engine} did not start ({self._safe(_cause(error))}). "
                "Check any proxy or certificate that the environment sets, and reinstall the "
                "api extra."
            ) from None

    async def aclose(self) -> None:
        await self._wire.client.aclose()

    async def check(self) -> Reply:
        """A server that answers as another vendor is refused, since no trial could be read."""
        question = Question(self._terms.model, CHECK, self._profile, is_check=True)
        reply, rule = await self._call(question, 0), self._terms.service.rule
        body = None if reply.verdict else reply.capture.page
        if body and (origin := origin_of(json_page(body))) and origin.engine is not rule.engine:
            _, read = extract_or_explain(body, rule=rule)
            if read.outcome is Outcome.UNRECOGNISED:
                reason = self._safe(f"the server sent {origin.description}")
                load = reply.capture.load.model_copy(update={"ending_reason": reason})
                return Reply(Capture(load, body), Verdict(Trouble.SETUP))
        return reply

    async def call(self, prompt: str, usual_cost: float) -> Reply:
        """`usual_cost` stands for a call that may be billed, but does not say for what."""
        return await self._call(Question(self._terms.model, prompt, self._profile), usual_cost)

    async def _call(self, question: Question, usual_cost: float) -> Reply:
        exchange = self._wire.exchange = Exchange()
        ending, reason = Ending.FAILED, "the SDK sent no request"
        limit = self._terms.timeout
        limit = min(limit, _CHECK_SECONDS) if question.is_check else limit
        try:
            async with asyncio.timeout(limit):
                await self._ask(question)
        except TimeoutError:
            ending = Ending.TIMED_OUT if exchange.sent else Ending.FAILED
            reason = f"no answer in {limit:g} s"
        except Exception as error:  # Each SDK has its own, and the wire has what matters.
            ending = Ending.CUT if exchange.status == 200 else Ending.FAILED
            reason = f"the call failed: {_cause(error)}"
        if exchange.status is not None and (exchange.body is not None or exchange.status != 200):
            return self._answered(exchange, exchange.status, usual_cost)
        cost = usual_cost if exchange.sent else 0
        capture = Capture(self._load(exchange, ending, reason, cost))
        return Reply(capture, Verdict(Trouble.PASSING), exchange.sent)

    def _answered(self, exchange: Exchange, status: int, usual_cost: float) -> Reply:
        terms, raw = self._terms, exchange.body or b""
        fault = fault_of(raw)
        body = without_key(raw, terms.access.key, is_error=status != 200 or fault is not None)
        cost = self._cost(body, usual_cost) if status == 200 and is_like_json(body) else 0
        if status == 200 and fault is None and json_page(body).json is not None:
            load = self._load(exchange, Ending.FINISHED, None, cost)
            return Reply(Capture(load, body), None)
        said = fault or ("the body is no JSON" if status == 200 else "no reason was given")
        verdict = verdict_on(terms.service, status, exchange.headers, fault)
        wait = LONG_WAIT if (verdict.wait or 0) > LONGEST_WAIT else ""
        load = self._load(exchange, Ending.FAILED, f"HTTP {status}, {said}{wait}", cost)
        return Reply(Capture(load, body or None), verdict, status != 200 or fault is not None)

    def _cost(self, body: bytes, usual_cost: float) -> float:
        """By the lane's own rule: a user's might not read the tokens."""
        _, read = extract_or_explain(body, rule=self._terms.service.rule)
        if read.input_tokens is None:
            return usual_cost
        counts = read.cached_tokens, read.output_tokens, read.searches
        return self._terms.prices.of(Usage(read.input_tokens, *(count or 0 for count in counts)))

    def _load(self, exchange: Exchange, ending: Ending, reason: str | None, cost: float) -> Load:
        return Load(
            ending=ending,
            ending_reason=reason and self._safe(reason),
            requested_url=exchange.url,
            http_status=exchange.status,
            location_control=self._terms.location_control(self._profile),
            model=self._terms.model,
            estimated_cost=cost,
            page_type="json",
        )

    def _safe(self, message: str) -> str:
        data = message.encode(errors="replace")
        return without_key(data, self._terms.access.key, is_error=True).decode()


def _cause(error: BaseException) -> str:
    """OpenAI's SDK says only "Connection error", and keeps the reason beneath."""
    cause = error.__cause__ if error.__cause__ and str(error.__cause__) else error
    return str(cause).rstrip(".") or type(cause).__name__
