"""Fetches a study's cited pages as evidence, a few sites at a time, and can be resumed."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import polars as pl

from capture.files.locks import locked_or_wait
from capture.profile import GOOGLE
from capture.study.folder import Study
from capture.study.ledger import Ledger
from capture.study.records import Fetch, PageEnding
from citepanel.analysis.sample import Sample
from extractors.addresses import is_loopback

USUAL_PAUSE = 2.0
NOT_REQUESTED = "not requested"
_AT_ONCE = 4
_WORTH_ANOTHER_TRY = (PageEnding.FAILED, PageEnding.BLOCKED)

Progress = Callable[[int, int], None]
"""A function that is told how many items are done, and how many there are."""
SiteUrls = Callable[[], Iterable[str]]
"""A function that lists the addresses to fetch on one site."""


@dataclass(frozen=True, slots=True)
class FetchOptions:
    """How the user asked for pages to be fetched."""

    pause: float = USUAL_PAUSE
    """The seconds between two requests to one site."""
    stand_in: str | None = None
    """The URL of a server to ask in place of every site."""
    retry: bool = False
    """Whether to ask again for pages that failed or were blocked."""


@contextmanager
def keeping_pages(study: Study) -> Iterator[Callable[[Fetch, bytes | None], None]]:
    """Locks the study's fetches, and gives a function that stores a page and logs its fetch."""

    def keep(fetch: Fetch, body: bytes | None) -> None:
        if not ledgers:
            ledgers.append(held.enter_context(closing(Ledger(study.fetches))))
        if body is not None:
            study.evidence.store_page(body, fetch.page_type)
        ledgers[0].append(fetch)

    ledgers: list[Ledger] = []
    with (
        locked_or_wait(study.locks / "fetches.lock", "The study's pages are being fetched"),
        ExitStack() as held,
    ):
        yield keep


@dataclass
class Fetcher:
    """Requests the pages that the study lacks, and keeps each as evidence."""

    study: Study
    sample: Sample
    known: dict[str, Fetch]
    """The latest fetch of each address. New fetches are added to it."""
    manner: FetchOptions
    window: str | None = None
    """The window whose claims are being checked. PDFs and plain text are kept only if it is set."""

    def __post_init__(self) -> None:
        from capture.fetch.pages import PageFetcher  # httpx is slow to import.

        stand_in, documents = self.manner.stand_in is not None, self.window is not None
        self._visitor = PageFetcher(self.manner.pause, stand_in=stand_in, documents=documents)
        self._asked: set[str] = set()
        self._endings: Counter[str] = Counter()

    def run(self, sites: Mapping[str, SiteUrls], progress: Progress) -> Counter[str]:
        """Fetches each site's missing pages, and returns how many requests had each ending."""
        todo = [site for site, urls in sites.items() if any(map(self._lacks, urls()))]
        waiting, done = iter(todo), count(1)

        async def work() -> None:
            for site in waiting:
                server = self.manner.stand_in or self._servers.get(site)
                for url in filter(self._lacks, sites[site]()):
                    await self._fetch(url, server, keep)
                progress(next(done), len(todo))

        async def every() -> None:
            await asyncio.gather(*(work() for _ in range(_AT_ONCE)))

        with keeping_pages(self.study) as keep:
            asyncio.run(every())
        return self._endings

    def _lacks(self, url: str) -> bool:
        if url in self._asked:
            return False
        known = self.known.get(url)
        return known is None or (self.manner.retry and known.ending in _WORTH_ANOTHER_TRY)

    async def _fetch(
        self, url: str, base_url: str | None, keep: Callable[[Fetch, bytes | None], None]
    ) -> None:
        from capture.fetch.request import NotRequestedError

        self._asked.add(url)
        try:
            if base_url is None:  # A capture that is running has only now found its site.
                raise NotRequestedError
            visit = await self._visitor.visit(url, base_url)
        except NotRequestedError:
            self._endings[NOT_REQUESTED] += 1
            return
        fetch = visit.fetch.model_copy(update={"window": self.window})
        keep(fetch, visit.body)
        self.known[url] = fetch
        self._endings[fetch.ending] += 1

    @cached_property
    def _servers(self) -> dict[str, str]:
        """The server whose answers cited each site.

        A site that only a server on this machine has cited is never looked for outside this
        machine.
        """
        pairs = self.sample.keyed(self.sample.citations, "server").select(
            "site", pl.col("server").fill_null(GOOGLE)
        )
        rows = pairs.unique(maintain_order=True).rows()
        local = {site: server for site, server in rows if is_loopback(server)}
        return local | {site: GOOGLE for site, server in rows if not is_loopback(server)}
