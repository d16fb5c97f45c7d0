"""What one rule makes of a site or a page."""

from typing import NamedTuple

DOMAIN_ONLY = "domain-only"


class Suggestion(NamedTuple):
    code: str | None
    """None if the rules cannot decide."""
    basis: str


def agreed(found: list[Suggestion], otherwise: str) -> Suggestion:
    """Signs that point two ways decide nothing."""
    first = {one.code: one for one in reversed(found)}
    if len(first) > 1:
        each = "; ".join(f"{one.code} by {one.basis}" for one in first.values())
        return Suggestion(None, f"the signs disagree: {each}")
    return found[0] if found else Suggestion(None, otherwise)
