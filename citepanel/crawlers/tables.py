"""The tables of `verify crawlers`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from operator import itemgetter

import polars as pl

from capture.errors import InputError
from capture.files.safe_names import plain_name
from citepanel.cited_pages.addresses import Page
from citepanel.crawlers.agents import AGENTS, Purpose
from citepanel.crawlers.log_reader import Account
from citepanel.crawlers.traffic import OTHER, Traffic, Visit, Visits
from citepanel.tables.columns import NO_CONDITIONS, Layout, Result, View
from citepanel.tables.figures import Cell, Line, percent
from citepanel.tables.result_files import chosen_table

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

AGENT_TOTALS = _layout(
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

_OF_LOGS = (AGENT_TOTALS, PURPOSES, PAGES, DAYS, STATUSES, AGENT_DAYS, AGENT_PAGES, LOGS)
_OF_STUDY = (CRAWLED_NOT_CITED, CITED_NOT_CRAWLED, CITED_AND_CRAWLED, CITED_ON_OTHER_HOSTS)


def check_table_name(name: str | None, *, with_study: bool) -> None:
    """Before the logs are read, which may take minutes and cannot be done twice with a pipe."""
    if name and not with_study and plain_name(name) in (plain_name(one.name) for one in _OF_STUDY):
        raise InputError(f"The table {name} compares the logs with a study. Add --study DIR.")
    known = (*_OF_LOGS, *_OF_STUDY) if with_study else _OF_LOGS
    chosen_table(Result(NO_CONDITIONS, [layout.filled([]) for layout in known]), name)


# JOINED: Traffic as the lines of its tables.

SEARCH_ENGINE, OTHER_TRAFFIC = "search engine", "other"
_PURPOSES = {
    agent.token: SEARCH_ENGINE if agent.search_engine else agent.purpose.value for agent in AGENTS
} | {OTHER: OTHER_TRAFFIC}
_AI = [purpose.value for purpose in Purpose]
_ANSWERS = {
    "redirected": {*range(300, 400)} - {304},
    "refused": {401, 402, 403, 429, 444, 451},
    "not_found": {404, 410},
    "server_errors": {*range(500, 600)},
}


def totals(traffic: Traffic) -> Counter[str]:
    """By purpose."""
    return sum(_by_purpose(traffic, "day").values(), Counter())


def by_purpose(requests: Counter[str]) -> dict[str, int]:
    ai = {purpose: requests[purpose] for purpose in _AI}
    rest = {"search_engines": requests[SEARCH_ENGINE], "other": requests[OTHER_TRAFFIC]}
    return {"ai_requests": sum(ai.values())} | ai | rest


def purpose_lines(traffic: Traffic) -> Iterator[Line]:
    requests = totals(traffic)
    for purpose in (*_AI, SEARCH_ENGINE, OTHER_TRAFFIC):
        own = requests[purpose]
        yield {"purpose": purpose, "requests": own, "share": own / requests.total()}


def day_lines(traffic: Traffic) -> Iterator[Line]:
    for day, own in sorted(_by_purpose(traffic, "day").items(), reverse=True):
        yield {"day": day, **by_purpose(own)}


def status_lines(traffic: Traffic) -> Iterator[Line]:
    for status, own in sorted(_by_purpose(traffic, "status").items()):
        yield {"status": status, **by_purpose(own)}


def agent_day_lines(traffic: Traffic) -> Iterator[Line]:
    return (line for line in _count_lines(traffic) if line["agent"] != OTHER)


def agent_lines(traffic: Traffic) -> list[Line]:
    """AI crawlers come before search engines, each by their requests."""
    counted: defaultdict[str, list[Line]] = defaultdict(list)
    for line in agent_day_lines(traffic):
        counted[line["agent"]].append(line)
    lines: list[Line] = [
        {
            "agent": agent.token,
            "purpose": _PURPOSES[agent.token],
            "operator": agent.operator,
            "requests": sum(line["requests"] for line in own),
            "fetched": traffic.fetches[agent.token],
            **{
                name: sum(line["requests"] for line in own if line["status"] in statuses)
                for name, statuses in _ANSWERS.items()
            },
            "first_day": own[0]["day"],
            "last_day": own[-1]["day"],
        }
        for agent in AGENTS
        if (own := counted[agent.token])
    ]
    return sorted(lines, key=lambda line: (line["purpose"] == SEARCH_ENGINE, -line["requests"]))


def page_line(page: Page, visited: Mapping[Visit, Visits]) -> Line:
    requests: Counter[str] = Counter()
    fetches: Counter[str] = Counter()
    for visit, visits in visited.items():
        requests[_PURPOSES[visit.token]] += visits.requests
        fetches[_PURPOSES[visit.token]] += visits.requests * visit.fetched
    fetchers = {visit.token for visit in visited if visit.fetched}
    return {
        "page": str(page),
        "kind": page.kind.value,
        **by_purpose(requests),
        "ai_fetches": sum(fetches[purpose] for purpose in _AI),
        "search_engine_fetches": fetches[SEARCH_ENGINE],
        "agents": sorted(token for token in fetchers if _PURPOSES[token] in _AI),
        "statuses": list(map(str, sorted({visit.status for visit in visited}))),
        "first_day": min((visits.first_day for visits in visited.values()), default=None),
        "last_day": max((visits.last_day for visits in visited.values()), default=None),
    }


def page_lines(traffic: Traffic) -> Iterator[Line]:
    def order(page: Page) -> tuple[int, int, Page]:
        own = [(visit.token, visits.requests) for visit, visits in listed[page].items()]
        by_ai = sum(requests for token, requests in own if _PURPOSES[token] in _AI)
        return -by_ai, -sum(map(itemgetter(1), own)), page

    listed = traffic.pages.listed
    return (page_line(page, listed[page]) for page in sorted(listed, key=order))


def agent_page_lines(traffic: Traffic) -> Iterator[Line]:
    for page, visited in sorted(traffic.pages.listed.items()):
        address = str(page)
        for visit, visits in sorted(visited.items()):
            yield {
                "page": address,
                "agent": visit.token,
                "purpose": _PURPOSES[visit.token],
                "status": visit.status,
                "requests": visits.requests,
                "fetched": visits.requests * visit.fetched,
                "first_day": visits.first_day,
                "last_day": visits.last_day,
            }


def log_line(account: Account) -> Line:
    return {
        "log": account.log.name,
        "lines": account.lines,
        "requests": account.requests,
        "repeats": account.repeats,
        "unreadable": account.unreadable.total(),
        "first_unreadable": list(map(str, account.first_unreadable)),
        "cut_short": account.log.is_cut_short,
        "first_day": min(account.days, default=None),
        "last_day": max(account.days, default=None),
    }


def _count_lines(traffic: Traffic) -> Iterator[Line]:
    for (day, token, status), requests in sorted(traffic.counts.items()):
        own = {"day": day, "agent": token, "purpose": _PURPOSES[token]}
        yield own | {"status": status, "requests": requests}


def _by_purpose(traffic: Traffic, column: str) -> dict[str | int, Counter[str]]:
    requests: defaultdict[str | int, Counter[str]] = defaultdict(Counter)
    for line in _count_lines(traffic):
        requests[line[column]][line["purpose"]] += line["requests"]
    return requests
