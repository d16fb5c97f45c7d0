"""The tables of `verify crawlers`."""

from functools import partial

import polars as pl

from capture.errors import InputError
from capture.names import plain_name
from citepanel.results.figures import Cell, Line, percent
from citepanel.results.forms import chosen_table
from citepanel.results.layouts import NO_CONDITIONS, Layout, Result, View

_layout = partial(Layout, of_trials=False)


def _share(line: Line) -> str:
    return percent(line["share"])


_AGENT = {
    "agent": "The crawler that the user agent names",
    "purpose": "`training`, `search` or `user`; `search engine` for Googlebot and bingbot",
}
_SPAN = {"first_day": "The day of the first request, in UTC", "last_day": "And of the last"}
_FETCHED = "Those that got the content: a GET answered 200, 203, 206 or 304"
_BY_PURPOSE = {
    "ai_requests": "Requests by AI crawlers: the sum of the next three",
    "training": "By those that gather text to train on",
    "search": "By those that build an AI service's search index",
    "user": "By those that fetch a page for a user",
    "search_engines": "By Googlebot and bingbot",
}
_OTHER = {"other": "All other requests"}
_PURPOSE_CELLS: dict[str, str | Cell] = {
    "AI crawlers": "ai_requests",
    "training": "training",
    "search": "search",
    "user": "user",
    "search engines": "search_engines",
}
_PAGE = {"page": "The address, with its host if that is known"}
_OF_PAGE = {
    **_PAGE,
    "kind": "`page`, `robots` (also llms.txt), `sitemap` or `asset` (also feeds)",
    **_BY_PURPOSE,
    "ai_fetches": "AI crawlers' requests that got the content",
    "search_engine_fetches": "And those of Googlebot and bingbot",
    "agents": "The AI crawlers that got the content",
    "statuses": "The statuses that any crawler got",
    **_SPAN,
}
_JOINED = _OF_PAGE | {
    "answers": "The study's answers that cite it",
    "engines": "The engines of those answers",
}
_CITED_CELLS: dict[str, str | Cell] = {"address": "page", "answers": "answers"}

AGENTS = _layout(
    "agents",
    "Each crawler that the logs name.",
    {
        **_AGENT,
        "operator": "Who runs it",
        "requests": "Its requests",
        "fetched": _FETCHED,
        "redirected": "Those answered 3xx, but for 304",
        "refused": "Those answered 401, 402, 403, 429 or 451, or nginx's 444",
        "not_found": "Those answered 404 or 410",
        "server_errors": "Those answered 5xx",
        **_SPAN,
    },
    (
        View(
            "By crawler",
            {
                "crawler": "agent",
                **{name: name for name in ("purpose", "requests", "fetched", "redirected")},
                "refused": "refused",
                "not found": "not_found",
                "5xx": "server_errors",
                "last seen": "last_day",
            },
        ),
    ),
)
PURPOSES = _layout(
    "purposes",
    "All requests, by what they were for.",
    {
        "purpose": "`training`, `search`, `user`, `search engine` or `other`",
        "requests": "Its requests",
        "share": "Of all requests, from 0 to 1",
    },
    (View("By purpose", {"purpose": "purpose", "requests": "requests", "share": _share}),),
)
PAGES = _layout(
    "pages",
    "Each address that a crawler asked for, those most asked for by AI crawlers first.",
    _OF_PAGE,
    (
        View(
            "By page",
            {"address": "page", "kind": "kind", **_PURPOSE_CELLS, "statuses": "statuses"},
            capped_by=(),
        ),
    ),
)
DAYS = _layout(
    "days",
    "Each day on which the logs have a request, the latest first.",
    {"day": "In UTC", **_BY_PURPOSE, **_OTHER},
    (View("By day (UTC)", {"day": "day", **_PURPOSE_CELLS, "other": "other"}, capped_by=()),),
)
STATUSES = _layout(
    "statuses",
    "Each status that the server answered with.",
    {"status": "0 if no response was sent", **_BY_PURPOSE, **_OTHER},
    (
        View(
            "By status",
            {"status": "status", **_PURPOSE_CELLS, "other": "other"},
            only=pl.col("ai_requests") + pl.col("search_engines") > 0,
        ),
    ),
)
AGENT_DAYS = _layout(
    "agent_days",
    "Crawlers' requests by day, crawler and status, for a pivot table.",
    {"day": "In UTC", **_AGENT, "status": "The response's", "requests": "How many"},
)
AGENT_PAGES = _layout(
    "agent_pages",
    "Crawlers' requests by address, crawler and status, for a pivot table.",
    {**_PAGE, **_AGENT, "status": "The response's", "requests": "How many", "fetched": _FETCHED}
    | _SPAN,
)
LOGS = _layout(
    "logs",
    "What was read of each file.",
    {
        "log": "Its name",
        "lines": "Its lines, blank ones included",
        "requests": "The requests read from them, on any host",
        "repeats": "Further lines about a request that is already counted",
        "unreadable": "Lines that could not be read",
        "first_unreadable": "The numbers of the first of them",
        "cut_short": "Whether it is a gzip file that is damaged or ends early",
        **_SPAN,
    },
)
CRAWLED_NOT_CITED = _layout(
    "crawled_not_cited",
    "Pages that an AI crawler fetched, and that no answer of the study is known to cite.",
    _JOINED,
    (
        View(
            "Crawled, but never cited in the study",
            {"address": "page", "AI fetches": "ai_fetches", "by": "agents"},
            capped_by=(),
        ),
    ),
)
CITED_NOT_CRAWLED = _layout(
    "cited_not_crawled",
    "Pages that the study's answers cite, and that no AI crawler fetched in these logs.",
    _JOINED,
    (
        View(
            "Cited, but not fetched by an AI crawler in these logs",
            _CITED_CELLS
            | {"AI requests": "ai_requests", "search engines' fetches": "search_engine_fetches"}
            | {"statuses": "statuses"},
            capped_by=(),
        ),
    ),
)
CITED_AND_CRAWLED = _layout(
    "cited_and_crawled",
    "Pages that the study's answers cite, and that an AI crawler fetched.",
    _JOINED,
    (
        View(
            "Cited and crawled",
            _CITED_CELLS | {"AI fetches": "ai_fetches", "by": "agents"},
            capped_by=(),
        ),
    ),
)
CITED_ON_OTHER_HOSTS = _layout(
    "cited_on_other_hosts",
    "Cited pages on a domain or subdomain of the brand's that the logs do not cover.",
    _PAGE | {name: _JOINED[name] for name in ("answers", "engines")},
    (View("Cited, on hosts that the logs do not cover", _CITED_CELLS, capped_by=()),),
)

_OF_LOGS = (AGENTS, PURPOSES, PAGES, DAYS, STATUSES, AGENT_DAYS, AGENT_PAGES, LOGS)
_OF_STUDY = (CRAWLED_NOT_CITED, CITED_NOT_CRAWLED, CITED_AND_CRAWLED, CITED_ON_OTHER_HOSTS)


def check_table_name(name: str | None, *, with_study: bool) -> None:
    """Before the logs are read, which may take minutes and cannot be done twice with a pipe."""
    if name and not with_study and plain_name(name) in (plain_name(one.name) for one in _OF_STUDY):
        raise InputError(f"The table {name} compares the logs with a study. Add --study DIR.")
    known = (*_OF_LOGS, *_OF_STUDY) if with_study else _OF_LOGS
    chosen_table(Result(NO_CONDITIONS, [layout.filled([]) for layout in known]), name)
