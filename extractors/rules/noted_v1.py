"""An answer that `study import` took from a table, under any engine's name."""

from pydantic import ValidationError

from extractors.addresses import is_source, is_web, token_of
from extractors.finding import Call, Finding, Link, Rule
from extractors.normaliser import host_named
from extractors.noted import Noted, NotedSource, host_in, sources_in
from extractors.outcomes import Engine, Outcome
from extractors.page import Page


def read(page: Page) -> Finding:
    try:
        noted = Noted.model_validate_json(page.source)
    except ValidationError:
        return Finding(Outcome.UNRECOGNISED, "this is no answer that was imported from a table")
    if noted.outcome:
        return Finding(noted.outcome, "the imported file says so")
    listed = (
        source
        for cell in noted.sources
        for source in (sources_in(cell) if isinstance(cell, str) else [cell])
    )
    # Google's searches, Maps and ads are no citations here, as on its pages.
    cited = (one for one in listed if not is_web(one.address) or is_source(one.address))
    links = tuple(_link(source, position) for position, source in enumerate(cited, 1))
    outcome = Outcome.RENDERED if links else Outcome.ZERO_LINK
    return Finding(outcome, None, noted.answer, links, call=Call(model_version=noted.model))


def _link(source: NotedSource, position: int) -> Link:
    address = source.address
    host = None if token_of(address) else host_in(address)
    page = f"https://{address}" if host and address.partition("/")[2] else None
    site = host or host_in(source.site or "") or host_named(source.title or "")
    return Link(address, "panel", source.title, position, page, site and f"https://{site}/")


RULE = Rule(
    "noted-v1",
    Engine("any"),
    read,
    "An answer and its sources, as imported from a CSV, workbook or JSON Lines file.",
    revision=2,
)
