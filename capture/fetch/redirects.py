"""Following one of Google's opaque redirects to the page behind it."""

import asyncio
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import etree

from capture.fetch.request import FetchError, Response, get
from capture.study.records import LinkEnding, Resolution, now
from extractors.addresses import (
    CAPTCHA_PATH,
    REDIRECTS,
    is_grounding_redirect,
    is_on_google,
    is_web,
    on_search_host,
    split,
    unwrap,
)
from extractors.extraction import extract_or_explain
from extractors.google.scripts import STRING, string_value
from extractors.google.walls import REFUSALS, wall_at
from extractors.normaliser import clean_url, site_of
from extractors.outcomes import Outcome

# JOINED: The refreshes that a response asks for, by its `Refresh` header or a meta tag.

_CONTENT = re.compile(
    r"""\s*(\d{1,9}(?:\.\d*)?|\.\d+)(?:[\s;,]+(?:url\s*=\s*)?(?:(["'])(.*?)(?:\2.*)?|(.*)))?""",
    re.IGNORECASE | re.DOTALL,
)


class Refresh(NamedTuple):
    seconds: float
    target: str
    """As written. It is empty for the page itself."""


def refreshes_in(response: Response) -> list[Refresh]:
    root = etree.HTML(
        response.body.decode(errors="replace").encode(), etree.HTMLParser(encoding="utf-8")
    )
    tags = () if root is None else root.iter("meta")
    contents = [
        tag.get("content") for tag in tags if tag.get("http-equiv", "").lower() == "refresh"
    ]
    found = map(_CONTENT.fullmatch, filter(None, [response.refresh, *contents]))
    return [Refresh(float(one[1]), (one[3] or one[4] or "").strip()) for one in found if one]


MAX_HOPS = 5
LIMIT_SECONDS = 10
_BODY_LIMIT = 200_000
_SHORT_PAGE = 20_000
"""A page that only sends the browser on is short. A longer one has scripts for other things."""
_BY_SCRIPT = re.compile(rb"location(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*(%b)" % STRING)


async def follow(
    raw_url: str, site: str | None, base_url: str, start: str | None = None
) -> Resolution:
    """`site` is the one that the page shows for the link, if it shows any.

    `start` is asked in place of the link, where a timed refresh has named it.
    """
    trail = _Trail(base_url)
    link = split(unwrap(start or raw_url))
    try:
        async with asyncio.timeout(LIMIT_SECONDS):
            ending, reason = await trail.walk(f"{base_url}{link.path}?{link.query}".rstrip("?"))
    except TimeoutError:
        ending, reason = LinkEnding.FAILED, f"no answer in {LIMIT_SECONDS} s"
    except FetchError as error:
        ending, reason = LinkEnding.FAILED, str(error)
    url = trail.destination(site)
    return Resolution(
        raw_url=raw_url,
        url=url,
        ending=LinkEnding.RESOLVED if url else ending,
        reason=reason,
        http_status=trail.status,
        hops=trail.hops,
        resolved_at=now(),
        refresh_seconds=None if url else trail.refresh_seconds,
    )


@dataclass(slots=True)
class _Trail:
    base_url: str
    hops: list[str] = field(default_factory=list)
    status: int | None = None
    """That of the last response."""
    refresh_seconds: float | None = None

    async def walk(self, url: str) -> tuple[LinkEnding, str | None]:
        """How it ended, for the case that it never left the redirector."""
        for _ in range(MAX_HOPS):
            inside = self._is_inside(url)
            response = await get(url, self.base_url, _BODY_LIMIT if inside else 0)
            self.status = response.status
            onward = response.location or (self._sent_on(url, response) if inside else None)
            if not onward:
                return self._stayed(url, response) if inside else (LinkEnding.STAYED, None)
            self.hops.append(url := _joined(url, onward))
            if not is_web(url):
                return LinkEnding.STAYED, "it led to no http or https address"
            if wall := self._wall_at(url):
                return LinkEnding.WALLED, wall
        return LinkEnding.STAYED, f"it was still redirecting after {MAX_HOPS} hops"

    def destination(self, site: str | None) -> str | None:
        """The first address on the site that Google shows, or else the first beyond Google.

        Where a site then sends a visitor with no cookies is not what Google cited.
        """
        outside = [
            hop
            for hop in self.hops
            if is_web(hop) and clean_url(hop) and not (self._is_inside(hop) or self._wall_at(hop))
        ]
        shown = [hop for hop in outside if site and site_of(hop) == site]
        return next(iter(shown or outside), None)

    def _is_inside(self, url: str) -> bool:
        parts, base = split(url), split(self.base_url)
        if is_grounding_redirect(url) or (is_on_google(url) and parts.path in REDIRECTS):
            return True
        return on_search_host(parts) or (parts.hostname, parts.port) == (base.hostname, base.port)

    def _wall_at(self, url: str) -> str | None:
        return wall_at(url) if self._is_inside(url) or is_on_google(url) else None

    def _sent_on(self, url: str, response: Response) -> str | None:
        """Where a script or a refresh leads, if plainly to one address elsewhere, or a captcha."""
        targets = [refresh.target for refresh in _refreshes(url, response)]
        captchas = [target for target in targets if split(target).path.startswith(CAPTCHA_PATH)]
        if response.status == 200 and len(response.body) <= _SHORT_PAGE:
            scripts = _BY_SCRIPT.findall(response.body.decode(errors="replace").encode())
            targets += (unwrap(string_value(script)) for script in scripts)
        away = {one for one in targets if is_web(one) and not self._is_inside(one)} or {*captchas}
        return away.pop() if len(away) == 1 else None

    def _stayed(self, url: str, response: Response) -> tuple[LinkEnding, str]:
        """A refresh that leads to the redirector again is how it says that the link is too new."""
        answered = f"the redirector answered HTTP {response.status}"
        _, page = extract_or_explain(response.body)
        if page.outcome is Outcome.WALLED:
            return LinkEnding.WALLED, str(page.reason)
        if response.status in REFUSALS:
            return LinkEnding.WALLED, answered
        if response.status >= 500:
            return LinkEnding.FAILED, answered
        for seconds, target in _refreshes(url, response):
            is_link = split(target).path in REDIRECTS or is_grounding_redirect(target)
            if target == url or (is_link and self._is_inside(target)):
                self.hops.append(target)
                self.refresh_seconds = seconds
                return LinkEnding.STAYED, f"the redirector said to ask again in {seconds:g} s"
        return LinkEnding.STAYED, f"{answered} and led nowhere"


def _refreshes(url: str, response: Response) -> list[Refresh]:
    """With whole addresses."""
    asked = refreshes_in(response) if response.status == 200 else []
    return [Refresh(seconds, _joined(url, target)) for seconds, target in asked]


def _joined(url: str, onward: str) -> str:
    try:
        return urljoin(url, unwrap(urljoin(url, unwrap(onward.strip()))))
    except ValueError:
        return onward
