"""Traffic as the lines of its tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from operator import itemgetter

from citepanel.results.figures import Line
from citepanel.verification.addresses import Page
from citepanel.verification.crawlers.agents import AGENTS, Purpose
from citepanel.verification.crawlers.page_counts import Visit, Visits
from citepanel.verification.crawlers.reading import Account
from citepanel.verification.crawlers.traffic import OTHER, Traffic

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
