"""What is known of the study's opaque redirects."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from capture.profile import GOOGLE, is_loopback
from capture.study.counting import counted
from capture.study.folder import Study
from capture.study.ledger import records_in
from capture.study.records import LinkEnding, Resolution, now
from capture.study.settings import Settings
from capture.study.standing import Standing
from extractors.addresses import GROUNDING_HOST, is_grounding_redirect, split, token_of
from extractors.normaliser import clean_url
from extractors.outcomes import Status


def read_resolutions(study: Study) -> list[Resolution]:
    records = records_in(study.resolutions)
    return [record for record in records if isinstance(record, Resolution)]


def destinations(resolutions: Iterable[Resolution]) -> dict[str, str]:
    """Clean addresses by raw link. The first one found stands, so past figures stay as they are."""
    latest_first = sorted(resolutions, key=lambda one: one.resolved_at, reverse=True)
    return {one.raw_url: url for one in latest_first if one.url and (url := clean_url(one.url))}


# JOINED: A window's opaque links, and which of them are still to be followed.

OLD_ENOUGH = 45
"""Seconds. A link under about 40 s old is reported to get a timed refresh for an answer."""
_SURELY_OLD = timedelta(hours=1)
_REFRESH_NOT_READ = "the redirector answered HTTP 200"
"""The reason that versions which read no timed refresh gave for one, and for a true dead end."""


@dataclass(frozen=True, slots=True)
class OpaqueLink:
    raw_url: str
    site: str | None
    """What the page shows for it."""
    base_url: str
    seen_at: datetime
    """When its page was saved."""

    @property
    def is_geminis(self) -> bool:
        return is_grounding_redirect(self.raw_url)

    def seconds_until_old_enough(self) -> float:
        """A server on this machine is asked at once, and can still say to ask again."""
        if self.is_geminis or is_loopback(self.base_url):
            return 0
        age = (now() - self.seen_at).total_seconds()
        return OLD_ENOUGH - min(max(age, 0), OLD_ENOUGH)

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
            seen_at = attempt.started_at if attempt.imported else attempt.finished_at
            found = OpaqueLink(link.raw_url, link.site, GOOGLE, seen_at)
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
    """Those tried least come first."""
    tried: defaultdict[str, list[Resolution]] = defaultdict(list)
    for resolution in resolutions:
        tried[resolution.raw_url].append(resolution)

    def wanted(link: OpaqueLink) -> bool:
        endings = [_counts_as(resolution, link) for resolution in tried[link.raw_url]]
        used_up = endings.count(LinkEnding.FAILED) >= settings.max_attempts
        given_up = used_up or LinkEnding.STAYED in endings
        return LinkEnding.RESOLVED not in endings and (retry or not given_up)

    allowed = (link for link in links if settings.follow_gemini_links or not link.is_geminis)
    return sorted(filter(wanted, allowed), key=lambda link: len(tried[link.raw_url]))


def _counts_as(resolution: Resolution, link: OpaqueLink) -> LinkEnding | None:
    """None if the link may only have been too new. A refresh of an old link is a failure."""
    if resolution.refresh_seconds is not None:
        return LinkEnding.FAILED if resolution.resolved_at - link.seen_at > _SURELY_OLD else None
    is_doubtful = resolution.ending is LinkEnding.STAYED and resolution.reason == _REFRESH_NOT_READ
    return None if is_doubtful else resolution.ending
