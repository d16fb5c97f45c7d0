"""The tables of `verify crawlers`: their definitions, and their lines from a site's traffic."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import polars as pl

from capture.errors import InputError
from capture.files.safe_names import normalised_name
from citepanel.cited_pages.addresses import PageAddress
from citepanel.crawlers.agents import AGENTS, Purpose
from citepanel.crawlers.log_reader import LineCounts
from citepanel.crawlers.traffic import OTHER, RequestTally, RequestType, SiteTraffic
from citepanel.tables.figures import Formatter, TableLine, percent
from citepanel.tables.result_files import chosen_table
from citepanel.tables.table import NO_CONDITIONS, AnalysisResult, Table, TableSpec, View

_SEARCH_ENGINE, _OTHER_TRAFFIC = "search engine", "other"
_PURPOSE_BY_TOKEN = {
    agent.token: _SEARCH_ENGINE if agent.search_engine else agent.purpose.value for agent in AGENTS
} | {OTHER: _OTHER_TRAFFIC}
_AI_PURPOSES = [purpose.value for purpose in Purpose]
_STATUS_GROUPS = {
    "redirected": {*range(300, 400)} - {304},
    "refused": {401, 402, 403, 429, 444, 451},
    "not_found": {404, 410},
    "server_errors": {*range(500, 600)},
}

_log_table = partial(TableSpec, of_trials=False)

_AGENT = {
    "agent": "The crawler that the user agent names",
    "purpose": "The crawler's purpose: `training`, `search` or `user`, or `search engine` for "
    "Googlebot and bingbot",
}
_DAY_SPAN = {
    "first_day": "The day of the first request, in UTC",
    "last_day": "The day of the last request, in UTC",
}
_FETCHED = "Requests that got the content: a GET answered 200, 203, 206 or 304"
_BY_PURPOSE = {
    "ai_requests": "Requests by AI crawlers: the sum of `training`, `search` and `user`",
    "training": "Requests by crawlers that gather text to train on",
    "search": "Requests by crawlers that build an AI service's search index",
    "user": "Requests by crawlers that fetch a page for a user",
    "search_engines": "Requests by Googlebot and bingbot",
}
_OTHER = {"other": "Requests that name no known crawler"}
_PURPOSE_CELLS: dict[str, str | Formatter] = {
    "AI crawlers": "ai_requests",
    "training": "training",
    "search": "search",
    "user": "user",
    "search engines": "search_engines",
}
_PAGE = {"page": "The address, with its host if that is known"}
_PAGE_COLUMNS = {
    **_PAGE,
    "kind": "The kind of address: `page`, `robots` (also llms.txt), `sitemap` or `asset` "
    "(also feeds)",
    **_BY_PURPOSE,
    "ai_fetches": "AI crawlers' requests that got the content",
    "search_engine_fetches": "Googlebot's and bingbot's requests that got the content",
    "agents": "The AI crawlers that got the content",
    "statuses": "The statuses that any crawler got",
    **_DAY_SPAN,
}
_CITED_PAGE_COLUMNS = _PAGE_COLUMNS | {
    "answers": "The study's answers that cite the page",
    "engines": "The engines whose answers cite the page",
}
_CITED_CELLS: dict[str, str | Formatter] = {"address": "page", "answers": "answers"}

AGENT_TOTALS = _log_table(
    "agents",
    "Each crawler that the logs name.",
    {
        **_AGENT,
        "operator": "The organisation that runs the crawler",
        "requests": "The crawler's requests",
        "fetched": _FETCHED,
        "redirected": "Requests answered 3xx, other than 304",
        "refused": "Requests answered 401, 402, 403, 429 or 451, or nginx's 444",
        "not_found": "Requests answered 404 or 410",
        "server_errors": "Requests answered 5xx",
        **_DAY_SPAN,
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
PURPOSES = _log_table(
    "purposes",
    "All requests, by what they were for.",
    {
        "purpose": "The purpose: `training`, `search`, `user`, `search engine` or `other`",
        "requests": "The requests made for this purpose",
        "share": "The purpose's share of all requests, from 0 to 1",
    },
    (
        View(
            "By purpose",
            {
                "purpose": "purpose",
                "requests": "requests",
                "share": lambda line: percent(line["share"]),
            },
        ),
    ),
)
PAGES = _log_table(
    "pages",
    "Each address that a crawler asked for, starting with AI crawlers' most requested.",
    _PAGE_COLUMNS,
    (
        View(
            "By page",
            {"address": "page", "kind": "kind", **_PURPOSE_CELLS, "statuses": "statuses"},
            capped_by=(),
        ),
    ),
)
DAYS = _log_table(
    "days",
    "Each day on which the logs have a request, the latest first.",
    {"day": "The day, in UTC", **_BY_PURPOSE, **_OTHER},
    (View("By day (UTC)", {"day": "day", **_PURPOSE_CELLS, "other": "other"}, capped_by=()),),
)
STATUSES = _log_table(
    "statuses",
    "Each status that the server answered with.",
    {"status": "The response's status, or 0 if no response was sent", **_BY_PURPOSE, **_OTHER},
    (
        View(
            "By status",
            {"status": "status", **_PURPOSE_CELLS, "other": "other"},
            only=pl.col("ai_requests") + pl.col("search_engines") > 0,
        ),
    ),
)
AGENT_DAYS = _log_table(
    "agent_days",
    "Crawlers' requests by day, crawler and status, for a pivot table.",
    {
        "day": "The day, in UTC",
        **_AGENT,
        "status": "The response's status",
        "requests": "The number of requests",
    },
)
AGENT_PAGES = _log_table(
    "agent_pages",
    "Crawlers' requests by address, crawler and status, for a pivot table.",
    {
        **_PAGE,
        **_AGENT,
        "status": "The response's status",
        "requests": "The number of requests",
        "fetched": _FETCHED,
    }
    | _DAY_SPAN,
)
LOGS = _log_table(
    "logs",
    "What was read of each file.",
    {
        "log": "The log's name",
        "lines": "The log's lines, blank ones included",
        "requests": "The requests read from the log, for any host",
        "repeats": "Further lines about a request that is already counted",
        "unreadable": "Lines that could not be read",
        "first_unreadable": "The line numbers of the first few unreadable lines",
        "cut_short": "Whether the log is a gzip file that is damaged or ends early",
        **_DAY_SPAN,
    },
)
CRAWLED_NOT_CITED = _log_table(
    "crawled_not_cited",
    "Pages that an AI crawler fetched, and that no answer of the study is known to cite.",
    _CITED_PAGE_COLUMNS,
    (
        View(
            "Crawled, but never cited in the study",
            {"address": "page", "AI fetches": "ai_fetches", "by": "agents"},
            capped_by=(),
        ),
    ),
)
CITED_NOT_CRAWLED = _log_table(
    "cited_not_crawled",
    "Pages that the study's answers cite, and that no AI crawler fetched in these logs.",
    _CITED_PAGE_COLUMNS,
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
CITED_AND_CRAWLED = _log_table(
    "cited_and_crawled",
    "Pages that the study's answers cite, and that an AI crawler fetched.",
    _CITED_PAGE_COLUMNS,
    (
        View(
            "Cited and crawled",
            _CITED_CELLS | {"AI fetches": "ai_fetches", "by": "agents"},
            capped_by=(),
        ),
    ),
)
CITED_ON_OTHER_HOSTS = _log_table(
    "cited_on_other_hosts",
    "Cited pages on a domain or subdomain of the brand's that the logs do not cover.",
    _PAGE | {name: _CITED_PAGE_COLUMNS[name] for name in ("answers", "engines")},
    (View("Cited, on hosts that the logs do not cover", _CITED_CELLS, capped_by=()),),
)

_LOG_TABLES = (AGENT_TOTALS, PURPOSES, PAGES, DAYS, STATUSES, AGENT_DAYS, AGENT_PAGES, LOGS)
_STUDY_TABLES = (CRAWLED_NOT_CITED, CITED_NOT_CRAWLED, CITED_AND_CRAWLED, CITED_ON_OTHER_HOSTS)


def check_table_name(name: str | None, *, with_study: bool) -> None:
    """Refuses an unknown `--table` before the logs are read.

    Reading may take minutes, and cannot be done twice with a pipe.
    """
    study_names = [normalised_name(table.name) for table in _STUDY_TABLES]
    if name and not with_study and normalised_name(name) in study_names:
        raise InputError(f"The table {name} compares the logs with a study. Add --study DIR.")
    known = (*_LOG_TABLES, *_STUDY_TABLES) if with_study else _LOG_TABLES
    chosen_table(AnalysisResult(NO_CONDITIONS, [table.table([]) for table in known]), name)


def log_tables(traffic: SiteTraffic, line_counts: Sequence[LineCounts]) -> list[Table]:
    """Fills the tables that need no study."""
    return [
        AGENT_TOTALS.table(_agent_lines(traffic)),
        PURPOSES.table(_purpose_lines(traffic)),
        PAGES.table(_page_lines(traffic)),
        DAYS.table(_day_lines(traffic)),
        STATUSES.table(_status_lines(traffic)),
        AGENT_DAYS.table(_agent_day_lines(traffic)),
        AGENT_PAGES.table(_agent_page_lines(traffic)),
        LOGS.table(map(_log_line, line_counts)),
    ]


def requests_by_purpose(traffic: SiteTraffic) -> Counter[str]:
    return sum(_requests_by(traffic, "day").values(), Counter())


def purpose_columns(requests: Counter[str]) -> dict[str, int]:
    """Turns requests by purpose into the columns that several tables share."""
    ai = {purpose: requests[purpose] for purpose in _AI_PURPOSES}
    rest = {"search_engines": requests[_SEARCH_ENGINE], "other": requests[_OTHER_TRAFFIC]}
    return {"ai_requests": sum(ai.values())} | ai | rest


def page_line(page: PageAddress, tallies: Mapping[RequestType, RequestTally]) -> TableLine:
    requests: Counter[str] = Counter()
    fetches: Counter[str] = Counter()
    for request_type, tally in tallies.items():
        requests[_PURPOSE_BY_TOKEN[request_type.token]] += tally.requests
        fetches[_PURPOSE_BY_TOKEN[request_type.token]] += tally.requests * request_type.fetched
    fetchers = {request_type.token for request_type in tallies if request_type.fetched}
    return {
        "page": str(page),
        "kind": page.kind.value,
        **purpose_columns(requests),
        "ai_fetches": sum(fetches[purpose] for purpose in _AI_PURPOSES),
        "search_engine_fetches": fetches[_SEARCH_ENGINE],
        "agents": sorted(token for token in fetchers if _PURPOSE_BY_TOKEN[token] in _AI_PURPOSES),
        "statuses": list(map(str, sorted({request_type.status for request_type in tallies}))),
        "first_day": min((tally.first_day for tally in tallies.values()), default=None),
        "last_day": max((tally.last_day for tally in tallies.values()), default=None),
    }


def _purpose_lines(traffic: SiteTraffic) -> Iterator[TableLine]:
    requests = requests_by_purpose(traffic)
    for purpose in (*_AI_PURPOSES, _SEARCH_ENGINE, _OTHER_TRAFFIC):
        count = requests[purpose]
        yield {"purpose": purpose, "requests": count, "share": count / requests.total()}


def _day_lines(traffic: SiteTraffic) -> Iterator[TableLine]:
    for day, requests in sorted(_requests_by(traffic, "day").items(), reverse=True):
        yield {"day": day, **purpose_columns(requests)}


def _status_lines(traffic: SiteTraffic) -> Iterator[TableLine]:
    for status, requests in sorted(_requests_by(traffic, "status").items()):
        yield {"status": status, **purpose_columns(requests)}


def _agent_day_lines(traffic: SiteTraffic) -> Iterator[TableLine]:
    return (line for line in _count_lines(traffic) if line["agent"] != OTHER)


def _agent_lines(traffic: SiteTraffic) -> list[TableLine]:
    """Returns a line for each crawler, busiest first, with the search engines last."""
    by_agent: defaultdict[str, list[TableLine]] = defaultdict(list)
    for line in _agent_day_lines(traffic):
        by_agent[line["agent"]].append(line)
    lines: list[TableLine] = [
        {
            "agent": agent.token,
            "purpose": _PURPOSE_BY_TOKEN[agent.token],
            "operator": agent.operator,
            "requests": sum(line["requests"] for line in day_lines),
            "fetched": traffic.fetches[agent.token],
            **{
                name: sum(line["requests"] for line in day_lines if line["status"] in statuses)
                for name, statuses in _STATUS_GROUPS.items()
            },
            "first_day": day_lines[0]["day"],
            "last_day": day_lines[-1]["day"],
        }
        for agent in AGENTS
        if (day_lines := by_agent[agent.token])
    ]
    return sorted(lines, key=lambda line: (line["purpose"] == _SEARCH_ENGINE, -line["requests"]))


def _page_lines(traffic: SiteTraffic) -> Iterator[TableLine]:
    def order(page: PageAddress) -> tuple[int, int, PageAddress]:
        by_token = [
            (request_type.token, tally.requests) for request_type, tally in listed[page].items()
        ]
        by_ai = sum(
            requests for token, requests in by_token if _PURPOSE_BY_TOKEN[token] in _AI_PURPOSES
        )
        return -by_ai, -sum(requests for _, requests in by_token), page

    listed = traffic.pages.listed
    return (page_line(page, listed[page]) for page in sorted(listed, key=order))


def _agent_page_lines(traffic: SiteTraffic) -> Iterator[TableLine]:
    for page, tallies in sorted(traffic.pages.listed.items()):
        address = str(page)
        for request_type, tally in sorted(tallies.items()):
            yield {
                "page": address,
                "agent": request_type.token,
                "purpose": _PURPOSE_BY_TOKEN[request_type.token],
                "status": request_type.status,
                "requests": tally.requests,
                "fetched": tally.requests * request_type.fetched,
                "first_day": tally.first_day,
                "last_day": tally.last_day,
            }


def _log_line(counts: LineCounts) -> TableLine:
    return {
        "log": counts.log.name,
        "lines": counts.lines,
        "requests": counts.requests,
        "repeats": counts.repeats,
        "unreadable": counts.unreadable.total(),
        "first_unreadable": list(map(str, counts.first_unreadable)),
        "cut_short": counts.log.is_cut_short,
        "first_day": min(counts.days, default=None),
        "last_day": max(counts.days, default=None),
    }


def _count_lines(traffic: SiteTraffic) -> Iterator[TableLine]:
    for (day, token, status), requests in sorted(traffic.counts.items()):
        line = {"day": day, "agent": token, "purpose": _PURPOSE_BY_TOKEN[token]}
        yield line | {"status": status, "requests": requests}


def _requests_by(traffic: SiteTraffic, column: str) -> dict[str | int, Counter[str]]:
    """Counts the requests by purpose for each day, or for each status."""
    requests: defaultdict[str | int, Counter[str]] = defaultdict(Counter)
    for line in _count_lines(traffic):
        requests[line[column]][line["purpose"]] += line["requests"]
    return requests
