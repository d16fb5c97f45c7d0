"""Reading saved pages and responses outside any study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from capture.cores import on_every_core
from capture.errors import InputError
from capture.files.access import read_limited
from capture.files.encodings import page_encoding_warning
from capture.rules.builtin import default_rule
from capture.rules.lookup import named_engine, named_rule
from capture.vendors.services import askable_engines
from extractors.extraction import Extraction, extract, extract_or_explain, unread
from extractors.finding import Rule
from extractors.limits import SIZE_REASONS
from extractors.outcomes import Engine
from extractors.rules import DEFAULT_RULES
from extractors.saved_files import MAX_BYTES


@dataclass(frozen=True, slots=True)
class FileReading:
    source: str
    engine: Engine | None
    extraction: Extraction
    refusal: str | None = None
    """The reason why the file was not read at all: it could not be opened, or is too large."""
    warning: str | None = None


def extract_page(page: bytes, *, engine: str | None = None, rule: str | None = None) -> Extraction:
    """Read a saved page or API response. The engine is found from the page unless given."""
    return extract(page, rule=chosen_rule(engine, rule))[1]


def extract_files(names: Sequence[str], rule: Rule | None) -> Iterator[FileReading]:
    return on_every_core(partial(_extract_file, rule=rule), names)


def chosen_rule(engine: str | None, name: str | None) -> Rule | None:
    """Return the rule that `--engine` and `--rule` ask for, or None if neither is given."""
    engine = engine and named_engine(
        engine, list(dict.fromkeys([*askable_engines(), *DEFAULT_RULES]))
    )
    if name is None:
        return default_rule(Engine(engine)) if engine else None
    rule = named_rule(name)
    if engine and rule.engine != engine:
        raise InputError(f"The rule {name} reads {rule.engine}, not {engine}. Leave out --engine.")
    return rule


def _extract_file(name: str, rule: Rule | None) -> FileReading:
    try:
        data = read_limited(Path(name), "file", MAX_BYTES)
    except InputError as error:
        return FileReading(name, None, unread(str(error)), str(error))
    engine, extraction = extract_or_explain(data, rule=rule)
    if extraction.reason in SIZE_REASONS:
        return FileReading(name, engine, extraction, f"In {name}, {extraction.reason}.")
    return FileReading(name, engine, extraction, warning=page_encoding_warning(data, Path(name)))
