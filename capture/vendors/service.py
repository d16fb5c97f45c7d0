"""What a lane's module gives: how to ask its API, what that costs, and what its errors mean."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from pydantic import Field

from capture.files.toml import SettingsModel
from capture.profile import Profile
from extractors.api.body import ErrorObject
from extractors.finding import Rule
from extractors.outcomes import Engine

if TYPE_CHECKING:
    from httpx2 import AsyncClient

_MODEL = r"^[A-Za-z0-9][\w.:/-]*$"


class ApiSettings(SettingsModel):
    model: str | None = Field(None, pattern=_MODEL, description="The model to ask for")
    input_price: float | None = Field(None, ge=0, description="For a million tokens read")
    cached_price: float | None = Field(None, ge=0, description="For a million read from a cache")
    output_price: float | None = Field(None, ge=0, description="For a million tokens written")
    search_price: float | None = Field(None, ge=0, description="For a thousand searches")
    pause: float | None = Field(
        None, ge=0, le=86_400, description="Seconds between calls, if more than the lane's least"
    )
    timeout: float = Field(180, gt=0, le=3600, description="Seconds before a call is given up")


class Usage(NamedTuple):
    input_tokens: float
    cached_tokens: float
    output_tokens: float
    searches: float


@dataclass(frozen=True, slots=True)
class Prices:
    """As in `ApiSettings`."""

    input_price: float
    cached_price: float
    output_price: float
    search_price: float

    def under(self, settings: ApiSettings) -> "Prices":
        return replace(self, **settings.model_dump(include=set(self.__slots__), exclude_none=True))

    def of(self, usage: Usage) -> float:
        fresh = max(usage.input_tokens - usage.cached_tokens, 0) * self.input_price
        tokens = fresh + usage.cached_tokens * self.cached_price
        tokens += usage.output_tokens * self.output_price
        return round(tokens / 1e6 + usage.searches * self.search_price / 1e3, 6)


@dataclass(frozen=True, slots=True)
class Access:
    key: str = field(repr=False)
    server: str
    source: str = ""
    """Where the key was found."""


@dataclass(frozen=True, slots=True)
class Question:
    model: str
    prompt: str
    profile: Profile
    is_check: bool = False
    """The pre-flight's call, which is to cost next to nothing: no search, and few tokens."""


Ask = Callable[[Question], Awaitable[object]]
"""Sends one request. The response is taken from the HTTP client, so what it returns is unused."""


class Trouble(Enum):
    KEY = auto()
    QUOTA = auto()
    BILLING = auto()
    """The account has no billing, so waiting would not renew anything."""
    SETUP = auto()
    """The model or the account's rights: no other prompt would fare better."""
    RATE = auto()
    REQUEST = auto()
    """This request is refused, and waiting would not help."""
    PASSING = auto()

    @property
    def is_unpaid(self) -> bool:
        return self in (Trouble.QUOTA, Trouble.BILLING)

    @property
    def stops_lane(self) -> bool:
        return self.is_unpaid or self in (Trouble.KEY, Trouble.SETUP)


class Verdict(NamedTuple):
    trouble: Trouble
    wait: float | None = None
    """The seconds that the service asks for."""


@dataclass(frozen=True, slots=True)
class Service:
    rule: Rule
    """The default for its responses. It names the engine."""
    sdk: str
    """The module that must be installed."""
    connect: Callable[[Access, "AsyncClient"], Ask]
    """Makes the SDK's client on this HTTP client, with its own retries off."""
    judge: Callable[[ErrorObject], Verdict | None]
    """What an error means, where its HTTP status does not say."""
    key_names: tuple[str, ...]
    """Environment variables. The first that is set counts."""
    server_name: str
    """The environment variable that names another server."""
    server: str
    model: str
    prices: Prices
    usual: Usage
    """That of one call, for estimates until the study has calls of its own."""
    pause: float
    """The least, in seconds."""
    takes_location: bool = False
    notice: str | None = None
    """What a user must know before the first call."""

    @property
    def engine(self) -> Engine:
        return self.rule.engine

    def is_installed(self) -> bool:
        try:
            return all(find_spec(name) for name in (self.sdk, "httpx2", "dotenv"))
        except ModuleNotFoundError:
            return False
