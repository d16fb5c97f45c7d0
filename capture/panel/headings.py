"""The column names that a panel is known by, and which row holds them."""

import re
from collections.abc import Iterable

PROMPT_COLUMNS = ("prompt", "query", "question", "keyword", "text")
LABEL_COLUMNS = ("category", "intent", "phrasing", "arm", "evidenceTag")
TITLE_ROWS = 30
"""How many filled rows are searched for the header."""

_PROMPTS = (
    "prompt",
    "prompts",
    "prompttext",
    "query",
    "queries",
    "question",
    "questions",
    "keyword",
    "keywords",
    "text",
)
_IDS = ("id", "promptid", "queryid", "questionid")
_RETIRED = ("retired", "isretired", "retiredon", "retiredat", "retireddate", "dateretired")
_LABELS = {name.lower(): name for name in LABEL_COLUMNS}
_KNOWN = frozenset((*_PROMPTS, *_IDS, *_RETIRED, *_LABELS, "status"))
_DECORATION = re.compile(r"[\s_\-\u200b\ufeff?:*]")


def prompt_column(names: list[str]) -> int | None:
    return _first(names, _PROMPTS)


def id_column(names: list[str]) -> int | None:
    return _first(names, _IDS)


def status_column(names: list[str]) -> int | None:
    return _first(names, ("status",))


def retired_columns(names: list[str]) -> list[int]:
    return [index for index, name in enumerate(names) if _plain(name) in _RETIRED]


def canonical(name: str) -> str:
    """One spelling for a well-known column, so that windows agree."""
    return _LABELS.get(_plain(name), name)


def identity(name: str) -> str:
    """Equal for two names that mean the same column."""
    return _plain(name) if is_known(name) else name.strip().lower()


def is_known(name: str) -> bool:
    return _plain(name) in _KNOWN


def is_wide(names: Iterable[str]) -> bool:
    return sum(map(bool, names)) > 1


def is_certain(names: Iterable[str]) -> bool:
    """A title or a note may hold one known name, but hardly two."""
    return len({_plain(name) for name in names} & _KNOWN) > 1


def best_header(rows: dict[int, list[str]]) -> int:
    """Of the numbered rows that name a prompt column, the header rather than a title above it."""
    first = min(rows)
    certain = [number for number, names in rows.items() if is_certain(names)]
    if certain:
        return certain[0]
    if is_wide(rows[first]) or "".join(rows[first]).lower() in PROMPT_COLUMNS:
        return first
    # "Prompts" alone may be a title, with the real header below it.
    below = (n for n, names in rows.items() if is_wide(names) or first < n <= first + 2)
    return next(below, first)


def _plain(name: str) -> str:
    return _DECORATION.sub("", name.lower())


def _first(names: list[str], wanted: tuple[str, ...]) -> int | None:
    found = list(map(_plain, names))
    return next((found.index(name) for name in wanted if name in found), None)
