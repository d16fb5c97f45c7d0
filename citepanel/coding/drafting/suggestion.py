"""What one rule makes of a site or a page."""

from typing import NamedTuple

DOMAIN_ONLY = "domain-only"


class Suggestion(NamedTuple):
    code: str | None
    """The suggested code, or None if the rules cannot decide."""
    basis: str
    """The evidence for the code, or the reason why there is no code."""


def agreed(found: list[Suggestion], otherwise: str) -> Suggestion:
    """Returns the first suggestion if all agree. Otherwise it returns one with no code.

    `otherwise` is the basis to give when there is no suggestion at all.
    """
    first = {sign.code: sign for sign in reversed(found)}
    if len(first) > 1:
        each = "; ".join(f"{sign.code} by {sign.basis}" for sign in first.values())
        return Suggestion(None, f"the signs disagree: {each}")
    return found[0] if found else Suggestion(None, otherwise)
