"""The errors and warnings about a user's input, and ways to shorten a list in a message."""

from collections.abc import Iterable


class InputError(Exception):
    """The usage or the input is bad. The message names the cause and the remedy."""


class InputWarning(UserWarning):
    """The input was read, but the user should check it.

    The command line shows each warning once.
    """


def first_lines(lines: list[str], limit: int) -> list[str]:
    """Return the first `limit` lines, and one more line that counts the rest."""
    more = [f"and {len(lines) - limit:,} more"] if len(lines) > limit else []
    return [*lines[:limit], *more]


def listed(items: Iterable[object], limit: int = 10) -> str:
    """Return the first items on one line, with a count of the rest, as in "a, b and 3 more"."""
    all_items = list(items)
    more = f" and {len(all_items) - limit:,} more" if len(all_items) > limit else ""
    return ", ".join(map(str, all_items[:limit])) + more
