"""A response body as checked shapes, whether the service or an SDK wrote it out."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from extractors.finding import Call, Finding, Link, Listing, Stretch
from extractors.outcomes import Outcome
from extractors.page import Page

Fields = dict[str, Any]
Reader = Callable[[Fields], Finding]

_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WRAPPERS = ("response", "body")


class Shape(BaseModel):
    """Only the fields that a rule reads. One of another type than expected is never passed over."""

    model_config = ConfigDict(defer_build=True)


def unwrapped(value: object) -> object:
    """The response itself, where a script or a batch job saved it beside its request."""
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    for name in _WRAPPERS:
        if isinstance(value, dict) and isinstance(value.get(name), dict):
            value = value[name]
    return value


def fields_of(page: Page) -> Fields:
    """With keys in snake case and no nulls, which is all that the SDKs' dumps differ in."""
    value = unwrapped(page.json)
    return _tidy(value) if isinstance(value, dict) else {}


def _tidy(value: Any) -> Any:
    if isinstance(value, dict):
        return {_snake(key): _tidy(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return [_tidy(inner) for inner in value]
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return value


@lru_cache(maxsize=1024)
def _snake(key: str) -> str:
    return _CAPITAL.sub("_", key).lower()


def read_with(reader_for: Callable[[Fields], Reader | None], page: Page, vendor: str) -> Finding:
    if page.json is None:
        return Finding(Outcome.UNRECOGNISED, "this is not JSON, or it is cut off or damaged")
    fields = fields_of(page)
    if (reader := reader_for(fields)) is None:
        return Finding(Outcome.UNRECOGNISED, f"this JSON is no response of {vendor}'s")
    try:
        return reader(fields)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        return Finding(Outcome.UNRECOGNISED, f"{where} has a form that the rule does not know")


def concluded(
    ending: tuple[Outcome, str] | None,
    text: str,
    links: list[Link],
    passages: list[Stretch],
    call: Call,
    places: tuple[Listing, ...] = (),
) -> Finding:
    """`ending` is None if the model stopped by itself."""
    if ending is None and not text.strip():
        ending = Outcome.DECLINED, "the answer is empty"
    if ending and ending[0] is Outcome.DECLINED:
        return Finding(*ending, call=call)
    outcome, reason = ending or (Outcome.RENDERED if links else Outcome.ZERO_LINK, None)
    return Finding(outcome, reason, text.strip(), tuple(links), tuple(passages), places, call=call)
