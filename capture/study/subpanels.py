"""Which of the panel's prompts an engine is asked, and how often."""

import re
from collections.abc import Callable

from capture.errors import InputError
from capture.panel.prompts import Panel, Prompt
from capture.study.records import EngineShare
from capture.study.settings import Patterns, Settings, SubPanel
from extractors.outcomes import Engine

_Test = Callable[[Prompt], bool]


def part_for(
    engine: Engine, panel: Panel, settings: Settings, draws: int | None
) -> tuple[EngineShare, list[str]]:
    """Returns an engine's share of the panel, and warnings.

    A misspelt pattern would fix the wrong list of trials for a whole window.
    """
    chosen = settings.subpanels.get(engine, SubPanel())
    where = f"[subpanels.{engine}] in study.toml"
    names = list(dict.fromkeys(name for prompt in panel.prompts for name in prompt.columns))
    known = {"id", "prompt", *map(column_key, names)}
    unknown = [name for name in (*chosen.only, *chosen.without) if column_key(name) not in known]
    if unknown and (set(unknown) & set(chosen.only) or set(unknown) == set(chosen.without)):
        raise InputError(
            f"The panel has no column {unknown[0]}, which {where} names. "
            f"Choose from {', '.join(['id', 'prompt', *names])}."
        )
    active = [prompt for prompt in panel.prompts if not prompt.retired]
    if not active:
        raise InputError("Every prompt of the panel is retired. Add some, or bring one back.")
    only, without = _tests(chosen.only, names), _tests(chosen.without, names)
    ids = [
        prompt.id
        for prompt in active
        if all(test(prompt) for test in only) and not any(test(prompt) for test in without)
    ]
    if not ids:
        raise InputError(f"No prompt of the panel fits {where}. Correct the one or the other.")
    warnings = [f"The panel has no column {name}, which {where} names." for name in unknown]
    warnings += [
        f"No prompt's {name} matches {pattern}, which {where} asks for."
        for name, patterns in chosen.only.items()
        for pattern in patterns
        if not any(map(_test(name, [pattern], names), panel.prompts))
    ]
    part = EngineShare(engine=engine, draws=draws or chosen.draws or settings.draws, prompt_ids=ids)
    return part, warnings


def _tests(columns: Patterns, names: list[str]) -> list[_Test]:
    return [_test(name, patterns, names) for name, patterns in columns.items()]


def pattern_matcher(patterns: list[str]) -> Callable[[str], object]:
    """Makes a test of whether a cell fits a pattern, in any case, with `*` and `?` wild."""
    # fnmatch is no use here, since a cell such as "[draft]" must match itself.
    wild = (re.escape(text.strip()).replace(r"\*", ".*").replace(r"\?", ".") for text in patterns)
    return re.compile("|".join(wild), re.IGNORECASE | re.DOTALL).fullmatch


def _test(name: str, patterns: list[str], names: list[str]) -> _Test:
    matches = pattern_matcher(patterns)
    if column_key(name) == "id":
        return lambda prompt: bool(matches(prompt.id))
    if column_key(name) == "prompt":
        return lambda prompt: bool(matches(prompt.text))
    column = next((other for other in names if column_key(other) == column_key(name)), name)
    return lambda prompt: bool(matches(prompt.columns.get(column, "")))


def column_key(name: str) -> str:
    """Returns the key by which a typed name is matched to a column. Punctuation still counts."""
    return re.sub(r"[\s_-]", "", name.lower())
