"""Errors that a user can cause and mend."""

from collections.abc import Iterable


class InputError(Exception):
    """Bad usage or input. The message names the cause and the remedy."""


class InputWarning(UserWarning):
    """Input that was read, but that the user should check. The command line shows each once."""


def first_lines(lines: list[str], limit: int) -> list[str]:
    """For a message that lists faults: the rest are counted on one more line."""
    more = [f"and {len(lines) - limit:,} more"] if len(lines) > limit else []
    return [*lines[:limit], *more]


def listed(items: Iterable[object], limit: int = 10) -> str:
    """The first items on one line, with a count of the rest, as in "a, b and 3 more"."""
    every = list(items)
    more = f" and {len(every) - limit:,} more" if len(every) > limit else ""
    return ", ".join(map(str, every[:limit])) + more
