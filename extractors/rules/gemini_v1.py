"""A response of Gemini's: `generateContent`, Interactions, or an error."""

from collections.abc import Callable

from extractors.api.body import Fields, fields_of, read_with
from extractors.api.faults import read_fault
from extractors.api.generate_content import is_generated, read_generated
from extractors.api.interactions import is_interaction, read_interaction
from extractors.finding import Finding, Rule
from extractors.outcomes import Engine
from extractors.page import Page


def _reader(page: Page) -> Callable[[Fields], Finding] | None:
    fields = fields_of(page)
    if is_interaction(fields):
        return read_interaction
    if isinstance(error := fields.get("error"), dict) and "status" in error:
        return read_fault
    return read_generated if is_generated(fields) else None


def recognises(page: Page) -> bool:
    return _reader(page) is not None


def read(page: Page) -> Finding:
    return read_with(_reader(page), page, "Gemini")


RULE = Rule(
    "gemini-v1",
    Engine.GEMINI,
    read,
    "The JSON of generateContent or Interactions with Google Search, up to August 2026.",
    recognises=recognises,
)
