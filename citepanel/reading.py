"""Reading a study's rows, and reading saved pages. Neither needs a browser."""

import unicodedata
from os import PathLike
from pathlib import Path

from capture.errors import InputError
from capture.files import read_limited
from capture.study.folder import open_study
from capture.study.rows import Row, rows_from
from extractors.extraction import Extraction, extract, unread
from extractors.finding import Rule
from extractors.outcomes import Engine
from extractors.page import MAX_BYTES
from extractors.rules import DEFAULT_RULES, RULES


def read_rows(
    study: str | PathLike[str] = ".", window: str | None = None, *, all_attempts: bool = False
) -> list[Row]:
    """The attempt that counts for each trial, or every attempt, in the order of capture."""
    opened = open_study(Path(study))
    rows = [row for row in rows_from(opened.records()) if all_attempts or row.counted]
    if window is None:
        return rows
    window = unicodedata.normalize("NFC", window)
    windows = opened.windows()
    if window not in windows:
        known = f"Choose from {', '.join(windows)}." if windows else "It has none yet."
        raise InputError(f"The study has no window called {window}. {known}")
    return [row for row in rows if row.window == window]


def extract_page(page: bytes, *, engine: str | None = None, rule: str | None = None) -> Extraction:
    """Read a saved page, plain or gzipped. The engine is found from the page unless given."""
    return extract(page, rule=chosen_rule(engine, rule))[1]


def extract_file(path: Path, rule: Rule | None) -> tuple[Engine | None, Extraction]:
    """A file that cannot be opened is `unrecognised` too, and has no engine."""
    try:
        return extract(read_limited(path, "file", MAX_BYTES), rule=rule)
    except InputError as error:
        return None, unread(str(error))


def chosen_rule(engine: str | None, name: str | None) -> Rule | None:
    engine = engine and engine.lower()
    if engine and engine not in DEFAULT_RULES:
        raise InputError(f"There is no engine called {engine}. Choose from {', '.join(Engine)}.")
    if name is None:
        return DEFAULT_RULES[Engine(engine)] if engine else None
    rule = RULES.get(name.lower())
    if rule is None:
        raise InputError(f"There is no rule called {name}. Choose from {', '.join(RULES)}.")
    if engine and rule.engine != engine:
        raise InputError(f"The rule {name} reads {rule.engine}, not {engine}. Leave out --engine.")
    return rule
