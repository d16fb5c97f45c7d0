"""The column names that a panel is known by."""

import re

PROMPT_COLUMNS = ("prompt", "query", "question", "keyword", "text")
_SPELLINGS = (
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
_ID_COLUMNS = ("id", "promptid", "queryid", "questionid")


def prompt_column(names: list[str]) -> int | None:
    return _first(names, _SPELLINGS)


def id_column(names: list[str]) -> int | None:
    return _first(names, _ID_COLUMNS)


def retired_column(names: list[str]) -> int | None:
    return _first(names, ("retired",))


def plain(name: str) -> str:
    return re.sub(r"[\s_\-\u200b]", "", name.lower())


def _first(names: list[str], wanted: tuple[str, ...]) -> int | None:
    found = list(map(plain, names))
    return next((found.index(name) for name in wanted if name in found), None)
