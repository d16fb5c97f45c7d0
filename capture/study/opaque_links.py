"""A window's opaque redirects, and which of them are still to be followed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from capture.profile import GOOGLE
from capture.study.records import LinkEnding, Resolution, now
from capture.study.rows import WindowRows, unresolved_links
from capture.study.settings import Settings
from extractors.addresses import GROUNDING_HOST, is_grounding_redirect, is_loopback, split, token_of
from extractors.outcomes import Status

OLD_ENOUGH = 45
"""The age in seconds at which a link is followed. Under 40, it is said to get a timed refresh."""
_SURELY_OLD = timedelta(hours=1)
_REFRESH_NOT_READ = "the redirector answered HTTP 200"
"""The reason that earlier versions stored both for a timed refresh and for a true dead end."""


@dataclass(frozen=True, slots=True)
class OpaqueLink:
    """A redirect whose address does not show where it leads."""

    raw_url: str
    site: str | None
    """The site that the page shows for the link."""
    base_url: str
    seen_at: datetime
    """When the page that has the link was saved."""

    @property
    def is_geminis(self) -> bool:
        return is_grounding_redirect(self.raw_url)

    def seconds_until_old_enough(self) -> float:
        """Returns the wait before the link is followed. A server on this machine needs none."""
        if self.is_geminis or is_loopback(self.base_url):
            return 0
        age = (now() - self.seen_at).total_seconds()
        return OLD_ENOUGH - min(max(age, 0), OLD_ENOUGH)

    def asked_of(self, server: str) -> "OpaqueLink":
        """Points the link at a server. Gemini's keep their host, unless the server is local."""
        if self.is_geminis:
            host = split(server).netloc if is_loopback(server) else None
            server = f"{split(server).scheme}://{host}" if host else f"https://{GROUNDING_HOST}"
        return replace(self, base_url=server)


def opaque_links(windows: Iterable[WindowRows]) -> list[OpaqueLink]:
    """Lists each opaque link once, from the attempts that count and that have a whole answer."""
    links: dict[str, OpaqueLink] = {}
    for window in windows:
        for row in window.counted_rows():
            for raw_url, site in unresolved_links(row) if row.status is Status.COMPLETED else ():
                seen_at = row.started_at if row.imported else row.finished_at
                link = OpaqueLink(raw_url, site, GOOGLE, seen_at)
                if raw_url in links or not (link.is_geminis or token_of(raw_url)):
                    continue
                # An API's server is never sent a search page's link, nor the other way round.
                server = window.server(row) if link.is_geminis != row.engine.is_surface else None
                links[raw_url] = link.asked_of(server or GOOGLE)
    return list(links.values())


def still_to_follow(
    links: list[OpaqueLink],
    resolutions: Iterable[Resolution],
    settings: Settings,
    *,
    retry: bool = False,
) -> list[OpaqueLink]:
    """Lists the links that are still to be followed, with the least tried first."""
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
    """Returns the ending that a resolution counts as, or None if the link may have been too new.

    A timed refresh of an old link is a failure.
    """
    if resolution.refresh_seconds is not None:
        return LinkEnding.FAILED if resolution.resolved_at - link.seen_at > _SURELY_OLD else None
    is_doubtful = resolution.ending is LinkEnding.STAYED and resolution.reason == _REFRESH_NOT_READ
    return None if is_doubtful else resolution.ending
