"""What the requests of all the logs add up to."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from citepanel.analysis.matching.domains import link_match
from citepanel.cited_pages.addresses import Kind, Page, host_and_target, path_of
from citepanel.crawlers.agents import Agent
from citepanel.crawlers.log_lines import Request

# JOINED: Crawlers' requests by page, in a room that does not grow with the log.

LONGEST_ADDRESS = 1_000
_LESSER_SHARE = 5
_PLAIN, _WITH_QUERY, _FILES, _NOT_FETCHED = "plain", "with a query", "files", "not fetched"


class Visit(NamedTuple):
    token: str
    status: int
    fetched: bool


@dataclass(slots=True)
class Visits:
    requests: int
    first_day: str
    last_day: str


class PageCounts:
    """Addresses are listed as they come, until there is no room for more of their sort.

    Each sort has its own room, so that scanners and endless queries cannot crowd out the site's
    pages. A listed address has all its fetches, since one that was refused never gets in later.
    """

    def __init__(self, limit: int, cited: Set[Page] = frozenset()) -> None:
        self.limit = limit
        self.lesser_limit = max(limit // _LESSER_SHARE, 1)
        self.listed: dict[Page, dict[Visit, Visits]] = {}
        self.unlisted: Counter[bool] = Counter()
        """Requests for other addresses, by whether they were fetches."""
        self._cited = cited
        self._room = dict.fromkeys((_WITH_QUERY, _FILES, _NOT_FETCHED), self.lesser_limit)
        self._room[_PLAIN] = limit

    def add(self, page: Page, visit: Visit, day: str) -> None:
        own = self.listed.get(page)
        if own is None:
            if page not in self._cited and not self._takes_room(page, visit.fetched):
                self.unlisted[visit.fetched] += 1
                return
            own = self.listed[page] = {}
        if visits := own.get(visit):
            visits.requests += 1
            visits.first_day, visits.last_day = (
                min(visits.first_day, day),
                max(visits.last_day, day),
            )
        else:
            own[visit] = Visits(1, day, day)

    def _takes_room(self, page: Page, fetched: bool) -> bool:
        if len(page.path) > LONGEST_ADDRESS:
            return False
        sort = _WITH_QUERY if "?" in page.path else _PLAIN if page.kind is Kind.PAGE else _FILES
        charged = sort if fetched else _NOT_FETCHED
        if not (self._room[sort] and self._room[charged]):
            return False
        self._room[charged] -= 1
        return True


OTHER = ""
"""In place of a token, for all other traffic."""
_WITH_CONTENT = frozenset((200, 203, 206, 304))
_HOSTS_KEPT = 1_000


class Traffic:
    def __init__(
        self, max_pages: int, domains: Sequence[str] = (), cited: Set[Page] = frozenset()
    ) -> None:
        """With `domains`, other hosts are left out, and a line with no host is of the first."""
        self.domains = domains
        self.counts: Counter[tuple[str, str, int]] = Counter()
        """By day, token and status."""
        self.fetches: Counter[str] = Counter()
        self.pages = PageCounts(max_pages, cited)
        self.hosts: set[str] = set()
        """Those counted: the cited ones, and the first of the rest."""
        self.other_hosts: set[str] = set()
        self.on_other_hosts = 0
        self.without_host = 0
        self.without_address = 0
        self.impossible: Counter[str] = Counter()
        """Requests under a name that only robots.txt knows."""
        self._cited_hosts = {page.host for page in cited}

    def add(self, request: Request, agent: Agent | None) -> None:
        host, target = host_and_target(request.host, request.target)
        if not host:
            self.without_host += 1
            host = self.domains[0] if self.domains else ""
        if host not in self.hosts and not self._admits(host):
            self.on_other_hosts += 1
            return
        if agent and not agent.in_logs:
            self.impossible[agent.token] += 1
            agent = None
        self.counts[request.day, agent.token if agent else OTHER, request.status] += 1
        if agent is None:
            return
        path = path_of(target)
        if path is None:
            self.without_address += 1
            return
        fetched = request.status in _WITH_CONTENT and request.method in ("GET", "")
        self.fetches[agent.token] += fetched
        self.pages.add(Page(host, path), Visit(agent.token, request.status, fetched), request.day)

    def days(self) -> tuple[str, str]:
        days = [day for day, _, _ in self.counts]
        return min(days), max(days)

    def _admits(self, host: str) -> bool:
        is_own = not self.domains or bool(link_match(None, host, self.domains))
        known = self.hosts if is_own else self.other_hosts
        if len(known) < _HOSTS_KEPT or host in self._cited_hosts:
            known.add(host)
        return is_own
