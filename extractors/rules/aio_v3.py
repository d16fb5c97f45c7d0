"""The AI Overview on a results page: the classic layout of 2025, and `aimc` to October 2026."""

from extractors.finding import Finding, Rule
from extractors.google import notices, surfaces
from extractors.google.answer import read_answer
from extractors.google.deferred import fill_placeholders
from extractors.outcomes import Engine, Outcome
from extractors.page import Page
from extractors.visibility import is_shown
from extractors.walls import obstacle


def read(page: Page) -> Finding:
    if finding := obstacle(page):
        return finding
    if surfaces.is_ai_mode_page(page):
        return Finding(Outcome.UNRECOGNISED, "this is an AI Mode page, not a results page")
    block = surfaces.overview(page)
    if block is None:
        return _without_block(page)
    answer = read_answer(page, fill_placeholders(page, block))
    if answer:
        return answer
    if notice := notices.overview_notice(block):
        return notice
    if not is_shown(block) and surfaces.shows_results(page):
        return Finding(Outcome.ABSENT, "Google withdrew the overview's placeholder")
    if surfaces.is_placeholder(block):
        return Finding(Outcome.INCOMPLETE, "the overview's placeholder was never filled")
    return Finding(Outcome.UNRECOGNISED, "the overview holds no answer in a known layout")


def _without_block(page: Page) -> Finding:
    if sign := surfaces.sign_of_block(page):
        return Finding(Outcome.UNRECOGNISED, f"the page has {sign}, but no known overview")
    if not surfaces.is_results_page(page):
        return Finding(Outcome.UNRECOGNISED, "this is not a Google results page in a known layout")
    return Finding(Outcome.ABSENT, "the results page has no AI Overview")


RULE = Rule("aio-v3", Engine.AIO, read)
