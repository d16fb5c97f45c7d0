"""A window's opaque links, and which of them are still to be followed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from capture.profile import GOOGLE
from capture.study.counting import counted
from capture.study.records import LinkEnding, Resolution
from capture.study.settings import Settings
from capture.study.standing import Standing
from extractors.addresses import token_of
from extractors.outcomes import Status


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

    left = (link for link in links if wanted(endings[link.raw_url]))
    return sorted(left, key=lambda link: len(endings[link.raw_url]))
