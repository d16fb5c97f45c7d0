"""The stage that follows a window's opaque redirects, one at a time, and can be resumed."""

from contextlib import closing
from dataclasses import dataclass

from capture.errors import InputError
from capture.locks import locked
from capture.study.folder import Study
from capture.study.ledger import Ledger
from capture.study.links import OpaqueLink, still_to_follow
from capture.study.records import LinkEnding
from capture.study.resolutions import read_resolutions
from capture.study.settings import Settings
from capture.window.failures import wait_after
from capture.window.listener import Listener
from capture.window.stopping import Cause, Interruption, StoppedError

LINK_PAUSE = 3.0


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
            with locked(self.study.locks / "resolutions.lock", _refusal):
                await self._follow(left())  # Whoever had the lock before may have done some.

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
