"""The stage that follows a window's opaque redirects, one at a time, and can be resumed."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

from capture.errors import InputError
from capture.locks import locked
from capture.profile import GOOGLE
from capture.study.counting import counted
from capture.study.folder import Study
from capture.study.ledger import Ledger
from capture.study.records import LinkEnding
from capture.study.resolutions import read_resolutions
from capture.study.settings import Settings
from capture.study.standing import Standing
from capture.window.failures import wait_after
from capture.window.listener import Listener
from capture.window.stopping import Cause, Interruption, StoppedError
from extractors.addresses import token_of
from extractors.outcomes import Status

LINK_PAUSE = 3.0


@dataclass(frozen=True, slots=True)
class OpaqueLink:
    raw_url: str
    site: str | None
    """What the page shows for it."""
    base_url: str


def opaque_links(standings: Iterable[Standing]) -> list[OpaqueLink]:
    """Each once, from the attempts that count and that have a whole answer."""
    links: dict[str, OpaqueLink] = {}
    for attempt in (counted(tries) for one in standings for tries in one.tries.values()):
        for link in attempt.opaque_links() if attempt.outcome.status is Status.COMPLETED else ():
            if token_of(link.raw_url) and link.raw_url not in links:
                base_url = attempt.base_url or GOOGLE
                links[link.raw_url] = OpaqueLink(link.raw_url, link.site, base_url)
    return list(links.values())


def still_to_follow(
    links: list[OpaqueLink], study: Study, settings: Settings, *, retry: bool = False
) -> list[OpaqueLink]:
    """A wall is not held against a link. Those tried least come first."""
    endings: defaultdict[str, list[LinkEnding]] = defaultdict(list)
    for resolution in read_resolutions(study) if links else ():
        endings[resolution.raw_url].append(resolution.ending)

    def wanted(tried: list[LinkEnding]) -> bool:
        used_up = tried.count(LinkEnding.FAILED) >= settings.max_attempts
        given_up = used_up or LinkEnding.STAYED in tried
        return LinkEnding.RESOLVED not in tried and (retry or not given_up)

    left = (link for link in links if wanted(endings[link.raw_url]))
    return sorted(left, key=lambda link: len(endings[link.raw_url]))


@dataclass(frozen=True, slots=True)
class Resolver:
    study: Study
    settings: Settings
    pause: float
    listener: Listener
    interruption: Interruption

    async def resolve(self, links: list[OpaqueLink], *, retry: bool = False) -> None:
        """Raises `StoppedError`, or `OSError` if the study cannot be written."""
        if still_to_follow(links, self.study, self.settings, retry=retry):
            with locked(self.study.locks / "resolutions.lock", _refusal):
                # Whoever had the lock before may have done some.
                await self._follow(still_to_follow(links, self.study, self.settings, retry=retry))

    async def _follow(self, links: list[OpaqueLink]) -> None:
        from capture.fetch.redirects import LIMIT_SECONDS, follow  # httpx is slow to import.

        failures = 0
        self.listener.following(len(links))
        with closing(Ledger(self.study.resolutions)) as ledger:
            for number, link in enumerate(links):
                await self.interruption.sleep(wait_after(failures, self.pause) if number else 0)
                following = follow(link.raw_url, link.site, link.base_url)
                result = await self.interruption.unless_asked(following, LIMIT_SECONDS)
                ledger.append(result)
                self.listener.followed(result)
                if result.ending is LinkEnding.WALLED:
                    raise StoppedError(Cause.LINKS, f"{result.reason}, at a redirect")
                failures = failures + 1 if result.ending is LinkEnding.FAILED else 0
                if failures >= self.settings.max_failures:
                    reason = f"{failures} redirects failed in a row (the last: {result.reason})"
                    raise StoppedError(Cause.LINKS, reason)


def _refusal(holder: str) -> InputError:
    return InputError(f"The study's redirects are being followed by {holder}. Wait for that.")
