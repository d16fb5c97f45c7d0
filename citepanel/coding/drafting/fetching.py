"""Fetches the pages that the rules read, a few sites at a time, and can be resumed."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from capture.base_url import is_loopback
from capture.errors import InputError
from capture.locks import locked
from capture.profile import GOOGLE
from capture.study.ledger import Ledger
from capture.study.records import PageEnding
from citepanel.coding.cited import CitedSite
from citepanel.coding.coded import Coded
from citepanel.coding.drafting.library import Library, home_of

USUAL_PAUSE = 2.0
NOT_REQUESTED = "not requested"
_AT_ONCE = 4
_WORTH_ANOTHER_TRY = (PageEnding.FAILED, PageEnding.BLOCKED)


@dataclass(frozen=True, slots=True)
class Manner:
    pause: float = USUAL_PAUSE
    """Seconds between two requests to one site."""
    stand_in: str | None = None
    retry: bool = False


@dataclass
class Fetcher:
    coded: Coded
    library: Library
    needs_publisher: Callable[[str], bool]
    manner: Manner
    progress: Callable[[int, int], None]
    """Is told how many sites are done, and of how many."""

    def __post_init__(self) -> None:
        from capture.fetch.pages import Visitor  # httpx is slow to import.

        self._visitor = Visitor(self.manner.pause, stand_in=self.manner.stand_in is not None)
        self._asked: set[str] = set()
        self._held = ExitStack()
        self._done = 0
        self._endings: Counter[str] = Counter()

    def run(self) -> Counter[str]:
        """How the requests ended."""

        def refusal(holder: str) -> InputError:
            return InputError(f"The study's pages are being fetched by {holder}. Wait for that.")

        sites = [one for one in self.coded.sites.values() if any(map(self._lacks, self._urls(one)))]
        with locked(self.coded.study.locks / "fetches.lock", refusal), self._held:
            asyncio.run(self._all(sites))
        return self._endings

    async def _all(self, sites: list[CitedSite]) -> None:
        waiting = iter(sites)

        async def work() -> None:
            for cited in waiting:
                for url in filter(self._lacks, self._urls(cited)):
                    await self._fetch(url, self.manner.stand_in or self._servers[cited.site])
                self._done += 1
                self.progress(self._done, len(sites))

        await asyncio.gather(*(work() for _ in range(_AT_ONCE)))

    def _urls(self, cited: CitedSite) -> Iterator[str]:
        """Lazily: the later ones are links in the earlier."""
        yield from (page.url for page in cited.pages)
        if self.needs_publisher(cited.site):
            yield home_of(cited)
            for name in ("about", "contact"):
                if link := self.library.link_to(cited, name):
                    yield link

    def _lacks(self, url: str) -> bool:
        if url in self._asked:
            return False
        known = self.library.fetches.get(url)
        return known is None or (self.manner.retry and known.ending in _WORTH_ANOTHER_TRY)

    async def _fetch(self, url: str, base_url: str) -> None:
        from capture.fetch.request import NotRequestedError

        self._asked.add(url)
        try:
            visit = await self._visitor.visit(url, base_url)
        except NotRequestedError:
            self._endings[NOT_REQUESTED] += 1
            return
        if visit.body is not None:
            self.coded.study.evidence.store_page(visit.body)
        self._ledger.append(visit.fetch)
        self.library.fetches[url] = visit.fetch
        self._endings[visit.fetch.ending] += 1

    @cached_property
    def _ledger(self) -> Ledger:
        return self._held.enter_context(closing(Ledger(self.coded.study.fetches)))

    @cached_property
    def _servers(self) -> dict[str, str]:
        """A site that only a server on this machine has cited is not looked for outside it."""
        sample = self.coded.sample
        pairs = sample.keyed(sample.citations, "server").select(
            "site", pl.col("server").fill_null(GOOGLE)
        )
        rows = pairs.unique(maintain_order=True).rows()
        local = {site: server for site, server in rows if is_loopback(server)}
        return local | {site: GOOGLE for site, server in rows if not is_loopback(server)}
