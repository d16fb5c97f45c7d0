"""A response of Gemini's: `generateContent`, Interactions, or an error."""

from extractors.api.body import Fields, Reader, fields_of, read_with
from extractors.api.faults import read_fault
from extractors.api.generate_content import is_generated, read_generated
from extractors.api.interactions import is_interaction, read_interaction
from extractors.finding import Finding, Rule
from extractors.outcomes import Engine
from extractors.page import Page


def _reader_for(fields: Fields) -> Reader | None:
    if is_interaction(fields):
        return read_interaction
    if isinstance(error := fields.get("error"), dict) and "status" in error:
        return read_fault
    return read_generated if is_generated(fields) else None


def recognises(page: Page) -> bool:
    return _reader_for(fields_of(page)) is not None


def read(page: Page) -> Finding:
    return read_with(_reader_for, page, "Gemini")


RULE = Rule(
    "gemini-v1",
    Engine.GEMINI,
    read,
    "The JSON of generateContent or Interactions with Google Search, up to August 2026.",
    recognises=recognises,
    revision=2,
)
