"""The ALIQ study's rule for AI Mode, with its fault."""

from extractors.addresses import parameter
from extractors.elements import attribute, tag, words_of
from extractors.finding import Finding, Rule
from extractors.google import aliq
from extractors.google.obstacles import obstacle
from extractors.outcomes import Engine, Outcome
from extractors.page import Page
from extractors.visibility import visible_text

_MAIN = tag("main") | attribute("role", "main")


def read(page: Page) -> Finding:
    if finding := obstacle(page):
        return finding
    main = next(filter(visible_text, page.scope.all(_MAIN)), page.by_id("main"))
    page.trail.choose(page.trail.look("The main region", main))
    if main is None or page.by_id("rso") is not None:
        return Finding(Outcome.UNRECOGNISED, "this is not an AI Mode page with a main region")
    text = visible_text(main)
    query = _query(page)
    if query and query in text:
        # What comes before the first echo is the sidebar, with the account's search history.
        text = text.partition(query)[2].lstrip()
    return aliq.finding_in(main, text)


def _query(page: Page) -> str:
    """Return the query from the page's address or title. The ALIQ study had it from its panel."""
    titles = (words_of(title) for title in page.root.iterfind("head/title"))
    asked = parameter(page.url, "q") or next(titles, "").rsplit(" - ", 1)[0]
    return " ".join(asked.split())


RULE = Rule(
    "ai-mode",
    Engine.AI_MODE,
    read,
    "ALIQ study, 2026. The main region of a udm=50 page, with Google's own hosts filtered out.",
    "The page echoes the query twice, and only the first echo is stripped.",
    revision=2,
)
