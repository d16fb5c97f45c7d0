"""A response of Gemini's: `generateContent`, Interactions, or an error."""

from collections.abc import Callable

from extractors.api import generate_content
from extractors.api.body import Fields, fields_of, read_with
from extractors.api.faults import read_fault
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
    return generate_content.read_generated if generate_content.KEYS & fields.keys() else None


RULE = Rule(
    "gemini-v1",
    Engine.GEMINI,
    lambda page: read_with(_reader(page), page, "Gemini"),
    "The JSON of generateContent or Interactions with Google Search, up to August 2026.",
    recognises=lambda page: _reader(page) is not None,
)
