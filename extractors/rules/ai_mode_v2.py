"""The first reply of an AI Mode conversation: the `aimc` layout, January to October 2026."""

from extractors.finding import Finding, Rule
from extractors.google import notices, surfaces
from extractors.google.answer import read_answer
from extractors.outcomes import Engine, Outcome
from extractors.page import Page
from extractors.walls import obstacle


def read(page: Page) -> Finding:
    if finding := obstacle(page):
        return finding
    if surfaces.is_results_page(page) and not surfaces.is_ai_mode_page(page):
        # AI Mode was not seen, which is not the same as its having no answer.
        return Finding(Outcome.UNRECOGNISED, "this is a results page, not AI Mode")
    reply = surfaces.first_reply(page)
    if reply is not None and (answer := read_answer(page, reply)):
        return answer
    if notice := notices.notice_in(surfaces.conversation(page) if reply is None else reply):
        return notice
    if surfaces.awaits_reply(page):
        return Finding(Outcome.INCOMPLETE, "AI Mode had not begun its reply")
    return Finding(Outcome.UNRECOGNISED, "the page holds no AI Mode reply in a known layout")


RULE = Rule("ai-mode-v2", Engine.AI_MODE, read)
