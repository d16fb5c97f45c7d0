"""Counts of a site's requests, in memory that does not grow with the logs."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from citepanel.analysis.matching.domains import link_match
from citepanel.cited_pages.addresses import AddressKind, PageAddress, host_and_target, path_of
from citepanel.crawlers.agents import Agent
from citepanel.crawlers.log_lines import LoggedRequest

LONGEST_ADDRESS = 1_000
OTHER = ""
"""The token under which all traffic but the crawlers' is counted."""
_FETCH_STATUSES = frozenset((200, 203, 206, 304))
_HOSTS_KEPT = 1_000
_MINOR_LIMIT_DIVISOR = 5
_PLAIN, _WITH_QUERY, _FILES, _NOT_FETCHED = "plain", "with a query", "files", "not fetched"


class RequestType(NamedTuple):
    """What a page's requests are counted by: the crawler, and how it was answered."""

    token: str
    status: int
    fetched: bool
    """Whether the crawler got the page's content."""


@dataclass(slots=True)
class RequestTally:
    """The number of requests of one type for one page, and the days that they span."""

    requests: int
    first_day: str
    last_day: str


class PageCounts:
    """Crawlers' requests by page.

    Addresses are listed as they come, until their group is full. Each group has its own limit, so
    that scanners and endless queries cannot crowd out the site's pages. A listed address has all
    its fetches, since one that was refused never gets in later.
    """

    def __init__(self, limit: int, cited: Set[PageAddress] = frozenset()) -> None:
        self.limit = limit
        """The number of ordinary pages that may be listed. Cited pages are always listed."""
        self.minor_limit = max(limit // _MINOR_LIMIT_DIVISOR, 1)
        """The limit for each other group: addresses with a query, other files, and failures."""
        self.listed: dict[PageAddress, dict[RequestType, RequestTally]] = {}
        self.unlisted: Counter[bool] = Counter()
        """The requests for addresses that are not listed, by whether they were fetches."""
        self._cited = cited
        self._room = dict.fromkeys((_WITH_QUERY, _FILES, _NOT_FETCHED), self.minor_limit)
        self._room[_PLAIN] = limit

    def add(self, page: PageAddress, request_type: RequestType, day: str) -> None:
        tallies = self.listed.get(page)
        if tallies is None:
            if page not in self._cited and not self._take_room(page, request_type.fetched):
                self.unlisted[request_type.fetched] += 1
                return
            tallies = self.listed[page] = {}
        if tally := tallies.get(request_type):
            tally.requests += 1
            tally.first_day = min(tally.first_day, day)
            tally.last_day = max(tally.last_day, day)
        else:
            tallies[request_type] = RequestTally(1, day, day)

    def _take_room(self, page: PageAddress, fetched: bool) -> bool:
        """Uses up a place in the page's group, and says whether there was one."""
        if len(page.path) > LONGEST_ADDRESS:
            return False
        group = (
            _WITH_QUERY if "?" in page.path else _PLAIN if page.kind is AddressKind.PAGE else _FILES
        )
        charged_group = group if fetched else _NOT_FETCHED
        if not (self._room[group] and self._room[charged_group]):
            return False
        self._room[charged_group] -= 1
        return True


class SiteTraffic:
    """The requests of all the logs, added up.

    If `domains` are given, other hosts are left out, and a line with no host is taken to be for
    the first domain.
    """

    def __init__(
        self, max_pages: int, domains: Sequence[str] = (), cited: Set[PageAddress] = frozenset()
    ) -> None:
        self.domains = domains
        self.counts: Counter[tuple[str, str, int]] = Counter()
        """The requests by day, crawler's token and status."""
        self.fetches: Counter[str] = Counter()
        """The requests that got the content, by crawler's token."""
        self.pages = PageCounts(max_pages, cited)
        self.hosts: set[str] = set()
        """The hosts whose requests are counted: every cited one, and the first of the rest."""
        self.other_hosts: set[str] = set()
        self.on_other_hosts = 0
        self.without_host = 0
        self.without_address = 0
        self.robots_only: Counter[str] = Counter()
        """The requests made under a name that is only for robots.txt, by that name."""
        self._cited_hosts = {page.host for page in cited}

    def add(self, request: LoggedRequest, agent: Agent | None) -> None:
        host, target = host_and_target(request.host, request.target)
        if not host:
            self.without_host += 1
            host = self.domains[0] if self.domains else ""
        if host not in self.hosts and not self._note_host(host):
            self.on_other_hosts += 1
            return
        if agent and not agent.in_logs:
            self.robots_only[agent.token] += 1
            agent = None
        self.counts[request.day, agent.token if agent else OTHER, request.status] += 1
        if agent is None:
            return
        path = path_of(target)
        if path is None:
            self.without_address += 1
            return
        fetched = request.status in _FETCH_STATUSES and request.method in ("GET", "")
        self.fetches[agent.token] += fetched
        self.pages.add(
            PageAddress(host, path), RequestType(agent.token, request.status, fetched), request.day
        )

    def days(self) -> tuple[str, str]:
        """Returns the first and the last day with a request."""
        days = [day for day, _, _ in self.counts]
        return min(days), max(days)

    def _note_host(self, host: str) -> bool:
        """Remembers a host if there is room, and says whether it is one of the site's."""
        is_own = not self.domains or bool(link_match(None, host, self.domains))
        known = self.hosts if is_own else self.other_hosts
        if len(known) < _HOSTS_KEPT or host in self._cited_hosts:
            known.add(host)
        return is_own
