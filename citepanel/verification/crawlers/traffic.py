"""What the requests of all the logs add up to."""

from collections import Counter
from collections.abc import Sequence, Set

from citepanel.matching.domains import link_match
from citepanel.verification.addresses import Page, host_and_target, path_of
from citepanel.verification.crawlers.agents import Agent
from citepanel.verification.crawlers.page_counts import PageCounts, Visit
from citepanel.verification.crawlers.requests import Request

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
