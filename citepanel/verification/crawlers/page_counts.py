"""Crawlers' requests by page, in a room that does not grow with the log."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple

from citepanel.verification.addresses import Kind, Page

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
