"""The ALIQ study's rule for the overviews of its second window."""

from extractors.finding import Finding, Rule
from extractors.google import aliq
from extractors.outcomes import Engine
from extractors.page import Page


def read(page: Page) -> Finding:
    heading = aliq.reply_heading(page)
    if heading is None:
        heading = aliq.first_heading(page)
    return aliq.read_overview(page, heading, aliq.largest_with_same_text)


RULE = Rule(
    "aio-w2",
    Engine.AIO,
    read,
    'ALIQ study, 2026; also called AIO_W2. As v2, but it prefers the hidden "AI Mode reply for" '
    "heading.",
    'Where that heading reads "AI Mode replied:", it fails as v2 does.',
    revision=3,
)
