"""The ways in which people mark a prompt as retired."""

import re

_TICKS = "\u2713\u2714\u2611\u2612\u2705\u221a\U0001f5f8\U0001f5f9"
_YES = frozenset({"yes", "y", "true", "1", "1.0", "x", "retired", *_TICKS})
_NO = frozenset({"", "no", "n", "false", "0", "0.0", "\u2610"})
_EMOJI_STYLE = "\ufe0f"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(st|nd|rd|th)?"
_YEAR = r"(\d\d|\d{4})"
# Only that it is a date matters, so the order of day and month need not be settled.
_DATE = re.compile(
    rf"""( \d{{4}}[-/.]\d\d?([-/.]\d\d?)?
         | \d\d?[-/.]\d\d?[-/.]{_YEAR}
         | {_DAY}[-\ ]{_MONTH}(,?[-\ ]{_YEAR})?
         | {_MONTH}[-\ ]({_DAY},?\ )?{_YEAR}
         ) ([t\ ]\d\d?:\d\d.*)?""",
    re.VERBOSE,
)
_STATUS = re.compile(r"retired\b(?!\?)", re.IGNORECASE)


def mark_says_retired(cell: str) -> bool | None:
    """For a cell of the retired column. None if it says neither yes nor no."""
    mark = cell.lower().rstrip(_EMOJI_STYLE)
    if mark in _NO:
        return False
    return True if mark in _YES or _DATE.fullmatch(mark) else None


def status_says_retired(cell: str) -> bool:
    return bool(_STATUS.match(cell))
