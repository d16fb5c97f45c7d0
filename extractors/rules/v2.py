"""The ALIQ study's second rule for overviews, with its fault."""

from extractors.finding import Finding, Rule
from extractors.google import aliq
from extractors.outcomes import Engine
from extractors.page import Page


def read(page: Page) -> Finding:
    return aliq.read_overview(page, aliq.first_heading(page), aliq.largest_with_same_text)


RULE = Rule(
    "v2",
    Engine.AIO,
    read,
    "ALIQ study, 2026. The same heading as v1, and the largest ancestor whose text equals the AI "
    "block's.",
    'Where a visible "AI Overview" label precedes the hidden heading, it takes the label, finds '
    f"no link and never reaches {aliq.TEXT_FLOOR} characters.",
    revision=3,
)
