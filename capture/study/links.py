"""A window's opaque links, and which of them are still to be followed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from capture.base_url import is_loopback
from capture.profile import GOOGLE
from capture.study.counting import counted
from capture.study.records import LinkEnding, Resolution
from capture.study.settings import Settings
from capture.study.standing import Standing
from extractors.addresses import GROUNDING_HOST, is_grounding_redirect, split, token_of
from extractors.outcomes import Status


@dataclass(frozen=True, slots=True)
class OpaqueLink:
    raw_url: str
    site: str | None
    """What the page shows for it."""
    base_url: str

    @property
    def is_geminis(self) -> bool:
        return is_grounding_redirect(self.raw_url)

    def asked_of(self, server: str) -> "OpaqueLink":
        """Gemini's links go to their own host, unless a server on this machine stands in."""
        if self.is_geminis:
            host = split(server).netloc if is_loopback(server) else None
            server = f"{split(server).scheme}://{host}" if host else f"https://{GROUNDING_HOST}"
        return replace(self, base_url=server)


def opaque_links(standings: Iterable[Standing]) -> list[OpaqueLink]:
    """Each once, from the attempts that count and that have a whole answer."""
    links: dict[str, OpaqueLink] = {}
    for attempt in (counted(tries) for one in standings for tries in one.tries.values()):
        for link in attempt.opaque_links() if attempt.outcome.status is Status.COMPLETED else ():
            found = OpaqueLink(link.raw_url, link.site, GOOGLE)
            if link.raw_url in links or not (found.is_geminis or token_of(link.raw_url)):
                continue
            # An API's server is never sent one of the search page's links, nor the other way round.
            own = attempt.base_url if found.is_geminis != attempt.engine.is_surface else None
            links[link.raw_url] = found.asked_of(own or GOOGLE)
    return list(links.values())


def still_to_follow(
    links: list[OpaqueLink],
    resolutions: Iterable[Resolution],
    settings: Settings,
    *,
    retry: bool = False,
) -> list[OpaqueLink]:
    """A wall is not held against a link. Those tried least come first."""
    endings: defaultdict[str, list[LinkEnding]] = defaultdict(list)
    for resolution in resolutions:
        endings[resolution.raw_url].append(resolution.ending)

    def wanted(tried: list[LinkEnding]) -> bool:
        used_up = tried.count(LinkEnding.FAILED) >= settings.max_attempts
        given_up = used_up or LinkEnding.STAYED in tried
        return LinkEnding.RESOLVED not in tried and (retry or not given_up)

    allowed = (link for link in links if settings.follow_gemini_links or not link.is_geminis)
    left = (link for link in allowed if wanted(endings[link.raw_url]))
    return sorted(left, key=lambda link: len(endings[link.raw_url]))
