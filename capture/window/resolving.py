"""Follows opaque redirects one at a time, after a run or apart from one. It can be resumed."""

import asyncio
import math
from contextlib import closing
from dataclasses import dataclass
from itertools import count

from capture.errors import InputError
from capture.files.locks import locked_or_wait
from capture.profile import checked_base_url
from capture.study.folder import Study
from capture.study.ledger import Ledger
from capture.study.opaque_links import OpaqueLink, opaque_links, still_to_follow
from capture.study.records import LinkEnding, Resolution
from capture.study.redirects import read_resolutions
from capture.study.rows import read_window
from capture.study.settings import Settings
from capture.window.failures import wait_after
from capture.window.listener import Listener
from capture.window.stopping import Cause, Interruption, StoppedError, disk_stop, interruptible

LINK_PAUSE = 3.0
LONGEST_WAIT = 120
"""The most seconds that one run waits on one link's timed refreshes."""


@dataclass(frozen=True, slots=True)
class Resolver:
    study: Study
    settings: Settings
    pause: float
    listener: Listener
    interruption: Interruption

    async def resolve(self, links: list[OpaqueLink], *, retry: bool = False) -> None:
        """Raises `StoppedError`, or `OSError` if the study cannot be written."""

        def left() -> list[OpaqueLink]:
            return still_to_follow(links, read_resolutions(self.study), self.settings, retry=retry)

        if links and left():
            with locked_or_wait(
                self.study.locks / "resolutions.lock", "The study's redirects are being followed"
            ):
                await self._follow(left())  # Whoever had the lock before may have done some.

    async def _follow(self, links: list[OpaqueLink]) -> None:
        failures = 0
        self.listener.following(len(links))
        with closing(Ledger(self.study.resolutions)) as ledger:
            for number, link in enumerate(links):
                await self.interruption.sleep(wait_after(failures, self.pause) if number else 0)
                result = await self._ask(link, ledger)
                self.listener.followed(result)
                if result.ending is LinkEnding.WALLED:
                    raise StoppedError(Cause.LINKS, f"{result.reason}, at a redirect")
                failed = result.ending is LinkEnding.FAILED or result.refresh_seconds is not None
                failures = failures + 1 if failed else 0
                if failures >= self.settings.max_failures:
                    reason = f"{failures} redirects failed in a row (the last: {result.reason})"
                    raise StoppedError(Cause.LINKS, reason)

    async def _ask(self, link: OpaqueLink, ledger: Ledger) -> Resolution:
        """Follows a link once it is old enough, and again after each timed refresh."""
        from capture.fetch.redirects import LIMIT_SECONDS, follow_link  # httpx is slow to import.

        wait, waited, start = link.seconds_until_old_enough(), 0.0, None
        for refreshes in count(1):
            if wait > LINK_PAUSE:
                self.listener.news(f"Waiting {wait:.0f} s, since Google holds back a new link.")
            await self.interruption.sleep(wait)
            following = follow_link(link.raw_url, link.site, link.base_url, start)
            ledger.append(result := await self.interruption.unless_asked(following, LIMIT_SECONDS))
            wait = max(result.refresh_seconds or 0, wait_after(refreshes, self.pause))
            waited += wait
            if result.refresh_seconds is None or waited > LONGEST_WAIT:
                break
            start = result.hops[-1]
        return result


def resolve_links(
    study: Study,
    window: str | None,
    listener: Listener,
    *,
    base_url: str | None = None,
    pause: float | None = None,
    retry: bool = False,
) -> StoppedError | None:
    """Follows a study's links, each on the server of its run unless `base_url` is given."""
    if pause is not None and not (math.isfinite(pause) and pause >= 0):
        raise InputError("--pause must be a number of seconds, such as 3.")
    links = opaque_links(read_window(study, name) for name in study.chosen_windows(window))
    chosen = None if base_url is None else checked_base_url(base_url)
    links = [link.asked_of(chosen or checked_base_url(link.base_url)) for link in links]

    async def resolve() -> None:
        with interruptible() as interruption:
            wait = LINK_PAUSE if pause is None else pause
            resolver = Resolver(study, study.settings(), wait, listener, interruption)
            await resolver.resolve(links, retry=retry)

    try:
        asyncio.run(resolve())
    except StoppedError as error:
        return error
    except OSError as error:
        return disk_stop(error)
    return None
